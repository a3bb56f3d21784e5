"""The `audit` command."""

import json

import typer

from smokekit.errors import SmokepairError
from smokepair.terminal.arguments import (
    AsJson,
    ProjectPath,
)
from smokepair.terminal.output import say

commands = typer.Typer()

_PANEL = "Datasets"


@commands.command(rich_help_panel=_PANEL)
def audit(folder: ProjectPath, as_json: AsJson = False) -> None:
    """Report the misaligned, saturated and duplicate pairs, and the leaks, of paired sets."""
    from curate.ingest.paired.audit import audit as examine
    from curate.project.project import Project

    if not (found := examine(Project(folder))).pairs:
        raise SmokepairError(f"{folder} holds no paired set; `smokepair import` brings one in.")
    if as_json:
        for problem in found.problems:
            print(json.dumps(vars(problem)))
    else:
        say(found.describe())
