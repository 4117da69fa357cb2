"""A model's reading as one kind of evidence: which doubts it settles, and what the page may hold against it."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace

from scraper_agent.verify.candidate import Candidate, Option
from scraper_agent.verify.checks.picks import is_disqualified
from scraper_agent.verify.checks.ranking import FIGURE_LEAD
from scraper_agent.verify.profile.observed_values import ELLIPSES
from scraper_agent.verify.verdict import RECORDS, Doubt, DoubtKind

OF_THE_SEARCH: frozenset[DoubtKind] = frozenset({"tie", "weak_evidence", "maybe_absent", "other_list"})
"""These say that the search cannot tell. They say nothing against the value."""
OF_A_FIGURE: frozenset[DoubtKind] = OF_THE_SEARCH | {"reworded"}
"""Other new words beside a figure may be a unit or a condition, which only a person can accept."""
OF_A_KNOWN_FIGURE: frozenset[DoubtKind] = OF_A_FIGURE | {"misfit"}
"""A figure that its record had before may stand in an odd place."""
OF_A_TEXT = OF_A_KNOWN_FIGURE.union(("new_wording", "new_part", "displaced", "divided_list", "other_looks"))
FLOOR, FLOOR_FOR_FIGURES = -6.0, -2.0
"""The score below which the page says too much against a value for a reader to outweigh it."""


def with_reader(candidate: Candidate, read: Collection[str], figures: Collection[str]) -> Candidate:
    """The candidate, once a trusted model has given the same values for the fields in `read`, and perhaps RECORDS."""
    doubts = [
        doubt
        for doubt in candidate.doubts
        if doubt.field not in read
        or doubt.kind not in (_of_a_figure(candidate, doubt.field) if doubt.field in figures else OF_A_TEXT)
        or (doubt.kind == "misfit" and _is_cut_short(candidate, doubt.field))
    ]
    support = {name: [*kinds, "reader"] if name in read else kinds for name, kinds in candidate.support.items()}
    return replace(candidate, doubts=[*doubts, *_objections(candidate, read, figures)], support=support)


def _of_a_figure(candidate: Candidate, name: str | None) -> frozenset[DoubtKind]:
    return OF_A_KNOWN_FIGURE if "history" in candidate.support.get(name or "", ()) else OF_A_FIGURE


def _objections(candidate: Candidate, read: Collection[str], figures: Collection[str]) -> Iterator[Doubt]:
    for choice in candidate.choices:
        name, won = choice.field, choice.winner
        if won is None or name == RECORDS or name not in read:
            continue
        if is_disqualified(won) or won.signals.get("hidden", 0) < 0:
            yield Doubt("pick", f"the model reads {won.sample[:60]!r} as {name}, but the page marks it otherwise", name)
        elif other := next((one for one in choice.rivals if _is_unseen_rival(one, won)), None):
            message = f"the model reads {won.sample[:60]!r} as {name}, but the metadata says {other.sample[:60]!r}"
            yield Doubt("sources_part", message, name)
        elif won.score < (FLOOR_FOR_FIGURES if name in figures else FLOOR):
            yield Doubt("pick", f"only the model says that {won.sample[:60]!r} is {name}", name)


def _is_unseen_rival(rival: Option, won: Option) -> bool:
    """A reader sees no metadata, so it cannot decide between that and a value which is only drawn."""
    is_stated = [bool(one.signals.get("keyed") or one.signals.get("witness")) for one in (rival, won)]
    return is_stated == [True, False] and rival.score > max(0.0, won.score - FIGURE_LEAD)


def _is_cut_short(candidate: Candidate, name: str | None) -> bool:
    return any(str(record.get(name or "")).endswith(ELLIPSES) for record in candidate.extraction.records[:1])
