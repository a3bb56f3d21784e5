"""Paths as a script gives them."""

from os import PathLike
from pathlib import Path

AnyPath = str | PathLike[str]


def as_path(path: AnyPath) -> Path:
    """Return a path, with a leading `~` as the user's folder."""
    return Path(path).expanduser()
