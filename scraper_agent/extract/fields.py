"""Finding the elements that a field's rule selects, and reading their raw text."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable

from scraper_agent.extract.cuts import cut_texts
from scraper_agent.extract.locate import enclosed, is_shown
from scraper_agent.extract.scopes import Scope
from scraper_agent.extract.values import SUPERSCRIPT_MARK, image_address
from scraper_agent.page.labels import DIVIDER, labels_of
from scraper_agent.page.node import Node, squeeze
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.tree import Tree
from scraper_agent.plan import FieldRule

STRAY_SEPARATORS = re.compile(r"^(?:[-–—|·•,:/] )+|(?: [-–—|·•/])+$|,$")
"""The separators that are left over when an element's children are taken out of its text."""


def matches(snapshot: Snapshot, rule: FieldRule, scope: Scope) -> list[Node]:
    """Every element that the rule finds for one record, in document order."""
    tree = tree_of(snapshot, rule, scope)
    if rule.heading:
        return _heading(tree, rule, scope)
    anchors = _anchors(snapshot, rule, scope)
    if not rule.selector:
        found = list(anchors)
    elif scope.layout == "runs" and not (rule.sibling or rule.column or rule.label):
        found = _among(tree.select(rule.selector), anchors[0].index, anchors[-1].end)
    else:
        found = [node for anchor in anchors for node in tree.select(rule.selector, anchor)]
    if scope.layout == "page":
        found = enclosed(snapshot, found, rule.within)
    return [node for node in found if (rule.hidden or is_shown(node)) and node.struck == rule.struck]


def tree_of(snapshot: Snapshot, rule: FieldRule, scope: Scope) -> Tree:
    return snapshot.tree(rule.source if scope.layout == "page" else scope.source)


def text_finder(
    snapshot: Snapshot, rule: FieldRule, many: bool, numeric: bool
) -> Callable[[Scope], list[tuple[Node, str]]]:
    """A function that gives `found_texts` for a scope. It has a fast path for the commonest rule, a bare selector."""
    is_bare = (
        bool(rule.selector) and not many and rule.model_fields_set <= {"selector", "read", "notation", "otherwise"}
    )

    def find(scope: Scope) -> list[tuple[Node, str]]:
        if not is_bare or scope.layout != "elements":
            return found_texts(snapshot, rule, scope, many, numeric)
        for node in snapshot.tree(scope.source).select(rule.selector, scope.nodes[0]):
            if is_shown(node) and not node.struck and (texts := read_texts(node, rule.read, numeric)):
                return [(node, texts[0])]
        return []

    return find


def found_texts(snapshot: Snapshot, rule: FieldRule, scope: Scope, many: bool, numeric: bool) -> list[tuple[Node, str]]:
    """The texts that hold a field's value, or its items, each with its element. They are cut, but not parsed."""
    omitted = set(tree_of(snapshot, rule, scope).select(rule.omit)) if rule.omit else None
    found: list[tuple[Node, str]] = []
    skip = rule.index
    for node in matches(snapshot, rule, scope):
        if many and found and found[-1][0].contains(node):
            continue
        texts = read_texts(node, rule.read, numeric, omitted)
        if rule.containing:
            texts = pieces_containing(texts, rule.containing)
        if rule.excluding and any(is_excluded(text, rule.excluding) for text in texts):
            continue
        if texts and not many:
            if not skip:
                return [(node, text) for text in cut_texts(texts, rule.cut, many)]
            skip -= 1
        elif texts:
            found += [(node, text) for text in cut_texts(texts, rule.cut, many)]
    return found


def read_texts(node: Node, read: str, numeric: bool = False, omitted: set[Node] | None = None) -> list[str]:
    """The element's text as `read` specifies: one text, several for `lines`, or none."""
    if read == "text" and not node.children:
        return [node.text] if node.text else []
    if read == "lines":
        return node.lines()
    if read == "own":
        text = STRAY_SEPARATORS.sub("", node.own_text)
    elif read == "image":
        text = image_address(node.attrs) or ""
    elif read == "exists":
        text = "true"
    elif read.startswith("@"):
        text = squeeze(node.attrs.get(read[1:], ""))
    elif omitted or (numeric and node.children):
        text = squeeze(
            node.render(omit=omitted.__contains__ if omitted else None, raised=SUPERSCRIPT_MARK if numeric else "")
        )
    else:
        text = node.text
    return [text] if text else []


def is_excluded(text: str, excluding: str) -> bool:
    return text.startswith(excluding) if excluding.endswith(":") else text == excluding


def pieces_containing(texts: list[str], word: str) -> list[str]:
    return [piece.strip() for text in texts for piece in DIVIDER.split(text) if word in piece.casefold()]


def _anchors(snapshot: Snapshot, rule: FieldRule, scope: Scope) -> tuple[Node, ...]:
    """The elements within which the rule's selector is applied."""
    if rule.column is not None:
        cell = scope.cell(snapshot, rule.column)
        return (cell,) if cell else ()
    nodes = scope.nodes[rule.sibling - 1 : rule.sibling] if rule.sibling else scope.nodes
    if rule.label is not None:
        return tuple(value for node in nodes for value in labels_of(snapshot).values(rule.label, node))
    return (snapshot.data.root,) if scope.layout == "page" and rule.source == "data" else nodes


def _heading(tree: Tree, rule: FieldRule, scope: Scope) -> list[Node]:
    """The nearest match before the record, such as the title of its group."""
    found = tree.select(rule.selector)
    before = bisect_left(found, scope.nodes[0].index, key=lambda node: node.index)
    nearest = (found[place] for place in range(before - 1, -1, -1))
    return next(([node] for node in nearest if (rule.hidden or is_shown(node)) and _stands_alone(node, scope)), [])


def _stands_alone(heading: Node, scope: Scope) -> bool:
    """Whether a heading is not just a part of an earlier record."""
    record = scope.nodes[0]
    branch = next((part for part in heading.ancestors() if part.depth == record.depth), heading)
    return branch.tag != record.tag or len(branch.text) <= 1.15 * len(heading.text)


def _among(found: list[Node], start: int, end: int) -> list[Node]:
    first = bisect_left(found, start, key=lambda node: node.index)
    return found[first : bisect_left(found, end, first, key=lambda node: node.index)]
