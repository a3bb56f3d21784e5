"""Protocols: the steps of a take, as data."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, Self

import tomli_w
from pydantic import Field, NonNegativeInt, ValidationInfo, model_validator

from curate.select.settings import BANDS
from hardware.rig import Limits
from smokekit.errors import SmokepairError
from smokekit.toml_files import KeyedError, Strict, load_toml

PRESETS = Path(__file__).with_name("presets")
FILL = "fill"
"""The name of the protocol that `acquire.protocol.fill` works out for each take."""
MAX_STEPS = 10_000
MAX_HOURS = 12

ONLY_FOR = {
    "level": ("fog", "suction", "sweep"),
    "times": ("repeat",),
    "step": ("repeat",),
    "pairs_per_band": ("sweep",),
    "pairs_by_band": ("sweep",),
    "seconds": ("wait", "fog", "suction", "sweep"),
}
"""The keys that only some kinds of step take."""


class Step(Strict):
    """One step. It ends after `seconds`, or as soon as one of its `until` conditions holds."""

    do: Literal["wait", "fog", "suction", "repeat", "sweep"]
    name: str = ""
    seconds: float = Field(0, gt=0, le=MAX_HOURS * 3600)
    level: float = Field(1.0, gt=0, le=1)
    until_above: float | None = Field(None, gt=0, lt=1)
    until_below: float | None = Field(None, gt=0, lt=1)
    until_level: bool = False
    """Whether to end once there is smoke and its density has stopped changing."""
    times: int = Field(0, ge=1, le=MAX_STEPS)
    step: tuple["Step", ...] = ()
    pairs_per_band: int = Field(10, ge=1, le=1000)
    pairs_by_band: tuple[NonNegativeInt, ...] = Field((), min_length=BANDS, max_length=BANDS)
    """If it is given, each band has a number of its own."""

    @model_validator(mode="after")
    def _check(self, info: ValidationInfo) -> Self:
        for key in self.model_fields_set & ONLY_FOR.keys():
            if self.do not in ONLY_FOR[key]:
                raise KeyedError(f"a {self.do} step takes no “{key}”", key)
        if self.do == "repeat" and not (self.times and self.step):
            raise ValueError(
                "a repeat needs “times” and steps of its own, which a file writes as [[step.step]]"
            )
        if self.do != "repeat" and not self.seconds:
            raise ValueError(f"a {self.do} step needs a time limit in “seconds”")
        if info.context and self.do == "fog" and self.seconds > info.context.burst_s:
            raise KeyedError(
                f"a fog step of {self.seconds:g} s is over the rig's limit of "
                f"{info.context.burst_s:g} s a burst; use a repeat with rests",
                "seconds",
            )
        return self

    def total(self, *kinds: str) -> tuple[int, float]:
        """Return how many steps this makes at most, and their seconds, of these kinds or of all."""
        if self.do != "repeat":
            return (1, self.seconds) if self.do in kinds or not kinds else (0, 0)
        counts, seconds = zip(*(step.total(*kinds) for step in self.step), strict=True)
        return self.times * sum(counts), self.times * sum(seconds)


class Protocol(Strict):
    """A list of steps."""

    name: str = ""
    description: str = ""
    step: tuple[Step, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _check(self, info: ValidationInfo) -> Self:
        if sum(step.total()[0] for step in self.step) > MAX_STEPS:
            raise ValueError(f"with its repeats it has more than the limit of {MAX_STEPS} steps")
        if self.longest_s() > MAX_HOURS * 3600:
            raise ValueError(f"it could run for longer than the limit of {MAX_HOURS} hours")
        if info.context and (fog_s := self.longest_s("fog")) > info.context.take_s:
            limit_s = info.context.take_s
            raise ValueError(f"it could fog for {fog_s:g} s, over the rig's {limit_s:g} s a take")
        return self

    def longest_s(self, *kinds: str) -> float:
        """Return the most time that its steps, of these kinds or of all, can take."""
        return sum(step.total(*kinds)[1] for step in self.step)


def unrolled(steps: Sequence[Step]) -> Iterator[Step]:
    """Yield the steps in the order of running, with every repeat done in full."""
    for step in steps:
        if step.do == "repeat":
            for _ in range(step.times):
                yield from unrolled(step.step)
        else:
            yield step


def preset_names() -> list[str]:
    """Return the names of the protocols that come with the app."""
    return sorted(path.stem for path in PRESETS.glob("*.toml"))


def load_protocol(name_or_file: str, limits: Limits | None = None) -> Protocol:
    """Return a preset, or the protocol in a file, which must keep within a rig's `limits`.

    A preset suits any rig: its bursts are cut to fit as it runs.
    """
    path = (
        PRESETS / f"{name_or_file}.toml" if name_or_file in preset_names() else Path(name_or_file)
    )
    if not path.is_file():
        raise SmokepairError(
            f"{name_or_file} is neither a protocol file nor one of {', '.join(preset_names())}."
        )
    protocol = load_toml(path, Protocol, None if path.parent == PRESETS else limits)
    return protocol.model_copy(update={"name": protocol.name or path.stem})


def save_protocol(folder: Path, name: str, protocol: Protocol) -> Path:
    """Write a protocol to a file of this name."""
    name = name.strip()
    if not re.fullmatch(r"\w[\w -]{0,59}", name) or name in (*preset_names(), FILL):
        raise SmokepairError("Give the protocol a name of its own, of letters, digits and hyphens.")
    folder.mkdir(exist_ok=True)
    table = protocol.model_dump(exclude_unset=True, exclude={"name"})
    (path := folder / f"{name}.toml").write_text(tomli_w.dumps(table), "utf-8")
    return path
