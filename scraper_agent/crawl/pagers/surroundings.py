"""The part of a page that lies around its records."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import islice

from scraper_agent.extract.result import Row
from scraper_agent.page.node import NON_CONTENT_TAGS, Node, squeeze
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import node_words, words

PAGER_WORDS = frozenset({"pager", "pagination", "paginate", "paginator", "paging", "pagenav", "pagelink"})
WIDGET_WORDS = frozenset(
    """carousel slider slideshow swiper slick glide splide owl lightbox datepicker calendar wizard stepper rating star
    facet breadcrumb""".split()  # noqa: SIM905
)
POSITIONED = re.compile(r"translate|(?<![\w-])top\s*:")
RESERVED_HEIGHT = re.compile(r"(?<![\w-])(?:(?:min-)?height|padding-bottom)\s*:\s*(\d{1,9}(?:\.\d+)?)px")


class Surroundings:
    """The page outside its records, where pagers and stated totals are looked for."""

    def __init__(self, snapshot: Snapshot, rows: Sequence[Row]) -> None:
        self.snapshot, self.count = snapshot, len(rows)
        self.rows = row_nodes(snapshot, rows)

    @cached_property
    def nodes(self) -> list[Node]:
        """The visible elements, except the records and widgets such as carousels, which have their own Next."""
        found, nodes, index, rows = [], self.snapshot.page.nodes, 0, set(self.rows)
        while index < len(nodes):
            node = nodes[index]
            skipped = (
                node in rows or (node.tag in NON_CONTENT_TAGS and not node.is_frame) or self._is_other_widget(node)
            )
            if not skipped and not node.hidden:
                found.append(node)
            index = node.end if skipped else index + 1
        return found

    @cached_property
    def lines_with_figures(self) -> list[tuple[Node, str]]:
        """The short lines that hold a digit, each with its element, the nearest to the records first."""
        small = (node for node in self.nodes if node.end - node.index <= 12 and not self.holds_rows(node))
        lines = [(node, node.text) for node in small]
        # A count may share its element with a menu, or with the records.
        large = (node for node in self.nodes if node.own_text and (node.end - node.index > 12 or self.holds_rows(node)))
        lines += [
            (node, squeeze(node.render(omit=lambda part: part.block or part.end - part.index > 2))) for node in large
        ]
        lines = [(node, text) for node, text in lines if len(text) < 120 and re.search(r"\d", text)]
        return sorted(lines, key=lambda line: (self.distance(line[0]), len(line[1])))

    def holds_rows(self, node: Node) -> bool:
        return bool(self.rows) and (node.contains(self.rows[0]) or node.contains(self.rows[-1]))

    def distance(self, node: Node) -> int:
        """How many levels above the last record the nearest ancestor that contains the node is."""
        if not self.rows:
            return 0
        return next((height for height, above in enumerate(self.rows[-1].ancestors()) if above.contains(node)), 0)

    def in_pager(self, node: Node) -> bool:
        around = (part for part in (node, *islice(node.ancestors(), 4)) if not self.holds_rows(part))
        return any((node_words(part) | words(part.attrs.get("aria-label", ""))) & PAGER_WORDS for part in around)

    @cached_property
    def is_scripted(self) -> bool:
        scripts = (node for node in self.snapshot.page.nodes if node.tag == "script")
        return any("json" not in script.attrs.get("type", "") for script in scripts)

    @cached_property
    def is_virtual(self) -> bool:
        """Whether the list is virtualised: it reserves space for rows that are not rendered."""
        if len(self.rows) < 2 or not self.is_scripted:
            return False
        last = self.rows[-1]
        extent = sum(row.box.height for row in self.rows if row.box)
        spacers = [node for node in (last.parent or last).children[-1:] if not node.text]
        styles = (node.attrs.get("style", "") for node in (*islice(last.ancestors(), 3), *spacers))
        reserves_space = any(float(size) > 1.2 * extent for style in styles for size in RESERVED_HEIGHT.findall(style))
        return reserves_space or bool(POSITIONED.search(last.attrs.get("style", "")))

    def _is_other_widget(self, node: Node) -> bool:
        if not self.rows and node.tag in ("html", "body", "main"):
            return False
        return (node.tag == "aside" or bool(node_words(node) & WIDGET_WORDS)) and not self._is_list_or_pager(node)

    def _is_list_or_pager(self, node: Node) -> bool:
        return self.holds_rows(node) or bool(node_words(node) & PAGER_WORDS and not node_words(node) & WIDGET_WORDS)


def row_nodes(snapshot: Snapshot, rows: Sequence[Row]) -> list[Node]:
    """The records' elements. There are none if they are read from JSON, or if the page is one record."""
    nodes = snapshot.page.nodes
    return [node for row in rows for node in row.nodes if 0 < node.index < len(nodes) and nodes[node.index] is node]


def visual_order(snapshot: Snapshot, rows: Sequence[Row]) -> list[int]:
    """The rows' indexes from top to bottom on screen. A virtualised list may reuse its elements in any order."""
    boxes = [node.box for node in row_nodes(snapshot, rows) if node.box]
    if len(boxes) != len(rows) or len({round(box.x) for box in boxes}) != 1:
        return list(range(len(rows)))
    return sorted(range(len(rows)), key=lambda position: boxes[position].y)
