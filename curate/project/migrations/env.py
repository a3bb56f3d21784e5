"""Alembic's entry point. `curate.project.database` hands it an open transaction."""

from alembic import context

from curate.project.schema import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_as_batch=True,
)
context.run_migrations()
