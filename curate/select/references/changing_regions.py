"""Places that keep changing in clean frames, such as a screen or leaves."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from curate.project.records import Reason
from curate.select.checks.frame_checks import failure, is_clear
from curate.select.comparison import Comparer, Comparison, grown
from curate.select.settings import Settings
from smokekit.arrays import Mask
from smokekit.meter.reading import Finding

# From the rooms benchmark.
_SHARE_OF_TIME = 0.3
_LEAST_LEVELS = 3


def restless_cells(
    comparer: Comparer, settings: Settings, at: int, near: Sequence[int], watched: Sequence[int]
) -> Mask | None:
    """Return the places of a frame that change from one clean frame to the next, if they are few.

    The `watched` frames are decoded only if one of those `near` it differs. A thing that was put
    down, or taken away, changes once and so is not restless.
    """

    def quiet(ordinals: Sequence[int]) -> list[Comparison]:
        frames = comparer.against(sorted(set(ordinals)), comparer.own(at))
        return [frame for frame in frames if _is_quiet(frame, settings)]

    if not any(_stirred(frame, settings).any() for frame in quiet(near)):
        return None
    frames = quiet([*near, *watched, at])
    steps = [
        comparer.against([later.ordinal], comparer.own(frame.ordinal))[0]
        for frame, later in pairwise(frames)
    ]
    if len(steps) < 2:
        return None
    changes = np.sum([grown(_stirred(step, settings)) for step in steps], 0)
    core = changes >= max(2, _SHARE_OF_TIME * len(steps))
    restless: Mask = np.any([_stirred(frame, settings) for frame in frames], 0) & grown(grown(core))
    # A mark covers the cells along a thing's outline whole, so those count half.
    share = (restless.mean((1, 2)) + (~grown(~restless)).mean((1, 2))).max() / 2
    return restless if share <= settings.restless_share else None


def _is_quiet(frame: Comparison, settings: Settings) -> bool:
    """Whether a frame is clean, and differs from its reference in small places at most."""
    if not frame.readings or not is_clear(frame, settings):
        return False
    problem = failure(frame, settings)
    if problem and problem.reason in (Reason.MOVED, Reason.BLURRED):
        return False
    return bool(_stirred(frame, settings).mean() < 3 * settings.restless_share)


def _stirred(frame: Comparison, settings: Settings) -> Mask:
    differs = frame.planes("difference") >= _LEAST_LEVELS
    marked = frame.cells(Finding.OBJECT | Finding.LIGHT) & differs
    return np.asarray(marked | frame.warped(settings.warp_px))
