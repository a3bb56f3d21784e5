"""Checking and storing new settings. `curate.curator.curate_take` then applies them."""

from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from typing import Annotated, Any

from curate.project.project import Project, read_setting, write_setting
from curate.select.settings import STORED_AS, Settings
from smokekit.errors import SmokepairError
from smokekit.words import guess

_HISTORY = "curation_history"
_MOST_UNDONE = 100


def checked(settings: Settings, changes: Mapping[str, object]) -> dict[str, float]:
    """Return changes to some settings as numbers, or refuse them. A value may be typed text."""
    from pydantic import Field, TypeAdapter, ValidationError

    limits = {setting.name: setting.metadata["range"] for setting in fields(Settings)}
    values = {}
    for name, typed in changes.items():
        if name not in limits:
            raise SmokepairError(
                f"There is no setting {name}{guess(name, limits)} There are {', '.join(limits)}."
            )
        low, high = limits[name]
        rule: Any = Annotated[float, Field(ge=low, le=high, allow_inf_nan=False)]
        try:
            values[name] = TypeAdapter(rule).validate_python(typed)
        except ValidationError as error:
            raise SmokepairError(
                f"{name} must be a number from {low} to {high}, such as "
                f"{name}={getattr(Settings(), name):g}, and not “{typed}”."
            ) from error
    changed = replace(settings, **values)
    if changed.clear_below >= changed.saturated_above:
        raise SmokepairError("clear_below must be less than saturated_above.")
    return values


def change_settings(project: Project, /, **changes: object) -> Settings:
    """Change the settings of the whole project."""
    with project.index.write() as connection:
        before = Settings(**read_setting(connection, STORED_AS) or {})
        after = replace(before, **checked(before, changes))
        if after != before:
            history = [*(read_setting(connection, _HISTORY) or []), asdict(before)]
            write_setting(connection, _HISTORY, history[-_MOST_UNDONE:])
            write_setting(connection, STORED_AS, asdict(after))
    return after


def undo_settings(project: Project) -> Settings:
    """Undo the last change to the settings of the whole project."""
    with project.index.write() as connection:
        if not (history := read_setting(connection, _HISTORY)):
            raise SmokepairError("There is no change of the project's settings to undo.")
        write_setting(connection, _HISTORY, history[:-1])
        write_setting(connection, STORED_AS, history[-1])
    return Settings(**history[-1])
