"""The search on a page that is one record."""

from __future__ import annotations

from scraper_agent.extract.scopes import whole_page
from scraper_agent.induce.assignment import Assignment, assign
from scraper_agent.induce.notation import noted
from scraper_agent.induce.page_locations import page_locations, written
from scraper_agent.induce.rating import LocationGroup, rate
from scraper_agent.induce.search_spec import FieldSpec, SearchSpec
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import FieldRule, Template
from scraper_agent.verify.candidate import RankedTemplate
from scraper_agent.verify.checks.examples import fit, is_given


def propose_record(snapshot: Snapshot, spec: SearchSpec) -> RankedTemplate:
    shown = [wanted for wanted in spec.flat if spec.examples and is_given(wanted.field.of(spec.examples[0]))]
    taught = assign({wanted: _matching(snapshot, spec, wanted) for wanted in shown}, certain=True)
    found = assign_record(snapshot, spec, [wanted for wanted in spec.flat if wanted not in shown])
    winners = {wanted: winner for wanted, winner in (taught.winners | found.winners).items() if winner}
    rules = {wanted.field.name: _rule(snapshot, spec, wanted, winner) for wanted, winner in winners.items()}
    template = Template(fields={name: rule for name, rule in rules.items() if rule})
    score = sum(winner.score for winner in winners.values()) / max(1, len(spec.flat))
    return RankedTemplate(template, score, taught.choices() + found.choices(), found.doubts())


def assign_record(snapshot: Snapshot, spec: SearchSpec, fields: list[FieldSpec]) -> Assignment:
    scopes = [whole_page(snapshot)]
    return assign({wanted: rate(snapshot, spec, wanted, scopes, page_locations(snapshot, wanted)) for wanted in fields})


def _matching(snapshot: Snapshot, spec: SearchSpec, wanted: FieldSpec) -> list[LocationGroup]:
    example = wanted.field.of(spec.examples[0])
    graded = [
        (fit(snapshot, wanted.field, location.found[0], example), location)
        for location in page_locations(snapshot, wanted, example)
    ]
    best = max((grade for grade, _ in graded), default=0)
    return rate(
        snapshot, spec, wanted, [whole_page(snapshot)], (location for grade, location in graded if grade == best > 0)
    )


def _rule(snapshot: Snapshot, spec: SearchSpec, wanted: FieldSpec, winner: LocationGroup) -> FieldRule | None:
    given = dict(enumerate(filter(is_given, map(wanted.field.of, spec.examples[:1]))))
    for member in winner.members:
        if rule := written(snapshot, wanted.field, member.location):
            winner.members.sort(key=lambda other: other is not member)
            member.location.rule = noted(snapshot, wanted, rule, member.location, given)
            return member.location.rule
    return None
