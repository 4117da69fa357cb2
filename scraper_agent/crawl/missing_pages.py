"""Pages that are dead, withdrawn or blank. None of them calls for a repair."""

from __future__ import annotations

from dataclasses import dataclass

from scraper_agent.crawl.escalation import Escalation
from scraper_agent.crawl.page_scraper import PageScraper
from scraper_agent.deliver.stats import RunStats
from scraper_agent.target.model import Checks
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.emptiness import is_familiar
from scraper_agent.verify.checks.redirects import why_withdrawn
from scraper_agent.verify.checks.totals import has_too_many_dead


@dataclass
class DeadLinks:
    """Counts dead addresses, out of a total of `links`."""

    checks: Checks
    stats: RunStats
    links: int
    count: int = 0

    def note(self, url: str, why: str, trials: list[Trial]) -> None:
        """Warns, or raises Escalation once there are more than `checks.max_dead` allows."""
        self.count += 1
        if has_too_many_dead(self.checks, self.count, self.links):
            share = f"{self.count} of {self.links} addresses are dead, more than checks.max_dead allows"
            raise Escalation("gone", f"{why}. {share}." if self.links > 1 else why, url, trials)
        self.stats.warn(f"Dead link: {why}")


def withdrawal_reason(trial: Trial | None, *, redirects: bool) -> str | None:
    """The reason to think that a failed replay's page has been withdrawn, or None."""
    if trial is None or trial.accepted or trial.snapshot is None:
        return None
    return why_withdrawn(trial.url, trial.snapshot, trial.verdict, redirects=redirects)


async def is_blank(scraper: PageScraper, trial: Trial | None) -> bool:
    """Whether the page has its usual layout but no data, as opposed to data that has moved."""
    if trial is None or trial.best is None or trial.snapshot is None or trial.best.extraction.rows:
        return False
    plan = scraper.working_plan
    if not any(is_familiar(trial.snapshot, layout.profile) for layout in plan.replayed(trial.url)):
        return False
    found = await scraper.search(trial.url, trial.snapshot, plan.layout_for(trial))
    return found is None or not found.extraction.rows or not found.verdict.passed
