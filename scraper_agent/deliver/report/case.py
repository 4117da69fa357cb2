"""The data that is saved beside a report, so that `scrape reproduce` can repeat its checks."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import BaseModel

from scraper_agent.deliver.incident import Incident
from scraper_agent.deliver.report.pictures import Screenshots
from scraper_agent.page.archive import dump_snapshot
from scraper_agent.plan import Plan, Step
from scraper_agent.target.model import Checks, Target
from scraper_agent.target.old_scraper import Selectors
from scraper_agent.target.shape import Record, Shape
from scraper_agent.verify.profile.model import Profile
from scraper_agent.verify.verdict import Finding

CASE_FILE = "case.json"


class SavedTarget(BaseModel):
    """The settings of a target that are needed to check a page. It has no credentials, outputs or permissions."""

    name: str
    urls: tuple[str, ...]
    shape: Shape
    may_be_single: bool
    goal: str
    examples: list[Record]
    selectors: Selectors | None
    key: tuple[str, ...]
    checks: Checks
    teaching: str

    def as_target(self) -> Target:
        settings: dict[str, Any] = dict(self)
        return Target.model_construct(**settings)


class SavedTrial(BaseModel):
    """A trial's saved page, and the failures that the run found on it."""

    number: int
    snapshot: str
    """The name of the snapshot's file."""
    failures: list[Finding]
    steps: tuple[Step, ...] | None = None
    """The steps that led to the page. None in a report of version 0.1.0."""
    address: str | None = None
    """The address that was opened in place of the page's own."""
    screenshot: str | None = None
    """The name of the screenshot's file."""


class Case(BaseModel):
    """The content of `case.json`: the target, plan and trials of an escalated run."""

    format_version: Literal[1] = 1
    contract: SavedTarget
    url: str
    failure: str | None
    plan: Plan | None
    """None when the target was being learned."""
    profiles: list[Profile | None]
    last_count: int | None
    """The number of records in the last verified run."""
    trials: list[SavedTrial]
    is_detail: bool = False
    """Whether the page is one that a record links to."""


def case_of(incident: Incident, screenshots: Screenshots) -> tuple[Case, dict[str, bytes]]:
    """The case, and the snapshots' files by name."""
    snapshots, trials = {}, []
    for trial in incident.trials:
        if trial.snapshot:
            name = f"trial-{trial.number}.snapshot.json.gz"
            snapshots[name] = dump_snapshot(trial.snapshot)
            picture = screenshots.add(f"trial-{trial.number}", trial.screenshot)
            saved = SavedTrial(
                number=trial.number,
                snapshot=name,
                failures=trial.verdict.failures,
                steps=trial.plan.steps if trial.plan and trial.steps is None else trial.steps or (),
                address=trial.address,
                screenshot=picture.file if picture else None,
            )
            trials.append(saved)
    if incident.last_good and incident.last_good.snapshot:
        snapshots["last-good.snapshot.json.gz"] = dump_snapshot(incident.last_good.snapshot)
    case = Case(
        contract=SavedTarget(**{key: getattr(incident.target, key) for key in SavedTarget.model_fields}),
        url=incident.url,
        failure=incident.summary.failure.kind if incident.summary.failure else None,
        plan=incident.plan if was_replayed(incident) else None,
        profiles=incident.profiles,
        last_count=incident.last_good.sample.count if incident.last_good else None,
        trials=trials,
        is_detail=incident.is_detail,
    )
    return case, snapshots


def was_replayed(incident: Incident) -> bool:
    """Whether trial 0 tried the stored plan. It does not when the examples or selectors have changed."""
    tried = incident.trials[0].plan if incident.trials else None
    if incident.plan is None or tried is None:
        return False
    stored = [layout.template for layout in incident.plan.layouts]
    return all(template in stored for template in tried.templates)
