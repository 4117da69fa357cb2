"""Fingerprints of a page's markup without its content, to tell a redesign from a change of content."""

from __future__ import annotations

from functools import cache

from scraper_agent.extract.result import Extraction
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import signature
from scraper_agent.verify.profile.appearance import spread_out
from scraper_agent.verify.profile.model import Profile, fingerprint

MAX_PRINTS = 1500
OUTLINE_CHANGE = 2
"""How many new kinds of element make a page worth a second look."""


def skeleton_of(snapshot: Snapshot, extraction: Extraction) -> set[int]:
    """Fingerprints of the path to each value, and of the markup beside it."""
    markup: set[str] = set()
    seen: set[Node] = set()
    anatomy = cache(_anatomy)
    for row in spread_out(extraction.rows, 200):
        for name, sources in row.sources.items():
            node = snapshot.tree(sources[0].tree).nodes[sources[0].node]
            markup.add(f"{name} {anatomy(node)}")
            markup.add(f"{name} beside {anatomy(node.parent or node)}")
            for part in node.ancestors():
                if part in seen or part.tag in ("body", "html"):
                    break
                seen.add(part)
                markup.add(f"{part.depth} {signature(part)}")
    return set(map(fingerprint, markup))


def outline_of(snapshot: Snapshot) -> set[int]:
    kinds = {signature(node) for node in snapshot.page.nodes if not node.hidden and node.tag not in ("body", "html")}
    return set(sorted(map(fingerprint, kinds))[:MAX_PRINTS])


def new_markup(snapshot: Snapshot, extraction: Extraction, profile: Profile) -> frozenset[int]:
    """What verified runs have not seen, or nothing when the page is built as before."""
    around = skeleton_of(snapshot, extraction) - set(profile.skeleton)
    elsewhere = outline_of(snapshot) - set(profile.outline)
    return frozenset(around | elsewhere if around or len(elsewhere) >= OUTLINE_CHANGE else ())


def _anatomy(node: Node) -> str:
    """An element and its kinds of children. Their order counts only where position is all that tells them apart."""
    if not node.children and node.tag != "tr":
        return f"{signature(node)}()"
    kinds = [signature(child) + "~" * child.struck + "?" * child.hidden for child in node.children[:40]]
    counted = len(kinds) if node.tag == "tr" else ""
    return f"{signature(node)}({' '.join(dict.fromkeys(kinds))}){counted}"
