"""Labels, which belong to a reference and hold for all its pairs."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from curate.project.project import Project
from curate.project.records import FrameId
from curate.project.schema import labels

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
    with project.index.write() as connection:
        write_labels(connection, made)


def write_labels(connection: sa.Connection, made: Iterable[Label]) -> None:
    """Do the same within a transaction."""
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
        return connection.execute(labels.delete().where(*which, *eyes)).rowcount


def _of(frame: FrameId) -> tuple[sa.ColumnElement[bool], ...]:
    return labels.c.take_id == frame.take_id, labels.c.ordinal == frame.ordinal
