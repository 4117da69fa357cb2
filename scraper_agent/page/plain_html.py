"""A page's visible text as simple HTML. Nothing of the page's own markup is kept but the names of a few tags."""

from __future__ import annotations

import sys
from collections.abc import Callable
from html import escape

from scraper_agent.page.node import NON_CONTENT_TAGS, Node
from scraper_agent.printable import printable

KEPT_TAGS = frozenset("table thead tbody tfoot tr th td caption b strong em i sup sub".split())  # noqa: SIM905
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
IMAGE = "[image]"


def plain_html(root: Node, wrap: Callable[[Node, str], str], most_texts: int = sys.maxsize) -> str:
    """`wrap` is given each escaped text with its element, and returns the HTML for it."""
    pieces: list[str] = []
    texts = 0
    stack: list[tuple[Node | None, Node | str]] = [(root, root)]
    while stack:
        holder, part = stack.pop()
        if isinstance(part, str) and (holder is None or not part.strip()):  # an end tag, or space
            pieces.append(part if holder is None else " ")
        elif texts >= most_texts:
            continue
        elif isinstance(part, str):
            texts += 1
            text = wrap(holder or root, escape(printable(" ".join(part.split()))))
            pieces.append(" " * part[0].isspace() + text + " " * part[-1].isspace())
        elif part.tag == "br":
            pieces.append("<br>")
        elif is_drawn(part):
            start, end = _tags(part)
            pieces.append(start)
            content = [f"{IMAGE} "] if part.tag == "img" else part.content
            stack += [(None, end), *((part, child) for child in reversed(content))]
    return "".join(pieces)


def is_drawn(node: Node) -> bool:
    return not node.hidden and (node.is_frame or node.tag not in NON_CONTENT_TAGS)


def _tags(node: Node) -> tuple[str, str]:
    if node.tag in HEADINGS:
        return "<div><b>", "</b></div>"
    if node.tag in KEPT_TAGS and not node.xml:
        span = node.attrs.get("colspan", "")
        start = f'<{node.tag} colspan="{span}">' if span.isascii() and span.isdecimal() else f"<{node.tag}>"
        end = f"</{node.tag}>"
    else:
        start, end = ("<div>", "</div>") if node.block or node.xml else ("<span>", "</span>")
    is_struck = node.struck and not (node.parent and node.parent.struck)
    return (f"{start}<s>", f"</s>{end}") if is_struck else (start, end)
