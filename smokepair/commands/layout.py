"""The `layout` command."""

from typing import Annotated

import typer

from smokepair.terminal.arguments import ProjectPath, TakeName
from smokepair.terminal.output import progress_bar, summarise

commands = typer.Typer()


@commands.command()
def layout(
    folder: ProjectPath,
    take: TakeName,
    eyes: Annotated[
        str,
        typer.Argument(
            metavar="LAYOUT", help="mono, side-by-side, top-bottom, interleaved or separate."
        ),
    ],
    swap_eyes: Annotated[
        bool, typer.Option("--swap-eyes", help="The right eye comes first.")
    ] = False,
) -> None:
    """Correct how a take's pictures hold the two eyes of a stereo camera."""
    from curate.curator import curate_take
    from curate.ingest.eyes import set_layout
    from curate.project.project import Project

    project = Project(folder)
    set_layout(project, chosen := project.take(take), eyes, swap_eyes)
    with progress_bar() as progress:
        curated = curate_take(project, chosen.id, progress)
    summarise(project, curated)
