"""Finding the elements that a locator names."""

from __future__ import annotations

from scraper_agent.page.controls import name_of
from scraper_agent.page.markup import UNRENDERED
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import plain
from scraper_agent.plan import Locator


def find(snapshot: Snapshot, locator: Locator, *, hidden: bool = False) -> list[Node]:
    """The matches in document order; the visible ones unless `hidden`."""
    found = enclosed(snapshot, snapshot.tree(locator.source).select(locator.selector), locator.within)
    found = [node for node in found if hidden or is_shown(node)]
    if locator.text is None:
        return found
    wanted = plain(locator.text) or locator.text
    return [node for node in found if (plain(name_of(node)) or name_of(node)) == wanted]


def enclosed(snapshot: Snapshot, nodes: list[Node], within: tuple[str, ...]) -> list[Node]:
    """The nodes that lie in exactly these frames and shadow hosts."""
    if not snapshot.has_boundaries:
        return [] if within else nodes
    allowed = [set(snapshot.page.select(selector)) for selector in within]

    def fits(chain: list[Node]) -> bool:
        return len(chain) == len(allowed) and all(host in hosts for host, hosts in zip(chain, allowed, strict=True))

    return [node for node in nodes if fits(node.boundaries())]


def is_shown(node: Node) -> bool:
    """Whether a node counts as visible. A tag that is never drawn, such as `meta`, does unless its parent is hidden."""
    if node.tag in UNRENDERED and node.parent is not None:
        return node.parent.tag == "head" or not node.parent.hidden
    return not node.hidden
