"""The `split` command."""

import json
from typing import Annotated

import typer

from smokekit.words import count
from smokepair.terminal.arguments import (
    AsJson,
    ProjectPath,
)
from smokepair.terminal.output import say

commands = typer.Typer()

_PANEL = "Datasets"


@commands.command(rich_help_panel=_PANEL)
def split(
    folder: ProjectPath,
    by_hand: Annotated[list[str] | None, typer.Argument(metavar="[SCENE=SPLIT]...")] = None,
    by: Annotated[
        str | None, typer.Option(metavar="NAME", help="scene, or an attribute such as organ.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N")] = None,
    shares: Annotated[str | None, typer.Option(metavar="80,10,10")] = None,
    reset: Annotated[
        bool, typer.Option("--reset", help="Assign every scene again, in the test set too.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Give new scenes a split, and list where each scene is. Exports do this too."""
    from curate.export.options import numbers
    from curate.plan.counts import count_scenes
    from curate.project.project import Project
    from curate.splits.assign import assign_splits, load_rule
    from curate.splits.names import SPLITS

    project = Project(folder)
    changes = {"by": by, "seed": seed, "shares": shares and numbers(shares, "80,10,10")}
    rule = load_rule(project).changed(
        **{key: value for key, value in changes.items() if value is not None}
    )
    chosen = dict(text.rpartition("=")[::2] for text in by_hand or [])
    splits = assign_splits(project, rule, chosen, reset)
    scenes = [scene for scene in count_scenes(project) if scene.pairs]
    for name in SPLITS:
        its = [scene for scene in scenes if scene.split == name]
        if as_json:
            for scene in its:
                print(json.dumps({"scene": scene.name, "split": name, "pairs": scene.pairs}))
        else:
            head = f"{name}: {count(sum(scene.pairs for scene in its), 'pair')}"
            say([head, *(f"{scene.name} ({scene.pairs:,})" for scene in its)])
    for remark in splits.remarks:
        typer.echo(remark, err=as_json)
