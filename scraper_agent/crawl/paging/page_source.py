"""Getting a list's next page, by its address or in a tab, verified and repaired where it stands."""

from __future__ import annotations

import asyncio
from collections.abc import Container
from dataclasses import dataclass, replace

from scraper_agent.crawl.escalation import Escalation, from_fetch_error
from scraper_agent.crawl.missing_pages import is_blank, withdrawal
from scraper_agent.crawl.overlap import identity
from scraper_agent.crawl.page_scraper import PageScraper
from scraper_agent.crawl.pagers.detect import detect_pager
from scraper_agent.crawl.pagers.feeds import feed_of, has_no_entries
from scraper_agent.crawl.pagers.info import NextPage, PagerInfo
from scraper_agent.crawl.pagers.statements import stated_fault
from scraper_agent.crawl.pagers.surroundings import as_seen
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
    """A verified page of a list, or what a scrolled list has in sight."""

    trial: Trial
    snapshot: Snapshot
    positions: list[int]
    """Those of the trial's rows, from the top down. `records` and `identities` are in this order."""
    records: list[Record]
    identities: list[int]
    pager_info: PagerInfo
    unasked: bool = False
    """Whether the tab showed these rows before anything was done."""


class PageSource:
    """`first` reads the target's own address. `later` reads those that it leads to, with its cookies."""

    def __init__(self, first: PageScraper, later: PageScraper, url: str) -> None:
        self.first, self._later, self._url, self.target = first, later, url, first.target
        self.start = first.working_plan.address_of(url)
        self._pager = self._pager_at(first, url)
        self._page: Trial | None = None

    @property
    def has_turned(self) -> bool:
        return bool(self._pager.turns)

    def is_in_tab(self, next_page: NextPage) -> bool:
        """Whether a link must be pressed, as opening it afresh would lose what turns and the user's steps did."""
        return self.has_turned or (bool(self.target.steps) and next_page.control is not None)

    def page(self, trial: Trial, number: int) -> ListPage:
        self._page = self._page or trial
        snapshot, found = trial.page, trial.reading.extraction.rows
        positions = as_seen(snapshot, found)
        rows = [found[position] for position in positions]
        identities = [identity(self.target, row.record) for row in rows]
        return ListPage(
            trial, snapshot, positions, [row.record for row in rows], identities, detect_pager(snapshot, rows, number)
        )

    async def open(self, address: str, tally: Tally, seen: Container[int], *, vouched: bool) -> ListPage | Stop:
        """The page at an address. One that does not read is repaired only if it is `vouched` for as the list's."""
        await self._pager.close()
        replaying = asyncio.ensure_future(self._later.replay(address))
        try:
            trial = await outcome_of(replaying)
        finally:
            replaying.cancel()
        if is_gone(replaying):
            return "gone"
        if not vouched and isinstance(replaying.exception(), Blocked):
            return "end"
        if trial is not None and (reason := await self._ends(trial, vouched, seen)):
            return reason
        return self.page(await self._later.scrape(address, replaying), tally.pages + 1)

    async def turn(self, next_page: NextPage, tally: Tally, *, vouched: bool, look_first: bool) -> ListPage | Stop:
        """What the tab shows after pressing a control, or scrolling."""
        pager = self._pager
        try:
            visible, acted = await pager.turn(next_page.rule, tally.last, look_first=look_first)
            if visible.rows and acted and not visible.brings(tally.last, next_page.rule):
                return "stalled"
            trial = await self._replay(visible.snapshot.url).verify(visible.snapshot)
            if reason := await self._ends(trial, vouched, ()):
                await pager.close()
                return reason
            if not trial.accepted:
                trial = await self._repair(next_page, tally, trial)
        except (ActionFailed, Blocked, Gone) as failure:
            await pager.close()
            # Any page can be scrolled, so failing to is no sign that the list has ended.
            scrolling = next_page.rule.kind == "scroll" and (self.has_turned or isinstance(failure, ActionFailed))
            return self._failed(next_page, tally, failure, vouched=vouched or scrolling)
        return replace(self.page(trial, tally.pages + 1), unasked=not acted)

    def confirm(self, next_page: NextPage, page: ListPage) -> None:
        """The list goes on from this page."""
        self._page = page.trial
        if next_page.address is None:
            self._pager.turns.append(next_page.rule)
        else:
            self._pager = self._pager_at(self._later, page.trial.url)

    async def abandon(self, next_page: NextPage) -> None:
        """The tab is no longer where the list got to."""
        if next_page.address is None:
            await self._pager.close()

    async def close(self) -> None:
        await self._pager.close()

    async def _ends(self, trial: Trial, vouched: bool, seen: Container[int]) -> Stop | None:
        """Why a page is no part of the list, if that is plain without a repair."""
        records, feed = trial.reading.extraction.records, feed_of(trial.page)
        if vouched and not records and not says_no_results(trial.page) and (fault := stated_fault(trial.page)):
            message = f'{self._url} is cut short: {trial.page.url} has no records, and says "{fault}"'
            raise Escalation("incomplete", message, trial.url, [trial])
        if trial.accepted:
            return None if records else "empty"
        if withdrawal(trial, redirects=False):
            return "gone"
        if records and all(identity(self.target, record) in seen for record in records):
            return "loop"
        if not records:
            if has_no_entries(feed) if feed is not None else says_no_results(trial.page):
                return "empty"
            if feed is None and await is_blank(self._later, trial):
                return "empty"
        return None if vouched else "end"

    async def _repair(self, next_page: NextPage, tally: Tally, failed: Trial) -> Trial:
        failed.screenshot = await self._pager.screenshot()
        scraper = replace(self._later, fixed_request=self._pager.request_after(next_page.rule, tally.last))
        trial = await scraper.scrape(failed.url, finished(failed))
        if self.page(trial, tally.pages + 1).identities[:1] == [tally.first] and next_page.rule.kind == "click":
            message = f"Page {tally.pages + 1} of {self._url} has changed, and the repair led back to the first page."
            raise Escalation("incomplete", message, failed.url, [failed])
        return trial

    def _failed(self, next_page: NextPage, tally: Tally, failure: Exception, *, vouched: bool) -> Stop:
        if isinstance(failure, Gone):
            return "gone"
        if isinstance(failure, Blocked) and (vouched or failure.kind == "challenge"):
            raise from_fetch_error(failure, self._url, []) from None
        if vouched:
            message = f"On page {tally.pages} of {self._url} we could not {describe_paging(next_page.rule)}: {failure}."
            raise Escalation("incomplete", message, self._url, [self._page] if self._page else []) from None
        return "end"

    def _pager_at(self, scraper: PageScraper, url: str) -> InPagePager:
        request = PageRequest(scraper.working_plan.address_of(url), linked=scraper.linked)
        return InPagePager(scraper.fetcher, request, lambda: self._replay(url))

    def _replay(self, url: str) -> Replay:
        """For reading what an open tab shows, which is at `url` whatever the plan says of that address."""
        replay = self.first.replay_of(url)
        return replace(replay, task=replace(replay.task, address=url))
