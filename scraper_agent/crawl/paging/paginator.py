"""One list from its first page to its last: trying the ways on, learning them, and knowing when to stop."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace

from scraper_agent.crawl.checkpoint import Bookmark
from scraper_agent.crawl.overlap import digest, key_of, newcomers, overlap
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
from scraper_agent.crawl.pagers.info import Way
from scraper_agent.crawl.paging.in_page import is_sliding
from scraper_agent.crawl.paging.page_source import Leaf, Leaves
from scraper_agent.fetch.errors import Transient
from scraper_agent.heal.paging import repair_paging
from scraper_agent.plan import Paging
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.paging import Expectation
from scraper_agent.verify.checks.tally import Stop, Tally

MOST_BARREN = 5
"""Pages in a row that may hold only repeats, when rows are added at the top faster than we read."""


class Walk:
    def __init__(
        self,
        leaves: Leaves,
        expectation: Expectation,
        keep: Callable[[Trial, list[int]], None],
        mark: Callable[[Bookmark], None],
        *,
        learning: bool,
    ) -> None:
        """`keep` takes each page with the positions of its new rows, and `mark` the place to resume from."""
        self._leaves, self._expectation, self._keep, self._mark = leaves, expectation, keep, mark
        self._learning = learning
        self._reader, self._target = leaves.first, leaves.first.precedent.target
        self.tally = Tally()
        self.seen: set[int] = set()
        self.stop: Stop = "end"
        self.promised = False
        """Whether the page itself offered the way that ended the list."""
        self._used: set[Paging] = set()
        self._visited: set[int] = set()
        self._barren = 0

    async def run(self, first: Trial, bookmark: Bookmark | None = None, seen: Iterable[int] = ()) -> Trial:
        """Reads on from the first page, or from the bookmark. Gives the last page read."""
        leaf = self._leaves.leaf(first, 1)
        self._visited |= {digest(place_of(url)) for url in (first.url, leaf.snapshot.url)}
        try:
            if bookmark is None:
                self._take(leaf, list(range(len(leaf.identities))))
            else:
                self.tally, self.seen, self._used = replace(bookmark.tally), set(seen), {bookmark.rule}
                way = Way(bookmark.rule, bookmark.address, sure=True, guess=bookmark.rule.kind == "parameter")
                if (resumed := await self._follow(leaf, way)) is None:
                    return first
                leaf = resumed
            while leaf.identities and self.tally.pages != self._target.pages:
                if (following := await self._advance(leaf)) is None:
                    await self._probe(leaf)
                    return leaf.trial
                leaf = following
            self.stop = "limit" if leaf.identities else "end"
            return leaf.trial
        finally:
            await self._leaves.close()

    async def _advance(self, leaf: Leaf) -> Leaf | None:
        self.stop, self.promised = "end", False
        answered = False
        for way in self._ranked(leaf):
            if self._is_worth_trying(leaf, way, answered):
                if (following := await self._follow(leaf, way)) is not None:
                    return following
                answered |= self._is_known(way) and not way.guess
        return None

    def _ranked(self, leaf: Leaf) -> list[Way]:
        """Rows that are not drawn yet come before any pager; then what has worked, and what the plan says."""
        ways = {(way.rule, way.address): way for way in reversed(leaf.outlook.ways)}
        in_order = [way for way in leaf.outlook.ways if ways[way.rule, way.address] is way]
        scroll_first = leaf.outlook.partial or any(rule.kind == "scroll" for rule in self._used)
        return sorted(
            (way for way in in_order if way.address is None or not self._leaves.is_in_tab(way)),
            key=lambda way: (
                not (scroll_first and way.rule.kind == "scroll"),
                way.rule not in self._used,
                not self._is_known(way),
            ),
        )

    def _is_known(self, way: Way) -> bool:
        return way.rule in self._reader.draft.paging

    def _is_worth_trying(self, leaf: Leaf, way: Way, answered: bool) -> bool:
        """At what looks like the end, other controls are more likely to lead to other lists."""
        tally = self.tally
        if self.stop in ("total", "dropped_filter"):
            return False
        if way.rule in self._used or self._expectation.wants_more(tally):
            return True
        if way.rule.kind == "scroll" and (leaf.outlook.partial or self._leaves.has_turned):
            return True
        if self._is_known(way):
            return not (way.guess and tally.pages > 1)
        if tally.pages == 1:
            return not way.guess or not (tally.is_confirmed and tally.firm) or way.address is not None
        return not (way.guess or answered or leaf.outlook.last or tally.is_confirmed)

    async def _follow(self, leaf: Leaf, way: Way) -> Leaf | None:
        """The page that a way leads to, if it goes on with the list. Otherwise notes why not."""
        vouched = way.sure or self._is_known(way)
        came = await self._arrive(leaf, way, vouched)
        if isinstance(came, Leaf) and came.unasked:  # rows that came by themselves are no page, and no way's doing
            self._take(came, [p for p, row in enumerate(came.identities) if row not in self.seen], turned=False)
            return came
        if isinstance(came, Leaf):
            places = newcomers(self.tally.last, came.identities, sliding=is_sliding(way.rule))
            if (reason := self._objection(came, way, places)) is None:
                if not self._is_known(way) and not self._learning:
                    repair_paging(self._reader, way, self.tally.pages, leaf, came)
                self._reader.draft.use_paging(way.rule)
                self._used.add(way.rule)
                self._leaves.confirm(way, came)
                self._take(came, places)
                return came
            await self._leaves.abandon(way)
            came = reason
        if (self.stop == "end" and vouched and not way.guess) or came in ("total", "dropped_filter"):
            self.stop, self.promised = came, True
        elif self.stop == "end" and self._is_known(way) and came != "stalled":
            self.stop = came
        return None

    async def _arrive(self, leaf: Leaf, way: Way, vouched: bool) -> Leaf | Stop:
        here, tally = leaf.snapshot.url, self.tally
        link = way.address or next(
            (w.address for w in leaf.outlook.ways if w.address and w.control is way.control), None
        )
        if link is not None and way.control is not None and vouched:
            dropped = bool(dropped_filters(here, link))
            strays = self._target.shape.many and leaves_section(self._leaves.start, here, link)
            if (dropped or strays) and tally.total is not None and tally.is_confirmed and tally.firm:
                return "total"
            if (strays or (dropped and way.address is None and tally.pages > 1)) and not tally.is_short:
                return "loop" if digest(place_of(link)) in self._visited else "dropped_filter"
        if way.address is None:
            return await self._leaves.turn(way, tally, vouched=vouched, look_first=not leaf.unasked)
        # A feed's cursor often stands for its filters, and may not be sent along with them.
        counts = way.control is not None or page_number(way.address) is not None or counter_in(way.address, OFFSET)
        address = with_filters(here, way.address) if counts else way.address
        if digest(place_of(address)) in self._visited:
            return "loop"
        self._visited.add(digest(place_of(address)))
        try:
            return await self._leaves.open(address, tally, self.seen, vouched=vouched)
        except Transient:
            if way.rule in self._used:  # any other may turn out to lead nowhere, and then the next is to be tried
                self._mark(Bookmark(replace(tally), address, way.rule))
            raise

    def _objection(self, came: Leaf, way: Way, places: list[int]) -> Stop | None:
        tally, number = self.tally, came.outlook.number
        if not places:
            return "loop" if way.address else "stalled"
        if not is_sliding(way.rule):
            if tally.widens(came.outlook):
                return "total"
            if number is not None and tally.number is not None and number > tally.number + 1:
                return "end"  # it passes pages over
        keyed = bool(self._target.key)
        telling = keyed or not is_sliding(way.rule) or len(places) >= min(3, tally.last_size)
        if telling and all(came.identities[place] in self.seen for place in places):
            onward = keyed and way.rule in self._used and came.identities[places[0]] != tally.first
            self._barren += 1
            return None if onward and self._barren <= MOST_BARREN else "loop"
        self._barren = 0
        return None

    def _take(self, leaf: Leaf, places: list[int], *, turned: bool = True) -> None:
        tally, records = self.tally, leaf.records
        grown = leaf.outlook.totals[0].count - tally.figures[0] if leaf.outlook.totals and tally.figures else 0
        if len(places) == len(records) and not self._target.key and (shared := overlap(tally.last, leaf.identities)):
            if grown >= shared:  # rows were added at the top, and pushed these on
                places = places[shared:]
            else:
                self._reader.ledger.warn("Rows repeat from one page to the next. Set `key` if they are one record.")
        new = []
        for place in places:
            if leaf.identities[place] not in self.seen or key_of(self._target, records[place]) is None:
                new.append(leaf.positions[place])
            self.seen.add(leaf.identities[place])
        if not tally.pages:
            tally.page_size, tally.first = len(places), next(iter(leaf.identities), None)
        if turned:
            tally.pages, tally.last_size = tally.pages + 1, len(places)
        tally.rows += len(places) if new else 0
        tally.records += len(new)
        tally.hear(leaf.outlook, leaf.identities)
        self._keep(leaf.trial, new)

    async def _probe(self, leaf: Leaf) -> None:
        """A list that has shrunk to a full page may only have lost a link. Pages that nothing links to may be stale."""
        address, tally = next_in_path(leaf.snapshot.url), self.tally
        if address and self.stop == "end" and tally.ends_full and self._expectation.has_shrunk(tally):
            came = await self._leaves.open(address, tally, self.seen, vouched=False)
            tally.ahead |= isinstance(came, Leaf) and not self.seen.issuperset(came.identities)
