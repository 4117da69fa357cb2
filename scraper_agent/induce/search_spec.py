"""What a search is looking for, and all that is known about it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from scraper_agent.page.translations import translated
from scraper_agent.page.vocabulary import CONCEPTS, asked_for, concepts_in, related
from scraper_agent.page.words import plain, words
from scraper_agent.plan import FieldRule, Template
from scraper_agent.target.model import Target
from scraper_agent.target.shape import Field, Record
from scraper_agent.verify.profile.appearance import Appearance
from scraper_agent.verify.profile.model import FieldProfile, ListProfile, Profile


@dataclass(frozen=True, eq=False)
class FieldSpec:
    """One field that a search looks for, and what is known about it."""

    field: Field
    name: frozenset[str]
    hints: frozenset[str]
    """Words of its description that no other field shares."""
    rivals: frozenset[str]
    """What the other fields are called."""
    field_profile: FieldProfile | None = None
    rule: FieldRule | None = None
    """How it was read until now."""
    values: tuple[Any, ...] = ()
    """What it held in the last verified run."""
    leads: bool = False
    """Whether it is the first text in the schema, which is usually what names the record."""
    language: str | None = None
    """The page's, in that run."""
    unaided: bool = False
    """Whether the schema is all that is known: there is no example of it, no rule and no profile."""

    @property
    def appearance(self) -> Appearance | None:
        return self.field_profile.appearance if self.field_profile else None

    @property
    def is_figure(self) -> bool:
        """Whether it is a number, or an amount of money that is kept as text."""
        if self.field.kind in ("number", "integer") or (self.unaided and "price" in self.concepts):
            return True
        return bool(self.appearance and self.appearance.form.has("currency") > 0.5)

    @cached_property
    def concepts(self) -> frozenset[str]:
        if not self.unaided:
            return concepts_in(self.name) or concepts_in(self.hints)
        named = concepts_in(self.name) or translated(" ".join(self.field.path))
        return named or concepts_in(self.hints) or translated(asked_for(self.field.description))

    @cached_property
    def synonyms(self) -> frozenset[str]:
        return self.name.union(*(CONCEPTS[concept] for concept in self.concepts))

    @cached_property
    def known(self) -> frozenset[str]:
        """Every word that has been used for this field."""
        old = self.appearance
        seen = frozenset(old.words) | words(f"{old.label} {old.cue} {old.address.replace('/', ' ')}") if old else set()
        units = words(" ".join(old.samples)) if old and self.field.kind not in ("text", "link") else frozenset()
        return self.synonyms | self.hints | related(frozenset(seen)) | units

    @cached_property
    def remembered(self) -> frozenset[str]:
        return frozenset(map(plain, self.appearance.samples)) if self.appearance else frozenset()


@dataclass(frozen=True)
class SearchSpec:
    """What a search looks for: the fields, the examples, and the template and profile in use."""

    wanted: tuple[FieldSpec, ...]
    examples: Sequence[Record] = ()
    goal: frozenset[str] = frozenset()
    template: Template | None = None
    """The one in use, whose findings compete with the rest."""
    listing: ListProfile | None = None
    other_texts: frozenset[int] = frozenset()
    field_profiles: Mapping[str, FieldProfile] = field(default_factory=dict)
    others: frozenset[int] = frozenset()
    incumbent_weight: float = 1.0
    """How much it counts that the template in use reads a value."""
    hidden: bool = False
    """Whether to look in hidden parts of the page as if they were shown."""
    are_quotes: bool = False
    """Whether the examples come from a model, and so do not overrule what the page says of a value."""

    @property
    def flat(self) -> list[FieldSpec]:
        """The fields that are values or arrays of values."""
        return [wanted for wanted in self.wanted if wanted.field.kind != "object"]

    def inside(self, array: FieldSpec) -> SearchSpec:
        """The spec for the items of an array of objects."""
        prefix = f"{array.field.name}[]"
        field_profiles = {
            name.removeprefix(prefix): one for name, one in self.field_profiles.items() if name.startswith(prefix)
        }
        examples = [item for example in self.examples for item in array.field.of(example) or []]
        before = [item for items in array.values for item in items]
        wanted = _wanted(array.field.members, field_profiles, array.rule.items if array.rule else None, before)
        return SearchSpec(wanted, examples[:6], array.name, field_profiles=field_profiles)


def search_spec_for(
    target: Target, template: Template | None = None, profile: Profile | None = None, examples: Sequence[Record] = ()
) -> SearchSpec:
    field_profiles = profile.fields if profile else {}
    wanted = _wanted(target.shape.fields, field_profiles, template, profile.records if profile else [])
    if template is None and profile is None:
        wanted = tuple(replace(one, unaided=all(one.field.of(shown) is None for shown in examples)) for one in wanted)
    return SearchSpec(
        tuple(replace(one, language=profile.language if profile else None) for one in wanted),
        examples,
        words(asked_for(target.goal)) | words(asked_for(target.shape.description)),
        template,
        profile.listing if profile else None,
        frozenset(profile.other_texts if profile else ()),
        field_profiles,
        frozenset(profile.others if profile else ()),
    )


def _wanted(
    fields: Sequence[Field], field_profiles: Mapping[str, FieldProfile], template: Template | None, before: list[Record]
) -> tuple[FieldSpec, ...]:
    names = [words(" ".join(one.path)) or frozenset({one.path[-1].casefold()}) for one in fields]
    described = [words(asked_for(one.description)) for one in fields]
    uses = Counter(word for name, hints in zip(names, described, strict=True) for word in name | hints)
    return tuple(
        FieldSpec(
            one,
            name,
            frozenset(word for word in hints - name if uses[word] == 1 and len(word) > 2),
            frozenset().union(*names) - name,
            field_profiles.get(one.name),
            template.fields.get(one.name) if template else None,
            tuple(value for record in before if (value := one.of(record)) is not None),
            one is next((text for text in fields if text.kind == "text" and not text.many), None),
        )
        for one, name, hints in zip(fields, names, described, strict=True)
    )
