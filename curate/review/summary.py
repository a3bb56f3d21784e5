"""A curated take, in plain words."""

from collections import Counter
from collections.abc import Sequence

from curate.project.records import NO_SMOKE, FrameRow, Reason, Status, Take
from curate.select.settings import BANDS, band_of
from smokekit.words import count, listed

_WHY_NONE = {
    Reason.CLEAR: "no smoke shows in it",
    Reason.REDUNDANT: "its frames repeat other frames",
    Reason.SATURATED: "the smoke is always too thick",
    Reason.MOVED: "the camera moves",
    Reason.CHANGED: "the scene keeps changing",
    Reason.LIGHTING: "the light keeps changing",
    Reason.BLURRED: "the focus keeps changing",
    Reason.NO_REFERENCE: "it has no usable reference",
    Reason.CORRUPT: "its frames are damaged",
    Reason.UNVERIFIED: "its smoky frames could not be checked, and are left for review",
    Reason.MANUAL: "its frames were dropped by hand",
}


def covered_bands(rows: Sequence[FrameRow]) -> set[int]:
    """Return the bands that hold a kept frame."""
    bands = (band_of(row.density or 0) for row in rows if row.status == Status.KEPT)
    return {band for band in bands if band is not None}


def why_no_pair(take: Take, rows: Sequence[FrameRow]) -> str:
    """Return the main reason why a take has no pair, to follow "because"."""
    if len(rows) == 1:
        return "it is shorter than one sampling interval"
    reasons = Counter(Reason(row.reason) for row in rows if row.reason)
    if NO_SMOKE in take.remarks or not reasons:
        return _WHY_NONE[Reason.CLEAR]
    return _WHY_NONE[reasons.most_common(1)[0][0]]


def describe(take: Take, rows: Sequence[FrameRow]) -> list[str]:
    """Return sentences on what a take yields, what was dropped, and what to look at."""
    kept = sum(row.status == Status.KEPT for row in rows)
    reasons = Counter(Reason(row.reason) for row in rows if row.reason)
    head = f"{take.name}: {count(kept, 'pair')} from {count(len(rows), 'frame')} considered"
    if kept:
        head += f", covering {len(covered_bands(rows))} of {BANDS} density bands"
    else:
        head += f", because {why_no_pair(take, rows)}"
    lines = [f"{head}."]
    if take.simulated:
        lines.append("Its pictures are simulated: no camera took them.")
    if take.paired:
        flagged = Counter(row.failed_check for row in rows if row.failed_check)
        lines += [f"Kept, although {check}: {number}." for check, number in flagged.items()]
    elif references := [str(row.ordinal) for row in rows if row.status == Status.REFERENCE]:
        several = "s, one for each still stretch: frames" if len(references) > 1 else ": frame"
        lines.append(f"Reference{several} {listed(references, 8)}.")
    if reasons:
        lines.append(
            f"Dropped: {', '.join(f'{n} {reason}' for reason, n in reasons.most_common())}."
        )
    return lines + [remark for remark in take.remarks if remark != NO_SMOKE or kept]
