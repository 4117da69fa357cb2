"""Everything that is known of one target, for its page and the API."""

from __future__ import annotations

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel

from scraper_agent.console.lessons import LessonView, lessons_for
from scraper_agent.console.overview import TargetStatus
from scraper_agent.deliver.plan_diff import Change, diff_plans, outline, plan_id
from scraper_agent.deliver.sample import SAMPLE_FILE, SCREENSHOT_FILE, Sample, SampleRow
from scraper_agent.errors import InvalidTarget
from scraper_agent.fleet.control import Fleet
from scraper_agent.page.redaction import scrub
from scraper_agent.plan import Plan
from scraper_agent.store import Store, StoredPlan, StoredRun
from scraper_agent.target.shape import Record
from scraper_agent.target.variables import split_label
from scraper_agent.workbench.proposals import proposed_records

RUNS_SHOWN = 60
VERSIONS_SHOWN = 20
PROPOSED_SHOWN = 100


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
    restores: int | None
    """For a rollback: the version that it went back to."""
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
    count: int
    """How many records it reads on the page that was repaired."""
    records: list[Record]
    """The first of them."""
    was_rejected: bool


class Latest(BaseModel):
    """A sample of the records of the last verified run."""

    run_id: str
    taken_at: datetime
    count: int
    rows: list[SampleRow]
    has_screenshot: bool
    pictured_at: datetime | None = None
    """When the screenshot was taken, if it is an earlier run's."""


class Places(BaseModel):
    """Where a target reads and writes, without secrets."""

    file: str | None
    urls: list[str]
    """The first of its addresses."""
    url_count: int
    outputs: list[str]


class TargetDetail(BaseModel):
    """One target with its runs, latest records, plans, proposal and lessons."""

    format_version: Literal[1] = 1
    target: TargetStatus
    places: Places
    proposal: ProposalView | None
    runs: list[RunView]
    latest: Latest | None
    plans: list[VersionView]
    lessons: list[LessonView]


def target_detail(store: Store, fleet: Fleet, target: TargetStatus) -> TargetDetail:
    name = target.name
    plans = store.plans.history(name)
    runs = store.runs.history(name, RUNS_SHOWN)
    return TargetDetail(
        target=target,
        places=_places(fleet, name),
        proposal=_proposal(store, name, plans[0].plan if plans else None),
        runs=[RunView.of(run) for run in runs],
        latest=_latest(store.runs.last_good_files(name)),
        plans=[_version(plan, plans[place + 1 :]) for place, plan in enumerate(plans[:VERSIONS_SHOWN])],
        lessons=lessons_for(store, name, runs),
    )


def _proposal(store: Store, name: str, current: Plan | None) -> ProposalView | None:
    if (waiting := store.plans.proposal(name)) is None:
        return None
    records = proposed_records(store, name, waiting)
    return ProposalView(
        id=plan_id(waiting.plan),
        run_id=waiting.run_id,
        created_at=waiting.created_at,
        changes=diff_plans(current, waiting.plan),
        count=len(records),
        records=records[:PROPOSED_SHOWN],
        was_rejected=store.decisions.is_rejected(name, waiting.plan),
    )


def _places(fleet: Fleet, name: str) -> Places:
    file = fleet.file_of(name)
    try:
        target = fleet.load(name)
    except InvalidTarget:
        return Places(file=str(file) if file else None, urls=[], url_count=0, outputs=[])
    urls = [scrub(split_label(url)[0], target.secrets) for url in target.own_urls[:3]]
    outputs = [scrub(place.label, target.secrets) for place in target.destinations]
    return Places(file=str(file), urls=urls, url_count=len(target.own_urls), outputs=outputs)


def _version(stored: StoredPlan, earlier: list[StoredPlan]) -> VersionView:
    before, same = next(iter(earlier), None), (one.version for one in earlier[::-1] if one.plan == stored.plan)
    return VersionView(
        version=stored.version,
        origin=stored.origin,
        created_at=stored.created_at,
        run_id=stored.run_id,
        restores=next(same, None) if stored.origin == "rollback" else None,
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
        has_screenshot=SCREENSHOT_FILE in files and not sample.pictures_other_records,
        pictured_at=sample.pictured_at if SCREENSHOT_FILE in files else None,
    )
