"""The values that the store returns. It treats profiles and summaries as opaque JSON."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from scraper_agent.plan import Plan

PlanOrigin = Literal["learned", "healed", "approved", "rollback"]


@dataclass(frozen=True)
class StoredPlan:
    """One version of a target's plan, with the profiles of its templates."""

    version: int
    plan: Plan
    origin: PlanOrigin
    run_id: str | None
    """The run that found the plan. None for a rollback."""
    teaching: str
    """The digest of the target's `examples` and `selectors` when the plan was last verified."""
    profiles: list[Any]
    created_at: datetime


@dataclass(frozen=True)
class Proposal:
    """A candidate plan that waits for `scrape approve`."""

    plan: Plan
    run_id: str
    teaching: str
    """The digest of the target's `examples` and `selectors` when the plan was proposed."""
    profiles: list[Any]
    created_at: datetime


@dataclass(frozen=True)
class StoredRun:
    """A finished run."""

    run_id: str
    target: str
    verified: bool
    records: int
    coverage: dict[str, float]
    """For each field, the share of records that have it."""
    summary: dict[str, Any]
    finished_at: datetime
