"""Everything that is known of one target, for its page and the API."""

from __future__ import annotations

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel

from scraper_agent.console.lessons import LessonView, lessons_for
from scraper_agent.console.overview import TargetStatus
from scraper_agent.deliver.plan_diff import Change, diff_plans, outline, plan_id
from scraper_agent.deliver.sample import SAMPLE_FILE, SCREENSHOT_FILE, Sample, SampleRow
from scraper_agent.plan import Plan
from scraper_agent.store import Store, StoredPlan, StoredRun

RUNS_SHOWN = 60
VERSIONS_SHOWN = 20


class RunView(BaseModel):
    """A finished run."""

    summary: dict[str, Any]
    """As `--summary` writes it."""
    finished_at: datetime
    coverage: dict[str, float]
    """For each field, the share of records that have it."""

    @classmethod
    def of(cls, run: StoredRun) -> RunView:
        return cls(summary=run.summary, finished_at=run.finished_at, coverage=run.coverage)


class VersionView(BaseModel):
    """One version of a target's plan."""

    version: int
    origin: str
    created_at: datetime
    run_id: str | None
    outline: dict[str, str]
    changes: list[Change]
    """What changed since the previous version."""


class ProposalView(BaseModel):
    """A repair that waits for approval."""

    id: str
    """Pass it when approving, so that only the repair that was reviewed is adopted."""
    run_id: str
    created_at: datetime
    changes: list[Change]


class Latest(BaseModel):
    """A sample of the records of the last verified run."""

    run_id: str
    taken_at: datetime
    count: int
    rows: list[SampleRow]
    has_screenshot: bool
    pictured_at: datetime | None = None
    """When the screenshot was taken, if it is an earlier run's."""


class TargetDetail(BaseModel):
    """One target with its runs, latest records, plans, proposal and lessons."""

    format_version: Literal[1] = 1
    target: TargetStatus
    proposal: ProposalView | None
    runs: list[RunView]
    latest: Latest | None
    plans: list[VersionView]
    lessons: list[LessonView]


def target_detail(store: Store, target: TargetStatus) -> TargetDetail:
    name = target.name
    plans = store.plans.history(name)[: VERSIONS_SHOWN + 1]
    runs = store.runs.history(name, RUNS_SHOWN)
    return TargetDetail(
        target=target,
        proposal=_proposal(store, name, plans[0].plan if plans else None),
        runs=[RunView.of(run) for run in runs],
        latest=_latest(store.runs.last_good_files(name)),
        plans=list(map(_version, plans[:VERSIONS_SHOWN], [*plans[1:], None])),
        lessons=lessons_for(store, name, runs),
    )


def _proposal(store: Store, name: str, current: Plan | None) -> ProposalView | None:
    if (waiting := store.plans.proposal(name)) is None:
        return None
    changes = diff_plans(current, waiting.plan)
    return ProposalView(id=plan_id(waiting.plan), run_id=waiting.run_id, created_at=waiting.created_at, changes=changes)


def _version(stored: StoredPlan, before: StoredPlan | None) -> VersionView:
    return VersionView(
        version=stored.version,
        origin=stored.origin,
        created_at=stored.created_at,
        run_id=stored.run_id,
        outline=outline(stored.plan),
        changes=diff_plans(before.plan if before else None, stored.plan),
    )


def _latest(files: dict[str, bytes]) -> Latest | None:
    if SAMPLE_FILE not in files:
        return None
    sample = Sample.model_validate_json(files[SAMPLE_FILE])
    return Latest(
        run_id=sample.run_id,
        taken_at=sample.taken_at,
        count=sample.count,
        rows=sample.rows,
        has_screenshot=SCREENSHOT_FILE in files,
        pictured_at=sample.pictured_at if SCREENSHOT_FILE in files else None,
    )
