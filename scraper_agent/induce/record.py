"""The search on a page that is one record."""

from __future__ import annotations

from scraper_agent.extract.scopes import whole_page
from scraper_agent.induce.assignment import Assignment, assign
from scraper_agent.induce.examples import fit, is_given
from scraper_agent.induce.notation import noted
from scraper_agent.induce.page_locations import page_spots, written
from scraper_agent.induce.proposal import Proposal
from scraper_agent.induce.rating import Rated, rate
from scraper_agent.induce.search_spec import Brief, Wanted
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import FieldRule, Template


def propose_record(snapshot: Snapshot, brief: Brief) -> Proposal:
    shown = [wanted for wanted in brief.flat if brief.examples and is_given(wanted.field.of(brief.examples[0]))]
    taught = assign({wanted: _matching(snapshot, brief, wanted) for wanted in shown}, certain=True)
    found = assign_record(snapshot, brief, [wanted for wanted in brief.flat if wanted not in shown])
    winners = {wanted: winner for wanted, winner in (taught.winners | found.winners).items() if winner}
    rules = {wanted.field.name: _rule(snapshot, brief, wanted, winner) for wanted, winner in winners.items()}
    template = Template(fields={name: rule for name, rule in rules.items() if rule})
    score = sum(winner.score for winner in winners.values()) / max(1, len(brief.flat))
    return Proposal(template, score, taught.choices() + found.choices(), found.doubts())


def assign_record(snapshot: Snapshot, brief: Brief, fields: list[Wanted]) -> Assignment:
    scopes = [whole_page(snapshot)]
    return assign({wanted: rate(snapshot, brief, wanted, scopes, page_spots(snapshot, wanted)) for wanted in fields})


def _matching(snapshot: Snapshot, brief: Brief, wanted: Wanted) -> list[Rated]:
    example = wanted.field.of(brief.examples[0])
    graded = [
        (fit(snapshot, wanted.field, spot.found[0], example), spot) for spot in page_spots(snapshot, wanted, example)
    ]
    best = max((grade for grade, _ in graded), default=0)
    return rate(snapshot, brief, wanted, [whole_page(snapshot)], (spot for grade, spot in graded if grade == best > 0))


def _rule(snapshot: Snapshot, brief: Brief, wanted: Wanted, winner: Rated) -> FieldRule | None:
    given = dict(enumerate(filter(is_given, map(wanted.field.of, brief.examples[:1]))))
    for member in winner.members:
        if rule := written(snapshot, wanted.field, member.spot):
            winner.members.sort(key=lambda other: other is not member)
            member.spot.rule = noted(snapshot, wanted, rule, member.spot, given)
            return member.spot.rule
    return None
