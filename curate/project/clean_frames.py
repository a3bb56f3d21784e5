"""Each take's own clean frames, with the frames of other takes that they are compared with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import sqlalchemy as sa
from sqlalchemy.dialects.sqlite import insert

from curate.project.records import FrameId
from curate.project.schema import clean_frames, frames, takes, thumbnails

SameViewFrames = dict[FrameId, list[FrameId]]


def load_same_view(connection: sa.Connection, take_id: int | None = None) -> SameViewFrames:
    """Return the clean frames of one take or of all, each with its rivals."""
    query = clean_frames.select().order_by(clean_frames.c.take_id, clean_frames.c.ordinal)
    rows = connection.execute(query if take_id is None else query.filter_by(take_id=take_id))
    return {
        FrameId(*row[:2]): [FrameId(*other_clean) for other_clean in row.same_view] for row in rows
    }


def store_same_view(connection: sa.Connection, same_view: Mapping[FrameId, list[FrameId]]) -> None:
    """Change the rivals of some clean frames."""
    for frame, its in same_view.items():
        mine = clean_frames.c.take_id == frame.take_id, clean_frames.c.ordinal == frame.ordinal
        connection.execute(clean_frames.update().where(*mine), {"same_view": its})


def store_clean_frames(connection: sa.Connection, take_id: int, ordinals: Sequence[int]) -> None:
    """Make these a take's clean frames. Those that stay keep their rivals."""
    gone = clean_frames.c.take_id == take_id, clean_frames.c.ordinal.not_in(ordinals)
    connection.execute(clean_frames.delete().where(*gone))
    for at in ordinals:
        row = {"take_id": take_id, "ordinal": at, "same_view": []}
        connection.execute(insert(clean_frames).on_conflict_do_nothing(), row)


def takes_set_aside(connection: sa.Connection) -> set[int]:
    """Return the takes whose frames judge no other take."""
    return set(connection.scalars(sa.select(takes.c.id).where(takes.c.set_aside)))


def clean_thumbnails(connection: sa.Connection) -> dict[FrameId, bytes]:
    """Return the thumbnail of every clean frame."""
    same = [clean_frames.c[name] == thumbnails.c[name] for name in ("take_id", "ordinal")]
    query = thumbnails.select().join(clean_frames, sa.and_(*same))
    rows = connection.execute(query.order_by(thumbnails.c.take_id, thumbnails.c.ordinal))
    return {FrameId(row.take_id, row.ordinal): row.jpeg for row in rows}


@dataclass(frozen=True)
class OtherTakes:
    """All that selecting one take reads of the others."""

    same_view: SameViewFrames = field(default_factory=dict)
    """For those of its clean frames that have any."""
    lent_findings: bytes | None = None
    """Those of the reference that it borrows, which hold that frame's mask."""
    lent_refused: bool = False
    """Whether the lender's own selection refuses that frame as hazy, or a cleaner one."""


def read_other_takes(connection: sa.Connection, take_id: int, chosen: FrameId | None) -> OtherTakes:
    """Return what bears on a take, whose reference may have been `chosen` by hand."""
    same_view = {frame: its for frame, its in load_same_view(connection, take_id).items() if its}
    if chosen is None or chosen.take_id == take_id:
        return OtherTakes(same_view)
    own = [frame.ordinal for frame in load_same_view(connection, chosen.take_id)]
    lenders = frames.select().where(frames.c.take_id == chosen.take_id, frames.c.ordinal.in_(own))
    used = {
        row.ordinal: row.findings
        for row in connection.execute(lenders)
        if row.reference_ordinal == row.ordinal
    }
    if chosen.ordinal in used:
        return OtherTakes(same_view, used[chosen.ordinal])
    return OtherTakes(same_view, None, len(used) < len(own))


def borrowers(connection: sa.Connection, lenders: Sequence[int]) -> list[int]:
    """Return the takes that are paired with a frame of one of some others."""
    lent = frames.c.reference_take_id.in_(lenders), frames.c.take_id != frames.c.reference_take_id
    return list(connection.scalars(sa.select(frames.c.take_id).where(*lent).distinct()))
