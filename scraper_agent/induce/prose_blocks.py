"""The element that holds all of a running text, and the parts of it that are not the text, such as a byline."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import takewhile

from scraper_agent.induce.selectors import selectors_for
from scraper_agent.page.markup import BLOCKS
from scraper_agent.page.node import NON_CONTENT_TAGS, Node
from scraper_agent.page.regions import HEADINGS, regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import is_utility, node_words, signature, words

PROSE_TAGS = frozenset({"p", "ul", "ol", "pre", "blockquote", "figure", "table", "dl", "hr", "img", *HEADINGS})
AROUND_TAGS = frozenset({"header", "footer", "aside", "nav", "address", "form", "h1"})
AROUND_WORDS = words("byline meta tags author dateline")
SHORT_PARAGRAPH = 80
"""A shorter paragraph with a class of its own, before or after the others, is taken for a remark about the text."""


def prose_box(node: Node, record: Node | None = None) -> Node:
    """The element with the whole text of which `node` is a part. It is never larger than `record`."""
    while node is not record and node.parent and node.parent.tag != "html" and _is_part_of_parent(node, node.parent):
        node = node.parent
    return node


def omission_in(snapshot: Snapshot, box: Node, is_wanted: Callable[[Node], bool], *, is_record: bool) -> list[str]:
    """Selectors for the children that are not part of the text. One that only its position would find stays in."""
    children = [child for child in _with_text(box) if not box.own_text or child.tag in BLOCKS]
    around = [child for child in children if _is_around(snapshot, child) and not is_wanted(child)]
    rest = [child for child in children if child not in around]
    if not box.own_text:
        titles = [child for child in rest[:1] if is_record and child.tag in HEADINGS and not is_wanted(child)]
        rest = rest[len(titles) :]
        edges = (takewhile(lambda one: not (is_wanted(one) or _is_prose(one)), side) for side in (rest, rest[::-1]))
        remarks = list(dict.fromkeys(child for edge in edges for child in edge))
        around += titles + (remarks if len(remarks) < len(rest) else [])
    return list(dict.fromkeys(filter(None, (_selector(snapshot, box, part, around) for part in around))))


def _with_text(node: Node) -> list[Node]:
    shown = (child for child in node.children if child.tag not in NON_CONTENT_TAGS and child.hidden <= node.hidden)
    return [child for child in shown if child.text]


def _is_part_of_parent(node: Node, parent: Node) -> bool:
    if node.xml or node.tag in ("td", "th", "dd"):
        return False
    if node.tag in BLOCKS and node.tag not in PROSE_TAGS and node.tag != "li":
        return _is_one_of_several_parts(node, parent)
    is_named = bool(node.classes) or "id" in node.attrs or "itemprop" in node.attrs
    if not is_named or node.tag == "li" or parent.own_text or parent.tag in PROSE_TAGS:
        return True
    others = [one for one in _with_text(parent) if one is not node and one.tag not in (*AROUND_TAGS, *HEADINGS)]
    return not others or any(one.tag == "p" and _is_prose(one) for one in others)


def _is_one_of_several_parts(node: Node, parent: Node) -> bool:
    """Whether the text is split over like elements, such as sections, or a box for each paragraph."""

    def holds_prose(part: Node) -> bool:
        return any(child.tag == "p" for child in part.children) and all(map(_is_prose, _with_text(part)))

    is_named = node.tag == "section" or any(not is_utility(name) and name != "row" for name in node.classes)
    twins = (one for one in parent.children if one is not node and signature(one) == signature(node))
    return is_named and node.tag != "article" and holds_prose(node) and any(map(holds_prose, twins))


def _is_prose(node: Node) -> bool:
    if node.tag != "p":
        return any(part.tag in PROSE_TAGS for part in node.walk())
    siblings = node.parent.children if node.parent else []
    has_twin = (one is not node and signature(one) == signature(node) for one in siblings)
    return not node.classes or len(node.text) >= SHORT_PARAGRAPH or any(has_twin)


def _is_around(snapshot: Snapshot, child: Node) -> bool:
    regions, names = regions_of(snapshot), node_words(child)
    if child.tag in AROUND_TAGS or child is regions.headline:
        return True
    if child.tag in HEADINGS or "caption" in names or (child.tag in ("p", "section") and not child.classes):
        return False  # an id such as "related-work" comes from the text itself
    is_aside = regions.is_boilerplate(child) and not regions.is_boilerplate(child.parent or child)
    return is_aside or not names.isdisjoint(AROUND_WORDS)


def _selector(snapshot: Snapshot, box: Node, part: Node, around: list[Node]) -> str | None:
    """A bare `div` or `p` would silently drop a part of another page's text."""
    is_telling = part.tag in (*AROUND_TAGS, *HEADINGS, "time")
    for selector in selectors_for([part]):
        if ":nth-" not in selector and (is_telling or re.search(r"[.#\[]", selector.rpartition(" ")[2])):
            found = snapshot.page.select(selector, box)
            if part in found and all(any(out.contains(one) for out in around) for one in found):
                return selector
    return None
