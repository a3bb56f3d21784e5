"""Protocols: the steps of a take, as data."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from common.errors import SmokepairError
from common.toml_files import KeyedError, Strict, load_toml
from hardware.rig import Rig

PRESETS = Path(__file__).with_name("presets")
MAX_STEPS = 10_000
MAX_HOURS = 12

_ONLY_FOR = {
    "level": ("fog", "suction", "sweep"),
    "times": ("repeat",),
    "step": ("repeat",),
    "pairs_per_band": ("sweep",),
    "seconds": ("wait", "fog", "suction", "sweep"),
}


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

    @model_validator(mode="after")
    def _check(self) -> Self:
        for key in self.model_fields_set & _ONLY_FOR.keys():
            if self.do not in _ONLY_FOR[key]:
                raise KeyedError(f"a {self.do} step takes no “{key}”", key)
        if self.do == "repeat" and not (self.times and self.step):
            raise ValueError("a repeat needs “times” and steps of its own, written [[step.step]]")
        if self.do != "repeat" and not self.seconds:
            raise ValueError(f"a {self.do} step needs a time limit in “seconds”")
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
    step: tuple[Step, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sum(step.total()[0] for step in self.step) > MAX_STEPS:
            raise ValueError(f"with its repeats it has more than the limit of {MAX_STEPS} steps")
        if self.longest_s() > MAX_HOURS * 3600:
            raise ValueError(f"it could run for longer than the limit of {MAX_HOURS} hours")
        return self

    def longest_s(self, *kinds: str) -> float:
        """Return the most time that its steps, of these kinds or of all, can take."""
        return sum(step.total(*kinds)[1] for step in self.step)


def check_against(protocol: Protocol, rig: Rig) -> None:
    """Refuse a protocol that asks for more fog than the rig's limits allow."""
    steps = list(protocol.step)
    for step in steps:
        steps += step.step
        if step.do == "fog" and step.seconds > rig.limits.burst_s:
            raise SmokepairError(
                f"Protocol {protocol.name} has a fog step of {step.seconds:g} s, and the rig's "
                f"limit is {rig.limits.burst_s:g} s a burst; use a repeat with rests."
            )
    if (fog_s := protocol.longest_s("fog")) > rig.limits.take_s:
        raise SmokepairError(
            f"Protocol {protocol.name} could fog for {fog_s:g} s, and the rig's limit is "
            f"{rig.limits.take_s:g} s a take."
        )


def preset_names() -> list[str]:
    """Return the names of the protocols that come with the app."""
    return sorted(path.stem for path in PRESETS.glob("*.toml"))


def load_protocol(name_or_file: str) -> Protocol:
    """Return a preset, or the protocol in a file."""
    path = (
        PRESETS / f"{name_or_file}.toml" if name_or_file in preset_names() else Path(name_or_file)
    )
    if not path.is_file():
        raise SmokepairError(
            f"{name_or_file} is neither a protocol file nor one of {', '.join(preset_names())}."
        )
    protocol = load_toml(path, Protocol)
    return protocol.model_copy(update={"name": protocol.name or path.stem})
