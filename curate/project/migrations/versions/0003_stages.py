"""Measurements stand apart from selection, and decisions record what was seen at the time."""

import json
from bisect import bisect_left, bisect_right
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_FIGURES = (
    "peak contrast airlight shift_px doubt_px changed_share warp_px light_change ambiguous fault "
    "spot transmission residual source_file twin"
)
_EARLIER_DEFAULTS = {
    "interval_s": 2.0,
    "clear_below": 0.05,
    "plume_above": 0.15,
    "saturated_above": 0.9,
    "moved_px": 0.5,
    "realign_px": 0,
    "warp_px": 0.8,
    "changed_share": 0.001,
    "paired_changed_share": 0.03,
    "light_change": 0.06,
    "hash_bits": 10,
    "map_difference": 0.02,
}


def _of_take() -> sa.Column[int]:
    link = sa.ForeignKey("takes.id", ondelete="CASCADE")
    return sa.Column("take_id", sa.Integer(), link, primary_key=True)


def upgrade() -> None:
    """Add the tables, and keep every verdict, so that a reviewed take stays as it is."""
    op.create_table(
        "measurements",
        _of_take(),
        sa.Column("name", sa.Text(), primary_key=True),
        sa.Column("data", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "clean_frames",
        _of_take(),
        sa.Column("ordinal", sa.Integer(), primary_key=True),
        sa.Column("same_view", sa.JSON(), nullable=False),
    )
    op.execute(
        "INSERT INTO clean_frames SELECT take_id, ordinal, '[]' FROM verdicts"
        " JOIN takes ON takes.id = take_id"
        " WHERE status = 'reference' AND json_extract(settings, '$.pairs') IS NULL"
    )
    op.rename_table("thumbnails", "old_thumbnails")
    op.create_table(
        "thumbnails",
        _of_take(),
        sa.Column("ordinal", sa.Integer(), primary_key=True),
        sa.Column("jpeg", sa.LargeBinary(), nullable=False),
    )
    op.execute("INSERT INTO thumbnails SELECT take_id, ordinal, jpeg FROM old_thumbnails")
    op.drop_table("old_thumbnails")
    op.add_column("decisions", sa.Column("seen", sa.JSON(), nullable=False, server_default="[]"))
    _record_what_was_seen(op.get_bind())
    _reshape_frames()
    op.add_column("clips", sa.Column("format", sa.JSON()))
    op.alter_column("takes", "survey", new_column_name="summary")
    op.execute(
        sa.text(
            "UPDATE takes SET summary = json_set(summary, '$.meter', '1',"
            " '$.thresholds', json(coalesce("
            "(SELECT value FROM settings WHERE name = 'curation'), :defaults)))"
            " WHERE summary != '{}'"
        ).bindparams(defaults=json.dumps(_EARLIER_DEFAULTS))
    )


def _reshape_frames() -> None:
    op.add_column("frames", sa.Column("realign_px", sa.Float(), nullable=False, server_default="0"))
    op.add_column("frames", sa.Column("automatic", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("frames", sa.Column("findings", sa.LargeBinary()))
    op.execute(
        "UPDATE frames SET realign_px = shift_px WHERE doubt_px < 0.1 AND shift_px > 0.25 AND"
        " shift_px <= (SELECT json_extract(value, '$.realign_px') FROM settings"
        " WHERE name = 'curation')"
    )
    op.execute(
        """UPDATE frames SET automatic = (SELECT CASE
            WHEN reason = 'manual'
                THEN json_array('dropped', 'unverified', 'it has not been checked', NULL)
            WHEN detail = 'kept by hand' THEN json_array('kept', NULL, '', NULL)
            WHEN detail LIKE 'kept by hand, although %'
                THEN json_array('dropped', failed_check, substr(detail, 24), NULL)
            WHEN detail LIKE 'kept, although %'
                THEN json_array('kept', NULL, substr(detail, 16), failed_check)
            ELSE json_array(status, reason, detail, failed_check) END
        FROM verdicts WHERE verdicts.take_id = frames.take_id AND verdicts.ordinal = frames.ordinal)
        """
    )
    with op.batch_alter_table("frames") as frames:
        for name in _FIGURES.split():
            frames.drop_column(name)


def _record_what_was_seen(connection: sa.Connection) -> None:
    """Take each decision as made on the frames and references that the take has now."""
    decided = "SELECT id, take_id, kind, value FROM decisions WHERE kind IN ('keep', 'drop')"
    listed = "SELECT ordinal, reference_take_id, reference_ordinal FROM frames WHERE take_id = ?"
    for number, take_id, kind, value in connection.exec_driver_sql(decided).all():
        frames = {row[0]: row[1:] for row in connection.exec_driver_sql(listed, (take_id,))}
        bounds = [-1, *sorted(frames), 2**31]
        seen: list[Any] = []
        for item in json.loads(value):
            first, last = (item, item) if isinstance(item, int) else item
            if kind == "drop":
                seen.append([bounds[bisect_left(bounds, first) - 1], first, first])
                seen.append([last, bounds[bisect_right(bounds, last)], last])
            elif frames.get(item, (None,))[0] is not None:
                seen.append([item, *frames[item]])
        update = "UPDATE decisions SET seen = ? WHERE id = ?"
        connection.exec_driver_sql(update, (json.dumps(seen), number))
