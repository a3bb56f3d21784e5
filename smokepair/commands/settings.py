"""The `settings` command."""

from collections.abc import Container
from dataclasses import fields
from typing import TYPE_CHECKING, Annotated

import typer

from smokekit.errors import SmokepairError
from smokepair.terminal.arguments import (
    ProjectPath,
    assignments,
)
from smokepair.terminal.output import curate_all, progress_bar, summarise

if TYPE_CHECKING:
    from curate.project.project import Project
    from curate.select.settings import Settings

commands = typer.Typer()


@commands.command()
def settings(
    folder: ProjectPath,
    changes: Annotated[list[str] | None, typer.Argument(metavar="[NAME=VALUE]...")] = None,
    take: Annotated[str | None, typer.Option(metavar="NAME", help="For this take alone.")] = None,
    undo: Annotated[
        bool, typer.Option("--undo", help="Undo the last change to the project's settings.")
    ] = False,
    reset: Annotated[
        bool, typer.Option("--reset", help="Give the take the project's settings again.")
    ] = False,
) -> None:
    """Show the curation settings of a project or a take, or change them and curate again."""
    from curate.project.project import Project
    from curate.select.change_settings import change_settings, undo_settings
    from curate.select.settings import load_settings

    values = assignments(changes or [], "interval_s=1.5")
    if undo and (values or take or reset):
        raise SmokepairError("--undo goes alone. For a take's own settings, use `smokepair undo`.")
    if reset and (values or not take):
        raise SmokepairError("--reset goes with --take, and with no NAME=VALUE.")
    if take:
        _settings_of_take(Project(folder), take, values, reset)
    elif values:
        change_settings(project := Project.open_or_create(folder), **values)
        curate_all(project)
    elif undo:
        undo_settings(project := Project(folder))
        curate_all(project)
    else:
        _show(load_settings(Project(folder)))


def _settings_of_take(project: "Project", name: str, values: dict[str, str], reset: bool) -> None:
    from curate.review.review import Review
    from curate.select.settings import settings_of

    with progress_bar() as progress:
        review = Review(project, take := project.take(name), progress)
        if reset:
            review.use_project_thresholds()
        elif values:
            review.set_thresholds(values)
        else:
            _show(settings_of(project, take, review.decisions), review.decisions.thresholds)
            return
    summarise(project, project.take(name))


def _show(current: "Settings", own: Container[str] = ()) -> None:
    for setting in fields(current):
        assignment = f"{setting.name}={getattr(current, setting.name):g}"
        whose = " (this take's own)" if setting.name in own else ""
        print(f"{assignment:28}{setting.metadata['meaning']}{whose}")
