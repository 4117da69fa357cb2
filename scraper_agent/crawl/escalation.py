"""The exception that ends a crawl when a person is needed."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from scraper_agent.deliver.summary import FailureKind
from scraper_agent.fetch.errors import FetchError, Gone
from scraper_agent.plan import Plan
from scraper_agent.trial import Trial
from scraper_agent.verify.verdict import Verdict, no_records


@dataclass(eq=False)
class Escalation(Exception):
    """Why the crawl stopped, and the trials for the report. `proposal` is the trial whose plan can be approved."""

    kind: FailureKind
    message: str
    url: str
    trials: list[Trial] = field(default_factory=list)
    proposal: Trial | None = None
    proposed: tuple[Plan, list[Any]] | None = None
    """The plan and profiles to approve, if the working plan has since dropped the proposal."""
    is_detail: bool = False
    """Whether the page is one that a record links to."""


def from_fetch_error(error: FetchError, url: str, trials: list[Trial]) -> Escalation:
    """The escalation for a page that is blocked or gone."""
    kinds: dict[str, FailureKind] = {"robots": "robots", "permission": "permission", "sign_in": "login", "step": "step"}
    kind = "gone" if isinstance(error, Gone) else kinds.get(error.kind, "blocked")
    if not trials and error.snapshot is not None:
        verdict = Verdict([no_records(error.message)])
        trials = [Trial(0, url, verdict=verdict, snapshot=error.snapshot, screenshot=error.screenshot)]
    return Escalation(kind, error.message, url, trials)
