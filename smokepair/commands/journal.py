"""The `journal` command."""

import json
from typing import Annotated

import typer

from smokepair.terminal.arguments import (
    AsJson,
    ProjectPath,
)

commands = typer.Typer()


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
