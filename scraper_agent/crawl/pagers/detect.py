"""Everything that one page says about the rest of its list."""

from __future__ import annotations

from collections.abc import Sequence

from scraper_agent.crawl.pagers.addresses import page_number
from scraper_agent.crawl.pagers.controls import RANKS, next_controls, next_pages_by
from scraper_agent.crawl.pagers.elements import is_pressable
from scraper_agent.crawl.pagers.feeds import counted_next_pages, detect_feed_pager, feed_of
from scraper_agent.crawl.pagers.info import NextPage, PagerInfo
from scraper_agent.crawl.pagers.numbers import numbered_pager
from scraper_agent.crawl.pagers.statements import stated_page, stated_size, stated_totals
from scraper_agent.crawl.pagers.surroundings import Surroundings
from scraper_agent.crawl.pagers.user_selector import selected_next_pages
from scraper_agent.extract.result import Row
from scraper_agent.page.routes import unfolded
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Paging

SCROLL = Paging(kind="scroll")


def detect_pager(
    snapshot: Snapshot, rows: Sequence[Row], pages_read: int = 1, selector: str | None = None
) -> PagerInfo:
    """The page's possible next pages and stated totals.

    `pages_read` is used as its number if the pager gives none. `selector` is the user's own, for the next page.
    """
    if (feed := feed_of(snapshot)) is not None:
        return detect_feed_pager(snapshot, feed, len(rows))
    around = Surroundings(snapshot, rows)
    pager_info = next_controls(around)
    pager_info.totals = stated_totals(around)
    if selector is not None:
        selected, disabled = selected_next_pages(around, selector)
        pager_info.next_pages += selected
        pager_info.last |= disabled
    _read_numbers(pager_info, around, pages_read)
    pager_info.next_pages.sort(key=_rank)
    pager_info.partial = around.is_scripted and (around.is_virtual or stated_size(around) > len(rows) > 0)
    pager_info.next_pages += [NextPage(SCROLL, guess=True)] if around.is_scripted else []
    pager_info.next_pages += counted_next_pages(snapshot.url, len(rows))
    return pager_info


def _read_numbers(pager_info: PagerInfo, around: Surroundings, pages_read: int) -> None:
    stated, pager = stated_page(around), numbered_pager(around)
    if stated is not None:
        pager_info.number, pager_info.ahead = stated[0], max(0, stated[1] - stated[0])
        pager_info.last |= not pager_info.ahead
    if pager is None:
        return
    current = pager.current or pager_info.number or page_number(unfolded(around.snapshot.url)) or pages_read
    if (following := pager.entries.get(current + 1)) is not None and is_pressable(around, following):
        pager_info.next_pages += next_pages_by(
            around, following, Paging(kind="click", by="number"), sure=pager.is_certain
        )
    if pager.is_certain and pager.current is not None:
        pager_info.number = pager_info.number or pager.current
        pager_info.ahead = max(pager_info.ahead, max(pager.entries) - pager.current)


def _rank(next_page: NextPage) -> tuple[bool, bool, bool, int]:
    """The user's own first, then sure ones, then addresses, which are cheaper than clicks.

    An arrow may jump ten pages, so it goes last.
    """
    by = next_page.rule.by or ""
    arrow = by == "label" and not next_page.rule.name[:1].isalpha()
    return by != "selector", not next_page.sure, next_page.address is None, len(RANKS) if arrow else RANKS.index(by)
