"""Scraping one page: replay the plan, and call the healer only if the result is not accepted."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from typing import Protocol

from scraper_agent.crawl.escalation import Escalation, from_fetch_error
from scraper_agent.crawl.failed_repairs import FailedRepairs
from scraper_agent.crawl.fast_path import Delegate, HttpFastPath
from scraper_agent.crawl.last_run import LastRun
from scraper_agent.crawl.layout import Layout
from scraper_agent.crawl.plain_reader import CheckedPage
from scraper_agent.crawl.progress import Phase
from scraper_agent.crawl.recall import recall
from scraper_agent.crawl.rejections import REJECTED_BEFORE, Rejections
from scraper_agent.crawl.replay import Replay, WantsScreenshot, never
from scraper_agent.crawl.site_repairs import SiteRepairs
from scraper_agent.crawl.working_plan import WorkingPlan
from scraper_agent.deliver.stats import RunStats
from scraper_agent.fetch.errors import Blocked, FetchError, Gone
from scraper_agent.fetch.fetcher import Fetcher
from scraper_agent.fetch.request import PageRequest, Transport
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Paging
from scraper_agent.target.model import Target
from scraper_agent.trial import Trial
from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.checks.redirects import has_moved
from scraper_agent.verify.gate import verify_arrival
from scraper_agent.verify.task import PageTask
from scraper_agent.verify.verdict import Finding


class Healer(Protocol):
    """Learns and repairs plans. `heal.healer.PlanHealer` is the one that runs use.

    A crawl cannot import `heal`. It is given a function that makes the healer, and calls it only when a page needs one.
    """

    async def heal_page(self, scraper: PageScraper, url: str, trials: list[Trial]) -> Trial:
        """An accepted trial for a page. Raises Escalation or FetchError.

        `trials` holds the failed replay, or nothing if there is no plan yet. Each new trial is added to it.
        """

    def heal_paging(self, scraper: PageScraper, rule: Paging, number: int, last: Trial, following: Trial) -> None:
        """Adopts a new paging rule, which has just led from page `number` to the next. Raises Escalation."""

    def confirm(self) -> None:
        """Called once the whole run has verified."""


@dataclass
class PageScraper:
    """Scrapes pages of one role: the target's own addresses, the later pages of its lists, or its detail pages."""

    target: Target
    """The part of the target that these pages must satisfy."""
    working_plan: WorkingPlan
    last_run: LastRun
    site_repairs: SiteRepairs
    rejections: Rejections
    fetcher: Fetcher
    fast_path: HttpFastPath
    stats: RunStats
    healer: Callable[[], Healer]
    announce: Callable[[Phase, str], None]
    learning: bool
    linked: bool = False
    """Whether the pages are reached by links from the target's addresses. A plan does not store their addresses."""
    fixed_request: PageRequest | None = None
    """Opened in place of a page's address, for a page that can only be reached by pressing a pager."""
    failed_repairs: FailedRepairs = field(default_factory=FailedRepairs)
    _ignores_failed_requests: bool = False

    async def scrape(
        self, url: str, replaying: Awaitable[Trial] | None = None, wants_screenshot: WantsScreenshot = never
    ) -> Trial:
        """An accepted trial for the page. Raises Escalation or Transient.

        `replaying` is a call of `replay` that has already been started for this page.
        """
        trials = self.stats.page_trials = []
        try:
            if self.working_plan.plan is not None:
                trials.append(trial := await self._up_to_date_replay(url, replaying, wants_screenshot))
                if trial.accepted:
                    self._note_move(trial)
                    return trial
                if (recalled := await recall(self, trial)) is not None:
                    self._note_move(recalled)
                    self._hold_if_rejected([trial, replace(recalled, number=1)])
                    return recalled
            trial = await self._heal(url, trials)
            self._hold_if_rejected(trials, trial)
            await self.fast_path.compare(self.working_plan, self.replay_of(url), trial)
            return trial
        except (Blocked, Gone) as error:
            raise from_fetch_error(error, url, trials) from None
        finally:
            self.stats.count(trials)

    async def replay(
        self,
        url: str,
        wants_screenshot: WantsScreenshot = never,
        *,
        pooled: bool = True,
        conditions: Mapping[str, str] | None = None,
    ) -> Trial:
        """Runs trial 0 with the current plan. It changes no template or step, so pages can be replayed ahead of time.

        With the `conditions` of a conditional request, it may raise NotModified.
        """
        trial = await self.replay_or_delegate(url, None, wants_screenshot, pooled=pooled, conditions=conditions)
        assert isinstance(trial, Trial)
        return trial

    async def replay_or_delegate(
        self,
        url: str,
        delegate: Delegate | None,
        wants_screenshot: WantsScreenshot = never,
        *,
        pooled: bool = True,
        conditions: Mapping[str, str] | None = None,
    ) -> Trial | CheckedPage:
        """Like `replay`, but `delegate` may verify a plain page in its place."""
        replay = self.replay_of(url, pooled=pooled)
        replay = replace(replay, request=replace(replay.request, conditions=conditions)) if conditions else replay
        attempts, tries = self.target.retry.attempts, count(1)

        def needs_screenshot(trial: Trial) -> bool:
            return not trial.accepted or wants_screenshot(trial)

        attempt = partial(self.fast_path.replay, self.working_plan, replay, needs_screenshot, delegate=delegate)
        return await self.fetcher.retry(lambda: attempt(last_try=1 < next(tries) == attempts))

    def replay_of(self, url: str, *, pooled: bool = False, layouts: list[Layout] | None = None) -> Replay:
        """A replay of these layouts, which share a route. By default, of those that the plan has for the page."""
        layouts = layouts or self.working_plan.replayed(url)
        task, plan = self.task_for(url, layouts[0]), self.working_plan.plan_of(layouts)
        request, checks = self.request_for(url, pooled=pooled), partial(self._verify_arrival, task)
        profiles = [self.working_plan.profile_for(layout, url) for layout in layouts]
        return Replay(self.fetcher, request, task, plan, profiles, verify_arrival=checks)

    def task_for(self, url: str, layout: Layout | None = None) -> PageTask:
        """The task for a page that is assumed to be of this `layout`. The default is the one that is tried first."""
        plan = self.working_plan
        layout = layout or next(iter(plan.replayed(url)), None)
        template, profile = (layout.template, plan.profile_for(layout, url)) if layout else (None, None)
        steps = layout.steps if layout else ()
        task = PageTask(self.target, url, plan.address_of(url), template, profile, steps, is_first_run=self.learning)
        return self.last_run.add_history(task, self.stats.redactor)

    def request_for(self, url: str, *, pooled: bool = False) -> PageRequest:
        transport: Transport = "pooled" if pooled else "browser"
        request = self.fixed_request or PageRequest(self.working_plan.address_of(url), transport, self.linked)
        return replace(request, ignore_failed_requests=True) if self._ignores_failed_requests else request

    def has_moved(self, trial: Trial) -> bool:
        """Whether the page has moved permanently, to an address that the plan may store."""
        address = self.working_plan.address_of(trial.url)
        return not self.linked and has_moved(address, trial.page) and self.has_public_addresses(trial)

    def has_public_addresses(self, trial: Trial) -> bool:
        """Whether the page's old and new addresses are free of secrets. Plans are stored without redaction."""
        return all(self.stats.redactor.text(address) == address for address in (trial.url, trial.page.url))

    async def search(self, url: str, snapshot: Snapshot, layout: Layout | None = None) -> Candidate | None:
        """The best reading that a search of the snapshot finds. It changes no plan."""
        from scraper_agent.induce.search import search_page  # a healthy page needs no search

        return (await asyncio.to_thread(search_page, self.task_for(url, layout), snapshot)).best

    def _hold_if_rejected(self, trials: list[Trial], repair: Trial | None = None) -> None:
        """Raises Escalation if a person has rejected the repair, which is the last trial unless it is given."""
        repair = repair or trials[-1]
        if (
            not self.learning
            and self.working_plan.changed
            and self.rejections.covers(self.target.shape, repair, self.working_plan.moved)
        ):
            raise Escalation(
                "approval", f"The plan fails on {repair.url}. {REJECTED_BEFORE}.", repair.url, trials, repair
            )

    async def _heal(self, url: str, trials: list[Trial]) -> Trial:
        """Calls the healer, unless it has already failed on a page that is broken in the same way."""
        if (layout := self.working_plan.layout_for(trials[0]) if trials else None) is not None:
            self.failed_repairs.check(trials[0], layout)
        try:
            return await self.healer().heal_page(self, url, trials)
        except Escalation as escalation:
            if layout is not None:
                self.failed_repairs.note(trials[0], layout, escalation)
            raise

    async def _up_to_date_replay(
        self, url: str, replaying: Awaitable[Trial] | None, wants_screenshot: WantsScreenshot
    ) -> Trial:
        """The replay's trial. It is repeated if it may have failed only because of an outdated plan or address."""
        plan, again = self.working_plan, partial(self.replay, url, wants_screenshot)
        try:
            trial = await (replaying or again())
        except FetchError as error:
            if isinstance(error, Gone) and url in plan.moved:
                del plan.moved[url]
            elif not await self._may_ignore(url, error):
                raise
            return await again()
        if not trial.accepted and not plan.is_current(trial):
            trial = await again()
        if not trial.accepted and url in plan.moved:  # the target's own address may lead somewhere else by now
            stored = plan.moved.pop(url)
            with suppress(Gone):
                return await again()
            plan.moved[url] = stored
        return trial

    async def _may_ignore(self, url: str, error: FetchError) -> bool:
        """Whether a search finds the data although a background request failed. If so, such failures are ignored.

        Otherwise a request that always fails would make a redesign look like an outage for ever.
        """
        if error.request is None or error.snapshot is None or self._ignores_failed_requests:
            return False
        best = await self.search(url, error.snapshot)
        self._ignores_failed_requests = best is not None and best.accepted and bool(best.extraction.rows)
        return self._ignores_failed_requests

    def _verify_arrival(self, task: PageTask, trial: Trial) -> list[Finding]:
        may_repair = self.target.heal == "auto" and self.target.limits.trials > 0
        repair_moves = may_repair and self.has_moved(trial) and not self.working_plan.changed
        return verify_arrival(task, trial.reading, trial.page, repair_moves=repair_moves)

    def _note_move(self, trial: Trial) -> None:
        """Stores a page's new address, or warns of it. After one page is healed or learned, this needs no trial."""
        if not self.has_moved(trial):
            return
        if self.learning or self.target.heal == "auto":
            self.working_plan.moved[trial.url] = trial.page.url
        else:
            self.stats.warn(f"{trial.url} has moved for good to {trial.page.url}. Update the target.")
