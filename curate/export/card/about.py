"""What a dataset's card says of its makers and its terms."""

import re
from dataclasses import asdict, dataclass

from curate.project.project import Project
from smokekit.errors import SmokepairError

_MAX_CHARACTERS = 20_000


@dataclass(frozen=True)
class About:
    """Any of these may be empty."""

    title: str = ""
    authors: str = ""
    """Names with semicolons between them."""
    licence: str = ""
    citation: str = ""
    version: str = ""
    description: str = ""


def load_about(project: Project) -> About:
    """Return a project's details."""
    return About(**(project.setting("about") or {}))


def change_about(project: Project, changes: dict[str, str]) -> None:
    """Check and store new details."""
    values = asdict(load_about(project))
    for name, text in changes.items():
        name = "licence" if name == "license" else name
        if name not in values:
            raise SmokepairError(f"There is no detail {name}; there are {', '.join(values)}.")
        if len(text) > _MAX_CHARACTERS:
            raise SmokepairError(f"The {name} is longer than {_MAX_CHARACTERS:,} characters.")
        values[name] = text.encode(errors="replace").decode().strip()
    if not re.fullmatch(r"([0-9]+(\.[0-9]+){0,2})?", values["version"]):
        raise SmokepairError(f"A version looks like 1.0.0, and not like {values['version']}.")
    project.store_setting("about", values)
