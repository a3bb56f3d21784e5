"""The commands that show things and change nothing."""

import json
from pathlib import Path
from typing import Annotated

import typer

from smokekit.errors import SmokepairError, explain
from smokepair.commands.terminal import AsJson, ProjectPath, complain

commands = typer.Typer()


@commands.command()
def gui(folder: Annotated[Path | None, typer.Argument(metavar="[PROJECT]")] = None) -> None:
    """Open the window."""
    from gui.launch import open_window

    open_window(folder)


@commands.command()
def frames(folder: ProjectPath, as_json: AsJson = False) -> None:
    """List every frame that was considered, with its verdict."""
    from curate.project.frames import list_frames
    from curate.project.project import Project

    project = Project(folder)
    rows = list_frames(project)
    takes = {take.id: take for take in project.takes()}
    shown = None
    for row in rows:
        take = takes[row.take_id]
        if as_json:
            lender = takes.get(row.reference_take_id or 0)
            record = {
                "scene": take.scene,
                "take": take.name,
                "frame": row.ordinal,
                "time_s": round(row.time_s, 6),
                "density": None if row.density is None else round(row.density, 4),
                "status": row.status,
                "reason": row.reason,
                "origin": row.origin,
                "detail": row.detail,
                "reference_take": lender and lender.name,
                "reference_frame": row.reference_ordinal,
                "failed_check": row.failed_check,
            }
            print(json.dumps(record))
            continue
        if take is not shown:
            shown = take
            print(f"{take.name} (scene {take.scene})\n  frame     time  density  origin    verdict")
        density = "–" if row.density is None else f"{row.density:.3f}"
        verdict = f"{row.reason or row.status}{': ' if row.detail else ''}{row.detail}"
        print(f"{row.ordinal:7} {row.time_s:7.1f}s {density:>8}  {row.origin:9} {verdict}")


@commands.command()
def journal(
    folder: ProjectPath,
    take: Annotated[str, typer.Argument(metavar="TAKE")],
    as_json: AsJson = False,
) -> None:
    """List a take's fog and suction events, steps and notes."""
    from curate.project.project import Project

    project = Project(folder)
    events = project.journal(project.take(take).id)
    if not events and not as_json:
        print("The take has no journal: only captured takes do.")
    for event in events:
        level = "" if event.level is None else f"{event.level:.0%} " if event.level else "off "
        print(
            json.dumps(vars(event))
            if as_json
            else f"{event.time_s:8.2f}s  {event.subject:9} {level}{event.text}"
        )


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
    from smokekit.meter.look import look_at
    from smokekit.meter.meter import Meter, has_texture, lone_density
    from smokekit.video.stills import read_picture

    meter = Meter(look_at(read_picture(reference))) if reference else None
    failed = False
    for image in images:
        try:
            look = look_at(read_picture(image))
            if meter and look.size != meter.reference.size:
                sizes = ["{}×{}".format(*one.size) for one in (look, meter.reference)]
                raise SmokepairError(
                    f"{image} is {sizes[0]} but the reference {reference} is {sizes[1]}."
                )
        except (SmokepairError, OSError) as error:
            complain(explain(error))
            failed = True
            continue
        value = None
        if not meter:
            value = round(lone_density(look), 5)
        elif has_texture(meter.reference):
            value = round(meter.read([look])[0].density, 5)
        words = (
            "cannot be measured, because the reference is blank"
            if value is None
            else f"{value:.3f}"
        )
        print(
            json.dumps({"file": str(image), "density": value}) if as_json else f"{image}: {words}"
        )
    raise typer.Exit(failed)
