"""The list of commands. Each imports what it needs when it runs, so that all start quickly."""

import io
import os
import sys

import typer

from smokekit.errors import SmokepairError, explain
from smokepair.commands import (
    curating,
    deciding,
    desmoking,
    labelling,
    publishing,
    recording,
    viewing,
)
from smokepair.commands.terminal import complain

app = typer.Typer(
    help="Build smoke-removal datasets. With no command, open the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in (recording, curating, viewing, deciding, publishing, labelling, desmoking):
    app.add_typer(module.commands)


def run() -> None:
    """Run the command line. A fault that the user can act on is one sentence and exit code 1."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(sys.argv[1:] or ["gui"], prog_name="smokepair")
    except BrokenPipeError:  # As after `smokepair frames | head`.
        os._exit(1)
    except (SmokepairError, OSError) as error:
        complain(explain(error))
        sys.exit(1)
