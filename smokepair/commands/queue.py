"""The `queue` command."""

import json
from collections import Counter

import typer

from smokepair.terminal.arguments import AsJson, ProjectPath

commands = typer.Typer()


@commands.command(rich_help_panel="Decisions")
def queue(folder: ProjectPath, as_json: AsJson = False) -> None:
    """List what needs a person's eye in the whole project, the most doubtful first."""
    from curate.project.project import Project
    from curate.review.queue import Doubt, review_queue

    items = review_queue(Project(folder))
    for item in items:
        if as_json:
            place = {"scene": item.take.scene, "take": item.take.name, "frame": item.ordinal}
            print(json.dumps({"doubt": item.doubt, **place, "kept": item.kept, "why": item.why}))
        else:
            print(f"{item.take.name}, frame {item.ordinal}: {item.why}")
    if not as_json:
        tally = Counter(item.doubt for item in items)
        print(", ".join(f"{doubt}: {tally[doubt]:,}" for doubt in Doubt))
