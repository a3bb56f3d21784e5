"""The `synth` command."""

from pathlib import Path
from typing import Annotated

import typer

from smokekit.words import count
from smokepair.terminal.arguments import Format, SmokeLook
from smokepair.terminal.output import progress_bar

commands = typer.Typer()

_PANEL = "Desmoking"


@commands.command(rich_help_panel=_PANEL)
def synth(
    source: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE", help="A folder of clean pictures, a project, or “simulated”."
        ),
    ],
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A new or empty folder.")],
    number: Annotated[
        int | None, typer.Option("--count", metavar="N", help="By default 8 for each picture.")
    ] = None,
    size: Annotated[str, typer.Option(metavar="WxH")] = "640x512",
    seed: Annotated[int, typer.Option(metavar="N")] = 0,
    layout: Format = "default",
    smoke: SmokeLook = "auto",
) -> None:
    """Make triples of smoky picture, clean picture and smoke map."""
    from curate.export.options import format_named, size_named
    from desmoke.synthesis.triples import synthesise

    with progress_bar() as progress:
        made, remarks = synthesise(
            source, out, number, size_named(size), seed, format_named(layout), progress, smoke
        )
    print(f"Wrote {count(made, 'triple')} to {out}.", *remarks, sep="\n")
