"""Splitting a record into parts. Parts of different records that have the same slot are values of one field."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from scraper_agent.extract.fields import read_texts
from scraper_agent.extract.scopes import Scope, row_title
from scraper_agent.init.discovery.kinds import PRICE
from scraper_agent.init.discovery.names import name_in_markup
from scraper_agent.page.labels import labels_of
from scraper_agent.page.node import NON_CONTENT_TAGS, Node
from scraper_agent.page.regions import HEADINGS
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.table import grid_around
from scraper_agent.page.words import signature

Role = Literal["text", "link", "image"]
MOST_PARTS = 120
CONTROLS = ("button", "input", "label", "textarea")


@dataclass(frozen=True)
class Part:
    """One text, link or image in a record."""

    slot: tuple[str, ...]
    """Identifies its position in the record: a table column, a label, or a path of elements."""
    role: Role
    node: Node
    text: str
    caption: str = ""
    """Its header or label, if it has one."""


def parts_of(snapshot: Snapshot, scope: Scope) -> list[Part]:
    cells = _cells(snapshot, scope)
    found = (part for place, (header, cell) in enumerate(cells) for part in _in_cell(cell, str(place), header))
    covered = [cell for _, cell in cells]
    rest = [node for node in scope.nodes if not any(map(node.contains, covered))]
    loose = (part for node in rest for part in _in_block(snapshot, node))
    return [*islice(found, MOST_PARTS), *islice(loose, MOST_PARTS)]


def _cells(snapshot: Snapshot, scope: Scope) -> list[tuple[str, Node]]:
    if scope.layout == "columns":
        return [("" if row_title(cell) == "heading" else row_title(cell), cell) for cell in scope.nodes]
    grid = grid_around(snapshot, scope.row) if scope.row else None
    if grid is None or scope.row not in grid.cells or not grid.headers:
        return []
    return [(header, cell) for header, cell in zip(grid.headers, grid.cells[scope.row], strict=False) if cell]


def _in_cell(cell: Node, place: str, header: str) -> Iterator[Part]:
    if cell.text and not cell.hidden:
        yield Part((place,), "text", cell, _text(cell), header)
    yield from islice(_addresses(cell, (place,), header), 2)


def _in_block(snapshot: Snapshot, record: Node) -> Iterator[Part]:
    labels = labels_of(snapshot)
    pairs = [value for value in labels.within(record) if value in labels.marked and value.text and not value.hidden]
    inline: dict[Node | None, list[Node]] = {}
    for value in pairs:
        inline.setdefault(value.parent, []).append(value)
    stack = [record]
    while stack:
        node = stack.pop()
        if node.hidden or node.struck or node in labels.labelling or node.tag in CONTROLS:
            continue
        if node.tag in NON_CONTENT_TAGS and not node.is_frame:
            continue
        slot = _slot(node, record)
        if node in pairs:
            yield Part((labels.of[node],), "text", node, _text(node), labels.of[node])
        elif node not in inline and _is_one_value(node, record):
            yield Part(slot, "text", node, _text(node))
        else:
            fragments = [value for value in inline.get(node, []) if value not in node.children]
            yield from (Part((labels.of[one],), "text", node, one.text, labels.of[one]) for one in fragments)
            if node not in inline and any(map(str.isalnum, node.own_text)):
                yield Part((*slot, "own"), "text", node, read_texts(node, "own")[0])
            yield from _address(node, slot, "")
            stack.extend(reversed(node.children))
            continue
        yield from _addresses(node, slot, labels.of[node] if node in pairs else "")


def _is_one_value(node: Node, record: Node) -> bool:
    """Whether an element's children are only emphasis within its text, rather than values of their own."""
    if not node.text:
        return False
    written = [child for child in node.children if child.text and not child.hidden and not child.struck]
    if not written or (PRICE.fullmatch(node.text) and not any(child.text == node.text for child in written)):
        return True
    named = any(child.block or child.tag == "time" or name_in_markup(child, record) for child in written)
    return not named and (node.tag in HEADINGS or any(map(str.isalnum, node.own_text))) and node is not record


def _slot(node: Node, record: Node) -> tuple[str, ...]:
    """The signatures of an element and its ancestors, up to the record or the first that has a name."""
    path: list[str] = []
    for part in (node, *node.ancestors()):
        if part is record:
            return (*path, part.tag)
        name = name_in_markup(part, record)
        path.append(f"{part.tag}:{name}" if name else signature(part))
        if name:
            break
    return tuple(path)


def _addresses(holder: Node, slot: tuple[str, ...], caption: str) -> Iterator[Part]:
    for node in islice(holder.walk(), 40):
        yield from _address(node, slot, caption)


def _address(node: Node, slot: tuple[str, ...], caption: str) -> Iterator[Part]:
    href = node.attrs.get("href", "").strip()
    if node.hidden:
        return
    if node.tag == "a" and href and not href.lower().startswith(("#", "javascript:", "mailto:", "tel:")):
        yield Part((*slot, "@href"), "link", node, href, caption)
    if node.tag == "img" and (source := read_texts(node, "image")):
        yield Part((*slot, "@src"), "image", node, source[0], caption)


def _text(node: Node) -> str:
    return (read_texts(node, "text", numeric=True) or [""])[0]
