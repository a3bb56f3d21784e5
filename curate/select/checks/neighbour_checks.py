"""Doubts that other frames cast on one that passes its own checks.

Each function takes the frames in order and the verdicts so far, where None means "may be kept",
and makes some of those `unverified`.
"""

from collections.abc import Sequence
from itertools import groupby

from curate.project.records import Reason, Verdict
from curate.select.checks.frame_checks import dropped, realignment_px
from curate.select.comparison import Comparison
from curate.select.settings import Settings
from smokekit.meter.reading import RESIDUAL_STEPS_A_LEVEL, Finding

Verdicts = list[Verdict | None]

# From the spoils and optics benchmarks.
LASTING_S = 1.5  # A change outlives the artefacts that compression leaves for a moment.
_HIDING_DENSITY = 0.4
_THICK_DENSITY, _AS_THICK = 0.72, 0.04
_STRONG_HINT, _LASTING_HINT = 0.45, 0.2


def _reason(verdict: Verdict | None) -> Reason | None:
    return verdict.reason if verdict else None


def _density(frame: Comparison) -> float:
    return frame.density or 0.0


def doubt_hidden_changes(
    frames: Sequence[Comparison], verdicts: Verdicts, settings: Settings
) -> None:
    """After a change, or before it, thicker smoke must show it gone and not merely hide it."""
    own = list(verdicts)
    for order in (range(len(frames)), range(len(frames) - 1, -1, -1)):
        seen: list[Comparison] = []
        for index in order:
            frame, reason = frames[index], _reason(own[index])
            lasted = bool(seen) and abs(seen[-1].time_s - seen[0].time_s) >= LASTING_S
            jumped = frame.light_jump > settings.light_change
            if reason in (Reason.CHANGED, Reason.LIGHTING) and frame.readings and not jumped:
                seen.append(frame)
            elif reason is None and lasted and _may_hide(frame, seen[-1], settings):
                detail = f"smoke could hide the change that frame {seen[-1].ordinal} shows"
                verdicts[index] = dropped(Reason.UNVERIFIED, detail)
            elif reason in (None, Reason.CLEAR):
                seen = []


def _may_hide(frame: Comparison, changed: Comparison, settings: Settings) -> bool:
    if _density(frame) < max(_HIDING_DENSITY, _density(changed) - 0.03):
        return False
    fading = (1 - _density(frame)) / max(1 - _density(changed), 0.01)
    if changed.changed_share > 0.01 and fading > 0.85:
        return False  # It was plain to see through just as much smoke.
    if changed.light_share > settings.light_share:
        return fading < 0.95  # Light leaves no outline to follow into thicker smoke.
    where = changed.cells(Finding.OBJECT)
    where |= changed.warped(settings.warp_px)
    if frame.reference != changed.reference or not where.any():
        return False
    now, then = (comparison.planes("residual")[where].mean() for comparison in (frame, changed))
    return bool(now + RESIDUAL_STEPS_A_LEVEL / 8 > 0.6 * fading * then)


def doubt_hints(frames: Sequence[Comparison], verdicts: Verdicts) -> None:
    """Doubt a hint of an object in thick smoke, if smoke just as thick gives none elsewhere."""
    thick = [
        (index, frame)
        for index, frame in enumerate(frames)
        if verdicts[index] is None and _density(frame) > _THICK_DENSITY
    ]

    def stands_out(frame: Comparison) -> bool:
        return frame.object_hint > _STRONG_HINT and any(
            _density(other) > _density(frame) - _AS_THICK
            and 4 * other.object_hint < frame.object_hint
            for _, other in thick
        )

    for hinted, group in groupby(thick, lambda item: item[1].object_hint > _LASTING_HINT):
        run = list(group)
        if hinted and any(stands_out(frame) for _, frame in run):
            for index, _ in run:
                verdicts[index] = dropped(Reason.UNVERIFIED, "an object may lie behind the smoke")


def doubt_thick_frames(
    frames: Sequence[Comparison], verdicts: Verdicts, settings: Settings
) -> None:
    """Keep a frame that is too thick to check only between two neighbours that pass."""

    def is_mute(index: int) -> bool:
        if verdicts[index] is not None:
            return _reason(verdicts[index]) in (Reason.SATURATED, Reason.CORRUPT)
        frame = frames[index]
        astray = frame.shift_px > settings.moved_px and not realignment_px(frame, settings)
        return astray or frame.widest_stderr_px > settings.moved_px / 2

    runs = [list(run) for mute, run in groupby(range(len(frames)), is_mute) if mute]
    for run in runs:
        vouched = [
            frames[side].reference
            for side in (run[0] - 1, run[-1] + 1)
            if 0 <= side < len(frames) and _reason(verdicts[side]) in (None, Reason.CLEAR)
        ]
        for index in run:
            if verdicts[index] is None and vouched != [frames[index].reference] * 2:
                detail = "too little is visible to check it, and its neighbours do not both pass"
                verdicts[index] = dropped(Reason.UNVERIFIED, detail)
