"""Clearing the room: suction until the view matches its reference, or blind for a time."""

from collections.abc import Iterator

from acquire.protocol.runner import Demand
from acquire.protocol.take_progress import BLIND_SUCTION_S, TakeProgress
from hardware.outputs import Levels
from hardware.rig import Rig

_LONGEST_S = 600.0
_BLIND_S = (BLIND_SUCTION_S, 120.0)  # Within these, as long as the fog ran.
_SETTLING_S = 8.0  # For a rig with no suction.
_TREND_S, _LEAST_FALL = 12.0, 0.005
_HIDDEN_DENSITY = 0.9


def clearing(progress: TakeProgress, rig: Rig, fogged_s: float) -> Iterator[Demand]:
    """Yield a demand for each tick, for as long as there is something to gain."""
    began_s = progress.now_s
    least_s, most_s = min(max(fogged_s, _BLIND_S[0]), _BLIND_S[1]), _LONGEST_S
    if not rig.suction:
        least_s = most_s = _SETTLING_S
    while (elapsed_s := progress.now_s - began_s) < most_s and not progress.sees_clear:
        recent = progress.since(progress.now_s - _TREND_S)
        seen = progress.density if progress.trusted else None
        hidden = seen is not None and seen > _HIDDEN_DENSITY and elapsed_s < _BLIND_S[1]
        if elapsed_s >= least_s and not (
            hidden or (recent and recent[0] - recent[-1] > _LEAST_FALL)
        ):
            break
        left_s = (most_s if seen is not None else max(least_s, elapsed_s)) - elapsed_s
        step = "Clearing the room" if rig.suction else "Letting the smoke settle"
        yield Demand(Levels(suction=float(bool(rig.suction))), step, left_s)
