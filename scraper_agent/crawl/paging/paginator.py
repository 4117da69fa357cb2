"""One list from its first page to its last: trying the ways on, learning them, and knowing when to stop."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace

from scraper_agent.crawl.checkpoint import ResumePoint
from scraper_agent.crawl.overlap import digest, key_of, new_positions, overlap
from scraper_agent.crawl.pagers.addresses import (
    OFFSET,
    counter_in,
    dropped_filters,
    leaves_section,
    next_in_path,
    page_number,
    place_of,
    with_filters,
)
from scraper_agent.crawl.pagers.info import NextPage
from scraper_agent.crawl.paging.in_page import is_sliding
from scraper_agent.crawl.paging.page_source import ListPage, PageSource
from scraper_agent.fetch.errors import Transient
from scraper_agent.plan import Paging
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.paging import PagingCheck
from scraper_agent.verify.list_length import Stop, Tally

MOST_REPEAT_PAGES = 5
"""Pages in a row that may hold only repeats, when rows are added at the top faster than we read."""


class Paginator:
    """Reads one list. On each page it tries the ways to a next page, the likeliest first, until none leads on."""

    def __init__(
        self,
        source: PageSource,
        paging_check: PagingCheck,
        keep: Callable[[Trial, list[int]], None],
        mark: Callable[[ResumePoint], None],
        *,
        learning: bool,
    ) -> None:
        """`keep` takes each page with the positions of its new rows, and `mark` the place to resume from."""
        self._source, self._paging_check, self._keep, self._mark = source, paging_check, keep, mark
        self._learning = learning
        self._scraper, self._target = source.first, source.target
        self.tally = Tally()
        self.seen: set[int] = set()
        self.stop: Stop = "end"
        self.promised = False
        """Whether the page itself offered the way that ended the list."""
        self._used: set[Paging] = set()
        self._visited: set[int] = set()
        self._repeat_pages = 0

    async def run(self, first: Trial, bookmark: ResumePoint | None = None, seen: Iterable[int] = ()) -> Trial:
        """Reads on from the first page, or from the bookmark. Gives the last page read."""
        page = self._source.page(first, 1)
        self._visited |= {digest(place_of(url)) for url in (first.url, page.snapshot.url)}
        try:
            if bookmark is None:
                self._take(page, list(range(len(page.identities))))
            else:
                self.tally, self.seen, self._used = replace(bookmark.tally), set(seen), {bookmark.rule}
                next_page = NextPage(
                    bookmark.rule, bookmark.address, sure=True, guess=bookmark.rule.kind == "parameter"
                )
                if (resumed := await self._follow(page, next_page)) is None:
                    return first
                page = resumed
            while page.identities and self.tally.pages != self._target.pages:
                if (following := await self._advance(page)) is None:
                    await self._probe(page)
                    return page.trial
                page = following
            self.stop = "limit" if page.identities else "end"
            return page.trial
        finally:
            await self._source.close()

    async def _advance(self, page: ListPage) -> ListPage | None:
        self.stop, self.promised = "end", False
        answered = False
        for next_page in self._ranked(page):
            if self._is_worth_trying(page, next_page, answered):
                if (following := await self._follow(page, next_page)) is not None:
                    return following
                answered |= self._is_known(next_page) and not next_page.guess
        return None

    def _ranked(self, page: ListPage) -> list[NextPage]:
        """Rows that are not drawn yet come before any pager; then what has worked, and what the plan says."""
        next_pages = {
            (next_page.rule, next_page.address): next_page for next_page in reversed(page.pager_info.next_pages)
        }
        in_order = [
            next_page
            for next_page in page.pager_info.next_pages
            if next_pages[next_page.rule, next_page.address] is next_page
        ]
        scroll_first = page.pager_info.partial or any(rule.kind == "scroll" for rule in self._used)
        return sorted(
            (next_page for next_page in in_order if next_page.address is None or not self._source.is_in_tab(next_page)),
            key=lambda next_page: (
                not (scroll_first and next_page.rule.kind == "scroll"),
                next_page.rule not in self._used,
                not self._is_known(next_page),
            ),
        )

    def _is_known(self, next_page: NextPage) -> bool:
        return next_page.rule in self._scraper.working_plan.paging

    def _is_worth_trying(self, page: ListPage, next_page: NextPage, answered: bool) -> bool:
        """At what looks like the end, other controls are more likely to lead to other lists."""
        tally = self.tally
        if self.stop in ("total", "dropped_filter"):
            return False
        if next_page.rule in self._used or self._paging_check.wants_more(tally):
            return True
        if next_page.rule.kind == "scroll" and (page.pager_info.partial or self._source.has_turned):
            return True
        if self._is_known(next_page):
            return not (next_page.guess and tally.pages > 1)
        if tally.pages == 1:
            return not next_page.guess or not (tally.is_confirmed and tally.firm) or next_page.address is not None
        return not (next_page.guess or answered or page.pager_info.last or tally.is_confirmed)

    async def _follow(self, page: ListPage, next_page: NextPage) -> ListPage | None:
        """The page that a way leads to, if it goes on with the list. Otherwise notes why not."""
        vouched = next_page.sure or self._is_known(next_page)
        came = await self._arrive(page, next_page, vouched)
        if isinstance(came, ListPage) and came.unasked:  # rows that came by themselves are no page, and no way's doing
            self._take(came, [p for p, row in enumerate(came.identities) if row not in self.seen], turned=False)
            return came
        if isinstance(came, ListPage):
            places = new_positions(self.tally.last, came.identities, sliding=is_sliding(next_page.rule))
            if (reason := self._why_not_next(came, next_page, places)) is None:
                if not self._is_known(next_page) and not self._learning:
                    self._scraper.healer().heal_paging(
                        self._scraper, next_page.rule, self.tally.pages, page.trial, came.trial
                    )
                self._scraper.working_plan.use_paging(next_page.rule)
                self._used.add(next_page.rule)
                self._source.confirm(next_page, came)
                self._take(came, places)
                return came
            await self._source.abandon(next_page)
            came = reason
        if (self.stop == "end" and vouched and not next_page.guess) or came in ("total", "dropped_filter"):
            self.stop, self.promised = came, True
        elif self.stop == "end" and self._is_known(next_page) and came != "stalled":
            self.stop = came
        return None

    async def _arrive(self, page: ListPage, next_page: NextPage, vouched: bool) -> ListPage | Stop:
        here, tally = page.snapshot.url, self.tally
        link = next_page.address or next(
            (w.address for w in page.pager_info.next_pages if w.address and w.control is next_page.control), None
        )
        if link is not None and next_page.control is not None and vouched:
            dropped = bool(dropped_filters(here, link))
            leaves_list = self._target.shape.many and leaves_section(self._source.start, here, link)
            if (dropped or leaves_list) and tally.total is not None and tally.is_confirmed and tally.firm:
                return "total"
            if (leaves_list or (dropped and next_page.address is None and tally.pages > 1)) and not tally.is_short:
                return "loop" if digest(place_of(link)) in self._visited else "dropped_filter"
        if next_page.address is None:
            return await self._source.turn(next_page, tally, vouched=vouched, look_first=not page.unasked)
        # A feed's cursor often stands for its filters, and may not be sent along with them.
        counts = (
            next_page.control is not None
            or page_number(next_page.address) is not None
            or counter_in(next_page.address, OFFSET)
        )
        address = with_filters(here, next_page.address) if counts else next_page.address
        if digest(place_of(address)) in self._visited:
            return "loop"
        self._visited.add(digest(place_of(address)))
        try:
            return await self._source.open(address, tally, self.seen, vouched=vouched)
        except Transient:
            if next_page.rule in self._used:  # any other may turn out to lead nowhere, and then the next is to be tried
                self._mark(ResumePoint(replace(tally), address, next_page.rule))
            raise

    def _why_not_next(self, came: ListPage, next_page: NextPage, places: list[int]) -> Stop | None:
        tally, number = self.tally, came.pager_info.number
        if not places:
            return "loop" if next_page.address else "stalled"
        if not is_sliding(next_page.rule):
            if tally.widens(came.pager_info):
                return "total"
            if number is not None and tally.number is not None and number > tally.number + 1:
                return "end"  # it passes pages over
        keyed = bool(self._target.key)
        telling = keyed or not is_sliding(next_page.rule) or len(places) >= min(3, tally.last_size)
        if telling and all(came.identities[place] in self.seen for place in places):
            onward = keyed and next_page.rule in self._used and came.identities[places[0]] != tally.first
            self._repeat_pages += 1
            return None if onward and self._repeat_pages <= MOST_REPEAT_PAGES else "loop"
        self._repeat_pages = 0
        return None

    def _take(self, page: ListPage, places: list[int], *, turned: bool = True) -> None:
        tally, records = self.tally, page.records
        grown = page.pager_info.totals[0].count - tally.figures[0] if page.pager_info.totals and tally.figures else 0
        if len(places) == len(records) and not self._target.key and (shared := overlap(tally.last, page.identities)):
            if grown >= shared:  # rows were added at the top, and pushed these on
                places = places[shared:]
            else:
                self._scraper.stats.warn("Rows repeat from one page to the next. Set `key` if they are one record.")
        new = []
        for place in places:
            if page.identities[place] not in self.seen or key_of(self._target, records[place]) is None:
                new.append(page.positions[place])
            self.seen.add(page.identities[place])
        if not tally.pages:
            tally.page_size, tally.first = len(places), next(iter(page.identities), None)
        if turned:
            tally.pages, tally.last_size = tally.pages + 1, len(places)
        tally.rows += len(places) if new else 0
        tally.records += len(new)
        tally.update(page.pager_info, page.identities)
        self._keep(page.trial, new)

    async def _probe(self, page: ListPage) -> None:
        """A list that has shrunk to a full page may only have lost a link. Pages that nothing links to may be stale."""
        address, tally = next_in_path(page.snapshot.url), self.tally
        if address and self.stop == "end" and tally.ends_full and self._paging_check.has_shrunk(tally):
            came = await self._source.open(address, tally, self.seen, vouched=False)
            tally.ahead |= isinstance(came, ListPage) and not self.seen.issuperset(came.identities)
