"""The `density` command."""

import json
from pathlib import Path
from typing import Annotated

import typer

from smokekit.errors import SmokepairError
from smokepair.terminal.arguments import (
    AsJson,
)
from smokepair.terminal.output import complain

commands = typer.Typer()


@commands.command()
def density(
    images: Annotated[list[Path], typer.Argument(metavar="IMAGE...")],
    reference: Annotated[
        Path | None,
        typer.Option(
            metavar="IMAGE", help="The same view with no smoke. Without it, the figure is rough."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure the density of smoke in pictures: 0 is clear and 1 is opaque."""
    from smokekit.meter.meter import Meter, has_texture, single_frame_density
    from smokekit.meter.pyramid import build_pyramid
    from smokekit.video.pictures.reading import read_picture, used_bits_of

    bits = used_bits_of([reference, *images]) if reference else None
    meter = Meter(build_pyramid(read_picture(reference, bits))) if reference else None
    failed = False
    for image in images:
        try:
            pyramid = build_pyramid(read_picture(image, bits))
            if meter and pyramid.size != meter.reference.size:
                sizes = ["{}×{}".format(*picture.size) for picture in (pyramid, meter.reference)]
                raise SmokepairError(
                    f"{image} is {sizes[0]} but the reference {reference} is {sizes[1]}."
                )
        except (SmokepairError, OSError) as error:
            complain(error)
            failed = True
            continue
        value = None
        if not meter:
            value = round(single_frame_density(pyramid), 5)
        elif has_texture(meter.reference):
            value = round(meter.read([pyramid])[0].density, 5)
        words = (
            "cannot be measured, because the reference is blank"
            if value is None
            else f"{value:.3f}"
        )
        print(
            json.dumps({"file": str(image), "density": value}) if as_json else f"{image}: {words}"
        )
    raise typer.Exit(failed)
