"""Before a repair: trying the layouts that the plan remembers, then the repairs of other targets on the site."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from typing import Protocol

from scraper_agent.crawl.escalation import Escalation
from scraper_agent.crawl.layout import Layout, route_of
from scraper_agent.crawl.progress import Phase
from scraper_agent.crawl.replay import Replay, second_opinion
from scraper_agent.crawl.site_repairs import SiteRepairs
from scraper_agent.crawl.working_plan import WorkingPlan
from scraper_agent.deliver.stats import RunStats
from scraper_agent.fetch.fetcher import Fetcher
from scraper_agent.target.model import Target
from scraper_agent.trial import Trial
from scraper_agent.verify.remembered import changes_meaning, escapes_doubt, is_recognised

MOST_SITE_REPAIRS = 3


class Replayer(Protocol):
    """What recalling needs of a `PageScraper`."""

    target: Target
    working_plan: WorkingPlan
    site_repairs: SiteRepairs
    fetcher: Fetcher
    stats: RunStats
    learning: bool

    @property
    def announce(self) -> Callable[[Phase, str], None]: ...

    def replay_of(self, url: str, *, layouts: list[Layout]) -> Replay: ...


async def recall(scraper: Replayer, failed: Trial) -> Trial | None:
    """An accepted trial for a page whose replay failed, or None if it needs a repair. Raises Escalation, FetchError."""
    if failed.verdict.fails_as_empty:  # whatever another template matched there would not be the list
        return None
    plan, broken = scraper.working_plan, scraper.working_plan.layout_for(failed)
    if broken is None:
        return None
    for layout in plan.waiting(failed.url):
        if trial := await _try(scraper, layout, failed, broken):
            plan.profile_page(trial)
            return trial
    return await _borrow(scraper, failed, broken)


async def _borrow(scraper: Replayer, failed: Trial, broken: Layout) -> Trial | None:
    """Adopts another target's repair. It is judged by this target's own profile, and its `heal` setting applies."""
    target, plan = scraper.target, scraper.working_plan
    if target.heal == "off" or not target.limits.trials:
        return None
    if target.model and target.model.critic:  # it must review every repair, which it does in a trial
        return None
    profile = plan.profile_for(broken, failed.url)
    for repair in islice(scraper.site_repairs.replacing(target.shape, broken), MOST_SITE_REPAIRS):
        if trial := await _try(scraper, Layout(repair.template, profile, repair.steps), failed, broken):
            plan.adopt(trial, broken)
            made = f"the repair that {repair.source!r} made on the same site"
            scraper.announce("healing", f"with {made}")
            if target.heal == "approve" and not scraper.learning:
                proposal = replace(trial, number=1)
                message = f"{failed.url} has changed, and {made} reads it. It waits for `scrape approve`."
                raise Escalation("approval", message, failed.url, [failed, proposal], proposal)
            scraper.stats.warn(f"The plan has taken over {made}.")
            return trial
    return None


async def _try(scraper: Replayer, layout: Layout, failed: Trial, broken: Layout) -> Trial | None:
    replay = scraper.replay_of(failed.url, layouts=[layout])
    if layout.route or route_of(failed.plan.steps if failed.plan else ()):
        trial = await scraper.fetcher.retry(lambda: replay.run(lambda _: True))
    else:
        trial = replace(await replay.verify(failed.page), screenshot=failed.screenshot)
        trial.verdict.findings += replay.verify_arrival(trial) if trial.accepted else []
    if trial.accepted and await asyncio.to_thread(_is_trusted, scraper, layout, trial, failed, broken):
        return trial
    return None


def _is_trusted(scraper: Replayer, layout: Layout, trial: Trial, failed: Trial, broken: Layout) -> bool:
    target, reading, snapshot = scraper.target, trial.reading, trial.page
    if escapes_doubt(target, failed.reading, reading):
        return False
    if layout.retired and changes_meaning(target, reading, snapshot, broken.profile):
        return False
    # A search of what old steps brought up cannot tell whether they still lead to the right list.
    search = None if layout.retired and layout.route != broken.route else second_opinion
    return is_recognised(target, reading, snapshot, layout.profile, search)
