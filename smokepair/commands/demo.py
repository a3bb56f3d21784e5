"""The `demo` command."""

from pathlib import Path
from typing import Annotated

import typer

from smokepair.terminal.output import progress_bar, say, summarise

commands = typer.Typer()


@commands.command()
def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("smokepair-demo"),
    no_window: Annotated[bool, typer.Option("--no-window", help="Do not open the window.")] = False,
) -> None:
    """Capture a few takes on the simulated rig, export their pairs, and show them."""
    from acquire.run.demo import EXPORT_FOLDER, capture_demo
    from curate.export.export import export
    from gui.launch import has_display, open_window
    from hardware.rig import simulated_rig
    from smokepair.terminal.operator import operator

    with operator(simulated_rig()) as (controls, watch):
        project = capture_demo(folder, controls, watch, summarise)
    with progress_bar() as progress:
        say(export(project, folder / EXPORT_FOLDER, progress).describe())
    if not no_window and has_display():
        open_window(folder)
    elif not no_window:
        print(
            "There is no display for the window. "
            f"The pairs are in {(folder / EXPORT_FOLDER).resolve()}."
        )
