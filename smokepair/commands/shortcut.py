"""The `shortcut` command."""

import typer

commands = typer.Typer()


@commands.command()
def shortcut() -> None:
    """Add Smokepair to the system's menu. On macOS, it goes on the Desktop."""
    from gui.shortcut import add_to_menu

    print(f"Added {add_to_menu()}.")
