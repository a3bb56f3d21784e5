"""Which frames to look at: one each interval, and more where the smoke changes fast."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curate.project.records import Reason, Verdict
from curate.select.checks.redundancy import central_band, map_change
from curate.select.comparison import Comparison
from curate.select.settings import BAND_WIDTH, BANDS, band_centre, band_of

_SLACK = 0.1
_FAST_SHAPE = 0.06
_CLOSEST_SHAPE_S = 0.7
_SOUND = (None, Reason.CLEAR, Reason.REDUNDANT, Reason.SATURATED, Reason.UNVERIFIED)


def interval_samples(times: NDArray[Any], cost: NDArray[Any], interval_s: float) -> list[int]:
    """Return a frame for each interval. A keyframe within 10% of the interval is preferred."""
    picks, due = [0], float(times[0])
    slack = _SLACK * interval_s
    while (due := due + interval_s) <= times[-1] + 1e-6 and picks[-1] + 1 < len(times):
        low, high = np.searchsorted(times, [due - slack, due + slack])
        around = np.arange(
            max(low - 1, picks[-1] + 1), min(max(high, picks[-1] + 1) + 1, len(times))
        )
        misses = np.abs(times[around] - due)
        spaced = np.abs(times[around] - times[picks[-1]] - interval_s) <= slack
        cheap = spaced & (cost[around] == 0)
        best = int(np.argmin(misses - 1e6 * cheap))
        picks.append(int(around[best]))
        # The grid follows a run of keyframes, and starts afresh after a gap in the video.
        if misses[best] > slack or (cheap[best] and cost[around].any()):
            due = float(times[picks[-1]])
    return picks


def probes(
    frames: Sequence[Comparison], judged: Sequence[Verdict], bisect: bool, summit: bool
) -> set[int]:
    """Return the frames to look at next, between those measured. None are left when it is done.

    Interpolation usually lands in a missing band at once, and `bisect` makes sure of progress.
    `summit` also looks for the densest moment, which may lie in a band that no sample reaches.
    """
    verdicts = {frame.ordinal: verdict for frame, verdict in zip(frames, judged, strict=True)}
    usable = [frame for frame in frames if frame.reference and frame.density is not None]
    sound = {frame.ordinal for frame in usable if verdicts[frame.ordinal].reason in _SOUND}
    measured = {frame.ordinal for frame in usable}
    gaps = [
        (first, other)
        for first, other in pairwise(frames)
        if other.ordinal - first.ordinal > 1
        and {first.ordinal, other.ordinal} <= measured
        and {first.ordinal, other.ordinal} & sound
    ]
    gaps.sort(key=lambda gap: -len({gap[0].ordinal, gap[1].ordinal} & sound))
    wanted = set()
    # Frames that are clear, saturated or unverified count, so those thresholds need no new ones.
    covered = {central_band(frame.density) for frame in usable if frame.ordinal in sound}
    for band in set(range(BANDS)) - covered:
        for first, other in gaps:
            start, end = first.density or 0, other.density or 0
            if min(start, end) < band_centre(band) < max(start, end):
                share = (band_centre(band) - start) / (end - start)
                wanted.add(_between(first, other, 0.5 if bisect else share))
                break
    calm = [
        (first, other, map_change(first, other))
        for first, other in gaps
        if {first.ordinal, other.ordinal} <= sound and first.reference == other.reference
    ]
    for first, other, change in calm:
        reshaped = np.abs(change - change.mean()).mean() > _FAST_SHAPE
        if reshaped and other.time_s - first.time_s > _CLOSEST_SHAPE_S:
            wanted.add(_between(first, other, 0.5))
    top = max((frame.density or 0 for frame in frames if frame.ordinal in sound), default=1)
    flanks = [gap for gap in calm if top in (gap[0].density, gap[1].density)]
    steep = any(abs(change.mean()) > 0.03 for _, _, change in flanks)
    if summit and steep and band_of(top + BAND_WIDTH) is not None:
        wanted |= {_between(first, other, 0.5) for first, other, _ in flanks}
    return wanted


def _between(first: Comparison, other: Comparison, share: float) -> int:
    span = other.ordinal - first.ordinal
    return first.ordinal + min(max(round(share * span), 1), span - 1)
