"""Alembic runs this, on the connection that `Database` has opened."""

from alembic import context

from referee.ladder.store.tables import Table

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Table.metadata,
    render_as_batch=True,
)
context.run_migrations()
