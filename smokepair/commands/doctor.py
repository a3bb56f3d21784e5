"""The `doctor` command."""

from pathlib import Path
from typing import Annotated

import typer

from smokepair.terminal.arguments import RigFile

commands = typer.Typer()


@commands.command()
def doctor(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="[PROJECT]", help="Its disk and its last rig are tried."),
    ] = None,
    rig: RigFile = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="By default smokepair-doctor.txt.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Also fire each real output.")] = False,
) -> None:
    """Check the install, the disk, the meter, the camera and the outputs, and write a report."""
    from acquire.doctor.report import REPORT_NAME, examine
    from curate.project.project import Project
    from hardware.rig import simulated_rig
    from smokepair.terminal.operator import operator, pick_rig, says_yes_to_fire

    project = Project(folder) if folder else None
    chosen = pick_rig(project, rig) if rig or (project and project.setting("rig")) else None
    may_fire = chosen is not None and (yes or says_yes_to_fire(chosen))
    with operator(chosen or simulated_rig()) as (controls, watch):
        place, file = folder or Path(), out or Path(REPORT_NAME)
        report = examine(place, chosen, file, may_fire, controls, watch)
    print(*report.checks, f"The report is in {report.file}. It holds no password.", sep="\n")
    raise typer.Exit(report.failed)
