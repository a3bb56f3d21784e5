"""The `desmoke` command."""

from pathlib import Path
from typing import Annotated

import typer

from smokekit.words import count
from smokepair.terminal.output import progress_bar

commands = typer.Typer()

_PANEL = "Desmoking"


@commands.command(rich_help_panel=_PANEL)
def desmoke(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...", help="Pictures, videos, folders, or an export's test split."
        ),
    ],
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A new folder, or one new file.")],
    weights: Annotated[
        Path | None,
        typer.Option(
            metavar="RUN|FILE", help="A trained network; by default the dark channel prior."
        ),
    ] = None,
    smoke_map: Annotated[
        bool, typer.Option("--smoke-map", help="Write the smoke maps too.")
    ] = False,
    fps: Annotated[
        float | None,
        typer.Option(
            metavar="N", min=0.001, max=10_000, help="In place of a video's own frame rate."
        ),
    ] = None,
) -> None:
    """Remove the smoke from pictures and videos."""
    from desmoke.network import apply

    method, name = apply.load_method(weights), str(weights or "the dark channel prior")
    with progress_bar() as progress:
        done = apply.desmoke(paths, out, method, smoke_map, progress, name, fps, print)
    print(f"Wrote {count(done, 'result')} to {out}, by {name}.")
