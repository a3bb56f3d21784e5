"""A person's decisions: a log for each take, apart from what selection works out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from curate.project.project import now
from curate.project.records import FrameId
from curate.project.schema import decisions


class Kind(StrEnum):
    """The kinds of decision, each with the value that it stores."""

    KEEP = "keep"
    """A list of ordinals. Seen: each ordinal with the take and ordinal of its reference."""
    DROP = "drop"
    """A list of ordinals, and of [first, last] ranges, which also hold frames sampled later.

    Seen: the two ends of each gap beside them in which no frame was considered, and the end of it
    that was dropped.
    """
    AUTO = "auto"
    """Ordinals and ranges, for what is handed back to selection."""
    REFERENCE = "reference"
    """A take's id and an ordinal, or null for the automatic choice."""
    IGNORE = "ignore"
    """The list of all ignored regions."""
    THRESHOLDS = "thresholds"
    """All the settings that the take has in place of the project's, by name."""
    ACCEPT = "accept"
    """The doubts about the reference that a person has looked at, and accepts."""


@dataclass
class Decisions:
    """Where a take's log stands."""

    keep: dict[int, bool] = field(default_factory=dict)
    """True for the frames kept by hand and False for those dropped."""
    dropped: list[tuple[int, int]] = field(default_factory=list)
    """The first and last frame of each dropped range."""
    kept_against: dict[int, FrameId] = field(default_factory=dict)
    """The reference that each frame had when it was kept."""
    gaps: list[Sequence[int]] = field(default_factory=list)
    """The gaps that were seen beside dropped frames."""
    reference: FrameId | None = None
    ignored: list[tuple[float, float, float, float]] = field(default_factory=list)
    thresholds: dict[str, float] = field(default_factory=dict)
    accepted_doubts: list[str] = field(default_factory=list)
    mark: str = ""
    """Differs whenever the log does."""

    def by_hand(self, ordinals: Iterable[int]) -> dict[int, bool]:
        """Return, for those of these frames that a person decided on, whether they are kept."""
        inside = (at for at in ordinals if any(low <= at <= high for low, high in self.dropped))
        return dict.fromkeys(inside, False) | self.keep

    def dropped_beside(self, ordinal: int) -> list[int]:
        """Return the dropped frames that were next to this one before it was sampled."""
        beside = [end for low, high, end in self.gaps if low < ordinal < high]
        return [end for end in beside if self.by_hand([end]).get(end) is False]

    def _drop(self, item: int | list[int]) -> None:
        if isinstance(item, int):
            self.keep[item] = False
        else:
            self.keep |= {at: False for at in self.keep if item[0] <= at <= item[1]}
            self.dropped.append((item[0], item[1]))

    def _release(self, item: int | list[int]) -> None:
        first, last = (item, item) if isinstance(item, int) else item
        self.keep = {at: kept for at, kept in self.keep.items() if not first <= at <= last}
        self.gaps = [gap for gap in self.gaps if not first <= gap[2] <= last]
        before = [(low, min(high, first - 1)) for low, high in self.dropped if low < first]
        self.dropped = before + [
            (max(low, last + 1), high) for low, high in self.dropped if high > last
        ]

    def apply(self, kind: Kind, value: Any, seen: Sequence[Sequence[int]] = ()) -> None:
        """Take in one decision."""
        self.mark += f"{kind}{value}{seen}"
        match kind:
            case Kind.KEEP:
                self.keep |= dict.fromkeys(value, True)
                self.kept_against |= {at: FrameId(*reference) for at, *reference in seen}
            case Kind.DROP | Kind.AUTO:
                self.gaps += seen
                for item in value:
                    (self._drop if kind is Kind.DROP else self._release)(item)
            case Kind.REFERENCE:
                self.reference = FrameId(*value) if value else None
            case Kind.IGNORE:
                self.ignored = [tuple(region) for region in value]
            case Kind.THRESHOLDS:
                self.thresholds = value
            case Kind.ACCEPT:
                self.accepted_doubts = value


def load_decisions(connection: sa.Connection, take_id: int) -> Decisions:
    """Replay a take's log."""
    state = Decisions()
    query = decisions.select().where(decisions.c.take_id == take_id, ~decisions.c.undone)
    for row in connection.execute(query.order_by(decisions.c.id)):
        state.apply(Kind(row.kind), row.value, row.seen)
    return state


def record(connection: sa.Connection, take_id: int, kind: Kind, value: Any, seen: Any) -> None:
    """Add a decision. What was undone before it can no longer be redone."""
    connection.execute(decisions.delete().where(decisions.c.take_id == take_id, decisions.c.undone))
    row = {"take_id": take_id, "made_at": now(), "kind": kind, "value": value, "seen": seen}
    connection.execute(decisions.insert(), row)


def step(connection: sa.Connection, take_id: int, undo: bool) -> Kind | None:
    """Undo the last decision or redo the next. Return its kind, or None if there is none."""
    query = decisions.select().where(decisions.c.take_id == take_id, decisions.c.undone != undo)
    row = connection.execute(
        query.order_by(decisions.c.id.desc() if undo else decisions.c.id)
    ).first()
    if row is None:
        return None
    connection.execute(decisions.update().where(decisions.c.id == row.id), {"undone": undo})
    return Kind(row.kind)
