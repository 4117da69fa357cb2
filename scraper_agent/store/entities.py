"""What the store gives back. Profiles and summaries are JSON that it does not look into."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from scraper_agent.plan import Plan

Origin = Literal["learned", "healed", "approved", "rollback"]


@dataclass(frozen=True)
class StoredPlan:
    version: int
    plan: Plan
    origin: Origin
    run_id: str | None
    """The run that found the plan. None for a rollback."""
    teaching: str
    """The target's `teaching` when the plan was last verified."""
    profiles: list[Any]
    created_at: datetime


@dataclass(frozen=True)
class Proposal:
    """A candidate plan that waits for `scrape approve`."""

    plan: Plan
    run_id: str
    teaching: str
    profiles: list[Any]
    created_at: datetime


@dataclass(frozen=True)
class StoredRun:
    run_id: str
    target: str
    verified: bool
    records: int
    coverage: dict[str, float]
    summary: dict[str, Any]
    finished_at: datetime
