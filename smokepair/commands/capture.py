"""The `capture` command."""

from pathlib import Path
from typing import Annotated

import typer

from smokepair.terminal.arguments import (
    ProjectPath,
    Yes,
)
from smokepair.terminal.output import summarise

commands = typer.Typer()


@commands.command()
def capture(
    folder: ProjectPath,
    scene: Annotated[str, typer.Option(metavar="NAME", help="The set-up that is being filmed.")],
    rig: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="By default the project's last rig, else the simulated one."
        ),
    ] = None,
    protocol: Annotated[
        str,
        typer.Option(
            metavar="NAME|FILE",
            help="bidirectional, smokebench, sweep, fill or a file. "
            "By default bidirectional, or smokebench with no suction.",
        ),
    ] = "",
    yes: Yes = False,
    despite_smoke: Annotated[
        bool, typer.Option("--despite-smoke", help="Fog although the check finds leftover smoke.")
    ] = False,
    name: Annotated[
        str, typer.Option("--operator", metavar="NAME", help="Who runs the take.")
    ] = "",
) -> None:
    """Record a take and curate it. Ctrl+C switches off, and keeps what was recorded."""
    from acquire.protocol.fill import filling_protocol
    from acquire.protocol.steps import FILL, load_protocol
    from acquire.rig.choice import remember_rig
    from acquire.run import capture as capturing
    from curate.project.project import INDEX_NAME, Project, clean_name
    from smokepair.terminal.operator import ask_to_fire, operator, pick_rig, with_advice

    clean_name(scene)
    chosen = pick_rig(Project(folder) if (folder / INDEX_NAME).is_file() else None, rig)
    if protocol == FILL:
        steps = filling_protocol(Project(folder), scene)
    else:
        steps = load_protocol(
            protocol or ("bidirectional" if chosen.suction else "smokebench"), chosen.limits
        )
    print(f"The protocol is {steps.name}.", flush=True)
    ask_to_fire(chosen, yes)
    project = Project.open_or_create(folder)
    if rig:
        remember_rig(project, chosen, rig)
    with with_advice(chosen, rig), operator(chosen) as (controls, watch):
        result = capturing.capture(
            project,
            scene,
            chosen,
            steps,
            may_fire=True,
            despite_smoke=despite_smoke,
            controls=controls,
            watch=watch,
            operator=name,
        )
    summarise(project, result.take)
    raise typer.Exit(1 if result.failed else 130 if controls.stop.is_set() else 0)
