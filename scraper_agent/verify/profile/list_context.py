"""What stands around a list's records: their heading, what divides them, and the count that the page states."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from scraper_agent.extract.scopes import Scope
from scraper_agent.page.node import NON_CONTENT_TAGS, Node
from scraper_agent.page.regions import ADVERT_TEXT, HEADINGS, regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import plain, signature
from scraper_agent.verify.profile.model import fingerprint

CONTROLS = ("a", "button", "input", "select", "label")
COUNT = re.compile(r"\D*?(\d{1,5})\D*")
REACH = 80
"""How many elements before and after the list are searched for its count."""


def is_drawn_list(scopes: Sequence[Scope]) -> bool:
    return bool(scopes) and scopes[0].source == "page" and scopes[0].layout != "page"


def heading_above(record: Node) -> Node | None:
    """The nearest heading that stands over a record. One in a box of its own, such as a banner, does not."""
    for part in islice((record, *record.ancestors()), 7):
        siblings = part.parent.children[: part.parent.children.index(part)] if part.parent else []
        for earlier in reversed(siblings[-6:]):
            inner = (node for node in islice(earlier.walk(), 4) if node.tag in (*HEADINGS, "caption"))
            heading = next((node for node in inner if node.text and node.text == earlier.text), None)
            if heading is not None and not heading.hidden:
                return heading
    return None


def heading_mark(heading: Node | None) -> int:
    """Equal for headings that differ only in their figures, such as a count."""
    return fingerprint(re.sub(r"\d", "", plain(heading.text)) if heading else "")


def dividers(scopes: Sequence[Scope]) -> Iterator[tuple[int, Node]]:
    """Each heading or line of text that parts the records, with the number of records before it."""
    for number, (one, other) in enumerate(pairwise(scopes if scopes[0].layout != "columns" else ()), 1):
        last, first = one.nodes[-1], other.nodes[0]
        if (closing := _closing_heading(one)) and _closing_heading(other) is None:
            yield number, closing
        if last.end == first.index or not (fork := next((up for up in first.ancestors() if up.contains(last)), None)):
            continue
        heading = heading_above(first) if first.parent is not last.parent else None
        between = (child for child in fork.children if last.end <= child.index and child.end <= first.index)
        if heading is not None and heading.index >= last.end:
            yield number, heading
        elif line := next(filter(_is_line_of_text, between), None):
            yield number, line


def stated_counts(snapshot: Snapshot, scopes: Sequence[Scope]) -> dict[int, tuple[int, str]]:
    """Each short text near the list that has one whole number and some words, by a fingerprint of its markup."""
    nodes, start, end = snapshot.page.nodes, scopes[0].nodes[0].index, scopes[-1].nodes[-1].end
    found: dict[int, tuple[int, str] | None] = {}
    for node in (*nodes[max(0, start - REACH) : start], *nodes[end : end + REACH // 4]):
        if node.end - node.index > 4 or node.hidden or node.tag in NON_CONTENT_TAGS or node.tag == "title":
            continue
        match = COUNT.fullmatch(node.text) if len(node.text) < 50 and any(map(str.isalpha, node.own_text)) else None
        if match and not node.closest(*CONTROLS, "nav") and not regions_of(snapshot).is_boilerplate(node):
            mark = fingerprint(f"{signature(node.parent or node)} {signature(node)}")
            found[mark] = None if mark in found else (int(match[1]), node.text)
    return {mark: stated for mark, stated in found.items() if stated}


def divider_kind(divider: Node) -> str:
    return "heading" if any(part.tag in HEADINGS for part in islice(divider.walk(), 4)) else "line"


def _closing_heading(scope: Scope) -> Node | None:
    """A heading at the very end of a record of several elements or rows belongs to what follows."""
    part = scope.nodes[-1]
    if len(scope.nodes) == 1 and part.tag != "tbody":
        return None
    while part.children and part.tag not in HEADINGS:
        part = part.children[-1]
    return part if part.tag in HEADINGS and part.text and not part.hidden else None


def _is_line_of_text(node: Node) -> bool:
    """A tile that leads somewhere is an advert or a tip, and the list goes on after it."""
    if (
        node.hidden
        or node.tag in NON_CONTENT_TAGS
        or not any(map(str.isalpha, node.text))
        or ADVERT_TEXT.fullmatch(node.text)
    ):
        return False
    return not any(part.tag in (*CONTROLS, "img") for part in node.walk())
