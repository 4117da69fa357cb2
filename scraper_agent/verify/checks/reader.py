"""A model's reading as one kind of evidence: which doubts it settles, and what the page may hold against it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace

from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.checks.picks import is_disqualified
from scraper_agent.verify.verdict import RECORDS, Doubt, DoubtKind

OF_THE_SEARCH: frozenset[DoubtKind] = frozenset({"tie", "weak_evidence", "maybe_absent", "other_list"})
"""These say that the search cannot tell. They say nothing against the value."""
OF_A_TEXT: frozenset[DoubtKind] = OF_THE_SEARCH | {"misfit", "new_wording", "displaced"}
"""Beside a figure, new words may be a unit or a condition, which only a person can accept."""
FLOOR, FLOOR_FOR_FIGURES = -6.0, -2.0
"""The score below which the page says too much against a value for a reader to outweigh it."""


def with_reader(candidate: Candidate, read: Collection[str], figures: Collection[str]) -> Candidate:
    """The candidate, once a trusted model has given the same values for the fields in `read`, and perhaps RECORDS."""
    doubts = [
        doubt
        for doubt in candidate.doubts
        if doubt.field not in read or doubt.kind not in (OF_THE_SEARCH if doubt.field in figures else OF_A_TEXT)
    ]
    support = {name: [*kinds, "reader"] if name in read else kinds for name, kinds in candidate.support.items()}
    return replace(candidate, doubts=[*doubts, *_objections(candidate, read, figures)], support=support)


def _objections(candidate: Candidate, read: Collection[str], figures: Collection[str]) -> Iterator[Doubt]:
    for choice in candidate.choices:
        name, won = choice.field, choice.winner
        if won is None or name == RECORDS or name not in read:
            continue
        if is_disqualified(won) or won.signals.get("hidden", 0) < 0:
            yield Doubt("pick", f"the model reads {won.sample[:60]!r} as {name}, but the page marks it otherwise", name)
        elif won.score < (FLOOR_FOR_FIGURES if name in figures else FLOOR):
            yield Doubt("pick", f"only the model says that {won.sample[:60]!r} is {name}", name)
