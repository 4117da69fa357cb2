"""What the plan's rule and the rules that agreed with it bring to a search of a page that is one record."""

from __future__ import annotations

from collections.abc import Iterator

from scraper_agent.extract.scopes import whole_page
from scraper_agent.induce.locations import ValueLocation
from scraper_agent.induce.rating import LocationGroup, ScoredLocation, location_in_use, rate
from scraper_agent.induce.search_spec import FieldSpec, SearchSpec
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.verify.checks.agreement import RuleReading, Vote, comparable, read_with, vote_on
from scraper_agent.verify.checks.same_place import is_vouched_for

MOST_VOTES = 1.5
"""The most that the vote counts for a value, in multiples of what the plan's own rule counts."""


def settled_option(snapshot: Snapshot, spec: SearchSpec, wanted: FieldSpec) -> LocationGroup | None:
    """What the plan reads, if the evidence leaves nothing to search for, however unlike the last value it is."""
    scopes = [whole_page(snapshot)]
    plan, vote = _vote(snapshot, spec, wanted)
    if plan is None or wanted.rule is None or wanted.appearance is None or spec.hidden:
        return None
    others = [comparable(value) for other in spec.flat if other.values != wanted.values for value in other.values]
    if comparable(plan.value) in others or location_in_use(snapshot, spec, wanted, scopes) is None:
        return None
    option = rate(snapshot, spec, wanted, scopes, [])[0]
    vouched = is_vouched_for(
        wanted.field, wanted.rule, wanted.appearance, option.appearance, plan, vote, wanted.is_figure
    )
    return option if vouched and wanted.language == snapshot.language else None


def voted_locations(snapshot: Snapshot, spec: SearchSpec, wanted: FieldSpec) -> Iterator[ValueLocation]:
    """The places that the agreeing rules read, which may be cut or trimmed in ways that no search would try."""
    yield from (ValueLocation(one.rule, [one.reading.found]) for one in _vote(snapshot, spec, wanted)[1].drawn)


def count_votes(
    snapshot: Snapshot, spec: SearchSpec, wanted: FieldSpec, options: list[LocationGroup]
) -> list[LocationGroup]:
    """The options, best first, once each drawn value has been credited with the rules that give it."""
    plan, vote = _vote(snapshot, spec, wanted)
    support = vote.weight_of(plan.value, plan.node) if plan else 1.0
    for option in options if plan or vote.drawn else ():
        values = option.location.values[0]
        value = values if wanted.field.many else values[0]
        if "in use" in option.signals or not any(map(_is_plainly_drawn, option.members)):
            continue
        voters = {one.rule: one.weight for one in vote.drawn if comparable(one.reading.value) == comparable(value)}
        if (weight := vote.weight_of(value)) and (plan or voters):
            option.add({"in use": spec.incumbent_weight * min(MOST_VOTES, weight / support)})
            option.members.sort(key=lambda member: -voters.get(member.location.rule, 0.0))
    return sorted(options, key=lambda option: -option.score)


def _is_plainly_drawn(member: ScoredLocation) -> bool:
    return not member.appearance.address and not any(map(member.place.get, ("hidden", "struck", "aside", "teaser")))


def _vote(snapshot: Snapshot, spec: SearchSpec, wanted: FieldSpec) -> tuple[RuleReading | None, Vote]:
    if wanted.field_profile is None or spec.template is None or spec.template.records is not None:
        return None, Vote()
    plan = read_with(snapshot, wanted.field, wanted.rule) if wanted.rule else None
    last = wanted.values[0] if wanted.values else None
    return plan, vote_on(snapshot, wanted.field, wanted.field_profile, last, plan)
