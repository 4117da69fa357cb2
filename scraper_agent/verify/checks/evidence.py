"""Weighing the evidence for a reading that passes the checks: for each of its values, and for its page."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from scraper_agent.extract.result import Extraction
from scraper_agent.extract.scopes import Scope
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.vocabulary import asked_for
from scraper_agent.page.words import signature
from scraper_agent.plan import Template
from scraper_agent.target.model import Target
from scraper_agent.target.shape import Field, Record
from scraper_agent.verify.checks.agreement import confirmed_fields
from scraper_agent.verify.checks.columns import check_dated_header, check_relabelled, check_shared, check_swapped
from scraper_agent.verify.checks.continuity import is_same_item, paired
from scraper_agent.verify.checks.first_reading import check_borrowed, check_first_reading
from scraper_agent.verify.checks.history import check_day_and_month, check_moves, check_stand_ins
from scraper_agent.verify.checks.list_place import check_list_place, check_not_a_teaser
from scraper_agent.verify.checks.notices import (
    check_figures_under,
    check_not_said_empty,
    check_said_empty,
    check_stated_currency,
    check_suggestions,
    new_notices,
)
from scraper_agent.verify.checks.own_box import check_own_box
from scraper_agent.verify.checks.page import template_fingerprint
from scraper_agent.verify.checks.structured_sources import check_structured_sources
from scraper_agent.verify.checks.sum_rows import check_sum_rows
from scraper_agent.verify.checks.values import ValueCheck
from scraper_agent.verify.profile.appearance import Appearance, scopes_in
from scraper_agent.verify.profile.evidence import evidence_of, goes_on, subject_of, word_marks
from scraper_agent.verify.profile.list_context import is_drawn_list
from scraper_agent.verify.profile.model import EvidenceProfile, Profile, WordingProfile
from scraper_agent.verify.profile.notices import notices
from scraper_agent.verify.profile.observed_values import ObservedFields, ObservedValue, observe, unlike
from scraper_agent.verify.profile.skeleton import skeleton_of
from scraper_agent.verify.profile.surroundings import words_in
from scraper_agent.verify.verdict import RECORDS, Doubt, SupportKind


@dataclass
class Weighing:
    """A reading, and all that it is compared with."""

    target: Target
    template: Template
    snapshot: Snapshot
    extraction: Extraction
    profile: Profile | None
    examples: Sequence[Record] = ()
    found_by: Mapping[str, frozenset[SupportKind]] | None = None
    """What a search found for each field. None for a replay."""
    is_first_run: bool = False

    def doubts(self) -> Iterator[Doubt]:
        shape, profile = self.target.shape, self.profile
        if profile is None or (self.is_first_run and profile.evidence):
            yield from check_first_reading(self.target, self.columns, self.examples, profile)
            shown = [any(example.items() <= record.items() for example in self.examples) for record in self._records]
            yield from check_sum_rows(shape, self.extraction, shown)
            return
        yield from self._against_history(profile)
        yield from self._differing_sources
        yield from check_swapped(self.columns, profile.records, self._records)
        yield from check_shared(self.columns, profile.records)
        if profile.evidence is None:
            yield from check_borrowed(self.columns, profile.borrowed)
            return
        if profile.evidence.goes_on and not goes_on(self.snapshot, self.extraction):
            yield Doubt("cut_off", "the page ends with its data, and may be cut off; before, more followed", RECORDS)
        for check in self._checks.values():
            yield from check.doubts()
            yield from check_dated_header(check.values[0])
            yield from check_stated_currency(self.snapshot, check, profile.evidence) if self._same_template else ()
        for field in (field for field in shape.fields if field.name in self.template.fields):
            yield from check_relabelled(field, self.template.fields[field.name], self._scopes, self._records)
        yield from check_sum_rows(shape, self.extraction, self._known)
        if is_drawn_list(self._scopes):
            is_grouped = any(rule.heading for rule in self.template.fields.values())
            place = check_list_place(self.snapshot, self._scopes, profile, self._known, one_page=self.target.pages == 1)
            yield from (doubt for doubt in place if doubt.kind == "miscount" or not is_grouped)
            yield from self._notices(profile, profile.evidence)
            if self._same_template and self.target.pages == 1 and 2 * sum(self._known) >= len(self._known):
                yield from check_not_a_teaser(self.snapshot, self._scopes, profile)
        elif self.template.records is None:
            yield from check_own_box(
                self.snapshot, self.columns, profile, self._confirmed, has_old_skeleton=self._has_old_skeleton
            )

    def support(self) -> dict[str, list[SupportKind]]:
        """What shows, for each field, that its values are the same thing as before."""
        read = (
            field for field in self.target.shape.fields if any(field.name in r.sources for r in self.extraction.rows)
        )
        return {field.name: sorted(self._support(field)) for field in read}

    @cached_property
    def columns(self) -> ObservedFields:
        return observe(self.target.shape, self.template, self.snapshot, self.extraction)

    @cached_property
    def seen(self) -> EvidenceProfile:
        """What this page adds to the profile, once it is verified or approved."""
        seen = evidence_of(self.snapshot, self.extraction, self._scopes, self.columns)
        return seen.model_copy(update={"differing": tuple(doubt.field for doubt in self._differing_sources)})

    @cached_property
    def _differing_sources(self) -> list[Doubt]:
        profile = self.profile
        if profile is None or self.template.records is not None or not self._same_template:
            return []
        allowed, last = profile.evidence.differing if profile.evidence else (), next(iter(self._last.values()), {})
        return [
            doubt
            for name, values in self.columns.items()
            if values and name in profile.fields and name not in allowed
            for doubt in check_structured_sources(values[0], profile.fields[name], values[0].field.of(last))
        ]

    def _notices(self, profile: Profile, evidence: EvidenceProfile) -> Iterator[Doubt]:
        found = notices(self.snapshot, self._scopes)
        new = new_notices(self.snapshot, found, evidence)
        is_same_page = self._same_template and evidence.subject == subject_of(self.snapshot)
        are_named = any(isinstance(one, str) for record in profile.records for one in record.values())
        if are_named and 2 * sum(self._known) < len(self._known) and (doubts := list(check_said_empty(new))):
            yield from doubts
        elif are_named and not any(self._known):
            yield from check_suggestions(found, new, evidence) if is_same_page else ()
            yield from () if self._same_template else check_not_said_empty(self.snapshot, self._scopes, profile)
        for check in self._checks.values() if is_same_page else ():
            yield from check_figures_under(new, check, evidence)

    def _support(self, field: Field) -> set[SupportKind]:
        kinds: set[SupportKind] = set((self.found_by or {}).get(field.name, ()))
        if self.profile is None:
            is_given = self.target.selectors is not None and field.name in self.target.selectors.fields
            return kinds | ({"user"} if is_given or any(field.of(one) is not None for one in self.examples) else set())
        check = self._checks.get(field.name)
        holds: dict[SupportKind, object] = {
            "place": self._same_template,
            "wording": check and check.known.words and not check.has_new_wording,
            "agreement": field.name in self._confirmed or (check and check.known.echoes and self._same_template),
            "history": check and any(map(check.is_as_before, check.values)),
            "no_rival": check
            and check.values[0].is_figure
            and not any(one.second_figures for one in unlike(check.values)),
        }
        return kinds | {kind for kind, held in holds.items() if held}

    @cached_property
    def _checks(self) -> dict[str, ValueCheck]:
        checks, profile = {}, self.profile
        for name, values in self.columns.items():
            if profile and profile.evidence and values and name in profile.evidence.fields:
                field, old = values[0].field, profile.fields.get(name)
                checks[name] = ValueCheck(
                    field,
                    values,
                    self._with_goal(profile.evidence.fields[name]),
                    earlier=[one for record in profile.records if (one := field.of(record)) is not None],
                    last={key: one for key, record in self._last.items() if (one := field.of(record)) is not None},
                    same_markup=self._same_template
                    or (old is not None and self._is_in_place(values[0], old.appearance)),
                    is_confirmed=name in self._confirmed,
                    said=(*_words_of(old.appearance), *field.path) if old and not self._same_template else (),
                )
        return checks

    def _is_in_place(self, value: ObservedValue, before: Appearance) -> bool:
        """An element with no class is known by the markup around it. A label may be reworded in the same markup."""
        return _is_in(value.node, before) or (value.is_figure and not before.firm_label and self._has_old_skeleton)

    @cached_property
    def _has_old_skeleton(self) -> bool:
        return self.profile is not None and skeleton_of(self.snapshot, self.extraction) <= set(self.profile.skeleton)

    def _with_goal(self, known: WordingProfile) -> WordingProfile:
        """A redesign may spell out what the goal asks for, as "Price in Germany" does."""
        said = () if self._same_template else words_in(asked_for(self.target.goal or ""))
        marks = [mark for word in said for mark in word_marks(word)]
        return known.model_copy(update={"words": (*known.words, *marks)}) if marks else known

    @cached_property
    def _confirmed(self) -> set[str]:
        """The fields whose value another source on the page gives too."""
        found = {name for name, kinds in (self.found_by or {}).items() if "agreement" in kinds}
        if self.profile is None:
            return found
        return found | confirmed_fields(self.target.shape.fields, self.snapshot, self.extraction, self.profile)

    @cached_property
    def _last(self) -> dict[int, Record]:
        """Each record as the last verified run had it, by the `id` of today's."""
        if self.profile is None:
            return {}
        before, evidence = self.profile.records, self.profile.evidence
        pairs = paired(self.target.shape, before, self._records)
        if self.template.records is None and evidence is not None:
            is_named = any(field.kind in ("text", "link") and not field.many for field in self.target.shape.fields)
            pairs = pairs if is_named else list(zip(before, self._records, strict=False))
            pairs = pairs if evidence.subject == subject_of(self.snapshot) else []
        return {id(new): old for old, new in pairs}

    @cached_property
    def _known(self) -> list[bool]:
        """For each record, whether the last verified run had that very item."""
        shape, last = self.target.shape, self._last
        return [id(new) in last and is_same_item(shape, last[id(new)], new) for new in self._records]

    def _against_history(self, profile: Profile) -> Iterator[Doubt]:
        known = [(self._last[id(new)], new) for new in self._records if id(new) in self._last]
        for field in self.target.shape.fields:
            pairs = [(field.of(old), field.of(new)) for old, new in known]
            yield from check_moves(field, pairs, self.columns.get(field.name, ()), same_template=self._same_template)
            yield from check_stand_ins(field, pairs, [field.of(record) for record in profile.records])
            yield from check_day_and_month(field, pairs)

    @cached_property
    def _same_template(self) -> bool:
        return self.profile is not None and self.profile.template == template_fingerprint(self.template)

    @cached_property
    def _scopes(self) -> list[Scope]:
        return scopes_in(self.template, self.extraction)

    @cached_property
    def _records(self) -> list[Record]:
        return self.extraction.records


def _words_of(before: Appearance) -> tuple[str, ...]:
    return words_in(" ".join([before.label, before.cue, *before.samples[:3]]).casefold())


def _is_in(node: Node, before: Appearance) -> bool:
    """Whether a value is still in the element that held it, known by its class, or in a part of that element."""
    return any(one.classes and signature(one) == before.signature for one in (node, *islice(node.ancestors(), 1)))
