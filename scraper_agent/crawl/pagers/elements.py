"""The elements of a pager: whether one can be pressed, and where it leads."""

from __future__ import annotations

import re
from itertools import islice

from scraper_agent.crawl.pagers.surroundings import Surroundings
from scraper_agent.fetch.urls import resolved
from scraper_agent.page.node import Node
from scraper_agent.page.routes import has_route, unfolded, with_fragment_of
from scraper_agent.page.urls import link_in

DISABLED = re.compile(r"(?<![a-z])(?:disabled|inactive|unavailable)(?![a-z:])", re.I)


def is_control(node: Node) -> bool:
    if node.tag == "input":
        return node.attrs.get("type") in ("submit", "button", "image")
    named = node.tag in ("a", "button") or node.attrs.get("role") in ("button", "link")
    return named or (node.clickable and node.end - node.index < 8 and not any(map(is_control, node.children)))


def is_pressable(around: Surroundings, node: Node) -> bool:
    """Whether the node is a control, or text in a pager that has no controls and relies on an ancestor's listener."""
    if is_control(node) or not node.own_text or node.parent is None or not around.is_scripted:
        return is_control(node)
    holder = next((above for above in node.ancestors() if len(above.children) > 1), node.parent)
    bare = holder.end - holder.index < 60 and not any(is_control(part) for part in islice(holder.walk(), 1, None))
    return bare and (holder.clickable or around.in_pager(node)) and node.closest("a", "button") is None


def is_disabled(node: Node) -> bool:
    wrapper = [node.parent] if node.parent is not None and len(node.parent.children) == 1 else []
    return any(
        "disabled" in part.attrs or part.attrs.get("aria-disabled") == "true" or DISABLED.search(" ".join(part.classes))
        for part in (node, *wrapper)
    )


def address_of(around: Surroundings, node: Node, link: str | None = None) -> str | None:
    """The address to open in place of clicking a link. `link` stands for the node's `href`.

    None for a link in a frame, which navigates only the frame, and for a hash route of this page, whose script may
    keep state that the address lacks.
    """
    link = (node.attrs.get("href", "") if link is None else link).strip()
    if not link or link.startswith("#") or any(host.is_frame for host in node.boundaries()):
        return None
    address = resolved(around.snapshot.base_url(node), link_in(node, link))
    if address is None or not has_route(link):
        return address
    return None if address == around.snapshot.url.partition("#")[0] else with_fragment_of(address, link)


def destination_of(around: Surroundings, node: Node) -> str | None:
    """Where a link leads, for comparing with other addresses. A hash route is unfolded."""
    link = node.attrs.get("href", "")
    address = address_of(around, node)
    if address is None and has_route(link) and (page := resolved(around.snapshot.base_url(node), link_in(node, link))):
        address = with_fragment_of(page, link)
    return address and unfolded(address)
