"""Keeping the units of all of a layout's pages in its profile, which is otherwise drawn from one of them.

So a job whose pages are partly in dollars and partly in euros is approved once. A unit is forgotten when a run reads
every page and none has it. Its return is then a change again.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from scraper_agent.target.shape import Shape
from scraper_agent.trial import Trial
from scraper_agent.verify.profile.appearance import appearance_of_rule, scopes_in
from scraper_agent.verify.profile.model import Profile
from scraper_agent.verify.profile.units import clash

Units = Mapping[str, Collection[str]]
"""By the name of the field."""


def with_new_units(profile: Profile, shape: Shape, page: Trial) -> Profile:
    """The profile with the page's units that it would refuse. They count only once a person approves the plan."""
    own = _units_of(profile)
    return _with_units(profile, {name: now for name, now in _shown(shape, page, own) if clash(own[name], now)})


def with_recurring_units(profile: Profile, known: Profile | None, shape: Shape, page: Trial) -> Profile:
    """The profile with the units of earlier runs that this page still has."""
    lost = _lost(profile, known)
    return _with_units(profile, {name: now & lost[name] for name, now in _shown(shape, page, lost)})


def with_known_units(profile: Profile, known: Profile | None) -> Profile:
    """The profile with all units of earlier runs, for the pages that this run has not verified."""
    return _with_units(profile, _lost(profile, known))


def has_lost_units(profile: Profile, known: Profile | None) -> bool:
    """Whether earlier runs had units that no page of this one has shown yet."""
    return bool(_lost(profile, known))


def _units_of(profile: Profile) -> dict[str, set[str]]:
    return {name: set(one.appearance.units) for name, one in profile.fields.items()}


def _lost(profile: Profile, known: Profile | None) -> dict[str, set[str]]:
    before = _units_of(known) if known else {}
    return {name: lost for name, own in _units_of(profile).items() if (lost := before.get(name, own) - own)}


def _shown(shape: Shape, page: Trial, names: Collection[str]) -> Iterator[tuple[str, set[str]]]:
    template, extraction = page.reading.template, page.reading.extraction
    for field in shape.fields:
        rule = template.fields.get(field.name) if field.name in names and extraction.rows else None
        if rule and (appearance := appearance_of_rule(page.page, field, rule, scopes_in(template, extraction))):
            yield field.name, set(appearance.units)


def _with_units(profile: Profile, added: Units) -> Profile:
    fields = dict(profile.fields)
    for name, units in added.items():
        old = fields[name].appearance
        appearance = replace(old, units=tuple(sorted({*old.units, *units})))
        fields[name] = fields[name].model_copy(update={"appearance": appearance})
    return profile.model_copy(update={"fields": fields}) if added else profile
