"""Plain HTML as a tree of nodes, with what markup alone says about visibility."""

from __future__ import annotations

import re
from dataclasses import dataclass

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
    """Flattens `srcdoc` frames and declarative shadow roots as a browser would. Other frames stay empty."""
    top = _document(markup)
    root = _convert(top, Node("document"))
    stack: list[tuple[LexborNode, Node, Slots | None]] = [(top, root, None)]
    while stack:
        element, node, slots = stack.pop()
        children, slots = _rendered_children(element, node, slots)
        for child in children:
            if child.is_text_node:
                node.content.append(child.text_content or "")
            elif child.is_element_node:
                converted = _convert(child, node)
                node.content.append(converted)
                stack.append((child, converted, slots))
    return Tree(root)


@dataclass
class Slots:
    """A shadow host's own children, and the slots in force where they were written."""

    children: list[LexborNode]
    outer: Slots | None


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
            inner = (child.html or "").partition(">")[2].removesuffix("</template>")
            body = _document(f"<body>{inner}").css_first("body")
            assert body is not None
            return list(body.iter(include_text=True)), Slots(children[:position] + children[position + 1 :], slots)
    return children, slots


def _slot_name(child: LexborNode) -> str:
    return (child.attributes.get("slot") or "") if child.is_element_node else ""


def _document(markup: str) -> LexborNode:
    root = LexborHTMLParser(markup).root
    assert root is not None
    return root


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
