"""The `import` command."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from smokekit.errors import SmokepairError
from smokepair.terminal.arguments import ProjectPath
from smokepair.terminal.output import complain, progress_bar, say

if TYPE_CHECKING:
    pass

commands = typer.Typer()


class Stereo(StrEnum):
    """The layouts of two eyes in one picture."""

    SIDE_BY_SIDE = "side-by-side"
    TOP_BOTTOM = "top-bottom"
    INTERLEAVED = "interleaved"


@commands.command("import")
def import_(
    folder: ProjectPath,
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...", help="Videos, folders of frames or videos, or paired sets."
        ),
    ],
    scene: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default each take's own name.")
    ] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Import a file that the project already has.")
    ] = False,
    join: Annotated[
        bool, typer.Option("--join", help="Make one take of consecutive clips.")
    ] = False,
    fps: Annotated[
        float | None,
        typer.Option(
            metavar="N",
            help="Frames a second, in place of a video's own. For pictures, by default 0.5.",
        ),
    ] = None,
    right: Annotated[
        Path | None, typer.Option(metavar="PATH", help="The right eye's video or folder.")
    ] = None,
    stereo: Annotated[Stereo | None, typer.Option(help="Both eyes are in one picture.")] = None,
    swap_eyes: Annotated[
        bool, typer.Option("--swap-eyes", help="The right eye comes first.")
    ] = False,
    clean: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="The clean pictures of the smoky ones in PATH."),
    ] = None,
) -> None:
    """Copy videos, folders of frames or paired sets into a project, and curate them."""
    from curate.ingest.add import add_footage
    from curate.ingest.options import ImportOptions
    from curate.ingest.results import KnownTake

    options = ImportOptions(scene, again, join, fps, right, stereo, swap_eyes, clean)
    failed = False
    with progress_bar() as progress:
        for result in add_footage(folder, paths, options, progress):
            if isinstance(result, SmokepairError):
                complain(result)
                failed = True
            elif isinstance(result, KnownTake):
                print(*result.describe(), "--again imports it again.")
            else:
                say(result.describe())
    raise typer.Exit(failed)
