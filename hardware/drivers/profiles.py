"""DMX fixture profiles: which values on which channels give how much output."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from smokekit.toml_files import KeyedError, Strict

_Channel = Annotated[int, Field(ge=1, le=512)]
_Value = Annotated[int, Field(ge=0, le=255)]


class Profile(Strict):
    """A fixture. Its channels count from 1 at its DMX address, and all of them are 0 for off."""

    output: _Channel = 1
    low: int = Field(ge=1, le=255)
    high: int = Field(ge=1, le=255)
    while_armed: dict[_Channel, _Value] = Field(default_factory=dict)
    """Channels that are held throughout a take, and give no output by themselves."""
    while_on: dict[_Channel, _Value] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.low > self.high:
            raise KeyedError("“low” must not be above “high”", "low")
        if self.while_armed.keys() & {self.output, *self.while_on}:
            raise KeyedError(
                "a channel that gives output cannot be held while armed", "while_armed"
            )
        return self

    @property
    def width(self) -> int:
        """How many channels it takes."""
        return max([self.output, *self.while_armed, *self.while_on])

    def values(self, level: float) -> dict[int, int]:
        """Return the channels that are not 0 at a level from 0 to 1."""
        if not level:
            return self.while_armed
        amount = round(self.low + level * (self.high - self.low))
        return {**self.while_armed, **self.while_on, self.output: amount}


@cache
def built_in_profiles() -> dict[str, Profile]:
    """Return the profiles that come with the app, by name."""
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {name: Profile(**table) for name, table in tables.items()}
