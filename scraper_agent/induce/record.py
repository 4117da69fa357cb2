"""The search on a page that is one record."""

from __future__ import annotations

from dataclasses import replace

from scraper_agent.extract.scopes import whole_page
from scraper_agent.induce.assignment import CONTENDERS, Assignment, assign
from scraper_agent.induce.features import worth
from scraper_agent.induce.general_rules import GeneralRule, general_rules
from scraper_agent.induce.known_rules import count_votes, settled_option, voted_locations
from scraper_agent.induce.notation import noted
from scraper_agent.induce.page_locations import page_locations, written
from scraper_agent.induce.rating import LocationGroup, rate
from scraper_agent.induce.search_spec import FieldSpec, SearchSpec
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.subject import Subject
from scraper_agent.plan import FieldRule, Template
from scraper_agent.verify.candidate import RankedTemplate
from scraper_agent.verify.checks.agreement import check_not_by_chance
from scraper_agent.verify.checks.examples import is_given
from scraper_agent.verify.checks.own_box import is_of_another_item, was_apart
from scraper_agent.verify.verdict import Doubt

SHARED_PLACE = 2.0
"""What a rule loses for reading the very text that another field reads."""


def propose_record(snapshot: Snapshot, spec: SearchSpec) -> RankedTemplate:
    shown = [wanted for wanted in spec.flat if spec.examples and is_given(wanted.field.of(spec.examples[0]))]
    taught, doubts = _taught(snapshot, spec, shown)
    rest = [wanted for wanted in spec.flat if wanted not in shown]
    settled = {wanted: option for wanted in rest if (option := settled_option(snapshot, spec, wanted))}
    kept = Assignment({wanted: [option] for wanted, option in settled.items()}, dict(settled))
    found = assign_record(snapshot, spec, rest, settled)
    winners = {wanted: winner for wanted, winner in (taught.winners | found.winners | settled).items() if winner}
    rules = {
        wanted.field.name: wanted.rule if wanted in settled else _rule(snapshot, spec, wanted, winner)
        for wanted, winner in winners.items()
    }
    template = Template(fields={name: rule for name, rule in rules.items() if rule})
    score = sum(winner.score for winner in winners.values()) / max(1, len(spec.flat))
    return RankedTemplate(template, score, taught.choices() + kept.choices() + found.choices(), doubts + found.doubts())


def assign_record(
    snapshot: Snapshot, spec: SearchSpec, fields: list[FieldSpec], settled: dict[FieldSpec, LocationGroup] | None = None
) -> Assignment:
    """The fields that are `settled` are not searched for, and no other field may newly take their texts."""
    scopes, subject, options = [whole_page(snapshot)], Subject(snapshot.page.root), {}
    for wanted in (wanted for wanted in fields if wanted not in (settled or {})):
        locations = [*voted_locations(snapshot, spec, wanted), *page_locations(snapshot, wanted)]
        taken = {won.key for other, won in (settled or {}).items() if other.values != wanted.values}
        rated = rate(snapshot, spec, wanted, scopes, locations)
        rated = [option for option in rated if option.key not in taken or "in use" in option.signals]
        options[wanted] = _own_first(subject, wanted, count_votes(snapshot, spec, wanted, rated))
    return assign(options)


def _own_first(subject: Subject, wanted: FieldSpec, options: list[LocationGroup]) -> list[LocationGroup]:
    """Marks the options that stand only in other items' cards. That is slow to tell, so only the best are looked at.

    What the gate would refuse as another item's figure is no rival to the subject's own.
    """
    if wanted.appearance is None or wanted.field.many or was_apart(wanted.appearance):
        return options
    is_text = wanted.field.kind in ("text", "link") and not wanted.is_figure
    if wanted.is_figure:
        options = [one for one in options if not _is_only_in_teasers(one)] or options
    for option in (one for one in options[: 2 * CONTENDERS] if not {"teaser", "in use"} & worth(one.signals).keys()):
        places = ((one.appearance.address, one.location.nodes[0]) for one in option.members)
        if all(not address and is_of_another_item(subject, node, is_text=is_text) for address, node in places):
            option.add({"in another card": 1.0, "drawn twice": 0.0})
    return sorted(options, key=lambda option: -option.score)


def _is_only_in_teasers(option: LocationGroup) -> bool:
    return not option.signals.get("in use") and all("teaser" in one.appearance.traits for one in option.members)


def _taught(snapshot: Snapshot, spec: SearchSpec, fields: list[FieldSpec]) -> tuple[Assignment, list[Doubt]]:
    """The most general rule for each field of the example. The field with the best rule chooses first."""
    ranked = {wanted: general_rules(snapshot, spec, wanted, wanted.field.of(spec.examples[0])) for wanted in fields}
    chosen: dict[FieldSpec, GeneralRule] = {}
    for wanted in sorted(filter(ranked.get, fields), key=lambda wanted: -ranked[wanted][0].score):
        taken = {(one.node.index, one.place.location.key) for one in chosen.values()}
        chosen[wanted] = max(
            ranked[wanted],
            key=lambda one: one.score - SHARED_PLACE * ((one.node.index, one.place.location.key) in taken),
        )
    options = {wanted: [_option(chosen[wanted])] if wanted in chosen else [] for wanted in fields}
    doubts = [
        doubt
        for wanted, one in chosen.items()
        if not one.is_named
        for doubt in check_not_by_chance(
            wanted.field, one.rule, one.place.appearance, places=len({other.node for other in ranked[wanted]})
        )
    ]
    return Assignment(options, {wanted: next(iter(options[wanted]), None) for wanted in fields}), doubts


def _option(chosen: GeneralRule) -> LocationGroup:
    place = replace(chosen.place, location=replace(chosen.place.location, rule=chosen.rule))
    return LocationGroup([place], place.value | place.place, in_list=False)


def _rule(snapshot: Snapshot, spec: SearchSpec, wanted: FieldSpec, winner: LocationGroup) -> FieldRule | None:
    given = dict(enumerate(filter(is_given, map(wanted.field.of, spec.examples[:1]))))
    for member in winner.members:
        if rule := written(snapshot, wanted.field, member.location):
            winner.members.sort(key=lambda other: other is not member)
            member.location.rule = noted(snapshot, wanted, rule, member.location, given)
            return member.location.rule
    return None
