"""A person's decisions: a log for each take, apart from what selection works out."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from curate.index.project import now
from curate.index.records import FrameId
from curate.index.schema import decisions


class Kind(StrEnum):
    """The kinds of decision, each with the value that it stores."""

    KEEP = "keep"
    """A list of ordinals."""
    DROP = "drop"
    """A list of ordinals."""
    AUTO = "auto"
    """A list of ordinals that are handed back to selection."""
    REFERENCE = "reference"
    """A take's id and an ordinal, or null for the automatic choice."""
    IGNORE = "ignore"
    """The list of all ignored regions."""


@dataclass
class Decisions:
    """Where a take's log stands."""

    keep: dict[int, bool] = field(default_factory=dict)
    """True for the frames kept by hand and False for those dropped."""
    reference: FrameId | None = None
    ignored: list[tuple[float, float, float, float]] = field(default_factory=list)
    mark: str = ""
    """Differs whenever the log does."""


def load_decisions(connection: sa.Connection, take_id: int) -> Decisions:
    """Replay a take's log."""
    state = Decisions()
    query = decisions.select().where(decisions.c.take_id == take_id, ~decisions.c.undone)
    for row in connection.execute(query.order_by(decisions.c.id)):
        state.mark += f"{row.kind}{row.value}"
        match Kind(row.kind):
            case Kind.KEEP | Kind.DROP:
                state.keep |= dict.fromkeys(row.value, row.kind == Kind.KEEP)
            case Kind.AUTO:
                state.keep = {at: kept for at, kept in state.keep.items() if at not in row.value}
            case Kind.REFERENCE:
                state.reference = FrameId(*row.value) if row.value else None
            case Kind.IGNORE:
                state.ignored = [tuple(region) for region in row.value]
    return state


def record(connection: sa.Connection, take_id: int, kind: Kind, value: Any) -> None:
    """Add a decision. What was undone before it can no longer be redone."""
    connection.execute(decisions.delete().where(decisions.c.take_id == take_id, decisions.c.undone))
    row = {"take_id": take_id, "made_at": now(), "kind": kind, "value": value}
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
