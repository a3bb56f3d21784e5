"""Smoke that is left from an earlier take. Only another take of the same view can show it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from curate.project.records import FrameId
from curate.select.checks.frame_checks import shows_smoke
from curate.select.comparison import Comparer, Comparison
from curate.select.settings import Settings
from smokekit.errors import SmokepairError

# From the plumes benchmark, with all its clips in one project.
_LEFTOVER_DENSITY = 0.04
_LEAST_SMOKE_SHARE = 0.3
_MOST_OTHER_SHARE = 0.1
_MOST_SHIFT_STDERR_PX = 1.0


def leftover_density(frame: Comparison) -> float:
    """Return the smoke in a frame that was read against another take's, or 0 if none is sure."""
    other = frame.changed_share + frame.light_share + frame.reference_smoke_share
    same = frame.shift_stderr_px < _MOST_SHIFT_STDERR_PX and other < _MOST_OTHER_SHARE
    smoky = frame.smoke_share > _LEAST_SMOKE_SHARE and (frame.density or 0) > _LEFTOVER_DENSITY
    return (frame.density or 0) if same and smoky else 0.0


@dataclass(frozen=True)
class Leftovers:
    """What other takes show of a take's references."""

    hazy: list[FrameId]
    unreadable: bool
    """Whether a take that may be cleaner could not be read."""


def find_leftovers(
    comparer: Comparer, settings: Settings, same_view: Mapping[int, Sequence[FrameId]]
) -> Leftovers:
    """Judge each of a take's references, which `same_view` lists with the frames to compare."""
    hazy, unreadable = [], False
    for at, its in same_view.items():
        try:
            if any(leftover_density(comparer.against([at], other_clean)[0]) for other_clean in its):
                hazy.append(at)
        except (SmokepairError, OSError):
            unreadable = True

    def is_cleaner(at: int) -> bool:
        """Whether another stretch's reference shows the haze, and so does not share it."""
        return shows_smoke(comparer.against(hazy[:1], comparer.own(at))[0], settings)

    shared = [at for at in same_view if hazy and at not in hazy and not is_cleaner(at)]
    return Leftovers([comparer.own(at) for at in hazy + shared], unreadable)
