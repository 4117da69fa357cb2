"""Finding the parts of an element that an example leaves out, such as the byline in an article's body."""

from __future__ import annotations

from scraper_agent.induce.selectors import selectors_for
from scraper_agent.page.node import NON_CONTENT_TAGS, Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import plain

MAX_SELECTORS = 8
MAX_DEPTH = 12


def omission_for(snapshot: Snapshot, node: Node, example: str) -> str | None:
    """A selector for the descendants without which the element's text is the example, if there are such."""
    wanted = plain(example)
    end, left_out = _align(node, wanted, 0, MAX_DEPTH)
    if end != len(wanted) or not left_out:
        return None
    if any(plain(child.text) == wanted for child in node.children) or _has_one_source(node, left_out):
        return None  # a smaller element holds it all
    selectors: list[str] = []
    covered: set[Node] = set()
    for part in left_out:
        if part in covered:
            continue
        for selector in selectors_for([part]):
            found = snapshot.page.select(selector, node)
            if part in found and all(not one.text or any(out.contains(one) for out in left_out) for one in found):
                selectors.append(selector)
                covered.update(found)
                break
        if part not in covered or len(selectors) > MAX_SELECTORS:
            return None
    return ", ".join(selectors)


def _align(node: Node, wanted: str, start: int, depth: int) -> tuple[int, list[Node]]:
    """How far the element spells `wanted` from `start`, and what must be left out. -1 if its own text does not fit."""
    left_out: list[Node] = []
    for part in node.content:
        if isinstance(part, Node) and not _adds_text(part, node):
            continue
        text = plain(part if isinstance(part, str) else part.text)
        if wanted.startswith(text, start):
            start += len(text)
        elif isinstance(part, str):
            return -1, []
        else:
            end, inner = _align(part, wanted, start, depth - 1) if depth else (-1, [])
            left_out += inner if end > start else [part]
            start = max(start, end)
    return start, left_out


def _adds_text(child: Node, parent: Node) -> bool:
    return child.tag not in NON_CONTENT_TAGS and child.hidden <= parent.hidden and child.struck <= parent.struck


def _has_one_source(node: Node, left_out: list[Node]) -> bool:
    kept = [child for child in node.children if _adds_text(child, node) and child.text and child not in left_out]
    return len(kept) == 1 and not plain(node.own_text)
