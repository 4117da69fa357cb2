"""A picture of the page, in the coordinates of the snapshot's boxes."""

from __future__ import annotations

import asyncio
import base64
from collections.abc import Sequence
from contextlib import suppress

from playwright.async_api import CDPSession

from scraper_agent.fetch.chromium.elements import Element
from scraper_agent.fetch.errors import ActionFailed
from scraper_agent.page.node import Node

MAX_HEIGHT = 4_000
# The mask is an animation, because that leaves the DOM unchanged and, unlike a box on top, moves with its element.
MASK = """function () {
    const grey = {filter: "contrast(0)", backgroundColor: "black", color: "transparent", textShadow: "none"};
    this.animate([grey, grey], {id: "scraper-agent-mask", duration: Infinity});
}"""
UNMASK = 'function () { for (const one of this.getAnimations()) if (one.id === "scraper-agent-mask") one.cancel(); }'


def drawn_parts(node: Node) -> list[Node]:
    """The visible elements to mask in order to cover a node.

    These are the node and its fixed descendants, or all of its descendants if it has no box of its own.
    """
    return [part for part in node.walk() if not part.hidden and (part is node or part.fixed or node.box is None)]


async def take_screenshot(session: CDPSession, viewport: tuple[int, int], masked: Sequence[Element]) -> bytes:
    """A PNG from the top left of the page, one pixel to a CSS pixel, with `masked` greyed out."""
    await asyncio.gather(*(_apply(element, MASK) for element in masked))
    content = (await session.send("Page.getLayoutMetrics"))["cssContentSize"]
    height = max(viewport[1], min(MAX_HEIGHT, int(content["height"])))
    clip = {"x": 0, "y": 0, "width": viewport[0], "height": height, "scale": 1}
    reply = await session.send(
        "Page.captureScreenshot", {"format": "png", "clip": clip, "captureBeyondViewport": height > viewport[1]}
    )
    await asyncio.gather(*(_apply(element, UNMASK) for element in masked))
    return base64.b64decode(reply["data"])


async def _apply(element: Element, function: str) -> None:
    with suppress(ActionFailed):  # it has left the page
        await element.call(function)
