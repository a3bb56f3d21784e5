"""Notes on scenes and takes, earlier labels for undo, and how near a frame is to a limit."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    """Add the columns and the table."""
    for table in ("scenes", "takes"):
        op.add_column(table, sa.Column("comment", sa.Text(), nullable=False, server_default=""))
    op.add_column("frames", sa.Column("limit_name", sa.Text()))
    op.add_column("frames", sa.Column("limit_figure", sa.Float()))
    link = sa.ForeignKey("takes.id", ondelete="CASCADE")
    op.create_table(
        "earlier_labels",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("take_id", sa.Integer(), link, nullable=False, index=True),
        *(sa.Column(name, sa.Integer(), nullable=False) for name in ("ordinal", "change", "eye")),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("kind", "name")),
        sa.Column("facts", sa.JSON(), nullable=False),
        sa.Column("image", sa.LargeBinary()),
    )
