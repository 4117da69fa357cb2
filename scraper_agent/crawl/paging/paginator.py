"""Reading one list from its first page to its last: finding each next page, learning the rule, and stopping."""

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
    normalised_address,
    page_number,
    with_filters,
)
from scraper_agent.crawl.pagers.info import NextPage
from scraper_agent.crawl.paging.in_page import is_sliding
from scraper_agent.crawl.paging.page_source import ListPage, PageSource
from scraper_agent.plan import Paging
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.paging import PagingCheck
from scraper_agent.verify.list_length import Stop, Tally

MOST_REPEAT_PAGES = 5
"""Consecutive pages that may hold only repeats. That happens when rows are added at the top faster than we read."""


class Paginator:
    """Reads one list. On each page it tries the possible next pages, likeliest first, until none continues the list."""

    def __init__(
        self,
        source: PageSource,
        paging_check: PagingCheck,
        keep: Callable[[Trial, list[int]], None],
        set_bookmark: Callable[[ResumePoint], None],
        *,
        learning: bool,
    ) -> None:
        """`keep` gets each page with the positions of its new rows. `set_bookmark` gets the point to resume from."""
        self._source, self._paging_check, self._keep, self._set_bookmark = source, paging_check, keep, set_bookmark
        self._learning = learning
        self._scraper, self._target = source.first, source.target
        self.tally = Tally()
        self.seen: set[int] = set()
        self.repeats = 0
        """How many counted rows an earlier page had too, equal in every field."""
        self.stop: Stop = "end"
        self.promised = False
        """Whether the list ended at a next page that was expected to work."""
        self._used: set[Paging] = set()
        self._visited: set[int] = set()
        self._repeat_pages = 0
        self._earlier_rows: set[int] = set()

    async def run(self, first: Trial, bookmark: ResumePoint | None = None, seen: Iterable[int] = ()) -> Trial:
        """Reads from the first page, or from the bookmark, to the end. Returns the last page read."""
        page = self._source.page(first, 1)
        self._visited |= {digest(normalised_address(url)) for url in (first.url, page.snapshot.url)}
        try:
            if bookmark is None:
                self._add_page(page, list(range(len(page.identities))))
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
        known_rule_failed = False
        for next_page in self._ranked(page):
            if self._is_worth_trying(page, next_page, known_rule_failed):
                if (following := await self._follow(page, next_page)) is not None:
                    return following
                known_rule_failed |= self._is_known(next_page) and not next_page.guess
        return None

    def _ranked(self, page: ListPage) -> list[NextPage]:
        """The next pages in order: scrolling for unrendered rows, then rules used on this list, then the plan's."""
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

    def _is_worth_trying(self, page: ListPage, next_page: NextPage, known_rule_failed: bool) -> bool:
        """Whether to try this next page. Where the list seems to end, a new control probably leads to another list."""
        tally = self.tally
        if self.stop in ("total", "dropped_filter"):
            return False
        if next_page.rule in self._used or self._paging_check.wants_more(tally):
            return True
        if next_page.rule.kind != "scroll" and any(rule.by == "selector" for rule in self._used):
            return next_page.rule.by == "selector"  # the user's own selector says where the list ends
        if next_page.rule.kind == "scroll" and (page.pager_info.partial or self._source.has_turned):
            return True
        if self._is_known(next_page):
            return not (next_page.guess and tally.pages > 1)
        if tally.pages == 1:
            return not next_page.guess or not (tally.is_confirmed and tally.firm) or next_page.address is not None
        return not (next_page.guess or known_rule_failed or page.pager_info.last or tally.is_confirmed)

    async def _follow(self, page: ListPage, next_page: NextPage) -> ListPage | None:
        """The page that `next_page` leads to, if it continues the list. Otherwise None, with the reason in `stop`."""
        expected = next_page.sure or self._is_known(next_page)
        result = await self._fetch_next(page, next_page, expected)
        # Rows that loaded by themselves are not a new page, and say nothing about the rule.
        if isinstance(result, ListPage) and result.self_loaded:
            self._add_page(result, [p for p, row in enumerate(result.identities) if row not in self.seen], turned=False)
            return result
        if isinstance(result, ListPage):
            indexes = new_positions(self.tally.last, result.identities, sliding=is_sliding(next_page.rule))
            if (reason := self._why_not_next(result, next_page, indexes)) is None:
                is_retired = next_page.rule in self._scraper.working_plan.retired_paging
                if not (self._is_known(next_page) or is_retired or self._learning):
                    self._scraper.healer().heal_paging(
                        self._scraper, next_page.rule, self.tally.pages, page.trial, result.trial
                    )
                self._scraper.working_plan.use_paging(next_page.rule)
                self._used.add(next_page.rule)
                self._source.confirm(next_page, result)
                self._add_page(result, indexes)
                return result
            await self._source.abandon(next_page)
            result = reason
        if (self.stop == "end" and expected and not next_page.guess) or result in ("total", "dropped_filter"):
            self.stop, self.promised = result, True
        elif self.stop == "end" and self._is_known(next_page) and result != "stalled":
            self.stop = result
        return None

    async def _fetch_next(self, page: ListPage, next_page: NextPage, expected: bool) -> ListPage | Stop:
        here, tally = page.snapshot.url, self.tally
        link = next_page.address or next(
            (w.address for w in page.pager_info.next_pages if w.address and w.control is next_page.control), None
        )
        if link is not None and next_page.control is not None and expected:
            dropped = bool(dropped_filters(here, link))
            leaves_list = self._target.shape.many and leaves_section(self._source.start, here, link)
            if (dropped or leaves_list) and tally.total is not None and tally.is_confirmed and tally.firm:
                return "total"
            if (leaves_list or (dropped and next_page.address is None and tally.pages > 1)) and not tally.is_short:
                return "loop" if digest(normalised_address(link)) in self._visited else "dropped_filter"
        if next_page.address is None:
            return await self._source.turn(next_page, tally, expected=expected, look_first=not page.self_loaded)
        # A feed's cursor often encodes its filters, and the server may refuse to get both.
        is_numbered = (
            next_page.control is not None
            or page_number(next_page.address) is not None
            or counter_in(next_page.address, OFFSET)
        )
        address = with_filters(here, next_page.address) if is_numbered else next_page.address
        if digest(normalised_address(address)) in self._visited:
            return "loop"
        self._visited.add(digest(normalised_address(address)))
        # An unused rule may lead nowhere, and a resumed run could not then try the others.
        if next_page.rule in self._used:
            self._set_bookmark(ResumePoint(replace(tally), address, next_page.rule))
        return await self._source.open(address, tally, self.seen, expected=expected)

    def _why_not_next(self, result: ListPage, next_page: NextPage, indexes: list[int]) -> Stop | None:
        """Why the page does not continue the list, or None if it does. `indexes` are those of its new rows."""
        tally, number = self.tally, result.pager_info.number
        if not indexes:
            return "loop" if next_page.address else "stalled"
        if not is_sliding(next_page.rule):
            if tally.widens(result.pager_info):
                return "total"
            if number is not None and tally.number is not None and number > tally.number + 1:
                return "end"  # it skips pages
        keyed = bool(self._target.key)
        is_conclusive = keyed or not is_sliding(next_page.rule) or len(indexes) >= min(3, tally.last_size)
        if is_conclusive and all(result.identities[index] in self.seen for index in indexes):
            moves_forward = keyed and next_page.rule in self._used and result.identities[indexes[0]] != tally.first
            self._repeat_pages += 1
            return None if moves_forward and self._repeat_pages <= MOST_REPEAT_PAGES else "loop"
        self._repeat_pages = 0
        return None

    def _add_page(self, page: ListPage, indexes: list[int], *, turned: bool = True) -> None:
        """Counts a page, and passes its rows at `indexes` to `keep`, which drops the valid repeats by `key`."""
        tally, records = self.tally, page.records
        grown = page.pager_info.totals[0].count - tally.figures[0] if page.pager_info.totals and tally.figures else 0
        if len(indexes) == len(records) and not self._target.key and (shared := overlap(tally.last, page.identities)):
            if grown >= shared:  # rows added at the top pushed these onto this page
                indexes = indexes[shared:]
            else:
                self._scraper.stats.warn("Rows repeat from one page to the next. Set `key` if they are one record.")
        new = []
        for index in indexes:
            if page.identities[index] not in self.seen or key_of(self._target, records[index]) is None:
                new.append(page.positions[index])
            self.seen.add(page.identities[index])
        if not tally.pages:
            tally.page_size, tally.first = len(indexes), next(iter(page.identities), None)
        if turned:
            tally.pages, tally.last_size = tally.pages + 1, len(indexes)
        if new:
            tally.rows += len(indexes)
            rows = [digest(records[index]) for index in indexes] if self._target.key else []
            self.repeats += sum(row in self._earlier_rows for row in rows)
            self._earlier_rows.update(rows)
        tally.records += len(new)
        tally.update(page.pager_info, page.identities)
        rejected = {reject.position for reject in page.trial.reading.verdict.rejects}.difference(new)
        self._keep(page.trial, [page.positions[index] for index in indexes if page.positions[index] not in rejected])

    async def _probe(self, page: ListPage) -> None:
        """Checks whether a list that has shrunk and ends on a full page has only lost its next link.

        If the next address has new rows, the tally records that more pages lie ahead. The rows are not kept, because a
        page that nothing links to may be stale.
        """
        address, tally = next_in_path(page.snapshot.url), self.tally
        if address and self.stop == "end" and tally.ends_full and self._paging_check.has_shrunk(tally):
            result = await self._source.open(address, tally, self.seen, expected=False)
            tally.ahead |= isinstance(result, ListPage) and not self.seen.issuperset(result.identities)
