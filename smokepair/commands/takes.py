"""The commands that keep a project in order: `takes`, `rename`, `note` and `disk`."""

import json
from typing import Annotated

import typer

from smokekit.words import format_bytes, format_duration
from smokepair.terminal.arguments import AsJson, ProjectPath

commands = typer.Typer()

_PANEL = "Housekeeping"

Name = Annotated[str, typer.Argument(metavar="NAME", help="A take, or with --scene a scene.")]
IsScene = Annotated[bool, typer.Option("--scene", help="NAME is a scene.")]


@commands.command(rich_help_panel=_PANEL)
def takes(folder: ProjectPath, as_json: AsJson = False) -> None:
    """List the takes, with their date, operator, protocol, size and what needs attention."""
    from curate.project.project import Project
    from curate.review.take_list import list_takes

    for facts in list_takes(Project(folder)):
        take, pairs = facts.take, len(facts.densities)
        if as_json:
            names = "operator", "protocol", "length_s", "size_bytes", "states", "attention"
            record = {
                "scene": take.scene,
                "take": take.name,
                "date": take.created_at,
                "pairs": pairs,
            }
            print(
                json.dumps(
                    record | {name: getattr(facts, name) for name in names} | {"note": take.comment}
                )
            )
            continue
        sizes = format_duration(facts.length_s), format_bytes(facts.size_bytes)
        parts = facts.date, facts.operator, facts.protocol, *sizes, *facts.states, *facts.attention
        print(f"{take.name} (scene {take.scene}), pairs: {pairs:,}")
        print(f"  {', '.join(filter(None, parts))}")
        if take.comment:
            print(f"  Note: {take.comment}")


@commands.command(rich_help_panel=_PANEL)
def rename(
    folder: ProjectPath,
    name: Name,
    new: Annotated[str, typer.Argument(metavar="NEW")],
    scene: IsScene = False,
) -> None:
    """Rename a take or a scene."""
    from curate.project.housekeeping import rename_scene, rename_take
    from curate.project.project import Project

    project = Project(folder)
    if scene:
        rename_scene(project, name, new)
    else:
        rename_take(project, project.take(name).id, new)
    print(f"{name} is now {new}.")


@commands.command(rich_help_panel=_PANEL)
def note(
    folder: ProjectPath,
    name: Name,
    text: Annotated[
        str | None, typer.Argument(metavar="[TEXT]", help="Empty text removes it.")
    ] = None,
    scene: IsScene = False,
) -> None:
    """Show the note on a take or a scene, or replace it. Notes are never exported."""
    from curate.project.housekeeping import note_scene, note_take, scene_note
    from curate.project.project import Project

    project = Project(folder)
    if text is None:
        print(scene_note(project, name) if scene else project.take(name).comment)
    elif scene:
        note_scene(project, name, text)
    else:
        note_take(project, project.take(name).id, text)


@commands.command(rich_help_panel=_PANEL)
def disk(
    folder: ProjectPath,
    clear: Annotated[bool, typer.Option("--clear-cache", help="Nothing is lost by it.")] = False,
) -> None:
    """Show what the project holds on its disk."""
    from curate.project.housekeeping import clear_cache, disk_use
    from curate.project.project import Project

    project = Project(folder)
    if clear:
        clear_cache(project)
    print(disk_use(project).describe())
