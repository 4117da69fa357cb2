"""Paging within one tab: pressing a pager, loading more, scrolling."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from scraper_agent.crawl.overlap import identity, newcomers
from scraper_agent.crawl.pagers.addresses import is_paged
from scraper_agent.crawl.pagers.detect import outlook_of
from scraper_agent.crawl.pagers.surroundings import as_seen, drawn
from scraper_agent.crawl.replay import MOMENT, Replay, press
from scraper_agent.extract.result import Row
from scraper_agent.fetch import fetcher as waiting
from scraper_agent.fetch.errors import ActionFailed, Covered, Gone, Transient, Trouble
from scraper_agent.fetch.fetcher import Site
from scraper_agent.fetch.triage import triage
from scraper_agent.page.overlay import find_overlays
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.telemetry import FailedRequest
from scraper_agent.plan import Paging

if TYPE_CHECKING:
    from scraper_agent.fetch.tab import Tab

STRIDE = 0.7
"""Screens to scroll at a time: less than one, so that no row passes unseen."""
MOST_STRIDES = 60
MOST_ATTEMPTS = 4


@dataclass(frozen=True)
class Sight:
    snapshot: Snapshot
    rows: list[Row] | None
    """From the top down. None when the plan cannot read them."""
    identities: list[int]

    def brings(self, before: Sequence[int], rule: Paging) -> bool:
        return bool(newcomers(before, self.identities, sliding=is_sliding(rule)))


def is_sliding(rule: Paging) -> bool:
    return rule.kind in ("more", "scroll")


class Turner:
    """A tab on a list. It can be lost at any time: the next turn opens another, and makes the earlier turns again."""

    def __init__(self, site: Site, address: str, replay: Callable[[], Replay]) -> None:
        self.site, self.address, self._replay = site, address, replay
        self.turns: list[Paging] = []
        """Those that brought records. The caller adds to them."""
        self._stack = AsyncExitStack()
        self._tab: Tab | None = None
        self._failing: list[FailedRequest] = []
        self._overdue: Paging | None = None
        """A turn that seemed to bring nothing, and may only be slow."""

    async def close(self) -> None:
        self._tab, self._overdue = None, None
        await self._stack.aclose()

    async def turn(self, rule: Paging, before: Sequence[int], *, look_first: bool) -> tuple[Sight, bool]:
        """What the tab shows afterwards, and whether it took a turn: rows may also come by themselves.

        Raises Trouble, or ActionFailed if the control cannot be pressed.
        """

        async def attempt() -> tuple[Sight, bool]:
            try:
                if self._tab is None:
                    tab = await self._stack.enter_async_context(self.site.visit(self.address))
                    await self._catch_up(tab, before)
                    self._tab = tab
                now = self._sight(await self._tab.snapshot())
                comparable = is_sliding(rule) or bool(self._overdue) or bool(self._replay().quest.target.key)
                if look_first and comparable and now.brings(before, rule):
                    self.turns += filter(None, [self._overdue])
                    self._overdue = None
                    return await self._await(self._tab, before, rule, MOMENT), False
                after = await self._act(self._tab, rule, now, len(self.turns) + 1)
                self._overdue = None if after.brings(now.identities, rule) else rule
                return after, True
            except Trouble:
                await self.close()
                raise

        return await self.site.persist(attempt)

    async def picture(self) -> bytes | None:
        return await self.site.picture(self._tab) if self._tab else None

    def site_after(self, rule: Paging, before: Sequence[int]) -> Site:
        """A site on which every fresh visit arrives one turn further than this tab has got, for a repair there."""

        @asynccontextmanager
        async def visit(address: str, **options: Any) -> AsyncIterator[Tab]:
            async with self.site.visit(self.address, **options) as tab:
                await self._act(tab, rule, await self._catch_up(tab, before), len(self.turns) + 1)
                yield tab

        return _Detour(self.site, visit)

    async def _catch_up(self, tab: Tab, before: Sequence[int]) -> Sight:
        snapshot = (await self._replay().arrive(tab)).snapshot
        assert snapshot is not None
        now, wanted = self._sight(snapshot), set(before[-5:])
        if now.rows is None:
            raise triage(snapshot, has_data=False) or Transient("network", f"{self.address} now shows no records")
        self._failing = snapshot.telemetry.failed_requests
        turns = list(self.turns)
        for page, rule in enumerate(turns, 1):
            if rule.kind == "scroll" and wanted <= set(now.identities):
                continue
            earlier, now = now, await self._act(tab, rule, now, page)
            if not now.brings(earlier.identities, rule):
                if rule.kind != "scroll":
                    raise Transient("network", f"{self.address} did not lead to page {page + 1} a second time")
            elif rule.kind == "scroll" and page == len(turns) and not wanted <= set(now.identities):
                turns.append(rule)  # a scroll does not always go as far as it did
        return now

    async def _act(self, tab: Tab, rule: Paging, now: Sight, page: int) -> Sight:
        if rule.kind == "scroll":
            after = await self._scroll(tab, rule, now)
        else:
            await self._press(tab, rule, now, page)
            after = await self._await(tab, now.identities, rule, waiting.PATIENCE)
        self._check_requests(after, arrived=after.brings(now.identities, rule))
        return after

    async def _press(self, tab: Tab, rule: Paging, now: Sight, page: int) -> None:
        for attempts_left in reversed(range(MOST_ATTEMPTS)):
            ways = outlook_of(now.snapshot, now.rows or [], page).ways
            control = next((way.control for way in ways if way.rule == rule), None)
            if control is None:
                raise ActionFailed("the control is no longer on the page")
            try:
                return await tab.click(control, "load")
            except ActionFailed as failure:
                if not attempts_left or tab.stopped is not None:
                    raise
                if isinstance(failure, Covered):
                    await _clear_overlay(tab)
            now = self._sight((await tab.settle(waiting.appearance, MOMENT)).snapshot)  # it may have been redrawn
        return None

    async def _scroll(self, tab: Tab, rule: Paging, start: Sight) -> Sight:
        """Until new rows show beside some old one, which proves that none was passed over; or to the end."""
        before, stride, patient = start.identities, STRIDE, False
        await self._move(tab, start, None)
        for _ in range(MOST_STRIDES):
            now = await self._await(tab, before, rule, waiting.PATIENCE if patient else MOMENT)
            brings = now.brings(before, rule)
            if now.rows is None or (brings and not set(before).isdisjoint(now.identities)):
                return now
            if brings:
                stride /= 2
                await self._move(tab, now, -max(stride, 0.1))
            elif patient:
                return now
            elif not await self._move(tab, now, stride):
                await self._move(tab, now, -0.1)  # some lists load only on a scroll that arrives at the end
                await self._move(tab, now, 0.2)
                patient = True
        raise ActionFailed("scrolling did not come to the rows that follow those last read")

    async def _move(self, tab: Tab, now: Sight, screens: float | None) -> bool:
        """Scrolls the rows' pane by `screens`, or else until the last row is at its top. Whether it moved."""
        for attempts_left in reversed(range(MOST_ATTEMPTS)):
            last = next(iter(drawn(now.snapshot, (now.rows or [])[-1:])), None)
            try:
                if last is None or screens is not None:
                    return await tab.scroll(last, screens)
                await tab.scroll_to(last)
                break
            except ActionFailed:
                if not attempts_left:
                    raise
                now = self._sight(await tab.snapshot())  # the rows were drawn anew
        return True

    async def _await(self, tab: Tab, before: Sequence[int], rule: Paging, patience: float) -> Sight:
        def news(snapshot: Snapshot) -> object:
            sight = self._sight(snapshot)
            return [row.record for row in sight.rows] if sight.rows and sight.brings(before, rule) else None

        return self._sight((await tab.settle(news, patience)).snapshot)

    def _sight(self, snapshot: Snapshot) -> Sight:
        if self not in snapshot.memo:
            replay = self._replay()
            reading = replay.reading(snapshot)
            rows = [reading.rows[at] for at in as_seen(snapshot, reading.rows)] if reading else None
            snapshot.memo[self] = rows, [identity(replay.quest.target, row.record) for row in rows or ()]
        return Sight(snapshot, *snapshot.memo[self])

    def _check_requests(self, after: Sight, *, arrived: bool) -> None:
        """A batch whose request failed is lost even if a later one arrives."""
        seen = after.snapshot.telemetry
        feeds = {reply.url.partition("?")[0] for reply in seen.json_replies}
        failed = [
            request
            for request in seen.failed_requests
            if request not in self._failing
            if not arrived or is_paged(request.url) or request.url.partition("?")[0] in feeds
        ]
        if failed or after.rows is None:
            snapshot = replace(after.snapshot, telemetry=replace(seen, failed_requests=failed), memo={})
            if trouble := triage(snapshot, has_data=False):
                raise trouble
        if not arrived and (missing := [r.url for r in failed if r.status in (404, 410) and is_paged(r.url)]):
            raise Gone("not_found", f"{missing[0]} is not there")


class _Detour(Site):
    """Another site's browser, manners and sign-in, with another way of opening a page."""

    def __init__(self, site: Site, visit: Callable[..., Any]) -> None:
        vars(self).update(vars(site), visit=visit)


async def _clear_overlay(tab: Tab) -> None:
    """The records can be read under a notice, but the pager cannot be pressed through it."""
    for overlay in find_overlays(await tab.snapshot()):
        if overlay.way_out is not None:
            return await press(tab, overlay.way_out.node, "consent" if overlay.kind == "consent" else "dismiss")
    return None
