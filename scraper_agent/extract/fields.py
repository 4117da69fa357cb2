"""Finding the elements that a field's rule selects, and reading their raw text."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator

from scraper_agent.extract.cuts import cut_texts
from scraper_agent.extract.locate import enclosed, is_shown
from scraper_agent.extract.scopes import Scope
from scraper_agent.extract.values import image_address
from scraper_agent.extract.values.pieces import number_text
from scraper_agent.page.labels import DIVIDER, labelled
from scraper_agent.page.node import Node, squeeze
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.tree import Tree
from scraper_agent.page.words import is_marked_as_note
from scraper_agent.plan import FieldRule
from scraper_agent.target.regexes import find_all
from scraper_agent.target.xpath import is_xpath

STRESS = ("b", "strong", "i", "em", "mark", "u", "sub", "sup")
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
    ) and not is_xpath(rule.selector)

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
    found: list[tuple[Node, str]] = []
    skip = rule.index
    omitted = set(tree_of(snapshot, rule, scope).select(rule.omit)) if rule.omit else None
    results: Iterable[tuple[Node, str | None]] = _results(snapshot, rule, scope)
    if numeric and rule.label and not (many or rule.index or rule.cut or rule.selector):
        results = sorted(results, key=lambda one: is_marked_as_note(one[0]) and not any(map(str.isdigit, one[0].text)))
    for node, given in results:
        if given is None and many and found and found[-1][0].contains(node):
            continue
        texts = read_texts(node, rule.read, numeric, omitted) if given is None else [given]
        if rule.containing:
            texts = pieces_containing(texts, rule.containing)
        if rule.excluding and any(is_excluded(text, rule.excluding) for text in texts):
            continue
        if texts and not many:
            if skip:
                skip -= 1
            elif not _is_passed_over(texts, rule):
                return [(node, text) for text in cut_texts(texts, rule.cut, many)]
        elif texts:
            found += [(node, text) for text in cut_texts(texts, rule.cut, many)]
    return found


def read_texts(node: Node, read: str, numeric: bool = False, omitted: set[Node] | None = None) -> list[str]:
    """The element's text as `read` specifies: one text, several for `lines`, or none."""
    if read == "direct":
        read = "own" if _has_own_value(node, numeric) else "text"
    if read == "text" and not node.children:
        return [text] if (text := node.text) else []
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
    elif numeric and node.children:
        text = number_text(node, omitted.__contains__ if omitted else None)
    elif omitted:
        text = squeeze(node.render(omit=omitted.__contains__))
    else:
        text = node.text
    return [text] if text else []


def is_excluded(text: str, excluding: str) -> bool:
    return text.startswith(excluding) if excluding.endswith(":") else text == excluding


def pieces_containing(texts: list[str], word: str) -> list[str]:
    return [piece.strip() for text in texts for piece in DIVIDER.split(text) if word in piece.casefold()]


def _results(snapshot: Snapshot, rule: FieldRule, scope: Scope) -> Iterator[tuple[Node, str | None]]:
    """The rule's elements. Where XPath gives texts, each of them that is not blank, with its element."""
    nodes = matches(snapshot, rule, scope)
    if not is_xpath(rule.selector):
        yield from ((node, None) for node in nodes)
        return
    counted = set(nodes)
    for node, text in tree_of(snapshot, rule, scope).xpath(rule.selector, scope.nodes[0]):
        if node in counted and (text is None or (text := squeeze(text))):
            yield node, text


def _is_passed_over(texts: list[str], rule: FieldRule) -> bool:
    """Whether the search goes on to the next element, because the rule's regex does not match this one."""
    regex = rule.cut.regex if rule.cut and not rule.index else None
    return regex is not None and not any(find_all(regex, text, 1) for text in texts)


def _has_own_value(node: Node, numeric: bool) -> bool:
    """Whether the text directly in an element is a value without its children's, which are badges, notes or a label.

    Children that stress some of its words, stand between them, or hold its cents are part of the value.
    """
    own = node.own_text
    telling = str.isdigit if numeric and any(map(str.isdigit, node.text)) else str.isalnum
    if not node.children or not any(map(telling, own)):
        return False
    inline = [child for child in node.children if child.text and not (child.hidden or child.struck or child.block)]
    inline = [child for child in inline if not child.text.endswith((":", "："))]
    is_cents = any(child.is_superscript and child.text.strip(".,").isdigit() for child in inline)
    is_stress = any(child.tag in STRESS and not child.classes for child in inline)
    return not (is_cents or is_stress or (inline and own not in node.text))


def _anchors(snapshot: Snapshot, rule: FieldRule, scope: Scope) -> tuple[Node, ...]:
    """The elements within which the rule's selector is applied."""
    if rule.column is not None:
        cell = scope.cell(snapshot, rule.column)
        return (cell,) if cell else ()
    nodes = scope.nodes[rule.sibling - 1 : rule.sibling] if rule.sibling else scope.nodes
    if rule.label is not None:
        return tuple(value for node in nodes for value in labelled(snapshot, rule.label, node))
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
