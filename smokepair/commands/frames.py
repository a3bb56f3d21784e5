"""The `frames` command."""

import json

import typer

from smokepair.terminal.arguments import (
    AsJson,
    ProjectPath,
)

commands = typer.Typer()


@commands.command()
def frames(folder: ProjectPath, as_json: AsJson = False) -> None:
    """List every frame that was considered, with its verdict."""
    from curate.project.project import Project
    from curate.review.listing import frame_records

    shown = None
    for row in frame_records(Project(folder)):
        if as_json:
            print(json.dumps(row))
            continue
        if row.take != shown:
            shown = row.take
            print(f"{row.take} (scene {row.scene})\n  frame     time  density  origin    verdict")
        density = "–" if row.density is None else f"{row.density:.3f}"
        verdict = f"{row.reason or row.status}{': ' if row.detail else ''}{row.detail}"
        print(f"{row.frame:7} {row.time_s:7.1f}s {density:>8}  {row.origin:9} {verdict}")
