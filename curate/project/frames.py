"""Storing and listing measured frames."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from curate.project.project import Project
from curate.project.records import FrameId, FrameRow, Measurement, Origin, Status, Verdict
from curate.project.schema import frames, thumbnails, verdicts


def list_frames(project: Project, take_id: int | None = None) -> list[FrameRow]:
    """Return the frames considered, of one take or of all, in order."""
    columns = [(frames if name in frames.c else verdicts).c[name] for name in FrameRow._fields]
    query = sa.select(*columns).join_from(frames, verdicts)
    if take_id is not None:
        query = query.where(frames.c.take_id == take_id)
    with project.index.read() as connection:
        rows = connection.execute(query.order_by(frames.c.take_id, frames.c.ordinal))
        return [FrameRow(*row) for row in rows]


def kept_densities(project: Project) -> dict[int, list[float]]:
    """Return the densities of each take's pairs, by the take's id."""
    query = sa.select(frames.c.take_id, frames.c.density).join_from(verdicts, frames)
    found = defaultdict(list)
    with project.index.read() as connection:
        for take_id, density in connection.execute(query.where(verdicts.c.status == Status.KEPT)):
            found[take_id].append(density)
    return found


def references_in_use(
    project: Project, take_ids: Iterable[int], kept: bool = True
) -> list[FrameId]:
    """Return the references of these takes' pairs, or of all their frames if not `kept`."""
    columns = frames.c.reference_take_id, frames.c.reference_ordinal
    query = sa.select(*columns).join_from(frames, verdicts).distinct().order_by(*columns)
    query = query.where(frames.c.take_id.in_(list(take_ids)), columns[0].is_not(None))
    with project.index.read() as connection:
        rows = connection.execute(query.where(verdicts.c.status == Status.KEPT) if kept else query)
        return [FrameId(*row) for row in rows]


def load_thumbnails(project: Project, take_id: int) -> dict[int, bytes]:
    """Return a take's thumbnails as JPEG, by ordinal."""
    query = sa.select(thumbnails.c.ordinal, thumbnails.c.jpeg)
    with project.index.read() as connection:
        return dict(connection.execute(query.where(thumbnails.c.take_id == take_id)).all())


def load_measurements(connection: sa.Connection, take_id: int) -> list[Measurement]:
    """Return a take's measurements in order."""
    query = frames.select().where(frames.c.take_id == take_id).order_by(frames.c.ordinal)
    found = []
    for row in connection.execute(query).mappings():
        values = dict(row)
        del values["take_id"]
        reference = values.pop("reference_take_id"), values.pop("reference_ordinal")
        values["reference"] = None if reference[0] is None else FrameId(*reference)
        values["origin"] = Origin(values["origin"])
        found.append(Measurement(**values))
    return found


def store_measurements(
    connection: sa.Connection,
    take_id: int,
    measurements: Iterable[Measurement],
    new_thumbnails: Mapping[int, bytes],
) -> None:
    """Make these the take's measurements. Frames that stay keep their thumbnails."""
    rows = []
    for measurement in measurements:
        row: dict[str, Any] = {"take_id": take_id, **vars(measurement)}
        row["reference_take_id"], row["reference_ordinal"] = row.pop("reference") or (None, None)
        rows.append(row)
    mine = frames.c.take_id == take_id
    staying = {row["ordinal"] for row in rows}
    for gone in set(connection.scalars(sa.select(frames.c.ordinal).where(mine))) - staying:
        connection.execute(frames.delete().where(mine, frames.c.ordinal == gone))
    _upsert(connection, frames, rows)
    pictures = [
        {"take_id": take_id, "ordinal": ordinal, "jpeg": new_thumbnails[ordinal]}
        for ordinal in staying & set(new_thumbnails)
    ]
    _upsert(connection, thumbnails, pictures)


def store_verdicts(connection: sa.Connection, take_id: int, found: Mapping[int, Verdict]) -> None:
    """Store a verdict for each ordinal."""
    rows = [{"take_id": take_id, "ordinal": at, **vars(verdict)} for at, verdict in found.items()]
    _upsert(connection, verdicts, rows)


def _upsert(connection: sa.Connection, table: sa.Table, rows: list[dict[str, Any]]) -> None:
    if rows:
        statement = insert(table)
        changes = {column.name: column for column in statement.excluded if not column.primary_key}
        connection.execute(
            statement.on_conflict_do_update(index_elements=["take_id", "ordinal"], set_=changes),
            rows,
        )
