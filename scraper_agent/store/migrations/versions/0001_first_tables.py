"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "scrape_targets",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("file", sa.Text),
    )
    op.create_table(
        "scrape_plans",
        sa.Column("target", sa.Text, primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("plan", sa.JSON, nullable=False),
        sa.Column("origin", sa.Text, nullable=False),
        sa.Column("run_id", sa.Text),
        sa.Column("teaching", sa.Text, nullable=False),
        sa.Column("profiles", sa.JSON, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "scrape_proposals",
        sa.Column("target", sa.Text, primary_key=True),
        sa.Column("plan", sa.JSON, nullable=False),
        sa.Column("run_id", sa.Text, nullable=False),
        sa.Column("teaching", sa.Text, nullable=False),
        sa.Column("profiles", sa.JSON, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "scrape_runs",
        sa.Column("serial", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("run_id", sa.Text, nullable=False),
        sa.Column("target", sa.Text, nullable=False),
        sa.Column("verified", sa.Boolean, nullable=False),
        sa.Column("records", sa.Integer, nullable=False),
        sa.Column("coverage", sa.JSON, nullable=False),
        sa.Column("summary", sa.JSON, nullable=False),
        sa.Column("finished_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_index("scrape_runs_by_id", "scrape_runs", ["run_id"], unique=True)
    op.create_index("scrape_runs_by_target", "scrape_runs", ["target", "serial"])
    op.create_table(
        "scrape_artifacts",
        sa.Column("run_id", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "scrape_notes",
        sa.Column("kind", sa.Text, primary_key=True),
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.Column("is_json", sa.Boolean, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "scrape_roster",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("file", sa.Text),
        sa.Column("problem", sa.Text),
        sa.Column("schedule", sa.JSON),
        sa.Column("host", sa.Text),
        sa.Column("paused", sa.Boolean, nullable=False),
        sa.Column("next_run", sa.DateTime(timezone=True)),
        sa.Column("phase", sa.Text, nullable=False),
        sa.Column("run_id", sa.Text),
        sa.Column("attempt", sa.Integer, nullable=False),
        sa.Column("ready_at", sa.DateTime(timezone=True)),
        sa.Column("worker", sa.Text),
        sa.Index("scrape_roster_by_time", "phase", "next_run"),
    )
    op.create_table(
        "scrape_workers",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("seen_at", sa.Double, nullable=False),
        sa.Column("expires_at", sa.Double, nullable=False),
    )
    op.create_table(
        "scrape_hosts",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("last_start", sa.Double, nullable=False),
    )
    op.create_table(
        "scrape_turns",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("host", sa.Text, nullable=False),
        sa.Column("worker", sa.Text, nullable=False),
    )
