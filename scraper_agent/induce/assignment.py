"""Choosing a different location for each field, for all fields at once. A field may also be "absent"."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial

from munkres import Munkres
from rapidfuzz import fuzz

from scraper_agent.extract.records import is_numeric
from scraper_agent.extract.values.dates import find_dates
from scraper_agent.induce.features import WEIGHTS
from scraper_agent.induce.rating import LocationGroup
from scraper_agent.induce.search_spec import FieldSpec
from scraper_agent.induce.unaided import rescored
from scraper_agent.page.node import Node
from scraper_agent.verify.candidate import Choice
from scraper_agent.verify.checks.misfits import check_fit
from scraper_agent.verify.checks.ranking import (
    FIELD_LEAD,
    FIGURE_LEAD,
    check_absence,
    check_field_lead,
    check_support,
)
from scraper_agent.verify.verdict import Doubt

FieldOptions = dict[FieldSpec, list[LocationGroup]]
Winners = dict[FieldSpec, LocationGroup | None]
CONTENDERS = 8


@dataclass
class Assignment:
    """The scored options for each field, and the winner among them."""

    options: FieldOptions
    winners: Winners

    def choices(self) -> list[Choice]:
        return [
            Choice(
                wanted.field.name,
                winner.option() if winner else None,
                tuple(option.option() for option in self.options[wanted][:4] if option is not winner),
            )
            for wanted, winner in self.winners.items()
        ]

    def doubts(self) -> list[Doubt]:
        """What the checks in `verify` hold against each field's winner."""
        return [doubt for wanted in self.winners if (doubt := self._doubt(wanted))]

    def lead(self, wanted: FieldSpec) -> tuple[float, LocationGroup | None]:
        """How much worse the whole record would be without this field's winner, and what would take its place."""
        winner = self.winners[wanted]
        assert winner is not None
        others = [option for option in self.options[wanted] if not _says_the_same(option, winner)]
        second = _solve({**self.options, wanted: others})
        return _total(self.winners) - _total(second), second[wanted]

    def _best_free(self, wanted: FieldSpec) -> LocationGroup | None:
        """The field's best option that no field took."""
        taken = {won.key for won in self.winners.values() if won}
        return next((option for option in self.options[wanted] if option.key not in taken), None)

    def _doubt(self, wanted: FieldSpec) -> Doubt | None:
        field, winner = wanted.field, self.winners[wanted]
        if winner is None:
            return check_absence(field, wanted.appearance, self._best_free(wanted))
        if misfit := check_fit(field, wanted.appearance, winner, is_figure=wanted.is_figure):
            return misfit
        lead, rival = self.lead(wanted)
        runner_up = self._best_free(wanted) if rival is None and wanted.is_figure else None
        if runner_up is not None and winner.score - runner_up.score < FIGURE_LEAD:
            lead, rival = winner.score - runner_up.score, runner_up  # though it loses to "absent"
        close = check_field_lead(field, winner, rival, lead, is_figure=wanted.is_figure)
        return close or check_support(field, wanted.appearance, winner)


def assign(options: FieldOptions, certain: bool = False) -> Assignment:
    """`certain` is for options that match the user's examples: none of them can lose to "absent"."""
    options = options if certain else rescored(options)
    options = {wanted: _not_borrowing(wanted, rated[: 3 * CONTENDERS], options) for wanted, rated in options.items()}
    if certain:
        return Assignment(options, _solve(options, absent=-1000.0))
    first = _solve(options)
    for wanted, rated in options.items():
        for option in (option for option in rated if option.weights is WEIGHTS):
            option.add(_joint_signals(wanted, option, first, rated))
        rated.sort(key=lambda option: -option.score)
    return Assignment(options, _solve(options))


def _not_borrowing(wanted: FieldSpec, rated: list[LocationGroup], options: FieldOptions) -> list[LocationGroup]:
    """An optional column's options, less those that take a required field's text in the records that lack their own."""
    if wanted.field.required or wanted.field.kind != "text" or not (rated and rated[0].in_list):
        return rated
    bests = (its[0].location for other, its in options.items() if its and other.field.required and its[0].score > 0)
    taken = {pair for location in bests for found in location.found for pair in found}

    def borrows(option: LocationGroup) -> bool:
        shared = [found[0] in taken for found in option.location.found if found]
        return any(shared) and not all(shared)

    return [option for option in rated if not borrows(option)] or rated


def _solve(options: FieldOptions, absent: float = 0.0) -> Winners:
    best: dict[FieldSpec, dict[Hashable, LocationGroup]] = {}
    for wanted, rated in options.items():
        best[wanted] = {}
        for option in rated[:CONTENDERS]:
            if option.score > absent:
                best[wanted].setdefault(_slot(wanted, option, options, absent < 0), option)
    firsts = [next(iter(mine)) for mine in best.values() if mine]
    if len(set(firsts)) == len(firsts):
        return {wanted: next(iter(mine.values()), None) for wanted, mine in best.items()}
    slots = [*dict.fromkeys(slot for mine in best.values() for slot in mine), *range(len(best))]
    costs = [[-(mine[slot].score if slot in mine else absent) for slot in slots] for mine in best.values()]
    lowest = min(map(min, costs))
    chosen = dict(Munkres().compute([[round(100 * (cost - lowest)) for cost in row] for row in costs]))
    return {wanted: mine.get(slots[chosen[row]]) for row, (wanted, mine) in enumerate(best.items())}


def _slot(wanted: FieldSpec, option: LocationGroup, options: FieldOptions, certain: bool) -> Hashable:
    """What two fields cannot share, unless they held the same values before or nothing else matches."""
    twin = wanted.values and any(other is not wanted and other.values == wanted.values for other in options)
    if twin or (certain and len(options[wanted]) == 1):
        return wanted, option
    location = option.location
    if wanted.field.kind == "link":
        return location.key
    # A value, and the element around it that adds only a label, are one place.
    node, digits = location.nodes[0], re.sub(r"\D", "", location.nodes[0].text)
    while digits and node.parent and len(node.parent.text) < 80 and re.sub(r"\D", "", node.parent.text) == digits:
        node = node.parent
    return node.index, location.key


def _total(winners: Winners) -> float:
    return sum(winner.score for winner in winners.values() if winner)


def _joint_signals(
    wanted: FieldSpec, option: LocationGroup, winners: Winners, rivals: list[LocationGroup]
) -> dict[str, float]:
    """The signals that depend on the other fields' winners, or on this field's other options."""
    signals = _signals_from_winners(wanted, option, winners)
    if option.signals.get("no longer drawn") and wanted.field.many:
        signals["abridged"] = float(any(_abridges(option, other) for other in rivals))
    if option.in_list and not (wanted.field.required or wanted.field.many):
        signals["part of a set"] = float(any(_overlooks(option, other) for other in rivals[:4]))
    if option.signals.get("cut") and _shares_element(wanted, option, winners):
        signals["cut"] = option.signals["cut"] / 2  # two values in one text have to be cut apart
    if is_numeric(wanted.field) and not wanted.field.many:
        signals["part of a figure"] = float(any(_lacks_decimals_of(option, other) for other in rivals[:CONTENDERS]))
    if wanted.appearance and wanted.field.kind == "text" and not (wanted.field.many or option.in_list):
        signals["other trimming"] = float(any(_is_worse_trimming(option, other) for other in rivals[:4]))
    return signals


def _overlooks(option: LocationGroup, other: LocationGroup) -> bool:
    """Whether a rival has all of an option's values, and more of them with the field's old words."""
    is_even = not any(map(other.signals.get, ("uneven", "mixed labels", "unreadable")))
    is_worded = other.signals.get("same label", 0.0) > 0.9 and other.score > option.score - 2
    pairs = zip(option.key, other.key, strict=True)
    return is_even and is_worded and option.key != other.key and all(mine in ("", theirs) for mine, theirs in pairs)


def _shares_element(wanted: FieldSpec, option: LocationGroup, winners: Winners) -> bool:
    """Whether a piece of a text is read from the same element as another field's date or figure."""
    typed = (won for other, won in winners.items() if won and other.field.kind not in ("text", "link", "boolean"))
    node = option.location.nodes[0]
    return wanted.field.kind == "text" and option.in_list and any(won.location.nodes[0] is node for won in typed)


def _lacks_decimals_of(option: LocationGroup, other: LocationGroup) -> bool:
    """Whether a rival reads the same figures from the same elements or those around them, with more decimals."""
    mine, theirs = option.location, other.location
    records = zip(mine.found, theirs.found, mine.values, theirs.values, strict=True)
    pairs = [(a[0][0], b[0][0], part[0], whole[0]) for a, b, part, whole in records if part and whole]
    is_part = all(outer.contains(node) and 0 <= whole - part < 1 for node, outer, part, whole in pairs)
    return is_part and any(part != whole for *_, part, whole in pairs) and not other.signals.get("two figures as one")


def _is_worse_trimming(option: LocationGroup, other: LocationGroup) -> bool:
    """Whether a near rival is the same text with more or less around it, and is more like the last good value."""

    def unlikeness(one: LocationGroup) -> float:
        return one.signals.get("other length", 0.0) + one.signals.get("other marks", 0.0)

    short, long = sorted((option.key[0], other.key[0]), key=len)
    is_nested = short in long and 3 * len(short) > len(long)
    return is_nested and other.score > option.score - 1 and unlikeness(other) < unlikeness(option) - 1


def _signals_from_winners(wanted: FieldSpec, option: LocationGroup, winners: Winners) -> dict[str, float]:
    others = {other: winner for other, winner in winners.items() if winner and other is not wanted}
    if wanted.field.kind == "link":
        name = wanted.field_profile.partner if wanted.field_profile else None
        partners = [
            won for other, won in others.items() if other.field.name == name or (not name and "title" in other.concepts)
        ]
        wraps = (_wraps(member.location.nodes[0], won) for won in partners for member in option.members)
        return {"wraps its partner": float(any(wraps))}
    if wanted.field.kind != "text":
        # The same records, a strange label and not one of the old values: a new column, not the old one renamed.
        same_records = any(won.signals.get("remembered", 0.0) > 0.6 for won in others.values())
        recalled = option.signals.get("remembered number", 0.0) + option.signals.get("remembered", 0.0)
        strange = option.signals.get("strange label", 0.0) > 0.3 and option.signals.get("labelled", 0.0) < 1
        return {"new values": float(same_records and strange and not recalled)}
    held = (_holds(option, won) and not _held_before(wanted, other) for other, won in others.items())
    dates = (won for other, won in others.items() if other.field.kind in ("date", "datetime"))
    return {"holds another field": float(any(held) or any(_holds_date(wanted, option, won) for won in dates))}


def _abridges(stated: LocationGroup, drawn: LocationGroup) -> bool:
    """Whether JSON gives only a part of each item that the page shows, such as ingredients without their amounts."""
    parts, wholes = stated.location.texts, drawn.location.texts
    if (
        drawn.appearance.address
        or drawn.score < FIELD_LEAD
        or len(parts) < 3
        or not 0.8 < len(wholes) / len(parts) < 1.25
    ):
        return False
    return sum(part not in wholes and any(part in whole for whole in wholes) for part in parts) > 0.7 * len(parts)


def _wraps(link: Node, partner: LocationGroup) -> bool:
    return any(link.contains(node) or node.contains(link) for node in partner.location.nodes[:3])


def _holds(option: LocationGroup, other: LocationGroup) -> bool:
    return _in_most_records(option, other, lambda text, part: part != text and part in text)


def _holds_date(wanted: FieldSpec, option: LocationGroup, date: LocationGroup) -> bool:
    """Whether a text that had no date before has another field's, which is picked out of the same or a longer text."""
    has_date = partial(find_dates, language=date.location.rule.notation.language)
    if wanted.appearance is None or any(map(has_date, wanted.appearance.samples[:3])):
        return False
    return _in_most_records(option, date, lambda text, dated: text in dated and bool(has_date(text)))


def _in_most_records(option: LocationGroup, other: LocationGroup, holds: Callable[[str, str], bool]) -> bool:
    """Whether one's element lies in the other's, and `holds` is true of their texts."""
    pairs = [
        (mine[0], theirs[0])
        for mine, theirs in zip(option.location.found, other.location.found, strict=True)
        if mine and theirs
    ]
    inside = [
        (node.contains(inner) or inner.contains(node)) and holds(text, part) for (node, text), (inner, part) in pairs
    ]
    return sum(inside) > 0.7 * len(inside)


def _held_before(wanted: FieldSpec, other: FieldSpec) -> bool:
    return bool(wanted.appearance and other.appearance and other.appearance.samples[0] in wanted.appearance.samples[0])


def _says_the_same(one: LocationGroup, other: LocationGroup) -> bool:
    """Whether two options agree wherever both have a value, or are the same long text, tidier or not."""
    pairs = [(a, b) for a, b in zip(one.location.key, other.location.key, strict=True) if a and b]
    alike = (a == b or (min(len(a), len(b)) > 40 and fuzz.ratio(a, b) >= 85) for a, b in pairs)
    return bool(pairs) and all(alike)
