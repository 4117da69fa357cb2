"""Scoring a record's options again, for the fields of which only the schema is known.

A repair compares each option with the field's profile. With no profile and no example, the page's own structure has to
say what a value is. None of this evidence counts in a repair.
"""

from __future__ import annotations

from collections import defaultdict

from scraper_agent.extract.values.numbers import find_number
from scraper_agent.induce.features import worth
from scraper_agent.induce.price_weights import PRICE_WEIGHTS
from scraper_agent.induce.rating import LocationGroup, ScoredLocation
from scraper_agent.induce.search_spec import FieldSpec
from scraper_agent.induce.signals.amounts import PageAmount
from scraper_agent.induce.signals.prices import PriceSignals
from scraper_agent.induce.signals.schema_words import kinds_asked, schema_word_signals
from scraper_agent.page.subject import Subject
from scraper_agent.page.translations import price_kinds, translated
from scraper_agent.page.vocabulary import CONCEPTS, QUALIFIERS
from scraper_agent.page.words import words

RESCORED = 60
"""How many of a field's best options are scored again, unless it is a price."""
ANY_PRICE = CONCEPTS["price"] | words("product item offer value asking buy usd eur gbp")
"""Words in a field's name that do not make it another price than the subject's."""


def rescored(options: dict[FieldSpec, list[LocationGroup]]) -> dict[FieldSpec, list[LocationGroup]]:
    """The options for each field, best first."""
    unaided = [
        wanted
        for wanted, rated in options.items()
        if wanted.unaided and not wanted.field.many and rated and not rated[0].in_list
    ]
    if not unaided:
        return options
    locations = [member.location for wanted in unaided for option in options[wanted] for member in option.members]
    node = min(locations, key=lambda location: location.rule.source != "page").nodes[0]
    subject = Subject([node, *node.ancestors()][-1])
    again = {
        wanted: (_prices if _is_main_price(wanted, options[wanted]) else _others)(subject, wanted, options[wanted])
        for wanted in unaided
    }
    return options | {wanted: sorted(rated, key=lambda option: -option.score) for wanted, rated in again.items()}


def _is_main_price(wanted: FieldSpec, options: list[LocationGroup]) -> bool:
    """Whether a field asks for what the subject costs now, and not for its old price, its shipping or the like."""
    if "price" not in wanted.concepts or wanted.field.kind not in ("number", "integer", "text"):
        return False
    if wanted.name & QUALIFIERS or kinds_asked(wanted):
        return False
    rest = {word for word in wanted.name - ANY_PRICE if not price_kinds(word) and translated(word) != {"price"}}
    if rest != wanted.name:
        return not rest
    # Only the description calls it a price, so a value that has the field's own name comes first.
    looks = (member.appearance for option in options for member in option.members)
    return wanted.field.kind != "text" and not any(rest & (words(one.label) | set(one.words)) for one in looks)


def _prices(subject: Subject, wanted: FieldSpec, options: list[LocationGroup]) -> list[LocationGroup]:
    """One option for each amount that could be a price."""
    owners = {member: option for option in options for member in option.members}
    typed = {value for member in owners for value in member.location.values[0]}
    by_value: dict[float, list[PageAmount]] = defaultdict(list)
    for member in owners:
        if value := _amount_of(member, typed):
            by_value[value].append(PageAmount(member, value))
    prices = PriceSignals(subject, [amount for alike in by_value.values() for amount in alike])
    kept = []
    for value, alike in by_value.items():
        amounts, signals = prices.ranked(alike)
        members = [one.member for one in amounts]
        members = [one for one in members if wanted.field.kind == "text" or one.location.values[0] == [value]]
        if members:
            option = owners[members[0]]
            option.members, option.signals = [one for one in members if owners[one] is option], {}
            option.weights = PRICE_WEIGHTS
            option.add(signals)
            kept.append(option)
    return kept


def _amount_of(member: ScoredLocation, typed: set[object]) -> float:
    """The member's number, or 0. "1.299" counts as 1299 if another place on the page says 1299."""
    own, number = member.location.values[0][0], find_number(member.location.texts[0])
    larger = 0.0 if isinstance(number, str) else float(max(number.readings.values()))
    return larger if isinstance(own, str) or (larger and larger in typed) else float(own)


def _others(subject: Subject, wanted: FieldSpec, options: list[LocationGroup]) -> list[LocationGroup]:
    labelled = [option for option in options[RESCORED:] if any(one.appearance.firm_label for one in option.members)]
    kept = [*options[:RESCORED], *labelled]
    for option in kept:
        each = {member: schema_word_signals(subject, wanted, member) for member in option.members}
        best = max(each, key=lambda member: member.score + sum(worth(each[member]).values()))
        if any(map(each[best].get, ("label as in schema", "translated label", "of the kind asked"))):
            option.members.sort(key=lambda member: member is not best)
            option.add(best.value | best.place)
        option.add(each[best])
    return kept
