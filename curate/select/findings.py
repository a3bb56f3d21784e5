"""What a technician should be told about a measured take."""

from collections.abc import Sequence

from curate.project.records import Measurement
from curate.select.checks import SPOILT, failure
from curate.select.settings import Settings

_THIN = 0.15
_SETTLED_S = 5.9


def find_drift(frames: Sequence[Measurement], settings: Settings) -> str | None:
    """Say so if the scene cleared after the smoke but no longer matches its reference."""
    measured = [frame for frame in frames if frame.reference and frame.density is not None]
    lit = settings.light_change
    densities = [(frame.density or 0) * (frame.light_change <= lit) for frame in measured]
    if (
        not measured
        or max(densities) < 2 * _THIN
        or densities[-1] > _THIN
        or measured[-1].light_change > settings.light_change
    ):
        return None
    top, last = densities.index(max(densities)), measured[-1]
    before = [frame for frame in measured[:top] if not failure(frame, settings)]
    if not before:
        return None
    ending = [frame for frame in measured if frame.time_s > last.time_s - _SETTLED_S]
    verdict = failure(last, settings)
    if verdict and verdict.reason in SPOILT:
        cause = verdict.detail
    elif last.reference != before[-1].reference:
        cause = "it needed a reference of its own"
    elif (
        densities[-1] > 0.035
        and len(ending) > 2
        and all(abs((one.density or 0) - densities[-1]) < 0.007 for one in ending)
    ):
        cause = f"density stays at {densities[-1]:.2f}, as it does behind a filmed lens"
    else:
        return None
    return f"Drift: after clearing, the scene no longer matches its reference ({cause})."
