"""The lines of text around a list that speak for all of its records, such as a caption or "Prices include tax"."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from scraper_agent.extract.scopes import Scope
from scraper_agent.page.node import NON_CONTENT_TAGS, Node
from scraper_agent.page.regions import HEADINGS, regions_of
from scraper_agent.page.snapshot import Snapshot, per_snapshot
from scraper_agent.page.words import signature
from scraper_agent.verify.profile.list_context import CONTROLS
from scraper_agent.verify.profile.model import fingerprint
from scraper_agent.verify.profile.surroundings import words_in

BEFORE, AFTER = 40, 10
"""How many visible elements before, and how many elements after, the list are searched."""
LONGEST = 160
ZERO = re.compile(r"\D*(?<![.,:])0(?![.,:]\d)\D*")


class Notice(NamedTuple):
    """One line."""

    node: Node
    slot: int
    """A fingerprint of its markup, and of how many lines of that markup are nearer to the list."""
    is_above: bool

    @property
    def words(self) -> tuple[str, ...]:
        """In lower case. A lone zero counts as a word, and other figures do not."""
        return (*words_in(self.node.text.casefold()), *["0"] * bool(ZERO.fullmatch(self.node.text)))

    @property
    def marks(self) -> set[int]:
        return {self.slot, *map(fingerprint, self.words)}


def notices(snapshot: Snapshot, scopes: Sequence[Scope]) -> list[Notice]:
    """Those above the list first, each side from the list outwards."""
    return _notices(snapshot, scopes[0].nodes[0], scopes[-1].nodes[-1].end)


@per_snapshot
def _notices(snapshot: Snapshot, first: Node, end: int) -> list[Notice]:
    nodes, headline = snapshot.page.nodes, regions_of(snapshot).headline
    top = headline.end if headline and headline.end <= first.index else 0
    shown = islice((nodes[at] for at in range(first.index - 1, top - 1, -1) if not nodes[at].hidden), BEFORE)
    before = (node for node in shown if node.end <= first.index)
    return [*_lines(snapshot, before, is_above=True), *_lines(snapshot, nodes[end : end + AFTER], is_above=False)]


def links_around(snapshot: Snapshot, scopes: Sequence[Scope]) -> dict[int, Node]:
    """The links with words that stand next to the list, by a fingerprint of those words."""
    nodes, start, end = snapshot.page.nodes, scopes[0].nodes[0].index, scopes[-1].nodes[-1].end
    near = (*nodes[max(0, start - AFTER) : start], *nodes[end : end + AFTER])
    links = (node for node in near if node.tag == "a" and not node.hidden and not node.contains(nodes[start]))
    leading_on = (node for node in links if not node.attrs.get("href", "#").startswith("#"))
    return {fingerprint(" ".join(said)): node for node in leading_on if (said := words_in(node.text.casefold()))}


def _lines(snapshot: Snapshot, nodes: Iterable[Node], *, is_above: bool) -> Iterator[Notice]:
    seen: Counter[str] = Counter()
    for node in nodes:
        if node.hidden or node.end - node.index > 4 or not node.own_text or len(node.text) > LONGEST:
            continue
        is_other = node.closest(*CONTROLS, *NON_CONTENT_TAGS, *HEADINGS, "th", "thead", "form")
        if not is_other and words_in(node.text) and not regions_of(snapshot).is_boilerplate(node):
            seen[markup := signature(node)] += 1
            yield Notice(node, fingerprint(f"<{markup} {seen[markup]} {is_above}"), is_above)
