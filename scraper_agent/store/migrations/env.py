"""Alembic's entry point. The caller supplies a connection that is already in a locked transaction."""

from alembic import context

from scraper_agent.store.tables import REVISION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=REVISION_TABLE)
context.run_migrations()
