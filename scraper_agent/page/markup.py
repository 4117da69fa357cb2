"""Plain HTML as a tree of nodes, with what markup alone says about visibility."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from scraper_agent.errors import ScraperError
from scraper_agent.page.excerpt import Focus, excerpt_of
from scraper_agent.page.nesting import EXTREME_DEPTH, is_too_deep
from scraper_agent.page.node import Node
from scraper_agent.page.tree import Tree

BLOCKS = frozenset(
    """address article aside blockquote body button caption center dd details dialog div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu nav ol option p pre section summary
    table tbody td tfoot th thead tr ul""".split()  # noqa: SIM905
)
UNRENDERED = frozenset({"head", "script", "style", "template", "noscript", "meta", "link", "title", "base"})
STRUCK_TAGS = frozenset({"s", "del", "strike"})
HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|opacity\s*:\s*0\s*(?:;|!|$)", re.I)
INNER_DOCUMENTS = "template[shadowrootmode], iframe[srcdoc], frame[srcdoc]"
MOST_SHADOWS = 32
"""The limit on nested shadow roots. Each one is parsed again with all of its content."""
SPECIAL_CONTENT_TAGS = frozenset({"iframe", "frame", "style", "noscript", "slot"})
"""Tags whose rendered children are not their children in the markup."""


class TooLarge(ScraperError):
    """A page is past one of the caller's limits."""


def parse_html(
    markup: str, *, most_nodes: int = sys.maxsize, most_levels: int = sys.maxsize, focus: Focus | None = None
) -> Tree:
    """Parses a page, flattening `srcdoc` frames and declarative shadow roots as a browser would.

    Other frames stay empty. With a `focus`, a large page may give an excerpt. Raises TooLarge past a limit.
    """
    tags = markup.count("<")
    if most_levels < EXTREME_DEPTH < tags and is_too_deep(markup):
        raise TooLarge(f"the page has more than the limit of {most_levels:,} levels of nesting")
    top = _document(markup)
    root = _convert(top, Node("document"))
    has_inner_documents = top.css_first(INNER_DOCUMENTS) is not None
    as_parsed = not has_inner_documents and not _ignores_case(top)
    excerpt = excerpt_of(top, focus, tags) if focus and as_parsed and tags <= most_nodes else None
    lexbor_nodes, styles = {root: top}, []
    stack: list[tuple[LexborNode, Node, Slots | None, int]] = [(top, root, None, 1)]
    while stack:
        element, node, slots, level = stack.pop()
        if len(lexbor_nodes) > most_nodes or level > most_levels:
            past = f"{most_levels:,} levels of nesting" if level > most_levels else f"{most_nodes:,} elements"
            raise TooLarge(f"the page has more than the limit of {past}")
        children: Iterable[LexborNode]
        if has_inner_documents or node.tag in SPECIAL_CONTENT_TAGS:
            children, slots = _rendered_children(element, node, slots)
            styles += [element.text()] if node.tag == "style" else []
        else:
            children = element.iter(include_text=True)
        for child in children:
            if child.is_text_node:
                node.content.append(child.text_content or "")
            elif excerpt and child.is_element_node and child.mem_id not in excerpt.kept:
                excerpt.incomplete.add(node)
            elif child.is_element_node:
                node.content.append(converted := _convert(child, node))
                lexbor_nodes[converted] = child
                stack.append((child, converted, slots, level + 1))
    return Tree(root, lexbor_nodes if as_parsed else None, styles, excerpt)


def _ignores_case(top: LexborNode) -> bool:
    """In quirks mode lexbor matches classes in any case, which it does not on a browser's snapshot."""
    own = top.attributes
    top.attrs["class"] = "Q"
    is_quirky = top.css_first("html.q") is not None
    if "class" in own:
        top.attrs["class"] = own["class"]
    else:
        del top.attrs["class"]
    return is_quirky


def is_code(node: Node) -> bool:
    """Whether this is a script that a browser runs."""
    kind = node.attrs.get("type", "").strip().lower()
    return node.tag == "script" and (kind in ("", "module") or "script" in kind)


@dataclass
class Slots:
    """What fills a shadow root's slots: its host's own children. `outer` fills any slots among those children."""

    children: list[LexborNode]
    outer: Slots | None
    level: int


def _rendered_children(element: LexborNode, node: Node, slots: Slots | None) -> tuple[list[LexborNode], Slots | None]:
    if node.is_frame:
        return ([_document(node.attrs["srcdoc"])] if "srcdoc" in node.attrs else []), None
    if node.tag in ("style", "noscript"):
        return [], slots
    children = list(element.iter(include_text=True))
    if node.tag == "slot" and slots:
        name = node.attrs.get("name", "")
        assigned = [child for child in slots.children if _slot_name(child) == name]
        return (assigned, slots.outer) if assigned else (children, slots)
    for position, child in enumerate(children):
        if child.tag == "template" and (mode := child.attributes.get("shadowrootmode")):
            node.shadow = "closed" if mode == "closed" else "open"
            level = slots.level + 1 if slots else 1
            if level > MOST_SHADOWS:
                raise TooLarge(f"the page has more than the limit of {MOST_SHADOWS} shadow roots, one within another")
            inner = (child.html or "").partition(">")[2].removesuffix("</template>")
            body = _document(f"<body>{inner}").css_first("body")
            assert body is not None
            light = children[:position] + children[position + 1 :]
            return list(body.iter(include_text=True)), Slots(light, slots, level)
    return children, slots


def _slot_name(child: LexborNode) -> str:
    return (child.attributes.get("slot") or "") if child.is_element_node else ""


def _document(markup: str) -> LexborNode:
    root = LexborHTMLParser(markup, scripting=True).root
    assert root is not None
    return root


def fragment_lines(markup: str) -> list[str]:
    """The lines of text in a piece of HTML. Raises TooLarge."""
    return parse_html(markup, most_levels=EXTREME_DEPTH - 1).root.lines()


def _convert(element: LexborNode, parent: Node) -> Node:
    tag = (element.tag or "").lower()
    attrs: dict[str, Any] = element.attributes
    if None in attrs.values():
        attrs = {name: value or "" for name, value in attrs.items()}
    hidden = (
        parent.hidden
        or tag in UNRENDERED
        or (parent.tag == "details" and "open" not in parent.attrs and tag != "summary")
    )
    hidden = hidden or "hidden" in attrs or (tag == "dialog" and "open" not in attrs)
    struck = parent.struck or tag in STRUCK_TAGS
    if style := attrs.get("style"):
        hidden, struck = hidden or HIDING.search(style) is not None, struck or "line-through" in style
    return Node(tag, attrs, [], hidden, struck, tag in BLOCKS)
