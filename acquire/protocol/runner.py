"""Runs any protocol. It owns the timing and touches no device: it only says what it wants."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from acquire.protocol.steps import Step
from acquire.protocol.sweep import sweep
from acquire.protocol.take_progress import BLIND_SUCTION_S, TakeProgress
from hardware.outputs import OFF, Levels
from hardware.rig import Rig

_NAMES = {"wait": "Waiting", "fog": "Fog", "suction": "Suction", "sweep": "Sweep"}


@dataclass(frozen=True)
class Demand:
    """What the protocol wants at this moment."""

    levels: Levels
    step: str
    left_s: float
    """The most time that the step may still take."""
    waits_to_fog: bool = False


def run_steps(steps: Sequence[Step], progress: TakeProgress, rig: Rig) -> Iterator[Demand]:
    """Yield a demand for each tick. The caller brings `progress` up to date between ticks."""
    for step in steps:
        for demand in _run([step], progress, rig):
            if progress.skip:
                progress.skip = False
                break
            yield demand


def _run(steps: Sequence[Step], progress: TakeProgress, rig: Rig) -> Iterator[Demand]:
    for step in steps:
        began_s = progress.now_s
        for demand in _demands(step, progress, rig):
            if _is_done(step, progress, began_s):
                break
            yield demand
        else:
            if goal := step.until_above or step.until_below:
                name = step.name or _NAMES.get(step.do, "Fog")
                progress.note(f"“{name}” reached its time limit before density {goal:g}.")


def _demands(step: Step, progress: TakeProgress, rig: Rig) -> Iterator[Demand]:
    if step.do == "repeat":
        for _ in range(step.times):
            yield from _run(step.step, progress, rig)
        return
    while step.do in ("fog", "sweep") and not progress.may_fog:
        yield Demand(OFF, "Checking the scene", 0, waits_to_fog=True)
    seconds = min(step.seconds, rig.limits.burst_s) if step.do == "fog" else step.seconds
    name, ends_s = step.name or _NAMES[step.do], progress.now_s + seconds
    for levels in sweep(step, progress, rig) if step.do == "sweep" else _steady(step, rig):
        if progress.now_s >= ends_s - 1e-6:
            if step.do == "sweep":
                progress.note("The sweep reached its time limit before every band was full.")
            return
        yield Demand(levels, name, ends_s - progress.now_s)


def _steady(step: Step, rig: Rig) -> Iterator[Levels]:
    levels = OFF
    if step.do == "fog":
        levels = Levels(fog=step.level)
    elif step.do == "suction" and rig.suction:  # With no suction, the smoke is left to settle.
        levels = Levels(suction=step.level)
    while True:
        yield levels


def _is_done(step: Step, progress: TakeProgress, began_s: float) -> bool:
    if (density := progress.density) is None:
        return False
    if not progress.trusted:
        return step.until_below is not None and progress.now_s - began_s >= BLIND_SUCTION_S
    return (
        (step.until_above is not None and density >= step.until_above)
        or (step.until_below is not None and density <= step.until_below)
        or (step.until_level and progress.is_level(began_s))
    )
