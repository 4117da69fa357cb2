"""A page for a model to read: numbered lines, of which the least useful are left out until the rest fit. Pure."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from scraper_agent.extract.fields import read_texts
from scraper_agent.heal.model.budget import estimate_tokens
from scraper_agent.heal.model.outline import LEFT_OUT, quoted
from scraper_agent.heal.prompt_injection import looks_like_injection
from scraper_agent.page.lines import Line, lines_of
from scraper_agent.page.node import Node, squeeze
from scraper_agent.page.regions import HEADINGS, regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import signature
from scraper_agent.printable import excerpt
from scraper_agent.verify.profile.context import address_of

STRUCK, RAISED = "~~", "^"
LINE_LENGTH, ROW_LENGTH, ADDRESS_LENGTH = 130, 330, 28
LINES_OF_A_PLACE = 12
"""How many of the first lines of a likely element come before the rest of the page."""
NEIGHBOURS = 2
MOST_STATED = 8


@dataclass
class PageText:
    """`snapshot` is the redacted one."""

    snapshot: Snapshot
    likely: Sequence[Sequence[Node]] = ()
    """Groups of elements that may hold the data, likeliest first. They are kept in sight, but are not marked."""
    links: bool = False
    images: bool = False
    shown: list[Line] = field(default_factory=list)
    """The latest `render`'s lines, numbered from 1."""

    def render(self, tokens: int) -> str:
        head = f"Title: {quoted(self.snapshot.title)}"
        tokens -= estimate_tokens(head)
        kept = set()
        for line in sorted(self._texts, key=lambda line: -self._worth.get(line, math.inf)):
            if (tokens := tokens - estimate_tokens(self._texts[line]) - 2) < 0:
                break
            kept.add(line)
        self.shown, rows = [], [head]
        for is_kept, lines in groupby(self._texts, kept.__contains__):
            for line in lines if is_kept else ():
                self.shown.append(line)
                rows.append(f"[{len(self.shown)}] {self._texts[line]}")
            rows += [] if is_kept else ["…"]
        return "\n".join(rows)

    def number_of(self, node: Node) -> int | None:
        """The number of the first shown line that an element is part of."""
        own = self._own(node)
        return next((n for n, line in enumerate(self.shown, 1) if own in line.nodes or self._is_in(line, own)), None)

    @cached_property
    def _texts(self) -> dict[Line, str]:
        """The page's lines, and after them the likely values that are stated only for machines."""
        texts = {line: text for line in lines_of(self.snapshot) if (text := self._written(line))}
        stated = [self._own(node) for group in self.likely for node in group[:1] if address_of(node)]
        for node in list(dict.fromkeys(stated))[:MOST_STATED]:
            value = node.attrs.get("content") or node.attrs.get("href") or node.text
            texts[Line([(node, value or " ")])] = quoted(f"(metadata {address_of(node)}) {value}", LINE_LENGTH)
        return texts

    @cached_property
    def _worth(self) -> dict[Line, float]:
        regions = regions_of(self.snapshot)
        lines = [line for line in lines_of(self.snapshot) if line in self._texts]
        start = next((n for n, line in enumerate(lines) if regions.headline and line.touches(regions.headline)), 0)
        worth, alike = [], defaultdict(list)
        for number, line in enumerate(lines):
            node = line.element
            alike[node.depth, signature(node), signature(node.parent or node)].append(number)
            is_short = len(line.text) < 60 or number - start in range(6)
            worth.append(
                3.0 * (not regions.is_boilerplate(node))
                + 1.5 * (node.closest(*HEADINGS) is not None)
                + 0.7 * is_short
                - 1.0 * all(part.closest("a", "button") for part in line.nodes)
                - math.log1p(abs(number - start) / (12 if number >= start else 3))
            )
        for number in (number for numbers in alike.values() for number in numbers[3:-1]):
            worth[number] -= 1.5
        plain = list(worth)
        for rank, group in enumerate(self.likely):
            for node in (self._own(node) for node in group if not address_of(node)):
                inside = [number for number, line in enumerate(lines) if line.touches(node)]
                inside = [*inside[:LINES_OF_A_PLACE], *inside[-1:]]
                for number in range(inside[0] - NEIGHBOURS, inside[-1] + NEIGHBOURS + 1) if inside else ():
                    is_near = min(abs(number - other) for other in inside) <= NEIGHBOURS
                    if is_near and 0 <= number < len(lines):
                        gain = (7.0 if number in inside else 4.5) - 0.15 * rank
                        worth[number] = max(worth[number], max(plain[number], 1.0) + gain)
        if lines:
            worth[start] += 10
        return dict(zip(lines, worth, strict=True))

    def _own(self, node: Node) -> Node:
        """The redacted snapshot's copy of a node of the live page."""
        is_data = node.tag == "item" and "key" in node.attrs
        nodes = self.snapshot.tree("data" if is_data else "page").nodes
        return nodes[min(node.index, len(nodes) - 1)]

    def _is_in(self, line: Line, node: Node) -> bool:
        return not address_of(node) and not address_of(line.nodes[0]) and line.touches(node)

    def _written(self, line: Line) -> str:
        if looks_like_injection(line.text):
            return LEFT_OUT
        pieces, room = [], ROW_LENGTH if line.element.closest("tr") or len(line.nodes) > 3 else LINE_LENGTH
        for link, runs in groupby(line.runs, lambda run: run[0].closest("a") if self.links else None):
            own = list(runs)
            text = excerpt(squeeze("".join(self._run(*run) for run in own)), room)
            is_first = link is not None and "href" in link.attrs and link.text.startswith(Line(own).text)
            pieces.append(f"[{text}]({_tail(link.attrs['href'])})" if link and is_first and text else text)
            if (room := room - len(text)) <= 1:
                break
        text = " ".join(filter(None, pieces))
        heading = line.element.closest(*HEADINGS)
        return text and quoted(f"{'#' * int(heading.tag[1])} {text}" if heading else text, 3 * ROW_LENGTH)

    def _run(self, node: Node, text: str) -> str:
        if node.tag == "img":
            address = next(iter(read_texts(node, "image")), "")
            return f" ![{excerpt(node.attrs.get('alt', ''), 30)}]({_tail(address)}) " if self.images and address else ""
        if node.struck and text.strip():
            return f" {STRUCK}{text.strip()}{STRUCK} "
        if (moment := node.attrs.get("datetime")) and node.tag == "time" and text.strip():
            return f"{text} ({moment[:25]}) "
        return RAISED + text if node.is_superscript and text.strip().isdigit() else text


def _tail(address: str) -> str:
    return address if len(address) <= ADDRESS_LENGTH else "…" + address[-ADDRESS_LENGTH:]
