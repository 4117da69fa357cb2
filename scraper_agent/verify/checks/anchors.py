"""Detail links that lead to places on one page, where a plan reads the same place for every record."""

from __future__ import annotations

from collections.abc import Container
from urllib.parse import unquote

from scraper_agent.extract.result import Extraction, value_nodes
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.verify.verdict import Finding


def check_own_section(url: str, linked: Container[str], snapshot: Snapshot, extraction: Extraction) -> list[Finding]:
    """Fails values that stand under the anchor of another record. `linked` has the addresses of all the records."""
    page, _, own = url.partition("#")
    if not own:
        return []
    named = ((node, node.attrs.get("id") or node.attrs.get("name")) for node in snapshot.page.select("[id], a[name]"))
    anchors = [(node, name) for node, name in named if unquote(f"{page}#{name}") in linked and not node.hidden]
    if unquote(own) not in (name for _, name in anchors):
        return []
    for value in value_nodes(snapshot, extraction):
        above = [name for node, name in anchors if node.index <= value.index]
        if above and above[-1] != unquote(own):
            message = f"{url} is a place on a page that other records share, and the values found are at #{above[-1]}"
            return [Finding("discontinuity", message)]
    return []
