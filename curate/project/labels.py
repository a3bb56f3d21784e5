"""Labels, which belong to a reference and hold for all its pairs."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from curate.project.project import Project
from curate.project.records import FrameId
from curate.project.schema import earlier_labels, labels
from smokekit.errors import SmokepairError

MOST_UNDONE = 30
IMPORTED, BRUSHED = "import", "brush"
"""What a label is `made_by`, if not by a model."""


class LabelKind(StrEnum):
    """The kinds of label."""

    CALIBRATION = "calibration"
    """No image: its facts are the stereo calibration that the pairs are rectified with."""
    DEPTH = "depth"
    """A TIFF of millimetres, 0 where unknown. The fact `rectified` says on which picture."""
    MASK = "mask"
    """A PNG over the picture as it was recorded. The fact `points` holds its prompts."""


@dataclass(frozen=True)
class Label:
    """One label of one eye. The fact `made_by` names the model, or is `import` or `brush`."""

    frame: FrameId
    eye: int
    kind: str
    name: str
    facts: dict[str, Any]
    image: bytes = field(default=b"", repr=False)


def load_labels(project: Project, frame: FrameId | None = None) -> list[Label]:
    """Return one reference's labels, or without their images every label, oldest first."""
    columns = [column for column in list(labels.c)[1:] if frame or column.name != "image"]
    query = sa.select(*columns).where(*(_of(frame) if frame else ())).order_by(labels.c.id)
    with project.index.read() as connection:
        return [Label(FrameId(*row[:2]), *row[2:]) for row in connection.execute(query)]


def store_labels(project: Project, made: Iterable[Label]) -> None:
    """Store labels, all or none. Each takes the place of one of the same eye, kind and name."""
    made = list(made)
    with project.index.write() as connection:
        _remember(connection, made)
        write_labels(connection, made)


def write_labels(connection: sa.Connection, made: Iterable[Label]) -> None:
    """Store labels within a transaction, as no change that a person could undo."""
    statement = insert(labels)
    changes = {"facts": statement.excluded.facts, "image": statement.excluded.image}
    upsert = statement.on_conflict_do_update(
        index_elements=["take_id", "ordinal", "eye", "kind", "name"], set_=changes
    )
    for label in made:
        row = vars(label) | label.frame._asdict()
        del row["frame"]
        connection.execute(upsert, row)


def remove_labels(
    project: Project, frame: FrameId, name: str | None, eye: int | None = None
) -> int:
    """Remove a reference's masks of one name, or with None its depth and calibration."""
    kinds = [LabelKind.MASK] if name else [LabelKind.DEPTH, LabelKind.CALIBRATION]
    which = [*_of(frame), labels.c.kind.in_(kinds), labels.c.name == (name or "")]
    with project.index.write() as connection:
        eyes = [] if eye is None else [labels.c.eye == eye]
        gone = connection.execute(labels.select().where(*which, *eyes))
        _remember(connection, [Label(frame, row.eye, row.kind, row.name, {}) for row in gone])
        return connection.execute(labels.delete().where(*which, *eyes)).rowcount


def undo_labels(project: Project, frame: FrameId) -> None:
    """Undo the last change to a reference's labels."""
    with project.index.write() as connection:
        last = earlier_labels.c.change == _last_change(connection, frame)
        mine = (*_of(frame, earlier_labels), last)
        if not (rows := connection.execute(earlier_labels.select().where(*mine)).all()):
            raise SmokepairError("There is no change to this reference's labels to undo.")
        for row in rows:
            key = {"eye": row.eye, "kind": row.kind, "name": row.name}
            connection.execute(labels.delete().where(*_of(frame)).filter_by(**key))
            if row.image is not None:
                write_labels(connection, [Label(frame, **key, facts=row.facts, image=row.image)])
        connection.execute(earlier_labels.delete().where(*mine))


def _last_change(connection: sa.Connection, frame: FrameId) -> int:
    query = sa.select(sa.func.max(earlier_labels.c.change)).where(*_of(frame, earlier_labels))
    return int(connection.scalar(query) or 0)


def _remember(connection: sa.Connection, changing: list[Label]) -> None:
    """Store what the labels of these eyes, kinds and names are before one change."""
    changes = {label.frame: _last_change(connection, label.frame) + 1 for label in changing}
    for label in changing:
        key = {"eye": label.eye, "kind": label.kind, "name": label.name}
        stored = sa.select(labels.c.facts, labels.c.image).where(*_of(label.frame)).filter_by(**key)
        facts, image = connection.execute(stored).first() or ({}, None)
        row = {**label.frame._asdict(), "change": changes[label.frame], **key}
        row |= {"facts": facts, "image": image}
        connection.execute(earlier_labels.insert(), row)
    for frame, change in changes.items():
        too_old = earlier_labels.c.change <= change - MOST_UNDONE
        connection.execute(earlier_labels.delete().where(*_of(frame, earlier_labels), too_old))


def _of(frame: FrameId, table: sa.Table = labels) -> tuple[sa.ColumnElement[bool], ...]:
    return table.c.take_id == frame.take_id, table.c.ordinal == frame.ordinal
