"""Finding the place where a mouse click reaches an element, or what is in the way."""

from __future__ import annotations

import asyncio

from scraper_agent.fetch.chromium.channel import Channel, describe_node
from scraper_agent.fetch.chromium.elements import Point, handle_at
from scraper_agent.fetch.errors import ActionFailed, Covered
from scraper_agent.page.node import Node

PAUSES = (0, 0.25, 0.5)
"""Seconds to wait before each try, so that a cover that is fading out has time to go."""


async def find_click_point(channel: Channel, node: Node) -> tuple[Point, Node]:
    """A point in the window at which a click reaches the node, and the innermost part of the node at that point.

    Raises Covered if something else is in the way.
    """
    element, handles = channel.element(node), channel.handles(node)
    own = handles.of[node]
    cover = None
    for pause in PAUSES:
        await asyncio.sleep(pause)
        for point in await element.points(channel.viewport):
            handle = await handle_at(channel.session, point)
            if handle is not None and handles.node_at(handle) is None:  # newer than the caller's snapshot
                handles = channel.handles((await channel.capture(())).root)
            hit, wanted = handles.node_at(handle), handles.node_at(own)
            if wanted is None:
                raise ActionFailed(f"{element.name} is no longer on the page")
            if hit is not None and _reaches(hit, wanted):
                return point, hit if wanted.contains(hit) else wanted
            cover = cover or hit
    raise Covered(f"{element.name} is covered by {describe_node(cover) if cover else 'something'}", cover)


def _reaches(hit: Node, node: Node) -> bool:
    """Whether a click on `hit` reaches `node`. Slotted text is reported as its host, and a label clicks its field."""
    label = hit.closest("label")
    labelled = label is not None and (label.contains(node) or label.attrs.get("for", 0) == node.attrs.get("id"))
    return node.contains(hit) or (hit.shadow is not None and hit.contains(node)) or labelled
