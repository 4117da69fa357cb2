"""All that an escalation report needs. Its snapshots, screenshots and texts are already redacted."""

from __future__ import annotations

from dataclasses import dataclass, field

from scraper_agent.deliver.sample import Sample
from scraper_agent.deliver.summary import Summary
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Plan
from scraper_agent.target.model import Target
from scraper_agent.trial import Trial
from scraper_agent.verify.profile.model import Profile


@dataclass(frozen=True)
class LastGood:
    """The last verified run, and its first page."""

    sample: Sample
    snapshot: Snapshot | None = None
    screenshot: bytes | None = None


@dataclass(frozen=True)
class Incident:
    """An escalated run: the page that failed, what was tried, and the last verified run to compare with."""

    target: Target
    summary: Summary
    """The run's summary. `failure` is set, but `report` is not yet."""
    url: str
    """The page that failed."""
    trials: list[Trial] = field(default_factory=list)
    """That page's trials, from trial 0. Empty when no page was loaded, as under robots.txt."""
    plan: Plan | None = None
    """The plan in force, version `summary.plan_version`; None when the target has never been learned."""
    profiles: list[Profile | None] = field(default_factory=list)
    """One for each of the plan's layouts. With them, trial 0's verdict can be reproduced offline."""
    proposal: Trial | None = None
    """The one of `trials` whose `plan` waits for `scrape approve`; its `best` has the records and the doubts."""
    last_good: LastGood | None = None
    state: str | None = None
    """The `--state` that suggested commands need, with no password; None for the default."""
    proposal_id: str | None = None
    """The id of the whole proposed plan, as `scrape approve --id` and the console take it."""
    is_detail: bool = False
    """Whether the page that failed is one that a record links to."""
