"""The content of a report. It is saved as `report.json`, and rendered as HTML and Markdown."""

from __future__ import annotations

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel

from scraper_agent.deliver.plan_diff import Change
from scraper_agent.deliver.report.advice import NextStep
from scraper_agent.deliver.report.pictures import Picture
from scraper_agent.deliver.summary import Summary
from scraper_agent.page.telemetry import ConsoleLine, FailedRequest, PageError, Redirect
from scraper_agent.reflection import Reflection
from scraper_agent.target.shape import Record
from scraper_agent.verify.verdict import Finding


class ReportOption(BaseModel):
    """A place where a field could be read, and what each signal added to its score."""

    where: str
    sample: str
    score: float
    signals: dict[str, float]


class FieldChoice(BaseModel):
    """The place that was chosen for a field, and the runners-up. With no `winner`, the field was judged absent."""

    field: str
    winner: ReportOption | None
    rivals: list[ReportOption]


class ReportCandidate(BaseModel):
    """A candidate plan, and the first of the records that it gives."""

    rules: dict[str, str]
    score: float
    count: int
    records: list[Record]
    findings: list[Finding]
    doubts: list[str]
    choices: list[FieldChoice]
    support: dict[str, str] = {}
    """For each field that is not in doubt, what vouches for its values."""


class ReportStep(BaseModel):
    """One action in a trial, with the reason for it and its result."""

    thought: str
    action: str
    observation: str


class Traffic(BaseModel):
    """The console messages and network events of a page load."""

    url: str
    status: int | None
    redirects: list[Redirect]
    console: list[ConsoleLine]
    errors: list[PageError]
    failed_requests: list[FailedRequest]


class ReportTrial(BaseModel):
    """One trial: its reflection, its actions, its findings and the candidates that it rejected."""

    number: int
    outcome: Literal["passed", "doubtful", "failed"]
    reflection: Reflection | None
    turns: list[ReportStep]
    findings: list[Finding]
    notes: list[str]
    rejected: list[ReportCandidate]
    screenshot: Picture | None
    traffic: Traffic | None


class Baseline(BaseModel):
    """The last verified run."""

    run_id: str
    taken_at: datetime
    plan_version: int
    count: int
    records: list[Record]
    screenshot: Picture | None
    pictured_at: datetime | None = None
    """When the screenshot was taken, if it is an earlier run's."""


class Report(BaseModel):
    """Everything that an escalation report shows."""

    format_version: Literal[1] = 1
    headline: str
    url: str
    summary: Summary
    next_steps: list[NextStep]
    fields: list[str]
    trial_limit: int
    last_good: Baseline | None
    screenshot: Picture | None
    proposal: ReportCandidate | None
    plan: dict[str, Any] | None
    replayed: bool
    """Whether trial 0 tried the stored plan, rather than searching for a new one."""
    plan_outline: dict[str, str]
    plan_changes: list[Change]
    """The changes from the current plan to the proposal, or else to the closest plan that was found."""
    trials: list[ReportTrial]
