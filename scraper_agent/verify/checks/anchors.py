"""Detail links that lead to places on one page, where a plan reads the same place for every record."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Container
from urllib.parse import unquote

from scraper_agent.extract.result import Extraction, value_nodes
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.verify.verdict import Finding


def check_own_section(url: str, linked: Container[str], snapshot: Snapshot, extraction: Extraction) -> list[Finding]:
    """Fails a value that stands under another record's anchor, while a like element stands under this record's own.

    `linked` has the addresses of the records that share a page.
    """
    page, _, own = url.partition("#")
    if not own:
        return []
    named = ((node, node.attrs.get("id") or node.attrs.get("name")) for node in snapshot.page.select("[id], a[name]"))
    anchors = [(node, name) for node, name in named if unquote(f"{page}#{name}") in linked and not node.hidden]
    if unquote(own) not in (name for _, name in anchors):
        return []
    starts = [node.index for node, _ in anchors]

    def anchor_above(node: Node) -> str | None:
        return anchors[place - 1][1] if (place := bisect_right(starts, node.index)) else None

    for value in value_nodes(snapshot, extraction):
        if (other := anchor_above(value)) not in (None, unquote(own)):
            alike = (node for node in snapshot.page.nodes if node.tag == value.tag and node.classes == value.classes)
            if unquote(own) in map(anchor_above, alike):
                message = f"{url} is a place on a page that other records share, and the values found are at #{other}"
                return [Finding("discontinuity", message)]
    return []
