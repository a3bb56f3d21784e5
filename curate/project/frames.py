"""Storing and listing measured frames."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from curate.project.project import Project
from curate.project.records import FrameId, FrameRow, Origin, Reason, SelectedFrame, Status, Verdict
from curate.project.schema import frames, measurements, thumbnails, verdicts
from smokekit.meter.version import METER_VERSION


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


def load_measurements(project: Project, take_id: int) -> dict[str, bytes]:
    """Return all that has been measured of a take, by name."""
    query = sa.select(measurements.c.name, measurements.c.data).filter_by(take_id=take_id)
    with project.index.read() as connection:
        return dict(connection.execute(query).all())


def store_measurements(
    project: Project, take_id: int, fresh: Mapping[str, bytes], jpegs: Mapping[int, bytes]
) -> None:
    """Add to a take's measurements and thumbnails, and forget what another meter measured."""
    older = ~measurements.c.name.startswith(f"{METER_VERSION} ")
    with project.index.write() as connection:
        connection.execute(measurements.delete().where(measurements.c.take_id == take_id, older))
        for table, values in ((measurements, fresh), (thumbnails, jpegs)):
            names = table.c.keys()
            rows = [dict(zip(names, (take_id, *item), strict=True)) for item in values.items()]
            _upsert(connection, table, rows)


def load_frames(connection: sa.Connection, take_id: int) -> list[SelectedFrame]:
    """Return what selection made of a take's frames, in order."""
    query = frames.select().where(frames.c.take_id == take_id).order_by(frames.c.ordinal)
    found = []
    for row in connection.execute(query).mappings():
        values = dict(row)
        del values["take_id"]
        reference = values.pop("reference_take_id"), values.pop("reference_ordinal")
        values["reference"] = None if reference[0] is None else FrameId(*reference)
        values["origin"] = Origin(values["origin"])
        status, reason, detail, failed = values["automatic"]
        values["automatic"] = Verdict(
            Status(status), reason and Reason(reason), detail, failed and Reason(failed)
        )
        found.append(SelectedFrame(**values))
    return found


def store_frames(
    connection: sa.Connection,
    take_id: int,
    selected: Sequence[SelectedFrame],
    stored: Sequence[SelectedFrame],
) -> None:
    """Make `selected` the frames of a take that now has those `stored`."""
    rows, unchanged = [], set(stored)
    for frame in (frame for frame in selected if frame not in unchanged):
        row: dict[str, Any] = {"take_id": take_id, **vars(frame)}
        row["reference_take_id"], row["reference_ordinal"] = row.pop("reference") or (None, None)
        rows.append(row | {"automatic": list(vars(frame.automatic).values())})
    for gone in {frame.ordinal for frame in stored} - {frame.ordinal for frame in selected}:
        mine = frames.c.take_id == take_id, frames.c.ordinal == gone
        connection.execute(frames.delete().where(*mine))
    _upsert(connection, frames, rows)


def store_verdicts(connection: sa.Connection, take_id: int, found: Mapping[int, Verdict]) -> None:
    """Store a verdict for each ordinal."""
    rows = [{"take_id": take_id, "ordinal": at, **vars(verdict)} for at, verdict in found.items()]
    _upsert(connection, verdicts, rows)


def _upsert(connection: sa.Connection, table: sa.Table, rows: list[dict[str, Any]]) -> None:
    if rows:
        statement = insert(table)
        changes = {column.name: column for column in statement.excluded if not column.primary_key}
        connection.execute(
            statement.on_conflict_do_update(index_elements=table.primary_key, set_=changes),
            rows,
        )
