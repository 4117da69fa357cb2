"""What a page says in words about the length of its list."""

from __future__ import annotations

import re
from collections.abc import Iterator

from scraper_agent.crawl.pagers.surroundings import Surroundings
from scraper_agent.page.currencies import SIGNS
from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.verify.list_length import StatedTotal

N = rf"(?<![\d.,{SIGNS}#])(\d{{1,3}}(?:[,.'’ ]\d{{3}})+|\d{{1,9}})(?![\d+%]|[.,]\d)"
"""A whole number, with or without thousands separators, that is not part of a price, a decimal or a percentage."""
OF = r"(?:out of|of|von|sur|de|di|van|av|z|из|/)"
RANGE = re.compile(rf"{N} ?(?:[-–—]|to|bis|à|a|al|tot) ?{N} (?:\w+ )?{OF} {N}", re.I)
SHOWN = re.compile(rf"{N} (?:\w+ )?{OF} {N}", re.I)
PAGE_OF = re.compile(rf"\b(?:page|seite|página|pagina|strona|sida|страница) {N} ?{OF} ?{N}", re.I)
RESULTS = (
    r"results?|match(?:es)?|hits|records?|entries|rows|items?|products?|listings?|jobs|articles"
    r"|ergebnisse|treffer|einträge|résultats?|resultados?|risultati|resultaten|wyników|результат\w*"
)
COUNT = re.compile(
    rf"{N} (?:(?:total|search|matching) )?(?:(?:{RESULTS})\b|\w+ (?:found|in total)\b)"
    r"(?! ?/| per\b| pro\b| in (?!total))",
    re.I,
)
LABELLED = re.compile(rf"(?:(?:total )?(?:{RESULTS})|found|total) ?[:(] ?{N}\)?$", re.I)
THINGS = re.compile(rf"(?:showing )?(?:all )?{N} (?:\w+ )?(?!days|hours|years|minutes|pages|stars)[^\W\d]{{3,}}s", re.I)
VAGUE = re.compile(r"\b(?:about|approx\w*|over|more than|up to|top|ca|etwa|über|environ|cart|basket|bag)\b|~", re.I)
SIZE = re.compile(r"\d{1,9}")
FAULT = re.compile(
    r"something went wrong|(?:an?|unexpected|internal|server|database) error|try again (?:later|in|soon|shortly)"
    r"|temporarily unavailable|(?:down for|under) (?:\w+ )?maintenance|(?:could not|couldn.t|failed to|unable to) load"
    r"|too many requests",
    re.I,
)


def stated_fault(snapshot: Snapshot) -> str | None:
    """The page's error message, such as "Something went wrong". It tells a failed page from an empty list."""
    regions = regions_of(snapshot)
    shown = (node for node in snapshot.page.nodes if not node.hidden and len(node.own_text) < 160)
    return next(
        (node.own_text for node in shown if FAULT.search(node.own_text) and not regions.is_boilerplate(node)), None
    )


def stated_totals(around: Surroundings) -> list[StatedTotal]:
    """The totals that the page states. Firm ones come first, and among them the most exact."""
    found = [*_ranges(around), *_row_counts(around), *_counts(around)]
    return sorted((total for total in found if total.count >= around.count), key=lambda total: not total.firm)


def stated_page(around: Surroundings) -> tuple[int, int] | None:
    """The current page and the number of pages, from text such as "Page 2 of 5"."""
    matches = (match for _, text in around.lines_with_figures if (match := PAGE_OF.search(text)))
    return next(((_number(match[1]), _number(match[2])) for match in matches), None)


def stated_size(around: Surroundings) -> int:
    """How many rows this page says it has, as in "21-40 of 95"; or 0."""
    matches = (match for _, text in around.lines_with_figures if (match := RANGE.search(text)))
    return next((_number(match[2]) - _number(match[1]) + 1 for match in matches), 0)


def _ranges(around: Surroundings) -> Iterator[StatedTotal]:
    for _, text in around.lines_with_figures:
        if match := RANGE.search(text):
            first, last, total = map(_number, match.groups())
            if first <= last <= total:
                yield StatedTotal(total, match[0], firm=last - first + 1 >= around.count)
        elif (match := SHOWN.search(text)) and not PAGE_OF.search(text) and _number(match[1]) == around.count > 1:
            yield StatedTotal(_number(match[2]), match[0], firm="star" not in text and "/" not in text)


def _row_counts(around: Surroundings) -> Iterator[StatedTotal]:
    """Totals from `aria-setsize` and `aria-rowcount`. The second includes header rows, which are subtracted."""
    for row in around.rows[:1]:
        if SIZE.fullmatch(size := row.attrs.get("aria-setsize", "")):
            yield StatedTotal(int(size), f"aria-setsize={size}", firm=True)
        grid = next((node for node in row.ancestors() if SIZE.fullmatch(node.attrs.get("aria-rowcount", ""))), None)
        if grid is not None:
            rows = sum(node.tag == "tr" or node.attrs.get("role") == "row" for node in grid.walk())
            size = grid.attrs["aria-rowcount"]
            yield StatedTotal(int(size) - max(0, rows - around.count), f"aria-rowcount={size}", firm=True)


def _counts(around: Surroundings) -> Iterator[StatedTotal]:
    for node, text in around.lines_with_figures:
        if VAGUE.search(text) or node.closest("a", "button", "label"):
            continue
        if match := COUNT.search(text) or LABELLED.match(text) or THINGS.fullmatch(text):
            aside = regions_of(around.snapshot).is_boilerplate(node) and not around.in_pager(node)
            banner = (header := node.closest("header")) is not None and header.closest("main", "section") is None
            yield StatedTotal(_number(match[1]), match[0], firm=match.re is not THINGS and not aside and not banner)


def _number(text: str) -> int:
    return int(re.sub(r"\D", "", text))
