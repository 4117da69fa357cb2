"""A saved page as a document in which each text is a link. It has no scripts, and none of the page's own markup."""

from __future__ import annotations

import base64
from collections.abc import Collection, Iterator
from typing import Literal

from scraper_agent.console.rendering import fragment
from scraper_agent.deliver.report.pictures import image_size, visible_box
from scraper_agent.page.node import Box, Node
from scraper_agent.page.plain_html import IMAGE, is_drawn, plain_html
from scraper_agent.workbench.picks import SavedPage

POLICY = (
    "sandbox allow-top-navigation-by-user-activation; default-src 'none'; img-src data:; style-src 'unsafe-inline'; "
    "frame-ancestors 'self'"
)
"""As for a stored file, except that the console may frame it, and a click on a link may leave the frame."""
MOST_LINKS = 10_000
MARGIN = 24
View = Literal["picture", "text"]


def has_picture(page: SavedPage) -> bool:
    return page.snapshot.styled and page.screenshot is not None and image_size(page.screenshot) is not None


def saved_page_html(page: SavedPage, view: View, picked: Collection[int], read: Collection[int]) -> str:
    """Each link's address is its element's index. `picked` and `read` are the elements to highlight."""
    nodes = page.snapshot.page.nodes
    kinds = {
        index: kind
        for kind, indexes in (("read", read), ("picked", picked))
        for top in indexes
        if 0 <= top < len(nodes)
        for index in range(top, nodes[top].end)
    }
    if view == "picture" and has_picture(page):
        return _picture(page, kinds)

    def link(node: Node, text: str) -> str:
        return f'<a href="{node.index}" id="n{node.index}" class="{kinds.get(node.index, "")}">{text}</a>'

    return fragment("saved_page.html", text=plain_html(page.snapshot.page.root, link, MOST_LINKS), picture=None)


def _picture(page: SavedPage, kinds: dict[int, str]) -> str:
    """The screenshot, which has the page's styles, under a transparent link for each text and image."""
    assert page.screenshot is not None
    width, height = image_size(page.screenshot) or (0, 0)
    boxes = [
        (node, box) for node, box in _pointable(page.snapshot.page.root) if box.x < width and box.x + box.width > 0
    ]
    shown = [(node, box) for node, box in boxes if box.y < height][:MOST_LINKS]
    left = max(0, min((box.x for _, box in shown), default=0) - MARGIN)
    right = min(width, max((box.x + box.width for _, box in shown), default=width) + MARGIN)
    picture = {
        "data": base64.b64encode(page.screenshot).decode(),
        "size": f'width="{width}" height="{height}"',
        "view": f"{left:g} 0 {right - left:g} {height}",
        "width": f"{right - left:.0f}",
        "links": [
            (str(node.index), node.own_text[:200] or IMAGE, box, kinds.get(node.index, "")) for node, box in shown
        ],
        "is_cut": len(shown) < len(boxes),
    }
    return fragment("saved_page.html", picture=picture)


def _pointable(root: Node) -> Iterator[tuple[Node, Box]]:
    """In document order, so that an element lies above those around it."""
    stack = [root]
    while stack:
        node = stack.pop()
        if is_drawn(node):
            stack += reversed(node.children)
            if (node.own_text or node.tag == "img") and (box := visible_box(node)):
                yield node, box
