"""When each frame of a video was taken, where the file's own clock is missing or wrong."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smokekit.errors import Remedy
from smokekit.video.errors import VideoError
from smokekit.video.table import FrameTable
from smokekit.words import listed

MAX_HOURS = 12

LEAP_S = 10
"""A leap forward is longer than this, and than `_LEAP_STEPS` usual steps."""

_LEAP_STEPS = 20
_REORDERED = 8  # Near damage, a frame may come this many places early. That is no leap.
_MOST_LEAPS_BACK = 0.02  # Of the frames. More is no clock at all.


def check_length(path: Path, duration_s: float) -> None:
    """Refuse a take past the limit of length."""
    if duration_s > MAX_HOURS * 3600:
        raise VideoError(f"{path} is longer than the limit of {MAX_HOURS} hours.")


def no_rate(path: Path) -> VideoError:
    """Return the error for a video that does not say how fast it runs."""
    return VideoError(f"{path} does not state its frame rate.", Remedy.GIVE_FPS)


def has_clock(table: FrameTable) -> bool:
    """Whether a table's times rise, apart from a few leaps back."""
    steps = np.diff(table.rows["time_s"])
    rising = not len(steps) or np.median(steps) > 0
    return bool(rising and (steps < 0).sum() <= max(1, _MOST_LEAPS_BACK * len(steps)))


def at_rate(table: FrameTable, fps: float) -> FrameTable:
    """Return a table whose frames follow each other evenly."""
    return FrameTable.of(table.rows["pts"], np.arange(len(table)) / fps, table.rows["key"])


def _is_reordering(times: NDArray[Any], at: int, usual_s: float) -> bool:
    """Whether a step back only fills a gap that frames which came early have left."""
    before, after = times[max(0, at - _REORDERED) : at + 1], times[at + 1 :][:_REORDERED]
    repeats = np.abs(before[:, None] - after).min() < usual_s / 4
    return bool(after.max() > times[at] and not repeats)


def close_leaps(table: FrameTable) -> tuple[FrameTable, str]:
    """Return a table in which each leap of the clock is one usual step, and words on the leaps."""
    times = table.rows["time_s"]
    steps = np.diff(times)
    usual_s = np.quantile(steps[steps > 0], 0.5, method="lower") if (steps > 0).any() else 0
    odd = np.flatnonzero((steps < 0) | (steps > max(LEAP_S, _LEAP_STEPS * usual_s))).tolist()
    if not odd:
        return table, ""
    leaps = [at for at in odd if steps[at] > 0 or not _is_reordering(times, at, usual_s)]
    words = listed(f"by {steps[at]:+,.0f} s at frame {at + 1}" for at in leaps)
    steps[leaps] = usual_s
    closed = np.r_[0, steps.cumsum()]
    in_order = np.flatnonzero(np.r_[True, closed[1:] > np.maximum.accumulate(closed)[:-1]])
    closed = np.interp(np.arange(len(closed)), in_order, closed[in_order])
    return FrameTable.of(table.rows["pts"], closed, table.rows["key"]), words
