"""Pairs of a label and the value that follows it."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from itertools import islice

from scraper_agent.page.node import NON_CONTENT_TAGS, Node, squeeze
from scraper_agent.page.snapshot import Snapshot, per_snapshot
from scraper_agent.page.table import heading_key, is_cell
from scraper_agent.page.words import is_marked_as_note, plain

FRAGMENT = "#text"
"""The tag of a node that stands for part of an element's text."""
INLINE_LABEL = re.compile(r"([^\W\d][^:：\d]{0,38})(?::\s|：)\s*(\S.*)")
DIVIDER = re.compile(r"(?:^|\s)[·|•](?:\s|$)")
MAX_LABEL = 40
LARGEST_LABEL = 4
"""In elements."""


def labels_of(snapshot: Snapshot) -> Labels:
    """The labelled values of the whole page."""
    labels = labels_beside(snapshot, snapshot.page.root)
    labels.read_all(snapshot.page.nodes)
    return labels


def labelled(snapshot: Snapshot, label: str, scope: Node) -> list[Node]:
    """The values in `scope` that have this label."""
    labels = _labels(snapshot)
    labels.read_label(snapshot.page.nodes, label)
    return labels.values(label, scope)


def labels_beside(snapshot: Snapshot, node: Node) -> Labels:
    """The labelled values, complete only for this node and its siblings. That is enough to check a few records."""
    labels = _labels(snapshot)
    labels.read(node.parent or node)
    return labels


@per_snapshot
def _labels(_: Snapshot) -> Labels:
    return Labels()


class Labels:
    """A page's labelled values, such as "12 kg" in "Weight: 12 kg". Elements are indexed on demand.

    A value that is only part of an element's text is given as a fragment: a node outside the tree.
    """

    def __init__(self) -> None:
        self.of: dict[Node, str] = {}
        """The label of each value."""
        self.marked: set[Node] = set()
        """The values whose label is explicit, by its markup or a colon, and not merely a short text before them."""
        self.labelling: set[Node] = set()
        """The elements that are explicit labels."""
        self._values: dict[str, list[Node]] = defaultdict(list)
        self._ordered: list[Node] = []
        self._done: set[Node] = set()
        self._labels_done: set[str] = set()
        self._is_whole = False

    def read(self, parent: Node) -> None:
        if parent not in self._done and parent.content and parent.tag not in NON_CONTENT_TAGS and parent.tag != "title":
            self._done.add(parent)
            self._read(parent)

    def read_all(self, nodes: list[Node]) -> None:
        if self._is_whole:
            return
        for node in nodes:
            self.read(node)
        self._ordered = list(self.of)
        for values in (*self._values.values(), self._ordered):
            values.sort(key=_place)
        self._is_whole = True

    def read_label(self, nodes: list[Node], label: str) -> None:
        """Like `read_all`, but only around the texts that hold this label or a piece of it."""
        if self._is_whole or label in self._labels_done:
            return
        key = plain(label)
        for node in nodes:
            for part in node.content if node.tag != "script" else ():
                if isinstance(part, str) and (own := plain(part)) and (own in key or key in own):
                    for parent in (node, *islice(node.ancestors(), LARGEST_LABEL)):
                        self.read(parent)
        self._values[heading_key(label)].sort(key=_place)
        self._labels_done.add(label)

    def values(self, label: str, scope: Node) -> list[Node]:
        return _inside(self._values.get(heading_key(label), []), scope)

    def within(self, scope: Node) -> list[Node]:
        return _inside(self._ordered, scope)

    def _read(self, parent: Node) -> None:
        parts = [part for part in parent.content if isinstance(part, Node) or part.strip()]
        for position, part in enumerate(parts):
            if isinstance(part, str):
                pieces = DIVIDER.split(squeeze(part))
                for number, piece in enumerate(pieces, 1):
                    if inline := INLINE_LABEL.fullmatch(piece):
                        rest = parts[position + 1 : position + 9] if number == len(pieces) else []
                        self._add(inline[1], _fragment(parent, _line([inline[2], *rest])), marked=True)
                label = "" if INLINE_LABEL.fullmatch(pieces[-1]) else pieces[-1]
            else:
                label = part.text if part.end - part.index <= LARGEST_LABEL and part.tag not in NON_CONTENT_TAGS else ""
            if _may_be_label(label) and (value := _value_after(parent, parts[position + 1 : position + 9])):
                self._add(label, value, marked=_is_explicit_label(part, label, value))
                if value in self.marked and (
                    figure := _figure_after(parent, value, parts[position + 2 : position + 9])
                ):
                    self._add(label, figure, marked=True)
                if isinstance(part, Node) and value in self.marked and not (part.tag == "td" and label[-1] != ":"):
                    self.labelling.add(part)

    def _add(self, label: str, value: Node, marked: bool) -> None:
        self.of[value] = label.rstrip(":： ")
        self._values[heading_key(label)].append(value)
        if marked:
            self.marked.add(value)


def _place(value: Node) -> tuple[int, int]:
    return value.index, value.depth


def _inside(values: list[Node], scope: Node) -> list[Node]:
    start = bisect_left(values, scope.index, key=lambda value: value.index)
    found = values[start : bisect_left(values, scope.end, start, key=lambda value: value.index)]
    return [value for value in found if value is not scope]


def _may_be_label(text: str) -> bool:
    return 1 < len(text) <= MAX_LABEL and text[0].isalpha() and sum(map(str.isdigit, text)) <= 2


def _is_explicit_label(part: Node | str, label: str, value: Node) -> bool:
    if label.endswith((":", "：")):
        return True
    if isinstance(part, str):
        return False
    pair = is_cell(part) and part.parent is not None and len(part.parent.children) == 2
    named = re.search(r"label|key\b|term\b", part.attrs.get("class", ""), re.I)
    return part.tag in ("dt", "label") or pair or bool(named and value.attrs.get("class") != part.attrs.get("class"))


def _value_after(parent: Node, following: list[Node | str]) -> Node | None:
    while following and (following[0].tag == "br" if isinstance(following[0], Node) else following[0].strip() == ":"):
        following = following[1:]
    if not following:
        return None
    if isinstance(following[0], Node):
        return following[0]
    return _fragment(parent, _line([following[0].lstrip().lstrip(":："), *following[1:]]))


def _figure_after(parent: Node, value: Node, following: list[Node | str]) -> Node | None:
    """A label also covers the figure that follows a former price or a badge."""
    is_badge = is_marked_as_note(value) and not any(map(str.isdigit, value.text))
    figure = _value_after(parent, following) if (value.struck > parent.struck or is_badge) and not value.block else None
    return figure if figure and not figure.block and any(map(str.isdigit, figure.text)) else None


def _line(parts: list[Node | str]) -> list[Node | str]:
    """The parts up to the end of the line or the next label."""
    for position, part in enumerate(parts):
        if isinstance(part, Node) and (part.block or part.tag in ("br", "b", "strong") or part.text.endswith(":")):
            return parts[:position]
        if isinstance(part, str) and DIVIDER.search(part):
            return [*parts[:position], DIVIDER.split(part)[0]]
    return parts


def _fragment(parent: Node, content: list[Node | str]) -> Node:
    node = Node(FRAGMENT, content=content, hidden=parent.hidden, struck=parent.struck, box=parent.box, parent=parent)
    node.index, node.end, node.depth = parent.index, parent.index + 1, parent.depth + 1
    return node
