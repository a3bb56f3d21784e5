"""Doubts that a frame's neighbours cast on it, though it passes its own checks.

Each function takes the frames in order and the verdicts so far, where None means "may be kept",
and fills in some of those.
"""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from curate.project.records import Measurement, Reason, Verdict
from curate.select.checks import SPOILT, dropped, is_plain_dimming, is_too_thick
from curate.select.settings import Settings

Verdicts = list[Verdict | None]

_FAINT = 0.1
_LASTING_S = 1.5
_HIDING = 0.4  # From this density on, smoke can hide a small change from the checks.


def _reason(verdict: Verdict | None) -> Reason | None:
    return verdict.reason if verdict else None


def _density(frame: Measurement) -> float:
    return frame.density or 0.0


def doubt_hidden_changes(frames: Sequence[Measurement], verdicts: Verdicts) -> None:
    """After a change, or before it, thicker smoke must show it gone and not merely hide it."""
    own = list(verdicts)
    for order in (range(len(frames)), range(len(frames) - 1, -1, -1)):
        seen: list[Measurement] = []
        for index in order:
            frame, reason = frames[index], _reason(own[index])
            if reason is Reason.CHANGED and frame.residual:
                seen.append(frame)
            elif reason is None and _has_lasted(seen) and _may_hide(frame, seen[-1]):
                detail = f"smoke could hide the change that frame {seen[-1].ordinal} shows"
                verdicts[index] = dropped(Reason.UNVERIFIED, detail)
            elif reason in (None, Reason.CLEAR):
                seen = []


def _has_lasted(seen: list[Measurement]) -> bool:
    """Whether a change outlived the artefacts that compression leaves for a moment."""
    return bool(seen) and abs(seen[-1].time_s - seen[0].time_s) >= _LASTING_S


def _may_hide(frame: Measurement, changed: Measurement) -> bool:
    if _density(frame) < max(_HIDING, _density(changed) - 0.03):
        return False
    fading = (1 - _density(frame)) / max(1 - _density(changed), 0.01)
    if changed.changed_share > 0.01 and fading > 0.85:
        return False  # It was plain to see through just as much smoke.
    return frame.residual[changed.spot] + 1 > 0.6 * fading * changed.residual[changed.spot]


def doubt_thick_frames(
    frames: Sequence[Measurement], verdicts: Verdicts, settings: Settings
) -> None:
    """Keep a frame that is too thick to check only between two neighbours that pass."""

    def is_mute(index: int) -> bool:
        if verdicts[index] is None:
            return is_too_thick(frames[index], settings)
        return _reason(verdicts[index]) in (Reason.SATURATED, Reason.CORRUPT)

    runs = [list(run) for mute, run in groupby(range(len(frames)), is_mute) if mute]
    for run in runs:
        vouched = [
            frames[side].reference
            for side in (run[0] - 1, run[-1] + 1)
            if 0 <= side < len(frames) and _reason(verdicts[side]) in (None, Reason.CLEAR)
        ]
        for index in run:
            if verdicts[index] is None and vouched != [frames[index].reference] * 2:
                detail = "too little shows to check it, and it is not between two frames that pass"
                verdicts[index] = dropped(Reason.UNVERIFIED, detail)


def doubt_false_smoke(frames: Sequence[Measurement], verdicts: Verdicts) -> None:
    """Drop the spells between clear frames that exposure or a shadow explains better than smoke."""
    spells = groupby(range(len(frames)), lambda index: _reason(verdicts[index]) is Reason.CLEAR)
    for spell in [list(run) for clear, run in spells if not clear]:
        passing = [index for index in spell if verdicts[index] is None]
        if not passing:
            continue
        densest = max((frames[index] for index in passing), key=_density)
        density = _density(densest)
        disturbed = any(_reason(verdicts[index]) in SPOILT for index in spell)
        fleeting = len(passing) == len(spell) == 1 and 0 < spell[0] < len(frames) - 1
        even = _is_even(
            min((frames[at] for at in passing), key=lambda one: abs(_density(one) - 0.4))
        )
        shadowy = density < 0.06 and densest.airlight < 0.7 * density + 0.04
        provoked = _reason(verdicts[spell[0]]) in SPOILT
        dimmed = is_plain_dimming(density, densest.airlight, 2 if provoked else 1)
        if dimmed and (even or provoked) and density > 0.04:
            verdict = dropped(Reason.LIGHTING, f"the picture dims by {density:.0%} with no veil")
        elif density < _FAINT and (disturbed or fleeting) and (shadowy or len(passing) < 4):
            detail = f"density only reaches {density:.2f}, which a shadow or a reflection can cause"
            verdict = dropped(Reason.UNVERIFIED, detail)
        elif densest.airlight > 0.3 * density:
            # This smoke is bright, so a frame that is merely dimmer is not its work.
            passing = [at for at in passing if _is_merely_dimmer(frames[at])]
            verdict = dropped(Reason.LIGHTING, "the picture dims with no veil")
        else:
            continue
        for index in passing:
            verdicts[index] = verdict


def _is_even(frame: Measurement) -> bool:
    spread = float(np.frombuffer(frame.transmission, np.uint8).std()) / 255
    return spread < 0.016 + 0.04 * _density(frame)


def _is_merely_dimmer(frame: Measurement) -> bool:
    return _density(frame) > 0.08 and is_plain_dimming(_density(frame), frame.airlight)
