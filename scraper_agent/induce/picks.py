"""What a search could not decide, as questions with a few readings each. An answer is a reading, never a value."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from scraper_agent.extract.fields import found_texts
from scraper_agent.extract.records import is_numeric
from scraper_agent.extract.scopes import record_scopes, whole_page
from scraper_agent.induce.lists import propose_lists
from scraper_agent.induce.locations import Spot
from scraper_agent.induce.notation import with_notation
from scraper_agent.induce.page_locations import written
from scraper_agent.induce.proposal import Proposal
from scraper_agent.induce.record import assign_record
from scraper_agent.induce.search import judged
from scraper_agent.induce.search_spec import Wanted, brief_for
from scraper_agent.induce.weights import FIELD_LEAD, LIST_FLOOR, LIST_LEAD
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import FieldRule, Template
from scraper_agent.target.model import Target
from scraper_agent.verify.candidate import Candidate, Choice, Option
from scraper_agent.verify.profile.appearance import spread_out
from scraper_agent.verify.profile.model import Profile

RECORDS = "the records"
MOST_READINGS = 4
SUPPORT = 2 * FIELD_LEAD
"""The least score of an option that may be published on a tie-break."""
IDENTIFYING = ("named", "labelled", "same label", "same words", "remembered", "keyed", "witness", "still headline")
"""Signals that say what a value is. That it looks like a price does not: so does the cost of shipping."""
DISQUALIFYING = ("qualified", "unwanted label", "unwanted name", "struck", "other unit", "is a label")
WEAKENING = ("aside", "hidden", "misnamed", "miskeyed", "bystander", "dissenter", "one of several", "other label")


@dataclass(frozen=True)
class Reading:
    candidate: Candidate
    """Judged, and still bearing every doubt that the question is not about."""
    supported: bool
    """Whether the page alone gives it enough support, so that only its rival stood in its way."""


@dataclass(frozen=True)
class Question:
    subject: str
    """A field's name, or RECORDS."""
    readings: list[Reading]
    is_tie: bool


class Picks:
    def __init__(self, target: Target, snapshot: Snapshot, template: Template | None, profile: Profile | None) -> None:
        self.target, self.snapshot, self.profile = target, snapshot, profile
        self.brief = brief_for(target, template, profile, () if template else target.examples)

    def question(self, candidate: Candidate, asked: Collection[str]) -> Question | None:
        """The next near tie, or required field that was not found."""
        if RECORDS not in asked and _tie(candidate, RECORDS):
            return Question(RECORDS, list(self._lists(candidate)), is_tie=True)
        for wanted in self.brief.flat:
            name = wanted.field.name
            lacking = wanted.field.required and name not in candidate.template.fields
            if name not in asked and (lacking or _tie(candidate, name)):
                return Question(name, list(self._places(candidate, wanted)), is_tie=not lacking)
        return None

    def collisions(self, candidate: Candidate, picked: Collection[str]) -> list[str]:
        """Fields are picked one by one, so two might have been given one place."""
        rules = candidate.template.fields
        pairs = {tuple(sorted((a, b))) for a in picked for b in rules if a != b and rules.get(a) == rules[b]}
        return [f"{one} and {other} would be read from the same place" for one, other in sorted(pairs)]

    def _lists(self, candidate: Candidate) -> Iterator[Reading]:
        proposals = list(propose_lists(self.snapshot, self.brief))
        seen = []
        for proposal in proposals:
            doubts = [doubt for doubt in proposal.doubts if not doubt.startswith(f"{RECORDS} could be ")]
            judged = self._judge(replace(proposal, doubts=doubts))
            near = proposal.score > proposals[0].score - LIST_LEAD
            if near and judged.verdict.passed and judged.extraction.records not in seen:
                seen.append(judged.extraction.records)
                yield Reading(judged, proposal.score >= LIST_FLOOR)

    def _places(self, candidate: Candidate, wanted: Wanted) -> Iterator[Reading]:
        name, options = wanted.field.name, self._options(candidate, wanted)
        tie, best = _tie(candidate, name), max((option.score for option in options), default=0.0)
        of_its_values = self._judge(Proposal(candidate.template, 0.0)).doubts
        doubts = [doubt for doubt in candidate.doubts if doubt != tie and doubt not in of_its_values]
        for option in options:
            if option.rule is None or any(option.signals.get(signal, 0) < 0 for signal in DISQUALIFYING):
                continue
            fields = {**candidate.template.fields, name: self._spelt(candidate.template, wanted, option.rule)}
            choice = Choice(name, option, tuple(other for other in options if other is not option))
            choices = [choice if old.field == name else old for old in candidate.choices]
            template = candidate.template.model_copy(update={"fields": fields})
            judged = self._judge(Proposal(template, candidate.score, choices, list(doubts)))
            if any(name in row.sources for row in judged.extraction.rows):
                yield Reading(judged, tie is not None and option.score > best - FIELD_LEAD and _is_supported(option))

    def _options(self, candidate: Candidate, wanted: Wanted) -> list[Option]:
        if candidate.template.records is not None:
            choices = (choice for choice in candidate.choices if choice.field == wanted.field.name)
            return [option for choice in choices for option in (choice.winner, *choice.rivals) if option][
                :MOST_READINGS
            ]
        options = []
        for rated in assign_record(self.snapshot, self.brief, self.brief.flat).options[wanted][:MOST_READINGS]:
            rules = (written(self.snapshot, wanted.field, member.spot) for member in rated.members)
            options.append(replace(rated.option(), rule=next(filter(None, rules), None)))
        return options

    def _spelt(self, template: Template, wanted: Wanted, rule: FieldRule) -> FieldRule:
        snapshot, field = self.snapshot, wanted.field
        if rule == template.fields.get(field.name):
            return rule
        scopes = record_scopes(snapshot, template.records) if template.records else [whole_page(snapshot)]
        found = [found_texts(snapshot, rule, scope, field.many, is_numeric(field)) for scope in spread_out(scopes, 300)]
        return with_notation(snapshot, field, rule, Spot(rule, found), {})

    def _judge(self, proposal: Proposal) -> Candidate:
        return judged(self.target, self.snapshot, self.brief, self.profile, proposal)


def _tie(candidate: Candidate, subject: str) -> str | None:
    return next((doubt for doubt in candidate.doubts if doubt.startswith(f"{subject} could be ")), None)


def _is_supported(option: Option) -> bool:
    signals = option.signals
    identified = any(signals.get(name, 0) >= FIELD_LEAD for name in IDENTIFYING)
    return option.score >= SUPPORT and identified and not any(signals.get(name, 0) < 0 for name in WEAKENING)
