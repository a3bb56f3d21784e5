"""Alembic's entry point. `curate.index.database` hands it an open transaction."""

from alembic import context

from curate.index.schema import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_as_batch=True,
)
context.run_migrations()
