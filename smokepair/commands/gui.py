"""The `gui` command."""

from pathlib import Path
from typing import Annotated

import typer

commands = typer.Typer()


@commands.command()
def gui(folder: Annotated[Path | None, typer.Argument(metavar="[PROJECT]")] = None) -> None:
    """Open the window."""
    from gui.launch import open_window

    open_window(folder)
