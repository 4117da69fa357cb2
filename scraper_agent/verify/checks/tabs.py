"""Tabs that may each hold a look-alike list, and which of them a target means. Pure."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from scraper_agent.extract.locate import name_of
from scraper_agent.extract.result import Extraction
from scraper_agent.heal.controls import controls_of, is_on, panel_of
from scraper_agent.page.node import Node
from scraper_agent.page.regions import HEADINGS
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import node_words
from scraper_agent.target.shape import Record

MOST_TABS = 8
REACH = 3
"""How many levels above a row of tabs its panels may join it."""
TAB_WORDS = frozenset({"tab", "tablist", "toggle", "switch", "switcher", "segmented", "pill"})
PAGER_WORDS = frozenset({"pagination", "pager", "paging", "carousel", "slider"})
SPELLINGS = {"mo": "month", "yr": "year", "annual": "year", "annum": "year", "dai": "day", "wk": "week"}
SMALL_WORDS = frozenset({"the", "and", "with", "its", "of", "per", "for", "in", "on", "to", "every", "each", "all"})
PAST = frozenset({"archive", "archived", "past", "previous", "old", "legacy", "expired", "discontinued", "closed"})
PERIODS = frozenset({"day", "week", "month", "quarter", "year"})


@dataclass(frozen=True)
class View:
    """What one tab shows."""

    label: str
    records: list[Record]
    wording: frozenset[str]


@dataclass(frozen=True)
class Hints:
    """What can tell tabs apart."""

    labels: tuple[str, ...] = ()
    """The tabs that verified runs read."""
    goal: str = ""
    records: Sequence[Record] = ()
    wording: frozenset[str] = frozenset()


def tabs_around(snapshot: Snapshot, extraction: Extraction) -> list[Node]:
    """The nearest row of tabs that governs the records, or nothing."""
    data = _first_value(snapshot, extraction)
    if data is None:
        return []
    rows: dict[Node, list[Node]] = defaultdict(list)
    for control in controls_of(snapshot, before=data.index):
        holder = control.parent
        if holder is not None and control.tag != "summary":
            alone = len(holder.children) == 1 and holder.parent is not None
            rows[(holder.parent if alone else None) or holder].append(control)
    governing = [
        row for holder, row in rows.items() if _is_tab_row(holder, row) and _governs(snapshot, holder, row, data)
    ]
    return governing[-1] if governing else []


def is_tab(node: Node) -> bool:
    """Whether a control's own markup, or that of its row, calls it a tab."""
    named = node_words(node) | (node_words(node.parent) if node.parent else frozenset())
    return "data-tab" in node.attrs or bool(named & {"tab", "tablist"})


def selected(tabs: Sequence[Node]) -> str | None:
    """The label of the tab that is open, if the markup says."""
    return next((name_of(tab) for tab in tabs if is_on(tab)), None)


def same_label(one: str, other: str) -> bool:
    """Counts come and go: "Open (12)" is "Open (14)"."""
    return re.sub(r"\(\d+\)|\W", "", one).casefold() == re.sub(r"\(\d+\)|\W", "", other).casefold()


def wording_of(snapshot: Snapshot, extraction: Extraction) -> frozenset[str]:
    """The words that every record carries, such as "per month", and those of the heading above them."""
    texts = [terms(" ".join(node.text for node in row.nodes)) for row in extraction.rows[:10]]
    first = _first_value(snapshot, extraction)
    if first is None or len(texts) < 2:
        return frozenset()
    start = next((node for node in extraction.rows[0].nodes), first).index
    above = (node for node in reversed(snapshot.page.nodes[:start]) if node.tag in HEADINGS and not node.hidden)
    return frozenset.intersection(*texts) | terms(next((node.text for node in above), ""))


def terms(text: str) -> frozenset[str]:
    """Words and currency signs, with "monthly", "months" and "mo" as one."""
    found = (
        re.sub(r"(?<=...)(?:ly|(?<![us])s)$", "", word) for word in re.findall(r"[^\W\d_]{2,}|[$€£¥₹]", text.casefold())
    )
    return frozenset(SPELLINGS.get(word, word) for word in found) - SMALL_WORDS


def named_tab(tabs: Sequence[Node], hints: Hints) -> Node | None:
    """The one tab that verified runs read or, failing that, the one that the target names."""
    read = [tab for tab in tabs if any(same_label(name_of(tab), old) for old in hints.labels)]
    fits = {tab: _fit(name_of(tab), hints.goal) for tab in tabs}
    named = read or [tab for tab, fit in fits.items() if fit == max(fits.values()) > 0]
    return named[0] if len(named) == 1 else None


def contradicts(label: str, hints: Hints) -> bool:
    """Whether a tab's label says that it is not the one wanted: an archive, or another billing period."""
    if any(same_label(label, old) for old in hints.labels):
        return False
    said, goal = terms(label), terms(hints.goal)
    periods = goal & PERIODS or terms(" ".join(hints.labels)) & PERIODS or hints.wording & PERIODS
    return bool(said & PAST and not (goal | hints.wording) & PAST) or bool(
        said & PERIODS and periods and not said & periods
    )


def choose(views: Sequence[View], hints: Hints) -> tuple[View, str] | None:
    """The view that the target means and why, or None when nothing tells them apart."""
    tests: list[tuple[str, Callable[[View], float]]] = [
        ("verified runs read that tab", lambda view: any(same_label(view.label, old) for old in hints.labels)),
        ("the target names it", lambda view: _fit(view.label, hints.goal)),
        ("its label matches the last good page", lambda view: len(terms(view.label) & hints.wording)),
        # Before the old records are consulted, because an archive is where they go.
        ("the others are archives", lambda view: not terms(view.label) & PAST),
        ("it holds the last good records", lambda view: _overlap(view.records, hints.records) >= 0.5),
        ("it is worded like the last good page", lambda view: len(view.wording & hints.wording)),
        ("it shows everything", lambda view: all(_overlap(view.records, other.records) == 1 for other in views)),
    ]
    left, why = list(views), "no other tab shows different records"
    for reason, test in tests:
        if are_alike(left):
            break
        best = max(map(test, left))
        left, why = [view for view in left if test(view) == best], reason
    return (left[0], why) if are_alike(left) else None


def are_alike(views: Sequence[View]) -> bool:
    """Whether they show the same records, in whatever order."""
    return len({_fingerprints(view.records) for view in views}) == 1


def _fit(label: str, goal: str) -> float:
    """How much of a label the goal says. "Old plans" does not fit "every plan"."""
    said, wanted = terms(label), terms(goal)
    return 0.0 if (said - wanted) & (PAST | PERIODS) else len(said & wanted) / max(1, len(said))


def _overlap(records: Sequence[Record], wanted: Sequence[Record]) -> float:
    """The share of `wanted` that is among `records`."""
    return len(_fingerprints(records) & _fingerprints(wanted)) / max(1, len(_fingerprints(wanted)))


def _fingerprints(records: Sequence[Record]) -> frozenset[str]:
    return frozenset(json.dumps(record, sort_keys=True, default=str) for record in records)


def value_nodes(snapshot: Snapshot, extraction: Extraction) -> list[Node]:
    """The elements on the page that the first record was read from."""
    sources = (source for row in extraction.rows[:1] for found in row.sources.values() for source in found)
    return [snapshot.page.nodes[source.node] for source in sources if source.tree == "page"]


def _first_value(snapshot: Snapshot, extraction: Extraction) -> Node | None:
    """The last value of the first record: a product's title may stand above the tabs that hold its price."""
    return max(value_nodes(snapshot, extraction), key=lambda node: node.index, default=None)


def _is_tab_row(holder: Node, row: list[Node]) -> bool:
    if not 2 <= len(row) <= MOST_TABS or node_words(holder) & PAGER_WORDS:
        return False
    if any(name_of(tab).isdigit() and len(name_of(tab)) < 4 for tab in row):
        return False
    return sum(map(is_on, row)) == 1 or any(
        node_words(node) & TAB_WORDS or "data-tab" in node.attrs for node in (holder, *row)
    )


def _governs(snapshot: Snapshot, holder: Node, row: list[Node], data: Node) -> bool:
    panels = [panel for tab in row if (panel := panel_of(snapshot, tab))]
    if panels:
        return any(panel.contains(data) for panel in panels)
    return any(node.contains(data) for node in [holder, *holder.ancestors()][: REACH + 1])
