"""The `curate` command."""

from typing import TYPE_CHECKING

import typer

from smokepair.terminal.arguments import ProjectPath
from smokepair.terminal.output import curate_all

if TYPE_CHECKING:
    pass

commands = typer.Typer()


@commands.command()
def curate(folder: ProjectPath) -> None:
    """Bring every take up to date with the settings, and finish any that a crash left open."""
    from curate.project.project import Project

    curate_all(Project(folder))
