"""The `check` command."""

from pathlib import Path
from typing import Annotated

import typer

from smokepair.terminal.output import complain, progress_bar, say

commands = typer.Typer()

_PANEL = "Datasets"


@commands.command(rich_help_panel=_PANEL)
def check(
    folder: Annotated[Path, typer.Argument(metavar="PROJECT", help="A project, or an export.")],
) -> None:
    """Check that every file is present and matches its checksum, and every kept frame decodes."""
    from curate.project.integrity import check_export, check_project
    from curate.project.project import Project
    from smokekit.checksums import CHECKSUMS

    with progress_bar() as progress:
        if (folder / CHECKSUMS).is_file():
            found = check_export(folder, progress)
        else:
            found = check_project(Project(folder), progress)
    for problem in found.problems:
        complain(problem)
    say([found.headline(), *found.notes])
    raise typer.Exit(bool(found.problems))
