"""Giving each field its own place, jointly, with "absent" as a competitor."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

from munkres import Munkres
from rapidfuzz import fuzz

from scraper_agent.induce.rating import Rated
from scraper_agent.induce.search_spec import Wanted
from scraper_agent.induce.weights import ABSENT_LEAD, FIELD_LEAD, FIGURE_LEAD, SLENDER, TRIM_LEAD
from scraper_agent.page.node import Node
from scraper_agent.verify.candidate import Choice

Options = dict[Wanted, list[Rated]]
Winners = dict[Wanted, Rated | None]
CONTENDERS = 8


@dataclass
class Assignment:
    options: Options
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

    def doubts(self) -> list[str]:
        """A sentence for each field whose winner is not clearly ahead."""
        return [doubt for wanted in self.winners if (doubt := self._doubt(wanted))]

    def lead(self, wanted: Wanted) -> tuple[float, Rated | None]:
        """How much worse the whole record would be without this field's winner, and what would take its place."""
        winner = self.winners[wanted]
        assert winner is not None
        others = [option for option in self.options[wanted] if not _says_the_same(option, winner)]
        second = _solve({**self.options, wanted: others})
        return _total(self.winners) - _total(second), second[wanted]

    def _doubt(self, wanted: Wanted) -> str | None:
        name, winner = wanted.field.name, self.winners[wanted]
        if winner is None:
            taken = {won.spot.key for won in self.winners.values() if won}
            best = next((option for option in self.options[wanted] if option.spot.key not in taken), None)
            near = best is not None and wanted.memory and not wanted.field.required and best.score > -ABSENT_LEAD
            return f"{name} is gone, or else is now {best.option().sample[:60]!r}" if best and near else None
        if objection := _objection(wanted, winner):
            return objection
        lead, rival = self.lead(wanted)
        trimming = (
            rival is not None and wanted.field.kind == "text" and not wanted.is_figure and _is_trimming(winner, rival)
        )
        figures = rival is not None and wanted.is_figure
        if lead >= (TRIM_LEAD if trimming else FIGURE_LEAD if figures else FIELD_LEAD):
            return None
        mine = winner.option()
        if rival is None:
            return f"little says that {mine.sample[:60]!r} ({mine.where}) is {name}"
        theirs = rival.option()
        return f"{name} could be {mine.sample[:60]!r} ({mine.where}) or {theirs.sample[:60]!r} ({theirs.where})"


def assign(options: Options, certain: bool = False) -> Assignment:
    """`certain` is for options that match the user's examples: none of them can lose to "absent"."""
    options = {wanted: rated[: 3 * CONTENDERS] for wanted, rated in options.items()}
    if certain:
        return Assignment(options, _solve(options, absent=-1000.0))
    first = _solve(options)
    for wanted, rated in options.items():
        for option in rated:
            option.add(_joint_signals(wanted, option, first))
            if option.signals.get("no longer drawn") and wanted.field.many:
                option.add({"abridged": float(any(_abridges(option, other) for other in rated))})
        rated.sort(key=lambda option: -option.score)
    return Assignment(options, _solve(options))


def _objection(wanted: Wanted, winner: Rated) -> str | None:
    """What makes a winner doubtful however far ahead it is."""
    name, shows = wanted.field.name, defaultdict(float, winner.signals)
    if shows["hidden"] and "hidden" in winner.portrait.traits:
        return f"{name} was found only in a hidden part of the page"
    borrowed = shows["teaser"] or wanted.field.kind != "text" or shows["no longer headline"]
    if shows["aside"] and borrowed and not shows["drawn and stated"]:
        return f"{name} was found only in a side bar or the like"
    if shows["unwanted label"] or (shows["qualified"] and wanted.is_figure):
        label = winner.portrait.label or winner.spot.texts[0]
        return f"what would be read for {name} is labelled as something else: {label!r}"
    if shows["new values"]:
        return f"what would be read for {name} has a new label, and none of the values that these records had"
    if shows["mixed labels"]:
        return f"{name} would be read from under different labels in different records"
    old, shortened = wanted.portrait, ("...", "…")
    if (
        not winner.in_list
        and old
        and winner.spot.texts[0].endswith(shortened)
        and not old.samples[0].endswith(shortened)
    ):
        return f"what would be read for {name} is cut short"
    if winner.in_list or shows["keyed"] >= 0.7:
        return None
    vouched = max(shows["labelled"], shows["same label"]) >= 0.7 and winner.score > SLENDER
    if shows["bystander"] > 0.5 and not vouched:
        return f"what would be read for {name} was on the page before, as something else"
    if old and all(text.endswith(":") for text in winner.spot.texts) and not old.samples[0].endswith(":"):
        return f"what would be read for {name} is only labels"
    if (
        old
        and winner.score < SLENDER
        and old.form.has("capitalised") > 0.9
        and winner.portrait.form.has("one word") > old.form.has("one word") + 0.9
    ):
        return f"{name} was a name of several words, and would be the one word {winner.spot.texts[0]!r}"
    if (
        shows["mixed items"]
        or shows["other count"] > 1.2
        or (wanted.field.many and shows["compound"] and winner.score < SLENDER)
    ):
        return f"the items found for {name} are unlike the earlier ones in make or in number"
    return None


def _solve(options: Options, absent: float = 0.0) -> Winners:
    best: dict[Wanted, dict[Hashable, Rated]] = {}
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


def _slot(wanted: Wanted, option: Rated, options: Options, certain: bool) -> Hashable:
    """What two fields cannot share, unless they held the same values before or nothing else matches."""
    twin = wanted.values and any(other is not wanted and other.values == wanted.values for other in options)
    if twin or (certain and len(options[wanted]) == 1):
        return wanted, option
    spot = option.spot
    if wanted.field.kind == "link":
        return spot.key
    # A value, and the element around it that adds only a label, are one place.
    node, digits = spot.nodes[0], re.sub(r"\D", "", spot.nodes[0].text)
    while digits and node.parent and len(node.parent.text) < 80 and re.sub(r"\D", "", node.parent.text) == digits:
        node = node.parent
    return node.index, spot.key


def _total(winners: Winners) -> float:
    return sum(winner.score for winner in winners.values() if winner)


def _joint_signals(wanted: Wanted, option: Rated, winners: Winners) -> dict[str, float]:
    others = {other: winner for other, winner in winners.items() if winner and other is not wanted}
    if wanted.field.kind == "link":
        name = wanted.memory.partner if wanted.memory else None
        partners = [
            won for other, won in others.items() if other.field.name == name or (not name and "title" in other.concepts)
        ]
        wraps = (_wraps(member.spot.nodes[0], won) for won in partners for member in option.members)
        return {"wraps its partner": float(any(wraps))}
    if wanted.field.kind != "text":
        # The same records, a strange label and not one of the old values: a new column, not the old one renamed.
        same_records = any(won.signals.get("remembered", 0.0) > 0.6 for won in others.values())
        recalled = option.signals.get("remembered number", 0.0) + option.signals.get("remembered", 0.0)
        strange = option.signals.get("strange label", 0.0) > 0.3 and option.signals.get("labelled", 0.0) < 1
        return {"new values": float(same_records and strange and not recalled)}
    held = (_holds(option, won) and not _held_before(wanted, other) for other, won in others.items())
    return {"holds another field": float(any(held))}


def _abridges(stated: Rated, drawn: Rated) -> bool:
    """Whether JSON gives only a part of each item that the page shows, such as ingredients without their amounts."""
    parts, wholes = stated.spot.texts, drawn.spot.texts
    if (
        drawn.portrait.address
        or drawn.score < FIELD_LEAD
        or len(parts) < 3
        or not 0.8 < len(wholes) / len(parts) < 1.25
    ):
        return False
    return sum(part not in wholes and any(part in whole for whole in wholes) for part in parts) > 0.7 * len(parts)


def _wraps(link: Node, partner: Rated) -> bool:
    return any(link.contains(node) or node.contains(link) for node in partner.spot.nodes[:3])


def _holds(option: Rated, other: Rated) -> bool:
    pairs = [
        (mine[0], theirs[0])
        for mine, theirs in zip(option.spot.found, other.spot.found, strict=True)
        if mine and theirs
    ]
    inside = [
        (node.contains(inner) or inner.contains(node)) and part != text and part in text
        for (node, text), (inner, part) in pairs
    ]
    return sum(inside) > 0.7 * len(inside)


def _held_before(wanted: Wanted, other: Wanted) -> bool:
    return bool(wanted.portrait and other.portrait and other.portrait.samples[0] in wanted.portrait.samples[0])


def _is_trimming(winner: Rated, rival: Rated) -> bool:
    """Whether two options are one text with more or less around it, and the better is itself well supported."""
    pairs = [sorted(pair, key=len) for pair in zip(winner.spot.key, rival.spot.key, strict=True) if all(pair)]
    nested = sum(short in long and 2 * len(short) > len(long) for short, long in pairs)
    return winner.score > FIELD_LEAD and nested > 0.6 * len(pairs)


def _says_the_same(one: Rated, other: Rated) -> bool:
    """Whether two options agree wherever both have a value, or are the same long text, tidier or not."""
    pairs = [(a, b) for a, b in zip(one.spot.key, other.spot.key, strict=True) if a and b]
    alike = (a == b or (min(len(a), len(b)) > 40 and fuzz.ratio(a, b) >= 85) for a, b in pairs)
    return bool(pairs) and all(alike)
