"""The arguments and options that several commands take."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from curate.export.files.layouts import FORMATS
from smokekit.errors import SmokepairError

ProjectPath = Annotated[Path, typer.Argument(metavar="PROJECT", help="The project's folder.")]
TakeName = Annotated[str, typer.Argument(metavar="TAKE", help="The take's name.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
Yes = Annotated[bool, typer.Option("--yes", help="Confirm that real hardware may fire.")]
RigFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="By default the project's last rig.")
]
SmokeLook = Annotated[
    str,
    typer.Option(
        "--smoke", metavar="LOOK|PAIRS", help="auto, room, endoscope, or pairs to imitate."
    ),
]
Format = Annotated[
    str, typer.Option("--format", metavar="NAME", help=f"One of {', '.join(FORMATS)}.")
]


def assignments(texts: Iterable[str], example: str) -> dict[str, str]:
    """Return the names and values of arguments such as NAME=VALUE."""
    found = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not (equals and name.strip()):
            raise SmokepairError(f"“{text}” should look like {example}.")
        found[name.strip()] = value
    return found
