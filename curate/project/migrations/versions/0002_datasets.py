"""Splits, labels, and pairs that were imported ready-made."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    """Add the columns and the table."""
    for table in ("scenes", "takes"):
        op.add_column(table, sa.Column("split", sa.Text()))
    for column in ("source_file", "twin"):
        op.add_column("frames", sa.Column(column, sa.Text(), nullable=False, server_default=""))
    op.create_table(
        "labels",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column(
            "take_id", sa.Integer(), sa.ForeignKey("takes.id", ondelete="CASCADE"), nullable=False
        ),
        sa.Column("ordinal", sa.Integer(), nullable=False),
        sa.Column("eye", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("facts", sa.JSON(), nullable=False),
        sa.Column("image", sa.LargeBinary(), nullable=False),
        sa.UniqueConstraint("take_id", "ordinal", "eye", "kind", "name"),
    )
