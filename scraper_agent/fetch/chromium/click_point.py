"""Finding the place where a mouse click reaches an element, or what is in the way."""

from __future__ import annotations

import asyncio

from scraper_agent.fetch.chromium.channel import Channel, name_of
from scraper_agent.fetch.chromium.elements import Point, handle_at
from scraper_agent.fetch.errors import ActionFailed, Covered
from scraper_agent.page.node import Node

PAUSES = (0, 0.25, 0.5)
"""A cover that is fading out gets this long to go."""


async def aim(channel: Channel, node: Node) -> tuple[Point, Node]:
    """A place in the window, and the innermost part of the node that lies there."""
    element, handles = channel.element(node), channel.handles(node)
    own = handles.of[node]
    cover = None
    for pause in PAUSES:
        await asyncio.sleep(pause)
        for point in await element.points(channel.viewport):
            handle = await handle_at(channel.session, point)
            if handle is not None and handles.node_at(handle) is None:  # newer than the caller's snapshot
                handles = channel.handles((await channel.capture()).root)
            hit, wanted = handles.node_at(handle), handles.node_at(own)
            if wanted is None:
                raise ActionFailed(f"{element.name} is no longer on the page")
            if hit is not None and _reaches(hit, wanted):
                return point, hit if wanted.contains(hit) else wanted
            cover = cover or hit
    raise Covered(f"{element.name} is covered by {name_of(cover) if cover else 'something'}", cover)


def _reaches(hit: Node, node: Node) -> bool:
    """Slotted text is reported as its host, and a label passes its click on to its field."""
    label = hit.closest("label")
    labelled = label is not None and (label.contains(node) or label.attrs.get("for", 0) == node.attrs.get("id"))
    return node.contains(hit) or (hit.shadow is not None and hit.contains(node)) or labelled
