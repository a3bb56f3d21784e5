"""The list of commands. Each imports what it needs when it runs, so that all start quickly."""

import io
import os
import sys
from typing import Annotated

import typer

from smokekit.errors import SmokepairError
from smokekit.version import VERSION
from smokepair.commands import (
    audit,
    capture,
    check,
    curate,
    demo,
    density,
    desmoke,
    doctor,
    evaluate,
    export,
    frames,
    gui,
    import_,
    journal,
    labels,
    layout,
    merge,
    plan,
    queue,
    review,
    rig,
    settings,
    shortcut,
    split,
    synth,
    takes,
    train,
)
from smokepair.terminal.alarm import warn_of_fog_left_on
from smokepair.terminal.output import complain

app = typer.Typer(
    help="Build smoke-removal datasets. With no command, open the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in (
    demo,
    capture,
    rig,
    doctor,
    shortcut,
    import_,
    curate,
    settings,
    gui,
    frames,
    journal,
    layout,
    merge,
    queue,
    takes,
    density,
    review,
    plan,
    split,
    export,
    audit,
    check,
    labels,
    synth,
    train,
    desmoke,
    evaluate,
):
    app.add_typer(module.commands)


@app.callback(invoke_without_command=True)
def options(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    device: Annotated[
        str,
        typer.Option(metavar="cpu|cuda|mps", help="Where networks run; by default the fastest."),
    ] = "",
) -> None:
    """Deal with what comes before any command."""
    if version:
        print(f"smokepair {VERSION}")
        raise typer.Exit
    if device:
        os.environ["SMOKEPAIR_DEVICE"] = device  # The window's workers inherit it.
    warn_of_fog_left_on(context.invoked_subcommand, sys.argv[1:])
    if context.invoked_subcommand is None:
        gui.gui()


def run() -> None:
    """Run the command line. A fault that the user can act on is one sentence and exit code 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="smokepair")  # Given no arguments, Typer expands wildcards on Windows.
    except BrokenPipeError:  # As after `smokepair frames | head`.
        os._exit(1)
    except (SmokepairError, OSError) as error:
        complain(error)
        sys.exit(1)
    except Exception:
        from smokekit.log import log

        log().exception("a fault of our own")
        raise
