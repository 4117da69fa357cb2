"""Paging within one tab: pressing a pager, loading more, scrolling."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace

from scraper_agent.crawl.overlap import identity, new_positions
from scraper_agent.crawl.pagers.addresses import is_paged
from scraper_agent.crawl.pagers.detect import detect_pager
from scraper_agent.crawl.pagers.surroundings import row_nodes, visual_order
from scraper_agent.crawl.replay import Replay
from scraper_agent.extract.result import Row
from scraper_agent.fetch import waiting
from scraper_agent.fetch.actions import dismiss_overlay
from scraper_agent.fetch.errors import ActionFailed, Covered, FetchError, Gone, Transient
from scraper_agent.fetch.fetcher import Fetcher
from scraper_agent.fetch.request import PageRequest
from scraper_agent.fetch.tab import Tab
from scraper_agent.fetch.triage import triage
from scraper_agent.fetch.waiting import ACTION_TIMEOUT, text_fingerprint
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.telemetry import FailedRequest
from scraper_agent.plan import Paging

SCROLL_STEP = 0.7
"""Screens to scroll at a time. It is less than one, so that no row is skipped."""
MOST_SCROLL_STEPS = 60
MOST_ATTEMPTS = 4


@dataclass(frozen=True)
class VisibleRows:
    """The rows that a tab shows at one moment."""

    snapshot: Snapshot
    rows: list[Row] | None
    """From top to bottom. None if the plan cannot read them."""
    identities: list[int]

    def has_new_rows(self, before: Sequence[int], rule: Paging) -> bool:
        return bool(new_positions(before, self.identities, sliding=is_sliding(rule)))


def is_sliding(rule: Paging) -> bool:
    """Whether the rule adds to the visible rows or scrolls them, rather than replacing them with a new page."""
    return rule.kind in ("more", "scroll")


class InPagePager:
    """Turns the pages of a list in one browser tab. A turn is a click on a pager, or a scroll.

    The tab may be lost at any time. The next turn then opens a new one, and repeats the earlier turns.
    """

    def __init__(self, fetcher: Fetcher, request: PageRequest, replay: Callable[[], Replay]) -> None:
        self._fetcher, self._request, self._replay = fetcher, request, replay
        self._latest: VisibleRows | None = None
        """The last result of `_visible`, cached because both waiting for a page and reading it need the rows."""
        self.turns: list[Paging] = []
        """The turns that brought new records. The caller appends to this list."""
        self._stack = AsyncExitStack()
        self._tab: Tab | None = None
        self._failed_on_load: list[FailedRequest] = []
        self._pending_turn: Paging | None = None
        """The last turn, if it brought no new rows. They may only be slow to arrive."""

    async def close(self) -> None:
        self._tab, self._pending_turn = None, None
        await self._stack.aclose()

    async def turn(self, rule: Paging, before: Sequence[int], *, look_first: bool) -> tuple[VisibleRows, bool]:
        """Turns the page. Returns the rows then visible, and whether a turn was needed.

        With `look_first`, no turn is made if new rows have loaded by themselves. Raises FetchError, or ActionFailed if
        the control cannot be pressed.
        """

        async def attempt() -> tuple[VisibleRows, bool]:
            try:
                if self._tab is None:
                    tab = await self._stack.enter_async_context(self._fetcher.open(self._request))
                    await self._catch_up(tab, before)
                    self._tab = tab
                now = self._visible(await self._tab.snapshot())
                comparable = is_sliding(rule) or bool(self._pending_turn) or bool(self._replay().task.target.key)
                if look_first and comparable and now.has_new_rows(before, rule):
                    self.turns += filter(None, [self._pending_turn])
                    self._pending_turn = None
                    return await self._wait_for_new_rows(self._tab, before, rule, ACTION_TIMEOUT), False
                after = await self._turn_once(self._tab, rule, now, len(self.turns) + 1)
                self._pending_turn = None if after.has_new_rows(now.identities, rule) else rule
                return after, True
            except FetchError:
                await self.close()
                raise

        return await self._fetcher.retry(attempt)

    async def screenshot(self) -> bytes | None:
        return await self._fetcher.tabs.screenshot(self._tab) if self._tab else None

    def request_after(self, rule: Paging, before: Sequence[int]) -> PageRequest:
        """A request that repeats this tab's turns and makes one more, so that a repair can start on that page."""

        async def turn_to_page(tab: Tab) -> None:
            await self._turn_once(tab, rule, await self._catch_up(tab, before), len(self.turns) + 1)

        return replace(self._request, prepare=turn_to_page)

    async def _catch_up(self, tab: Tab, before: Sequence[int]) -> VisibleRows:
        """Repeats the earlier turns in a new tab."""
        snapshot = (await self._replay().read(tab)).page
        now, wanted = self._visible(snapshot), set(before[-5:])
        if now.rows is None:
            raise triage(snapshot, has_data=False) or Transient(
                "network", f"{self._request.address} now shows no records"
            )
        self._failed_on_load = snapshot.telemetry.failed_requests
        turns = list(self.turns)
        for page, rule in enumerate(turns, 1):
            if rule.kind == "scroll" and wanted <= set(now.identities):
                continue
            earlier, now = now, await self._turn_once(tab, rule, now, page)
            if not now.has_new_rows(earlier.identities, rule):
                if rule.kind != "scroll":
                    raise Transient("network", f"{self._request.address} did not lead to page {page + 1} a second time")
            elif rule.kind == "scroll" and page == len(turns) and not wanted <= set(now.identities):
                turns.append(rule)  # a scroll does not always go as far as it did
        return now

    async def _turn_once(self, tab: Tab, rule: Paging, now: VisibleRows, page: int) -> VisibleRows:
        if rule.kind == "scroll":
            after = await self._scroll(tab, rule, now)
        else:
            await self._press(tab, rule, now, page)
            after = await self._wait_for_new_rows(tab, now.identities, rule, waiting.SETTLE_TIMEOUT)
        self._check_requests(after, arrived=after.has_new_rows(now.identities, rule))
        return after

    async def _press(self, tab: Tab, rule: Paging, now: VisibleRows, page: int) -> None:
        selector = rule.name if rule.by == "selector" else None
        for attempts_left in reversed(range(MOST_ATTEMPTS)):
            next_pages = detect_pager(now.snapshot, now.rows or [], page, selector).next_pages
            control = next((next_page.control for next_page in next_pages if next_page.rule == rule), None)
            if control is None:
                raise ActionFailed("the control is no longer on the page")
            try:
                return await tab.click(control, "load")
            except ActionFailed as failure:
                if not attempts_left or tab.stopped is not None:
                    raise
                if isinstance(failure, Covered):
                    await dismiss_overlay(tab)  # records can be read under an overlay, but the pager cannot be pressed
            now = self._visible((await tab.settle(text_fingerprint, ACTION_TIMEOUT)).snapshot)  # it may be re-rendered
        return None

    async def _scroll(self, tab: Tab, rule: Paging, start: VisibleRows) -> VisibleRows:
        """Scrolls until new rows show, or the list ends. An old row must still show, to prove that none was skipped."""
        before, step, at_end = start.identities, SCROLL_STEP, False
        await self._move(tab, start, None)
        for _ in range(MOST_SCROLL_STEPS):
            now = await self._wait_for_new_rows(tab, before, rule, waiting.SETTLE_TIMEOUT if at_end else ACTION_TIMEOUT)
            has_new_rows = now.has_new_rows(before, rule)
            if now.rows is None or (has_new_rows and not set(before).isdisjoint(now.identities)):
                return now
            if has_new_rows:
                step /= 2
                await self._move(tab, now, -max(step, 0.1))
            elif at_end:
                return now
            elif not await self._move(tab, now, step):
                await self._move(tab, now, -0.1)  # some lists load only on a scroll that arrives at the end
                await self._move(tab, now, 0.2)
                at_end = True
        raise ActionFailed("scrolling did not come to the rows that follow those last read")

    async def _move(self, tab: Tab, now: VisibleRows, screens: float | None) -> bool:
        """Scrolls the rows' pane by `screens`, or with None until the last row is at the top.

        Returns whether it moved.
        """
        for attempts_left in reversed(range(MOST_ATTEMPTS)):
            last = next(iter(row_nodes(now.snapshot, (now.rows or [])[-1:])), None)
            try:
                if last is None or screens is not None:
                    return await tab.scroll(last, screens)
                await tab.scroll_to(last)
                break
            except ActionFailed:
                if not attempts_left:
                    raise
                now = self._visible(await tab.snapshot())  # the rows were re-rendered
        return True

    async def _wait_for_new_rows(self, tab: Tab, before: Sequence[int], rule: Paging, patience: float) -> VisibleRows:
        def new_records(snapshot: Snapshot) -> object:
            visible = self._visible(snapshot)
            return [row.record for row in visible.rows] if visible.rows and visible.has_new_rows(before, rule) else None

        return self._visible((await tab.settle(new_records, patience)).snapshot)

    def _visible(self, snapshot: Snapshot) -> VisibleRows:
        if self._latest is None or self._latest.snapshot is not snapshot:
            replay = self._replay()
            reading = replay.records_in(snapshot)
            rows = [reading.rows[at] for at in visual_order(snapshot, reading.rows)] if reading else None
            self._latest = VisibleRows(snapshot, rows, [identity(replay.task.target, row.record) for row in rows or ()])
        return self._latest

    def _check_requests(self, after: VisibleRows, *, arrived: bool) -> None:
        """Raises FetchError if a request for rows failed. Those rows are lost even if later ones arrive."""
        seen = after.snapshot.telemetry
        feeds = {reply.url.partition("?")[0] for reply in seen.json_replies}
        failed = [
            request
            for request in seen.failed_requests
            if request not in self._failed_on_load
            if not arrived or is_paged(request.url) or request.url.partition("?")[0] in feeds
        ]
        if failed or after.rows is None:
            snapshot = replace(after.snapshot, telemetry=replace(seen, failed_requests=failed))
            if error := triage(snapshot, has_data=False):
                raise error
        if not arrived and (missing := [r.url for r in failed if r.status in (404, 410) and is_paged(r.url)]):
            raise Gone("not_found", f"{missing[0]} is not there")
