"""One queue of what needs a person's eye, over all the takes of a project."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Self

import sqlalchemy as sa

from curate.plan.counts import exportable
from curate.project.decisions import Decisions, load_decisions
from curate.project.project import Project
from curate.project.records import FrameId, Reason, Status, Take
from curate.project.schema import frames, thumbnails, verdicts
from curate.review.review import Review
from curate.select.checks.frame_checks import NEAR_LIMIT, SPOILT
from curate.select.settings import describe_setting
from smokekit.arrays import Region

_NAMED_CHANGE = re.compile(r"the change that frame (\d+) shows")


class Doubt(StrEnum):
    """Why an item is in the queue, in the order of the queue."""

    REFERENCE = "reference"
    UNVERIFIED = "unverified"
    NEAR_LIMIT = "near-limit"


@dataclass(frozen=True)
class Shown:
    """A frame, with what is needed to show it."""

    ordinal: int
    reference: FrameId | None
    findings: bytes | None = field(repr=False)
    thumbnail: bytes | None = field(repr=False)

    @classmethod
    def of(cls, row: Any) -> Self:
        """Read a row of frames and thumbnails."""
        lender = row.reference_take_id
        reference = None if lender is None else FrameId(lender, row.reference_ordinal)
        return cls(row.ordinal, reference, row.findings, row.jpeg)


@dataclass(frozen=True)
class QueueItem:
    """One frame to judge. For a doubtful reference, it is the take's clearest frame with smoke."""

    doubt: Doubt
    take: Take
    frame: Shown
    density: float | None
    why: str
    kept: bool
    ignored: list[Region] = field(repr=False)
    witness: Shown | None = None
    """The other frame, in which the change that this one may hide can be seen."""

    @property
    def ordinal(self) -> int:
        """The number of the frame to judge."""
        return self.frame.ordinal


def review_queue(project: Project) -> list[QueueItem]:
    """Return doubtful references, then unverified frames, then those closest to a limit.

    Takes that are marked as reviewed or are not exported, and frames decided by hand, are left out.
    """
    takes = {take.id: take for take in exportable(project.takes()) if not take.reviewed}
    doubted = [take.id for take in takes.values() if take.summary.get("doubts")]
    pictured = sa.and_(*(frames.c[name] == thumbnails.c[name] for name in ("take_id", "ordinal")))
    every = (
        sa.select(frames, *list(verdicts.c)[2:], thumbnails.c.jpeg)
        .select_from(frames.join(verdicts).outerjoin(thumbnails, pictured))
        .order_by(frames.c.take_id, frames.c.ordinal)
    )
    doubtful = (verdicts.c.reason == Reason.UNVERIFIED) | frames.c.limit_name.is_not(None)
    rows, witnesses = defaultdict(list), defaultdict[int, dict[int | None, Shown]](dict)
    with project.index.read() as connection:
        for row in connection.execute(every.where(doubtful | frames.c.take_id.in_(doubted))):
            rows[row.take_id].append(row)
        decided = {take_id: load_decisions(connection, take_id) for take_id in takes.keys() & rows}
        for take_id in decided:
            if named := set(map(_witness_of, rows[take_id])) - {None}:
                its = every.where(frames.c.take_id == take_id, frames.c.ordinal.in_(named))
                witnesses[take_id] = {row.ordinal: Shown.of(row) for row in connection.execute(its)}
    ranked = [
        entry
        for take_id, decisions in sorted(decided.items())
        for entry in _items(takes[take_id], rows[take_id], witnesses[take_id], decisions)
    ]
    ranked.sort(key=lambda entry: (list(Doubt).index(entry[1].doubt), entry[0]))
    return [item for _, item in ranked]


def _witness_of(row: Any) -> int | None:
    named = _NAMED_CHANGE.search(row.detail or "")
    return int(named[1]) if named else None


def _items(
    take: Take, rows: list[Any], witnesses: dict[int | None, Shown], decisions: Decisions
) -> Iterator[tuple[float, QueueItem]]:
    """Yield a take's items, each with its distance from a limit."""

    def item(doubt: Doubt, row: Any, why: str) -> QueueItem:
        facts = row.density, why, row.status == Status.KEPT, decisions.ignored
        return QueueItem(doubt, take, Shown.of(row), *facts, witnesses.get(_witness_of(row)))

    if (doubts := take.summary.get("doubts")) and doubts != decisions.accepted_doubts:
        clearest = min(rows, key=lambda row: (row.status != Status.KEPT, row.density or 0))
        yield 0, item(Doubt.REFERENCE, clearest, " ".join(doubts))
    by_hand = decisions.by_hand(row.ordinal for row in rows)
    for row in rows:
        if row.reason == Reason.UNVERIFIED and row.density is not None:
            yield 0, item(Doubt.UNVERIFIED, row, f"It is unverified: {row.detail}.")
        elif row.limit_name not in (None, "saturated_above") and row.ordinal not in by_hand:
            limit = take.summary["thresholds"].get(row.limit_name)
            ratio = row.limit_figure / limit if limit else math.inf
            # A frame that is dropped for another reason is not decided by this limit.
            decisive = row.status == Status.KEPT or (ratio > 1 and row.reason in SPOILT)
            if decisive and NEAR_LIMIT <= ratio <= 1 / NEAR_LIMIT:
                side = "kept, just inside" if row.status == Status.KEPT else "dropped, just outside"
                words = describe_setting(row.limit_name, row.limit_figure, limit)
                yield (
                    abs(math.log(ratio)),
                    item(Doubt.NEAR_LIMIT, row, f"It is {side} a limit. {words}."),
                )


def answer(project: Project, item: QueueItem, accept: bool) -> None:
    """Keep or drop a frame. To reject a doubtful reference is to set its take aside."""
    review = Review(project, item.take)
    if item.doubt is not Doubt.REFERENCE:
        review.keep([item.ordinal], confirmed=True) if accept else review.drop([item.ordinal])
    elif accept:
        review.accept_doubts()
    else:
        project.update_take(item.take.id, set_aside=True)


def withdraw(project: Project, item: QueueItem, accepted: bool) -> None:
    """Undo the last answer about a take."""
    if item.doubt is Doubt.REFERENCE and not accepted:
        project.update_take(item.take.id, set_aside=False)
    else:
        Review(project, item.take).undo()
