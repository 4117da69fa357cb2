"""Choosing among the tabs of a page when several show a list like the wanted one."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from scraper_agent.target.shape import Record
from scraper_agent.verify.checks.tabs import PAST, goal_fit, same_label, terms
from scraper_agent.verify.task import TabHints


@dataclass(frozen=True)
class TabContent:
    """What one tab shows."""

    label: str
    records: list[Record]
    wording: frozenset[str]


def choose_tab(views: Sequence[TabContent], hints: TabHints) -> tuple[TabContent, str] | None:
    """The tab that the target means and the reason, or None if nothing tells the tabs apart."""
    tests: list[tuple[str, Callable[[TabContent], float]]] = [
        ("verified runs read that tab", lambda view: any(same_label(view.label, old) for old in hints.labels)),
        ("the target names it", lambda view: goal_fit(view.label, hints.goal)),
        ("its label matches the last good page", lambda view: len(terms(view.label) & hints.wording)),
        # This comes before the test of the old records, because those may have moved to an archive.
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


def are_alike(views: Sequence[TabContent]) -> bool:
    """Whether they show the same records, in whatever order."""
    return len({_fingerprints(view.records) for view in views}) == 1


def _overlap(records: Sequence[Record], wanted: Sequence[Record]) -> float:
    """The share of `wanted` that is among `records`."""
    return len(_fingerprints(records) & _fingerprints(wanted)) / max(1, len(_fingerprints(wanted)))


def _fingerprints(records: Sequence[Record]) -> frozenset[str]:
    return frozenset(json.dumps(record, sort_keys=True, default=str) for record in records)
