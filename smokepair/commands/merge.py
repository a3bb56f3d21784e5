"""The `merge` command."""

from pathlib import Path
from typing import Annotated

import typer

from smokepair.terminal.arguments import ProjectPath
from smokepair.terminal.output import complain, progress_bar, say

commands = typer.Typer()


@commands.command(rich_help_panel="Datasets")
def merge(
    folder: ProjectPath,
    other: Annotated[Path, typer.Argument(metavar="OTHER", help="A project that is only read.")],
) -> None:
    """Bring in another project's takes, with their scenes, decisions, labels and splits."""
    from curate.merge.merge import merge_project
    from curate.project.project import Project

    with progress_bar() as progress:
        merged = merge_project(Project.open_or_create(folder), other, progress)
    say(merged.describe())
    for problem in merged.problems:
        complain(problem)
    raise typer.Exit(bool(merged.problems))
