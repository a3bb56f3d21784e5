"""Drift: once the smoke has gone, the scene or the lens is not as the reference shows it."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, takewhile
from statistics import median

import numpy as np

from curate.project.records import FrameId, Reason
from curate.select.checks.frame_checks import SPOILT, dropped, failure, is_spoilt, shows_smoke
from curate.select.checks.neighbour_checks import LASTING_S, Verdicts
from curate.select.comparison import Comparer, Comparison
from curate.select.references.finder import shown_smoke
from curate.select.references.stretches import Stretches
from curate.select.settings import Settings

NEVER_CLEARED = (
    "The smoke had not cleared when it ended, so it could not be checked that the scene and the "
    "lens stayed the same."
)

# From the rooms benchmark.
_MOST_FILM_DENSITY = 0.4
_LEAST_PEAK_DENSITY = 0.2
_LEVEL_DENSITY, _LEVEL_SHARE = 0.008, 0.03  # Densities within this plus this share are level.
_LEVEL_SHARE_OF_FALL = 0.3  # Smoke that merely thins slowly is level for less of the time.
_HARMLESS_DOSE_SHARE = 0.2
_EVEN_LIGHT_SHARE = 0.7
_LACKING_SHARE = 0.05


def doubt_drift(
    frames: Sequence[Comparison],
    verdicts: Verdicts,
    settings: Settings,
    comparer: Comparer,
    stretches: Stretches,
) -> list[str]:
    """Doubt the pairs that may hold a change which shows without smoke, and return remarks.

    A pair is free of the change if it fails against the frame that shows it, and so are all that
    lie further from that frame.
    """
    remarks, film, own = [], _film_start(frames, settings), list(verdicts)

    def is_smoky(index: int) -> bool:
        return index < film and (not frames[index].readings or shows_smoke(frames[index], settings))

    def change(side: int, step: int, reference: FrameId | None) -> str | None:
        """Return how the smokeless frame beside some pairs is lastingly unlike their reference."""
        cleared, onward = frames[side], frames[side::step]
        soon = takewhile(lambda frame: abs(frame.time_s - cleared.time_s) < LASTING_S, onward)
        if side >= film:
            return f"density stays at {cleared.density:.2f}, as if the lens were dirty or misted"
        beyond = (stretches.anchors.get(frame.ordinal) for frame in (*soon, *onward[:2]))
        if reference is None or reference in beyond:
            return None
        (seen,) = stretches.against([cleared.ordinal], reference)
        problem = failure(replace(seen, light_jump=0), settings)
        if not problem or problem.reason not in SPOILT:
            return None
        # A camera's answer to the smoke outlasts it a little, and is the same all over.
        even = not settings.light_share < seen.light_share < _EVEN_LIGHT_SHARE
        return None if problem.reason is Reason.LIGHTING and even else problem.detail

    for spell in [list(run) for smoky, run in groupby(range(len(frames)), is_smoky) if smoky]:
        pairs = [index for index in spell if own[index] is None]
        if pairs and spell[-1] == len(frames) - 1:
            remarks.append(NEVER_CLEARED)
        for side, step in ((spell[-1] + 1, 1), (spell[0] - 1, -1)):
            if not 0 <= side < len(frames):
                continue
            causes = {
                reference: change(side, step, reference)
                for reference in {frames[at].reference for at in pairs}
            }
            onset = _film_onset(frames) if side >= film else 0
            doubted = [at for at in pairs if causes[frames[at].reference] and at >= onset]
            if doubted and step > 0:
                cause = causes[frames[doubted[0]].reference]
                remarks.append(
                    f"Drift: after clearing, the scene no longer matches its reference ({cause})."
                )
            cleared = comparer.own(frames[side].ordinal)
            detail = f"it may hold the change that frame {cleared.ordinal} shows without smoke"
            for index in doubted[::-step]:
                seen = comparer.against([frames[index].ordinal], cleared)[0]
                if is_spoilt(seen, settings) or shown_smoke(seen).mean() > _LACKING_SHARE:
                    break
                verdicts[index] = dropped(Reason.UNVERIFIED, detail)
    detail = "it stays hazy once the smoke has gone, as if the lens were dirty or misted"
    verdicts[film:] = [verdict or dropped(Reason.UNVERIFIED, detail) for verdict in verdicts[film:]]
    return list(dict.fromkeys(remarks))[:3]


def _film_onset(frames: Sequence[Comparison]) -> int:
    """Return the first frame that may hold a film. It settles in step with the smoke's dose."""
    densities, times = np.array([(frame.density or 0, frame.time_s) for frame in frames]).T
    dose = np.cumsum((densities[1:] + densities[:-1]) * np.diff(times))
    return int(min(np.searchsorted(dose, _HARMLESS_DOSE_SHARE * dose[-1]) + 1, densities.argmax()))


def _film_start(frames: Sequence[Comparison], settings: Settings) -> int:
    """Return from where the density has stopped falling short of clear, or else the end."""
    end, densities = frames[-1], [frame.density or 0 for frame in frames]
    left = median(densities[-3:])
    if not end.reference or not shows_smoke(end, settings) or left > _MOST_FILM_DENSITY:
        return len(frames)
    level = len(frames) - 1
    while level and abs(densities[level - 1] - left) < _LEVEL_DENSITY + _LEVEL_SHARE * left:
        level -= 1
    thick = [
        frame
        for frame, density in zip(frames[:level], densities, strict=False)
        if density > max(2 * left, _LEAST_PEAK_DENSITY)
        and shows_smoke(frame, settings)
        and not frame.light_jump
    ]
    if not thick or densities[-1] < 0.8 * left:
        return len(frames)
    level_s, fall_s = end.time_s - frames[level].time_s, frames[level].time_s - thick[-1].time_s
    return level if level_s >= max(LASTING_S, _LEVEL_SHARE_OF_FALL * fall_s) else len(frames)
