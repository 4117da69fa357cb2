"""Asking the browser for a page's elements, through frames and shadow roots."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable
from typing import TYPE_CHECKING, Any, Literal

from playwright.async_api import Error

from scraper_agent.fetch.chromium.flatten import Capture, Handles, flatten
from scraper_agent.fetch.chromium.visibility import PROPERTIES
from scraper_agent.fetch.errors import Gone
from scraper_agent.fetch.limits import MAX_DEPTH, MAX_FRAMES, MAX_NODES
from scraper_agent.page.tree import Tree

if TYPE_CHECKING:
    from playwright.async_api import CDPSession


async def capture_tree(session: CDPSession, viewport: tuple[int, int]) -> tuple[Tree, Handles]:
    """The flattened page, and each node's backend id."""
    reply = await _send_uncopied(session, "DOMSnapshot.captureSnapshot", {"computedStyles": PROPERTIES})
    documents = [document["nodes"] for document in reply["documents"]]
    _check_limit(sum(len(nodes["nodeType"]) for nodes in documents), MAX_NODES, "nodes")
    _check_limit(len(documents) - 1, MAX_FRAMES, "frames")
    _check_limit(max((_depth(nodes["parentIndex"]) for nodes in documents), default=0), MAX_DEPTH, "levels of nesting")
    capture = Capture(reply, viewport)
    if any(nodes.get("shadowRootType", {}).get("index") for nodes in documents):
        capture.hosts = await _shadow_hosts(session)
    frames = [
        nodes["backendNodeId"][index]
        for nodes in documents
        for index in nodes.get("contentDocumentIndex", {}).get("index", ())
    ]
    capture.insets = dict(zip(frames, await asyncio.gather(*(_inset(session, frame) for frame in frames)), strict=True))
    return flatten(capture)


def _send_uncopied(session: CDPSession, method: str, params: dict[str, Any]) -> Awaitable[dict[str, Any]]:
    """Sends a command past Playwright's wrapper, whose copy of the reply takes as long as all our work on a page."""
    try:
        sending: Awaitable[dict[str, Any]] = session._impl_obj.send(method=method, params=params, timeout=None)
    except (AttributeError, TypeError):  # what lies under the wrapper is not public, and may change
        sending = session.send(method, params)
    return sending


def _check_limit(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise Gone("too_large", f"the page has {count:,} {things}, and the limit is {limit:,}")


def _depth(parents: list[int]) -> int:
    depths: list[int] = []
    for parent in parents:  # a parent comes before its children
        depths.append(depths[parent] + 1 if parent >= 0 else 0)
    return max(depths, default=0)


async def _shadow_hosts(session: CDPSession) -> dict[int, Literal["open", "closed"]]:
    """The mode of each shadow host, by backend id. The DOM snapshot does not say where a nested shadow tree begins."""
    await session.send("DOM.enable")
    # Unlike `DOM.getDocument`, this reply is flat, so the protocol's limit on nesting does not apply.
    reply = await session.send("DOM.getFlattenedDocument", {"depth": -1, "pierce": True})
    await session.send("DOM.disable")
    hosts: dict[int, Literal["open", "closed"]] = {}
    waiting: list[dict[str, Any]] = reply["nodes"]
    while waiting:
        node = waiting.pop()
        waiting += node.get("children", ())
        for root in node.get("shadowRoots", ()):
            if root["shadowRootType"] != "user-agent":
                hosts[node["backendNodeId"]] = root["shadowRootType"]
    return hosts


async def _inset(session: CDPSession, frame: int) -> tuple[float, float]:
    """The left and top offsets of a frame's content from its border edge."""
    try:
        model = (await session.send("DOM.getBoxModel", {"backendNodeId": frame}))["model"]
    except Error:  # it is not displayed
        return 0, 0
    return model["content"][0] - model["border"][0], model["content"][1] - model["border"][1]
