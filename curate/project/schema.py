"""The tables of `index.sqlite`. A change here needs a migration and a fixture project."""

from typing import Any

import sqlalchemy as sa

VERSION = "0004"

metadata = sa.MetaData()


def _need(name: str, kind: Any, *extras: Any, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, *extras, nullable=False, **options)


def _of_take(**options: Any) -> sa.Column[int]:
    return _need("take_id", sa.Integer, sa.ForeignKey("takes.id", ondelete="CASCADE"), **options)


def _id() -> sa.Column[int]:
    return _need("id", sa.Integer, primary_key=True)


settings = sa.Table(
    "settings", metadata, _need("name", sa.Text, primary_key=True), _need("value", sa.JSON)
)

scenes = sa.Table(
    "scenes",
    metadata,
    _id(),
    _need("name", sa.Text, unique=True),
    _need("attributes", sa.JSON),
    sa.Column("split", sa.Text),
    _need("comment", sa.Text, server_default=""),
)

takes = sa.Table(
    "takes",
    metadata,
    _id(),
    _need("scene_id", sa.Integer, sa.ForeignKey("scenes.id")),
    _need("name", sa.Text, unique=True),
    _need("folder", sa.Text, unique=True),
    _need("created_at", sa.Text),
    _need("recording", sa.Boolean),
    _need("simulated", sa.Boolean),
    _need("layout", sa.Text),
    _need("swap_eyes", sa.Boolean),
    _need("settings", sa.JSON),
    _need("notes", sa.JSON),
    _need("reviewed", sa.Boolean, default=False),
    _need("set_aside", sa.Boolean, default=False),
    _need("summary", sa.JSON, default={}),
    _need("selected_with", sa.Text, default=""),
    # A take remembers its split as its scene does, so that renaming cannot take it out of test.
    sa.Column("split", sa.Text),
    _need("comment", sa.Text, server_default=""),
    sqlite_autoincrement=True,  # Export ids hold the take's id, so none may be given out twice.
)

clips = sa.Table(
    "clips",
    metadata,
    _of_take(primary_key=True),
    _need("view", sa.Integer, primary_key=True),
    _need("position", sa.Integer, primary_key=True),
    _need("path", sa.Text),
    _need("source", sa.Text),
    _need("sha256", sa.Text, index=True),
    _need("start_s", sa.Float),
    _need("frame_table", sa.LargeBinary),
    sa.Column("format", sa.JSON(none_as_null=True)),
)

events = sa.Table(
    "events",
    metadata,
    _id(),
    _of_take(index=True),
    _need("time_s", sa.Float),
    _need("subject", sa.Text),
    sa.Column("level", sa.Float),
    _need("text", sa.Text),
)

frames = sa.Table(
    "frames",
    metadata,
    _of_take(primary_key=True),
    _need("ordinal", sa.Integer, primary_key=True),
    _need("time_s", sa.Float),
    _need("origin", sa.Text),
    sa.Column("reference_take_id", sa.Integer, sa.ForeignKey("takes.id"), index=True),
    sa.Column("reference_ordinal", sa.Integer),
    _need("meter_version", sa.Text),
    sa.Column("density", sa.Float),
    _need("phash", sa.BigInteger),
    _need("realign_px", sa.Float, server_default="0"),
    _need("automatic", sa.JSON, server_default="[]"),
    sa.Column("findings", sa.LargeBinary),
    sa.Column("limit_name", sa.Text),
    sa.Column("limit_figure", sa.Float),
)

# Verdicts stand apart so that listing, and a decision by hand, touch few pages.
verdicts = sa.Table(
    "verdicts",
    metadata,
    _need("take_id", sa.Integer, primary_key=True),
    _need("ordinal", sa.Integer, primary_key=True),
    _need("status", sa.Text),
    sa.Column("reason", sa.Text),
    _need("detail", sa.Text),
    sa.Column("failed_check", sa.Text),
    sa.ForeignKeyConstraint(
        ["take_id", "ordinal"], ["frames.take_id", "frames.ordinal"], ondelete="CASCADE"
    ),
)

measurements = sa.Table(
    "measurements",
    metadata,
    _of_take(primary_key=True),
    _need("name", sa.Text, primary_key=True),
    _need("data", sa.LargeBinary),
)

thumbnails = sa.Table(
    "thumbnails",
    metadata,
    _of_take(primary_key=True),
    _need("ordinal", sa.Integer, primary_key=True),
    _need("jpeg", sa.LargeBinary),
)

clean_frames = sa.Table(
    "clean_frames",
    metadata,
    _of_take(primary_key=True),
    _need("ordinal", sa.Integer, primary_key=True),
    _need("same_view", sa.JSON),
)

decisions = sa.Table(
    "decisions",
    metadata,
    _id(),
    _of_take(index=True),
    _need("made_at", sa.Text),
    _need("kind", sa.Text),
    _need("value", sa.JSON),
    _need("undone", sa.Boolean, default=False),
    _need("seen", sa.JSON, server_default="[]"),
)

labels = sa.Table(
    "labels",
    metadata,
    _id(),
    _of_take(),
    _need("ordinal", sa.Integer),
    _need("eye", sa.Integer),
    _need("kind", sa.Text),
    _need("name", sa.Text),
    _need("facts", sa.JSON),
    _need("image", sa.LargeBinary),
    sa.UniqueConstraint("take_id", "ordinal", "eye", "kind", "name"),
)

# What each change to a reference's labels replaced. A label that did not exist has no image.
earlier_labels = sa.Table(
    "earlier_labels",
    metadata,
    _id(),
    _of_take(index=True),
    _need("ordinal", sa.Integer),
    _need("change", sa.Integer),
    _need("eye", sa.Integer),
    _need("kind", sa.Text),
    _need("name", sa.Text),
    _need("facts", sa.JSON),
    sa.Column("image", sa.LargeBinary),
)
