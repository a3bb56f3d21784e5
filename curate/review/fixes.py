"""What could turn a dropped frame into a pair: a mask, another reference, or a wider limit."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial

import cv2
import numpy as np

from curate.project.findings import unpack_findings
from curate.project.records import FrameRow, Reason, Status
from curate.review.review import Review
from curate.review.snapshot import Snapshot
from curate.select.checks.frame_checks import SPOILT
from curate.select.settings import Settings, format_setting
from smokekit.arrays import Region
from smokekit.meter.reading import Finding

_MOST_MASKED = 0.5
_MARGIN_CELLS = 2
_HEAD_ROOM = 1.1
_SIGNS = {
    Reason.CHANGED: Finding.OBJECT | Finding.MOVEMENT,
    Reason.UNVERIFIED: Finding.OBJECT | Finding.MOVEMENT,
    Reason.LIGHTING: Finding.LIGHT,
    Reason.NO_REFERENCE: Finding.OBJECT | Finding.MOVEMENT | Finding.LIGHT,
}


@dataclass(frozen=True)
class Fix:
    """A decision about the whole take, which can be undone."""

    words: str
    decision: Callable[[Review], object]


def fixes_for(snapshot: Snapshot, row: FrameRow) -> list[Fix]:
    """Return what may help a frame, the best first."""
    if row.status != Status.DROPPED or snapshot.take.reviewed:
        return []
    fixes = []
    if regions := _regions(snapshot, row):
        share = sum((right - left) * (bottom - top) for left, top, right, bottom in regions)
        ignore = partial(Review.ignore, regions=[*snapshot.decisions.ignored, *regions])
        fixes.append(Fix(f"Mask it: a box of {share:.0%}", ignore))
    if row.reason == Reason.NO_REFERENCE and (lender := snapshot.lender):
        borrow = partial(Review.borrow_reference, lender_id=lender.id)
        fixes.append(Fix(f"Use the reference of {lender.name}", borrow))
    frame = snapshot.frames[row.ordinal]
    if row.reason in (*SPOILT, Reason.SATURATED) and frame.limit_name and frame.limit_figure:
        value = _allowing(frame.limit_name, frame.limit_figure)
        if value >= frame.limit_figure > getattr(snapshot.settings, frame.limit_name):
            allow = partial(Review.set_thresholds, changes={frame.limit_name: value})
            fixes.append(
                Fix(f"Allow {format_setting(frame.limit_name, value)} in this take", allow)
            )
    return fixes


def _allowing(name: str, figure: float) -> float:
    """Return a round threshold that a figure stays under."""
    highest = next(each.metadata["range"][1] for each in fields(Settings) if each.name == name)
    wanted = figure if name == "saturated_above" else _HEAD_ROOM * figure
    step = 10.0 ** (math.floor(math.log10(wanted)) - 1)
    return float(min(round(math.ceil(wanted / step) * step, 6), highest))


def _regions(snapshot: Snapshot, row: FrameRow) -> list[Region]:
    """Return boxes round what this frame shows, as far as other frames show the same thing too."""
    if not row.reason or not (sign := _SIGNS.get(Reason(row.reason))):
        return []
    marked = {
        other.ordinal: sign.cells(cells).any(0)
        for other in snapshot.rows
        if other.reason == row.reason
        and (cells := unpack_findings(snapshot.frames[other.ordinal].findings)) is not None
    }
    # A frame in which most of the picture differs, as when someone walks by, says nothing of where.
    small = [cells for cells in marked.values() if cells.mean() < _MOST_MASKED]
    if not small:
        return []
    often = np.sum(small, 0) >= max(2, len(small) // 5)
    own = marked.get(row.ordinal, often)
    own = own if own.any() and row.reason != Reason.NO_REFERENCE else often
    reach = np.ones((2 * _MARGIN_CELLS + 1,) * 2, np.uint8)
    grown = cv2.dilate((own | often).astype(np.uint8), reach)
    _, patches, boxes, _ = cv2.connectedComponentsWithStats(grown)
    rows, columns = own.shape
    chosen = boxes[np.unique(patches[own]), :4]
    if (chosen[:, 2] * chosen[:, 3]).sum() > _MOST_MASKED * own.size:
        return []
    return [
        (left / columns, top / rows, (left + wide) / columns, (top + tall) / rows)
        for left, top, wide, tall in chosen.tolist()
    ]
