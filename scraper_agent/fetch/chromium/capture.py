"""Asking the browser for a page's elements, through frames and shadow roots."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Collection
from functools import cache
from importlib import metadata
from typing import TYPE_CHECKING, Any, Literal

from playwright.async_api import Error

from scraper_agent.fetch.chromium.flatten import ELEMENT, Capture, Handles, flatten
from scraper_agent.fetch.chromium.visibility import PROPERTIES
from scraper_agent.fetch.errors import Gone
from scraper_agent.fetch.limits import MAX_DEPTH, MAX_ELEMENTS, MAX_FRAMES
from scraper_agent.page.tree import Tree

if TYPE_CHECKING:
    from playwright.async_api import CDPSession


TESTED_PLAYWRIGHT = ("1.66.",)
SLICE_DEPTH = 30
"""How many levels of the page one reply describes. The protocol limits how deeply a reply may nest."""


async def capture_tree(
    session: CDPSession, viewport: tuple[int, int], skipped: Collection[str]
) -> tuple[Tree, Handles]:
    """The flattened page, and each node's backend id. The frames whose ids are `skipped` are left empty."""
    reply = await _send_uncopied(session, "DOMSnapshot.captureSnapshot", {"computedStyles": PROPERTIES})
    documents = [document["nodes"] for document in reply["documents"]]
    _check_limit(sum(map(_elements, documents)), MAX_ELEMENTS, "elements")
    _check_limit(len(documents) - 1, MAX_FRAMES, "frames")
    _check_limit(max((_depth(nodes["parentIndex"]) for nodes in documents), default=0), MAX_DEPTH, "levels of nesting")
    capture = Capture(reply, viewport, skipped)
    if any(nodes.get("shadowRootType", {}).get("index") for nodes in documents):
        capture.hosts = await _shadow_hosts(session, documents[0]["backendNodeId"][0])
    frames = [
        nodes["backendNodeId"][index]
        for nodes in documents
        for index in nodes.get("contentDocumentIndex", {}).get("index", ())
    ]
    capture.insets = dict(zip(frames, await asyncio.gather(*(_inset(session, frame) for frame in frames)), strict=True))
    return flatten(capture)


def _send_uncopied(session: CDPSession, method: str, params: dict[str, Any]) -> Awaitable[dict[str, Any]]:
    """Sends a command past Playwright's wrapper, whose copy of the reply takes as long as all our work on a page.

    What lies under the wrapper is not public, so this is done only with the versions on which it has been tested.
    """
    if not _playwright_version().startswith(TESTED_PLAYWRIGHT):
        return session.send(method, params)
    sending: Awaitable[dict[str, Any]] = session._impl_obj.send(method=method, params=params, timeout=None)
    return sending


@cache
def _playwright_version() -> str:
    return metadata.version("playwright")


def _elements(nodes: dict[str, Any]) -> int:
    return int(nodes["nodeType"].count(ELEMENT)) - len(nodes.get("pseudoType", {}).get("index", ()))


def _check_limit(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise Gone("too_large", f"the page has {count:,} {things}, and the limit is {limit:,}")


def _depth(parents: list[int]) -> int:
    depths: list[int] = []
    for parent in parents:  # a parent comes before its children
        depths.append(depths[parent] + 1 if parent >= 0 else 0)
    return max(depths, default=0)


async def _shadow_hosts(session: CDPSession, document: int) -> dict[int, Literal["open", "closed"]]:
    """The mode of each shadow host, by backend id. The DOM snapshot does not say where a nested shadow tree begins."""
    hosts: dict[int, Literal["open", "closed"]] = {}
    tops = [document]
    while tops:
        slices = ({"backendNodeId": top, "depth": SLICE_DEPTH, "pierce": True} for top in tops)
        replies = await asyncio.gather(*(_send_uncopied(session, "DOM.describeNode", one) for one in slices))
        tops, waiting = [], [reply["node"] for reply in replies]
        while waiting:
            node = waiting.pop()
            roots = [root for root in node.get("shadowRoots", ()) if root["shadowRootType"] != "user-agent"]
            if roots:
                hosts[node["backendNodeId"]] = roots[0]["shadowRootType"]
            waiting += [*node.get("children", ()), *roots, *filter(None, [node.get("contentDocument")])]
            if node.get("childNodeCount") and "children" not in node:
                tops.append(node["backendNodeId"])
    return hosts


async def _inset(session: CDPSession, frame: int) -> tuple[float, float]:
    """The left and top offsets of a frame's content from its border edge."""
    try:
        model = (await session.send("DOM.getBoxModel", {"backendNodeId": frame}))["model"]
    except Error:  # it is not displayed
        return 0, 0
    return model["content"][0] - model["border"][0], model["content"][1] - model["border"][1]
