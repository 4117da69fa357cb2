"""Plain HTML as a tree of nodes, with what markup alone says about visibility."""

from __future__ import annotations

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from scraper_agent.page.node import Node
from scraper_agent.page.tree import Tree

BLOCKS = frozenset(
    """address article aside blockquote body button caption center dd details dialog div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu nav ol option p pre section summary
    table tbody td tfoot th thead tr ul""".split()  # noqa: SIM905
)
UNRENDERED = frozenset({"head", "script", "style", "template", "noscript", "meta", "link", "title", "base"})
HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|opacity\s*:\s*0\s*(?:;|!|$)", re.I)


def parse_html(markup: str) -> Tree:
    top = LexborHTMLParser(markup).root
    assert top is not None
    root = _convert(top, Node("document"))
    stack = [(top, root)]
    while stack:
        element, node = stack.pop()
        if node.is_frame or node.tag in ("style", "noscript"):
            continue
        for child in element.iter(include_text=True):
            if child.is_text_node:
                node.content.append(child.text_content or "")
            elif child.is_element_node:
                converted = _convert(child, node)
                node.content.append(converted)
                stack.append((child, converted))
    return Tree(root)


def fragment_lines(markup: str) -> list[str]:
    """The lines of text in a piece of HTML."""
    return parse_html(markup).root.lines()


def _convert(element: LexborNode, parent: Node) -> Node:
    tag = (element.tag or "").lower()
    attrs = {name: value or "" for name, value in element.attributes.items()}
    style = attrs.get("style", "")
    folded = parent.tag == "details" and "open" not in parent.attrs and tag != "summary"
    unseen = tag in UNRENDERED or "hidden" in attrs or (tag == "dialog" and "open" not in attrs) or folded
    return Node(
        tag,
        attrs,
        hidden=parent.hidden or unseen or bool(style and HIDING.search(style)),
        struck=parent.struck or tag in ("s", "del", "strike") or "line-through" in style,
        block=tag in BLOCKS,
    )
