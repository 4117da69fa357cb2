"""An excerpt of a large page: only the elements that a plan and its checks look at, with what stands around them.

Building our tree takes ten times as long as parsing. Selectors still run on the parser's whole tree, so they mean the
same in an excerpt.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, takewhile
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from scraper_agent.page.node import Node

LIST_REACH, VALUE_REACH = 80, 60
"""How many elements before and after a list, or a single value, are kept. No check looks further."""
LEAST_TAGS = 800
EMPTY_KEPT, HEADINGS_KEPT = "title, meta, base, script, style, link", "h1, h2, h3"
"""What says which page it is, and how a browser would treat it."""

JsonKeys = frozenset[tuple[str | None, str]]
"""Members of JSON objects: the key of the object, `TYPED` or None for any, and the member's own."""
TYPED = "@type"
"""Stands for any object that has a type."""


@dataclass(frozen=True)
class Focus:
    """What an excerpt must hold."""

    lists: tuple[str, ...]
    """CSS for records. All that lies between two matches is kept too."""
    values: tuple[str, ...]
    """CSS for a single record's values. Only the first match, which is nearly always the one read, has surroundings."""
    labels: tuple[str, ...]
    """The labels of the values that have one."""
    other_selectors: tuple[str, ...]
    """CSS for elements that are needed without their surroundings."""
    json_keys: JsonKeys | None
    """What is needed of the JSON in the page's scripts. None for all of it."""


class Excerpt(NamedTuple):
    """The part of one page that a focus needs."""

    focus: Focus
    kept: set[int]
    """The `mem_id` of each element."""
    matches: dict[str, list[LexborNode]]
    """Of each of the focus's selectors, so that none has to be run again."""
    incomplete: set[Node]
    """The nodes that lack some of their children. It is filled as the tree is built."""


def excerpt_of(top: LexborNode, focus: Focus, tags: int) -> Excerpt | None:
    """None if it would save too little. `tags` is the number of start and end tags in the page."""
    if tags < LEAST_TAGS:
        return None
    matches = {css: top.css(css) for css in {*focus.lists, *focus.values, *focus.other_selectors}}
    holders = [one for label in focus.labels for one in top.css(_holder_of(label)) if one.tag != "script"]
    values = [*holders, *(one for css in focus.values for one in matches[css][:1])]
    spans = [(one, one, VALUE_REACH) for one in values]
    spans += [(matches[css][0], matches[css][-1], LIST_REACH) for css in focus.lists if matches[css]]
    kept: set[int] = set()

    def keep(elements: Iterable[LexborNode]) -> None:
        for element in elements:
            above: LexborNode | None = element
            while above is not None and (key := above.mem_id) not in kept:
                kept.add(key)
                above = above.parent

    for first, last, reach in spans:
        keep(islice(_before(first), reach))
        keep(takewhile(partial(_is_not, last.mem_id), _from(first)))
        keep(islice(_from(last), len(last.css("*")) + reach))
    for element in {one.mem_id: one for found in (*matches.values(), top.css(HEADINGS_KEPT)) for one in found}.values():
        keep(element.traverse())
    keep(top.css(EMPTY_KEPT))
    keep(islice(_before(_last_in(top), inclusive=True), 1))  # it shows that the page goes on after its data
    return Excerpt(focus, kept, matches, set()) if 3 * len(kept) < tags else None


def _is_not(key: int, element: LexborNode) -> bool:
    return element.mem_id != key


def _from(element: LexborNode) -> Iterator[LexborNode]:
    """The element, and all that follow it in document order."""
    yield from element.traverse()
    above: LexborNode | None = element
    while above is not None:
        sibling = above.next
        while sibling is not None:
            if sibling.is_element_node:
                yield from sibling.traverse()
            sibling = sibling.next
        above = above.parent


def _before(start: LexborNode, *, inclusive: bool = False) -> Iterator[LexborNode]:
    """The elements that come before a node in document order, nearest first."""
    node: LexborNode | None = start
    while node is not None:
        if node.is_element_node and (inclusive or node is not start):
            yield node
        node = node.parent if (sibling := node.prev) is None else _last_in(sibling)


def _last_in(node: LexborNode) -> LexborNode:
    while (child := node.last_child) is not None:
        node = child
    return node


def _holder_of(label: str) -> str:
    """CSS for the elements whose own text has the label's longest word."""
    word = max(re.findall(r"\w+", label), key=len, default="")
    return f':lexbor-contains("{word}" i)'
