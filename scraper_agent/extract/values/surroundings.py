"""What the page around a date says about it: the year in a heading, or the same date in full."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from scraper_agent.extract.values.calendars import month_number, weekday_number
from scraper_agent.extract.values.dates import find_dates
from scraper_agent.extract.values.likeness import example_days
from scraper_agent.extract.values.text import fold_case, normalise
from scraper_agent.extract.values.years import Period
from scraper_agent.lazy_regex import lazy_regex
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot, per_snapshot

HEADING_TAGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "caption", "legend", "summary", "dt", "th"})
LONGEST_HEADING = 60
_YEAR = lazy_regex(r"(?<![\d.,])(?:19|20)\d\d(?!\d)")
_SEASON = lazy_regex(r"\d{4} ?[-–/] ?(?:1[3-9]|[2-9]\d)(?!\d)")
_TOKEN = lazy_regex(r"(?P<year>(?:19|20)\d\d)(?!\d)[年년]?|(?P<month>\d\d?) ?[月월]|\d+|(?P<word>[^\s\d.,:;/()|·–—-]+)")


class Heading(NamedTuple):
    """A text that names the years or months of the records below it."""

    node: Node
    periods: tuple[Period, ...]
    wording: str
    """Its other words: "events in" for "Events in March 2027"."""

    @property
    def is_titled(self) -> bool:
        return any(part.tag in HEADING_TAGS for part in self.node.walk())

    @property
    def is_plain(self) -> bool:
        """Whether it is certainly a date heading, and not a title or a figure that has a year in it."""
        return not self.wording and (self.is_titled or all(period.month for period in self.periods))


def headings_above(snapshot: Snapshot, node: Node, wording: str | None = None) -> Iterator[Heading]:
    """The last heading before the node in each element around it, nearest first. `wording` keeps only those with it."""
    groups = _groups(snapshot, wording)
    for ancestor in node.ancestors() if groups and node.tag != "item" else ():
        headings = groups.get(ancestor, [])
        before = bisect_left(headings, node.index + 1, key=lambda heading: heading.node.end)
        yield from headings[max(0, before - 1) : before]


def is_also_given_in_full(snapshot: Snapshot, node: Node, day: str) -> bool:
    """Whether the node or a neighbour has a whole date, or the page's metadata has this day.

    An attribute may be in another zone, so any date in one counts. In a text, it must be this day and month.
    """
    near, language = [*filter(None, [node.parent]), node, *node.children[:3]], snapshot.language
    attributes = (part.attrs.get(name, "") for part in near for name in ("datetime", "title", "content"))
    written = (other for part in near[:2] if part.end - part.index < 12 for other in example_days(part.text, language))
    return (
        any(find_dates(text, language) for text in attributes)
        or any(other.isoformat()[5:] == day[5:] for other in written)
        or day in _stated_days(snapshot)
    )


@per_snapshot
def _stated_days(snapshot: Snapshot) -> set[str]:
    return {node.attrs.get("content", "")[:10] for node in snapshot.page.nodes if node.tag == "meta"}


@per_snapshot
def _groups(snapshot: Snapshot, wording: str | None) -> dict[Node, list[Heading]]:
    """The headings by the element whose later content they title."""
    groups = defaultdict(list)
    for heading in _headings(snapshot):
        holder = heading.node.parent
        while holder and holder.parent and holder.tag in ("header", "hgroup", "thead"):
            holder = holder.parent
        if holder and wording in (None, heading.wording):
            groups[holder].append(heading)
    return dict(groups)


@per_snapshot
def _headings(snapshot: Snapshot) -> list[Heading]:
    headings = []
    for node in snapshot.page.nodes:
        if not node.hidden and node.own_text and len(node.own_text) <= LONGEST_HEADING and _YEAR.search(node.own_text):
            whole = node.closest(*HEADING_TAGS) or node
            while whole.parent and whole.parent.end - whole.parent.index < 12 and whole.parent.text == whole.text:
                whole = whole.parent
            if len(whole.text) <= LONGEST_HEADING:
                headings.append(_heading(whole, snapshot.language))
    return sorted(headings, key=lambda heading: heading.node.end)


def _heading(node: Node, language: str | None) -> Heading:
    text = fold_case(normalise(node.text))
    years, months, words = [], [], []
    for token in _TOKEN.finditer(text):
        if token["year"]:
            years.append(int(token["year"]))
        elif month := int(token["month"] or 0) or month_number(token["word"] or "", language):
            months.append(month)
        elif token["word"] and weekday_number(token["word"], language) is None and token["word"] not in ("de", "del"):
            words.append(token["word"])
    if len(years) == len(months):
        periods = tuple(map(Period, years, months))
    else:
        periods = (Period(years[0]),) if len(years) == 1 and months == sorted(months) else ()
    return Heading(node, () if _SEASON.search(text) and not months else periods, " ".join(words))
