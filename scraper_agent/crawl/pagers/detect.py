"""Everything that one page says about the rest of its list."""

from __future__ import annotations

from collections.abc import Sequence

from scraper_agent.crawl.pagers.addresses import page_number
from scraper_agent.crawl.pagers.controls import RANKS, is_pressable, next_controls, ways_by
from scraper_agent.crawl.pagers.feeds import counted_ways, feed_of, feed_outlook
from scraper_agent.crawl.pagers.info import Outlook, Way
from scraper_agent.crawl.pagers.numbers import numbered_pager
from scraper_agent.crawl.pagers.statements import stated_page, stated_size, stated_totals
from scraper_agent.crawl.pagers.surroundings import Surroundings
from scraper_agent.extract.result import Row
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Paging

SCROLL = Paging(kind="scroll")


def outlook_of(snapshot: Snapshot, rows: Sequence[Row], pages_read: int = 1) -> Outlook:
    """`pages_read` stands in for the page's number where its pager marks none."""
    if (feed := feed_of(snapshot)) is not None:
        return feed_outlook(snapshot, feed, len(rows))
    around = Surroundings(snapshot, rows)
    ways, disabled = next_controls(around)
    outlook = Outlook(ways, stated_totals(around), last=disabled)
    _read_numbers(outlook, around, pages_read)
    outlook.ways.sort(key=_rank)
    outlook.partial = around.is_scripted and (around.is_virtual or stated_size(around) > len(rows) > 0)
    outlook.ways += [Way(SCROLL, guess=True)] if around.is_scripted else []
    outlook.ways += counted_ways(snapshot.url, len(rows))
    return outlook


def _read_numbers(outlook: Outlook, around: Surroundings, pages_read: int) -> None:
    stated, pager = stated_page(around), numbered_pager(around)
    if stated is not None:
        outlook.number, outlook.ahead = stated[0], max(0, stated[1] - stated[0])
        outlook.last |= not outlook.ahead
    if pager is None:
        return
    current = pager.current or outlook.number or page_number(around.snapshot.url) or pages_read
    if (following := pager.entries.get(current + 1)) is not None and is_pressable(around, following):
        outlook.ways += ways_by(around, following, Paging(kind="click", by="number"), sure=pager.plain)
    if pager.plain and pager.current is not None:
        outlook.number = outlook.number or pager.current
        outlook.ahead = max(outlook.ahead, max(pager.entries) - pager.current)


def _rank(way: Way) -> tuple[bool, bool, int]:
    """An address is cheaper than a click. An arrow may lead ten pages on, so a number comes before it."""
    arrow = way.rule.by == "label" and not way.rule.name[:1].isalpha()
    return not way.sure, way.address is None, len(RANKS) if arrow else RANKS.index(way.rule.by or "")
