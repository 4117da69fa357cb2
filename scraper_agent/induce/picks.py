"""Turning what a search could not decide into multiple-choice questions. An answer is a candidate, never a value."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from scraper_agent.extract.fields import found_texts
from scraper_agent.extract.records import is_numeric
from scraper_agent.extract.scopes import record_scopes, whole_page
from scraper_agent.induce.lists import propose_lists
from scraper_agent.induce.locations import ValueLocation
from scraper_agent.induce.notation import with_notation
from scraper_agent.induce.page_locations import written
from scraper_agent.induce.record import assign_record
from scraper_agent.induce.search_spec import FieldSpec, search_spec_for
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import FieldRule, Template
from scraper_agent.target.model import Target
from scraper_agent.verify.candidate import Candidate, Choice, Option, RankedTemplate
from scraper_agent.verify.checks.picks import is_disqualified, is_supported
from scraper_agent.verify.checks.ranking import FIELD_LEAD, LIST_FLOOR, LIST_LEAD
from scraper_agent.verify.gate import verify_reading
from scraper_agent.verify.profile.appearance import spread_out
from scraper_agent.verify.profile.model import Profile
from scraper_agent.verify.verdict import RECORDS, Doubt

MOST_READINGS = 4


@dataclass(frozen=True)
class PickOption:
    """One possible answer to a question."""

    candidate: Candidate
    """Judged, and still bearing every doubt that the question is not about."""
    supported: bool
    """Whether the page alone gives it enough support, so that only its rival stood in its way."""


@dataclass(frozen=True)
class Question:
    """A choice that the search could not make: which list to read, or where to read one field."""

    subject: str
    """A field's name, or RECORDS."""
    readings: list[PickOption]
    is_tie: bool


class Picks:
    """Builds the questions about one snapshot, and a checked candidate for each answer."""

    def __init__(self, target: Target, snapshot: Snapshot, template: Template | None, profile: Profile | None) -> None:
        self.target, self.snapshot, self.profile = target, snapshot, profile
        self.spec = search_spec_for(target, template, profile, () if template else target.examples)

    def question(self, candidate: Candidate, asked: Collection[str]) -> Question | None:
        """The next near tie, or required field that was not found."""
        if RECORDS not in asked and _tie(candidate, RECORDS):
            return Question(RECORDS, list(self._lists(candidate)), is_tie=True)
        for wanted in self.spec.flat:
            name = wanted.field.name
            lacking = wanted.field.required and name not in candidate.template.fields
            if name not in asked and (lacking or _tie(candidate, name)):
                return Question(name, list(self._places(candidate, wanted)), is_tie=not lacking)
        return None

    def _lists(self, candidate: Candidate) -> Iterator[PickOption]:
        ranked_lists = list(propose_lists(self.snapshot, self.spec))
        seen = []
        for ranked in ranked_lists:
            doubts = [doubt for doubt in ranked.doubts if not _is_tie(doubt, RECORDS)]
            judged = self._judge(replace(ranked, doubts=doubts))
            near = ranked.score > ranked_lists[0].score - LIST_LEAD
            if near and judged.verdict.passed and judged.extraction.records not in seen:
                seen.append(judged.extraction.records)
                yield PickOption(judged, ranked.score >= LIST_FLOOR)

    def _places(self, candidate: Candidate, wanted: FieldSpec) -> Iterator[PickOption]:
        name, options = wanted.field.name, self._options(candidate, wanted)
        tie, best = _tie(candidate, name), max((option.score for option in options), default=0.0)
        of_its_values = self._judge(RankedTemplate(candidate.template, 0.0)).doubts
        doubts = [doubt for doubt in candidate.doubts if doubt != tie and doubt not in of_its_values]
        for option in options:
            if option.rule is None or is_disqualified(option):
                continue
            fields = {**candidate.template.fields, name: self._spelt(candidate.template, wanted, option.rule)}
            choice = Choice(name, option, tuple(other for other in options if other is not option))
            choices = [choice if old.field == name else old for old in candidate.choices]
            template = candidate.template.model_copy(update={"fields": fields})
            judged = self._judge(RankedTemplate(template, candidate.score, choices, list(doubts)))
            if any(name in row.sources for row in judged.extraction.rows):
                yield PickOption(judged, tie is not None and option.score > best - FIELD_LEAD and is_supported(option))

    def _options(self, candidate: Candidate, wanted: FieldSpec) -> list[Option]:
        if candidate.template.records is not None:
            choices = (choice for choice in candidate.choices if choice.field == wanted.field.name)
            return [option for choice in choices for option in (choice.winner, *choice.rivals) if option][
                :MOST_READINGS
            ]
        options = []
        for rated in assign_record(self.snapshot, self.spec, self.spec.flat).options[wanted][:MOST_READINGS]:
            rules = (written(self.snapshot, wanted.field, member.location) for member in rated.members)
            options.append(replace(rated.option(), rule=next(filter(None, rules), None)))
        return options

    def _spelt(self, template: Template, wanted: FieldSpec, rule: FieldRule) -> FieldRule:
        snapshot, field = self.snapshot, wanted.field
        if rule == template.fields.get(field.name):
            return rule
        scopes = record_scopes(snapshot, template.records) if template.records else [whole_page(snapshot)]
        found = [found_texts(snapshot, rule, scope, field.many, is_numeric(field)) for scope in spread_out(scopes, 300)]
        return with_notation(snapshot, field, rule, ValueLocation(rule, found), {})

    def _judge(self, ranked: RankedTemplate) -> Candidate:
        return verify_reading(self.target, ranked, self.snapshot, self.profile, self.spec.examples)


def _tie(candidate: Candidate, subject: str) -> Doubt | None:
    return next((doubt for doubt in candidate.doubts if _is_tie(doubt, subject)), None)


def _is_tie(doubt: Doubt, subject: str) -> bool:
    return doubt.kind == "tie" and doubt.field == subject
