"""Numbered pagers."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import islice, pairwise

from scraper_agent.crawl.pagers.addresses import normalised_address, page_number
from scraper_agent.crawl.pagers.elements import destination_of, is_control, is_disabled, is_pressable
from scraper_agent.crawl.pagers.surroundings import Surroundings
from scraper_agent.page.node import Node

NUMBER = re.compile(r"\[?(?:page )?(\d{1,6})\]?(?: \(current\))?", re.I)
CURRENT = re.compile(r"(?<![a-z])(?:active|selected|current|this-page)(?![a-z:])", re.I)
LOOSE_NUMBER = re.compile(r"(?<![\w,.])\d{1,6}(?![\w,.])")


@dataclass(frozen=True)
class Pager:
    """A row of page numbers: the element for each number, and the number of the current page."""

    entries: dict[int, Node]
    current: int | None
    is_certain: bool
    """Whether its markup or its addresses show that it is a pager, and not a row of sizes or years."""


def numbered_pager(around: Surroundings) -> Pager | None:
    """The numbered pager nearest to the records. One that is certainly a pager is preferred."""
    groups: dict[Node, dict[int, Node]] = defaultdict(dict)
    for node in around.nodes:
        if node.own_text and (match := NUMBER.fullmatch(node.own_text)):
            wrappers = (part for part in islice(node.ancestors(), 2) if len(LOOSE_NUMBER.findall(part.text)) == 1)
            entry = next(filter(is_control, (node, *wrappers)), node)
            for holder in islice(entry.ancestors(), 3):
                groups[holder].setdefault(int(match[1]), entry)
    holders = sorted(groups, key=lambda holder: (around.distance(holder), -holder.depth))
    pagers = [pager for holder in holders if (pager := _as_pager(around, holder, groups[holder]))]
    return max(pagers, key=lambda pager: pager.is_certain, default=None)


def _as_pager(around: Surroundings, holder: Node, entries: dict[int, Node]) -> Pager | None:
    written = [int(number) for number in LOOSE_NUMBER.findall(holder.own_text)]  # the current page, as bare text
    bare = [number for number in written if number not in entries and {number - 1, number + 1} & entries.keys()][:1]
    steps = [after - before for before, after in pairwise(sorted([*entries, *bare]))]
    if 1 not in steps or list(entries) != sorted(entries) or not any(is_pressable(around, n) for n in entries.values()):
        return None
    links = {number: link for number, node in entries.items() if (link := destination_of(around, node))}
    counted = any(page_number(link) in (number, number - 1) for number, link in links.items())
    is_certain = counted or around.in_pager(next(iter(entries.values())))
    current = _current(around, entries, links, bare)
    return Pager(entries, current, is_certain) if is_certain or 1 in (*entries, *bare) else None


def _current(around: Surroundings, entries: dict[int, Node], links: dict[int, str], bare: list[int]) -> int | None:
    here = normalised_address(around.snapshot.url)
    signs = (
        [number for number, node in entries.items() if _is_marked(node)],
        [number for number, node in entries.items() if not is_pressable(around, node) or is_disabled(node)],
        bare,
        [number for number, link in links.items() if normalised_address(link) == here],
    )
    return next((numbers[0] for numbers in signs if len(numbers) == 1), None)


def _is_marked(node: Node) -> bool:
    wrapper = [node.parent] if node.parent is not None and len(node.parent.children) == 1 else []
    return any(
        part.attrs.get("aria-current", "false") != "false" or CURRENT.search(part.attrs.get("class", ""))
        for part in (node, *wrapper)
    )
