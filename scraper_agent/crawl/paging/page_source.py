"""Getting a list's next page, by its address or in an open tab, then verifying it and repairing it if needed."""

from __future__ import annotations

import asyncio
from collections.abc import Container
from dataclasses import dataclass, replace

from scraper_agent.crawl.escalation import Escalation, from_fetch_error
from scraper_agent.crawl.missing_pages import is_blank, withdrawal_reason
from scraper_agent.crawl.overlap import identity
from scraper_agent.crawl.page_scraper import PageScraper
from scraper_agent.crawl.pagers.detect import detect_pager
from scraper_agent.crawl.pagers.feeds import feed_of, has_no_entries
from scraper_agent.crawl.pagers.info import NextPage, PagerInfo
from scraper_agent.crawl.pagers.statements import stated_fault
from scraper_agent.crawl.pagers.surroundings import visual_order
from scraper_agent.crawl.pagers.user_selector import next_selector
from scraper_agent.crawl.paging.in_page import InPagePager
from scraper_agent.crawl.prefetch import finished, is_gone, outcome_of
from scraper_agent.crawl.replay import Replay
from scraper_agent.extract.describe import describe_paging
from scraper_agent.fetch.errors import ActionFailed, Blocked, Gone
from scraper_agent.fetch.request import PageRequest
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.target.shape import Record
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.emptiness import says_no_results
from scraper_agent.verify.list_length import Stop, Tally


@dataclass(frozen=True)
class ListPage:
    """A verified page of a list, or the visible part of a scrolled list."""

    trial: Trial
    snapshot: Snapshot
    positions: list[int]
    """The indexes of the trial's rows, from top to bottom. `records` and `identities` are in this order."""
    records: list[Record]
    identities: list[int]
    pager_info: PagerInfo
    self_loaded: bool = False
    """Whether these rows loaded by themselves, with no click or scroll."""


class PageSource:
    """Fetches the pages of one list for the paginator.

    `first` reads the target's own address. `later` reads the pages that it leads to, with its cookies. A next page is
    `expected` if the page clearly offers it, or the plan has its rule.
    """

    def __init__(self, first: PageScraper, later: PageScraper, url: str) -> None:
        self.first, self._later, self._url, self.target = first, later, url, first.target
        self.start = first.working_plan.address_of(url)
        self._pager = self._pager_at(first, url)
        self._page: Trial | None = None

    @property
    def has_turned(self) -> bool:
        return bool(self._pager.turns)

    def is_in_tab(self, next_page: NextPage) -> bool:
        """Whether a link must be clicked, because opening its address would lose earlier turns or the user's steps."""
        return self.has_turned or (bool(self.target.steps) and next_page.control is not None)

    def page(self, trial: Trial, number: int) -> ListPage:
        self._page = self._page or trial
        snapshot, found = trial.page, trial.reading.extraction.rows
        positions = visual_order(snapshot, found)
        rows = [found[position] for position in positions]
        identities = [identity(self.target, row.record) for row in rows]
        pager_info = detect_pager(snapshot, rows, number, next_selector(self.target, self.first.working_plan.paging))
        return ListPage(trial, snapshot, positions, [row.record for row in rows], identities, pager_info)

    async def open(self, address: str, tally: Tally, seen: Container[int], *, expected: bool) -> ListPage | Stop:
        """The page at an address, or why the list stops there. An unreadable page is repaired only if `expected`."""
        await self._pager.close()
        replaying = asyncio.ensure_future(self._later.replay(address))
        try:
            trial = await outcome_of(replaying)
        finally:
            replaying.cancel()
        if is_gone(replaying):
            return "gone"
        if not expected and isinstance(replaying.exception(), Blocked):
            return "end"
        if trial is not None and (reason := await self._stop_reason(trial, expected, seen)):
            return reason
        return self.page(await self._later.scrape(address, replaying), tally.pages + 1)

    async def turn(self, next_page: NextPage, tally: Tally, *, expected: bool, look_first: bool) -> ListPage | Stop:
        """What the tab shows after pressing a control, or scrolling."""
        pager = self._pager
        try:
            visible, acted = await pager.turn(next_page.rule, tally.last, look_first=look_first)
            if visible.rows and acted and not visible.has_new_rows(tally.last, next_page.rule):
                return "stalled"
            trial = await self._replay(visible.snapshot.url).verify(visible.snapshot)
            if reason := await self._stop_reason(trial, expected, ()):
                await pager.close()
                return reason
            if not trial.accepted:
                trial = await self._repair(next_page, tally, trial)
        except (ActionFailed, Blocked, Gone) as failure:
            await pager.close()
            # Any page can be scrolled, so failing to is no sign that the list has ended.
            scrolling = next_page.rule.kind == "scroll" and (self.has_turned or isinstance(failure, ActionFailed))
            return self._failed(next_page, tally, failure, expected=expected or scrolling)
        return replace(self.page(trial, tally.pages + 1), self_loaded=not acted)

    def confirm(self, next_page: NextPage, page: ListPage) -> None:
        """Accepts this page as the list's next, so that paging goes on from it."""
        self._page = page.trial
        if next_page.address is None:
            self._pager.turns.append(next_page.rule)
        else:
            self._pager = self._pager_at(self._later, page.trial.url)

    async def abandon(self, next_page: NextPage) -> None:
        """Closes the tab if `next_page` was tried in it, because the tab then shows a page outside the list."""
        if next_page.address is None:
            await self._pager.close()

    async def close(self) -> None:
        await self._pager.close()

    async def _stop_reason(self, trial: Trial, expected: bool, seen: Container[int]) -> Stop | None:
        """Why the page is not part of the list, if that is clear without a repair."""
        records, feed = trial.reading.extraction.records, feed_of(trial.page)
        if expected and not records and not says_no_results(trial.page) and (fault := stated_fault(trial.page)):
            message = f'{self._url} is cut short: {trial.page.url} has no records, and says "{fault}"'
            raise Escalation("incomplete", message, trial.url, [trial])
        if trial.accepted:
            return None if records else "empty"
        if withdrawal_reason(trial, redirects=False):
            return "gone"
        if records and all(identity(self.target, record) in seen for record in records):
            return "loop"
        if not records:
            if has_no_entries(feed) if feed is not None else says_no_results(trial.page):
                return "empty"
            if feed is None and await is_blank(self._later, trial):
                return "empty"
        return None if expected else "end"

    async def _repair(self, next_page: NextPage, tally: Tally, failed: Trial) -> Trial:
        failed.screenshot = await self._pager.screenshot()
        scraper = replace(self._later, fixed_request=self._pager.request_after(next_page.rule, tally.last))
        trial = await scraper.scrape(failed.url, finished(failed))
        if self.page(trial, tally.pages + 1).identities[:1] == [tally.first] and next_page.rule.kind == "click":
            message = f"Page {tally.pages + 1} of {self._url} has changed, and the repair led back to the first page."
            raise Escalation("incomplete", message, failed.url, [failed])
        return trial

    def _failed(self, next_page: NextPage, tally: Tally, failure: Exception, *, expected: bool) -> Stop:
        if isinstance(failure, Gone):
            return "gone"
        if isinstance(failure, Blocked) and (expected or failure.kind == "challenge"):
            raise from_fetch_error(failure, self._url, []) from None
        if expected:
            message = f"On page {tally.pages} of {self._url} we could not {describe_paging(next_page.rule)}: {failure}."
            raise Escalation("incomplete", message, self._url, [self._page] if self._page else []) from None
        return "end"

    def _pager_at(self, scraper: PageScraper, url: str) -> InPagePager:
        request = PageRequest(scraper.working_plan.address_of(url), linked=scraper.linked)
        return InPagePager(scraper.fetcher, request, lambda: self._replay(url))

    def _replay(self, url: str) -> Replay:
        """A replay for reading an open tab. The tab is at `url`, even if the plan says that this address has moved."""
        replay = self.first.replay_of(url)
        return replace(replay, task=replace(replay.task, address=url))
