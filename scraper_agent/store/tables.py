"""The tables as they are now. Changing one needs a migration and a new REVISION.

Their names are prefixed, so that the state can live in a database that holds other things.
"""

from __future__ import annotations

from datetime import UTC, datetime

import sqlalchemy as sa

REVISION = "0001"
REVISION_TABLE = "scrape_revision"


class Moment(sa.TypeDecorator[datetime]):
    """A time in UTC. SQLite forgets the zone, so it is put back on reading."""

    impl = sa.DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


metadata = sa.MetaData()

targets = sa.Table(
    "scrape_targets",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("file", sa.Text),
)

plans = sa.Table(
    "scrape_plans",
    metadata,
    sa.Column("target", sa.Text, primary_key=True),
    sa.Column("version", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("plan", sa.JSON, nullable=False),
    sa.Column("origin", sa.Text, nullable=False),
    sa.Column("run_id", sa.Text),
    sa.Column("teaching", sa.Text, nullable=False),
    sa.Column("profiles", sa.JSON, nullable=False),
    sa.Column("created_at", Moment, nullable=False),
)

proposals = sa.Table(
    "scrape_proposals",
    metadata,
    sa.Column("target", sa.Text, primary_key=True),
    sa.Column("plan", sa.JSON, nullable=False),
    sa.Column("run_id", sa.Text, nullable=False),
    sa.Column("teaching", sa.Text, nullable=False),
    sa.Column("profiles", sa.JSON, nullable=False),
    sa.Column("created_at", Moment, nullable=False),
)

runs = sa.Table(
    "scrape_runs",
    metadata,
    sa.Column("serial", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("run_id", sa.Text, nullable=False),
    sa.Column("target", sa.Text, nullable=False),
    sa.Column("verified", sa.Boolean, nullable=False),
    sa.Column("records", sa.Integer, nullable=False),
    sa.Column("coverage", sa.JSON, nullable=False),
    sa.Column("summary", sa.JSON, nullable=False),
    sa.Column("finished_at", Moment, nullable=False),
    sa.Index("scrape_runs_by_id", "run_id", unique=True),
    sa.Index("scrape_runs_by_target", "target", "serial"),
)

artifacts = sa.Table(
    "scrape_artifacts",
    metadata,
    sa.Column("run_id", sa.Text, primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("content", sa.LargeBinary, nullable=False),
)

notes = sa.Table(
    "scrape_notes",
    metadata,
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("owner", sa.Text, primary_key=True),
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("content", sa.LargeBinary, nullable=False),
    sa.Column("is_json", sa.Boolean, nullable=False),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("created_at", Moment, nullable=False),
    sa.Column("updated_at", Moment, nullable=False),
)

roster = sa.Table(
    "scrape_roster",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("file", sa.Text),
    sa.Column("problem", sa.Text),
    sa.Column("schedule", sa.JSON),
    sa.Column("host", sa.Text),
    sa.Column("paused", sa.Boolean, nullable=False),
    sa.Column("next_run", Moment),
    sa.Column("phase", sa.Text, nullable=False),
    sa.Column("run_id", sa.Text),
    sa.Column("attempt", sa.Integer, nullable=False),
    sa.Column("ready_at", Moment),
    sa.Column("worker", sa.Text),
    sa.Index("scrape_roster_by_time", "phase", "next_run"),
)

workers = sa.Table(
    "scrape_workers",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("seen_at", sa.Double, nullable=False),
    sa.Column("expires_at", sa.Double, nullable=False),
)

hosts = sa.Table(
    "scrape_hosts",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("last_start", sa.Double, nullable=False),
)

turns = sa.Table(
    "scrape_turns",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("host", sa.Text, nullable=False),
    sa.Column("worker", sa.Text, nullable=False),
)
