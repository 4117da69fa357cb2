"""Scoring a field's locations. Those that give the same values are one option, and share their evidence."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from scraper_agent.extract.describe import describe_rule
from scraper_agent.extract.fields import found_texts
from scraper_agent.extract.records import is_numeric
from scraper_agent.extract.scopes import Scope
from scraper_agent.induce.features import OVERRULED_BY_EXAMPLES, WEIGHTS, Signals, worth
from scraper_agent.induce.locations import ValueLocation, typed
from scraper_agent.induce.search_spec import FieldSpec, SearchSpec
from scraper_agent.induce.signals.drawn import drawn_signals
from scraper_agent.induce.signals.sets import array_signals, column_signals
from scraper_agent.induce.signals.stated import stated_signals
from scraper_agent.induce.signals.values import value_signals
from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import plain
from scraper_agent.verify.candidate import Option
from scraper_agent.verify.profile.appearance import Appearance, appearance_of
from scraper_agent.verify.profile.value_pattern import log_length

MAX_MEMBERS = 12


@dataclass(eq=False)
class ScoredLocation:
    """A location, with the signals from its values and its place on the page, and its score."""

    location: ValueLocation
    appearance: Appearance
    value: Signals
    place: Signals
    standing: float
    """What its place is worth."""
    score: float


@dataclass(eq=False)
class LocationGroup:
    """The locations that give the same values. They compete as one option for a field."""

    members: list[ScoredLocation]
    """In the order in which they should be tried for the plan."""
    signals: Signals
    in_list: bool
    score: float = 0.0
    weights: Mapping[str, float] = field(default_factory=lambda: WEIGHTS)

    def __post_init__(self) -> None:
        self.add({})

    def add(self, signals: Signals) -> None:
        self.signals |= signals
        self.score = sum(worth(self.signals, self.weights).values())

    @property
    def location(self) -> ValueLocation:
        return self.members[0].location

    @property
    def appearance(self) -> Appearance:
        return self.members[0].appearance

    @property
    def texts(self) -> Sequence[str]:
        return self.location.texts

    @property
    def key(self) -> tuple[str, ...]:
        return self.location.key

    def option(self) -> Option:
        rule, appearance = self.location.rule, self.appearance
        written = bool(rule.selector or rule.column or rule.label or self.in_list)
        where = describe_rule(rule) if written else appearance.address or repr(self.location.nodes[0])
        signals = {name: round(value, 2) for name, value in worth(self.signals, self.weights).items()}
        sample = " | ".join(appearance.samples[:3])[:200]
        return Option(where, sample, round(self.score, 2), signals, rule if written else None)


def rate(
    snapshot: Snapshot, spec: SearchSpec, wanted: FieldSpec, scopes: list[Scope], locations: Iterable[ValueLocation]
) -> list[LocationGroup]:
    """The options for one field, best first."""
    in_list = scopes[0].layout != "page"
    incumbent = location_in_use(snapshot, spec, wanted, scopes)
    clusters: dict[tuple[str, ...], list[ValueLocation]] = defaultdict(list)
    if incumbent:
        clusters[incumbent.key].append(incumbent)
    for location in locations:
        if _is_plausible(wanted, location) and typed(snapshot, wanted.field, location):
            clusters[location.key].append(location)
    options = []
    for key, alike in clusters.items():
        tried = sorted(alike, key=_plainness)[:3] if in_list else _fairly(alike)
        members = [scored_location(snapshot, spec, wanted, scopes, location) for location in tried]
        option = _best_alone(members) if in_list else _pooled(wanted, members)
        if incumbent and key == incumbent.key:
            option.add({"in use": 0.0 if option.signals.get("intruder") else spec.incumbent_weight})
            # Keeping the rule that works spares the plan a needless change.
            option.members.sort(key=lambda member: not (member.location is incumbent and member.standing > -1))
        options.append(option)
    return sorted(options, key=lambda option: -option.score)


def location_in_use(
    snapshot: Snapshot, spec: SearchSpec, wanted: FieldSpec, scopes: list[Scope]
) -> ValueLocation | None:
    rule, field = wanted.rule, wanted.field
    if rule is None or spec.template is None or (spec.template.records is None) != (scopes[0].layout == "page"):
        return None
    found = [found_texts(snapshot, rule, scope, field.many, is_numeric(field)) for scope in scopes]
    return typed(snapshot, field, ValueLocation(rule, found, alternatives=lambda: [rule])) if any(found) else None


def _is_plausible(wanted: FieldSpec, location: ValueLocation) -> bool:
    """A cheap first filter, because building an appearance is slow."""
    old = wanted.appearance
    if old is None or wanted.field.kind != "text" or wanted.field.markdown:
        return True
    texts = location.texts[:10]
    length = sum(map(log_length, texts)) / len(texts)
    return abs(length - old.form.length) < 2.0 + old.form.spread


def _plainness(location: ValueLocation) -> tuple[int, bool, bool, float]:
    unread = len(location.texts) - sum(map(len, location.values))
    return unread, location.rule.cut is not None, location.rule.read.startswith("@"), location.price


def _fairly(locations: list[ValueLocation]) -> list[ValueLocation]:
    drawn = [location for location in locations if location.rule.source == "page"]
    return (
        drawn[: 2 * MAX_MEMBERS] + [location for location in locations if location.rule.source == "data"][:MAX_MEMBERS]
    )


def scored_location(
    snapshot: Snapshot, spec: SearchSpec, wanted: FieldSpec, scopes: list[Scope], location: ValueLocation
) -> ScoredLocation:
    in_list = scopes[0].layout != "page"
    appearance = location.appearance = location.appearance or appearance_of(
        snapshot, wanted.field, location.rule.read, scopes, location.found
    )
    value = {
        "a column" if in_list else "one record": 1.0,
        **value_signals(spec, wanted, location, appearance, in_list=in_list),
    }
    place = (
        stated_signals(wanted, location, appearance)
        if appearance.address
        else drawn_signals(spec, wanted, location, appearance)
    )
    if not in_list and _is_cut_as_before(wanted, location):
        place |= {"same label": 1.0, "cut": 0.0}
    if in_list:
        place |= column_signals(snapshot, wanted, location, appearance, scopes)
    elif wanted.field.many and not appearance.address:
        place |= array_signals(location)
    if in_list and not spec.are_quotes and any(wanted.field.of(example) is not None for example in spec.examples):
        value, place = ({n: s for n, s in one.items() if n not in OVERRULED_BY_EXAMPLES} for one in (value, place))
    if not in_list and "remembered" in value and _is_another_item(snapshot, spec):
        # What two items share is as likely to be the site's own name.
        value |= {"remembered": 0.3 * value["remembered"], "remembered at length": 0.0}
    if not in_list and wanted.appearance and wanted.field.kind == "text" and not value.get("remembered"):
        value["the site's name"] = float(plain(location.texts[0]) in regions_of(snapshot).site_names)
    standing = sum(worth(place).values())
    return ScoredLocation(location, appearance, value, place, standing, standing + sum(worth(value).values()))


def _is_cut_as_before(wanted: FieldSpec, location: ValueLocation) -> bool:
    """Whether the words that the plan's regex looks for stand around the value, and so serve as its label."""
    cut = location.rule.cut
    is_worded = cut is not None and re.search(r"(?<!\\)[^\W\d_]{2}", cut.regex or "") is not None
    return is_worded and wanted.rule is not None and wanted.rule.cut == cut


def _is_another_item(snapshot: Snapshot, spec: SearchSpec) -> bool:
    """Whether a field used to be the page's headline, and the headline is now another."""
    headline = regions_of(snapshot).landmarks.get("headline")
    titles = [wanted for wanted in spec.wanted if wanted.appearance and "headline" in wanted.appearance.traits]
    if not headline or not titles or headline in titles[0].remembered:
        return False
    # A design may give the main heading to the site's name. The page's title then still names the old subject.
    return not any(old in plain(snapshot.title) and old not in headline for old in titles[0].remembered)


def _best_alone(members: list[ScoredLocation]) -> LocationGroup:
    members.sort(key=lambda member: -member.score)
    best = members[0]
    if best.location.rule.read.startswith(
        "@"
    ):  # a slug says the same as a title, but does not spell it as the page does
        members.sort(
            key=lambda member: member.location.rule.read != "text" or member.location.values == best.location.values
        )
    return LocationGroup(members, best.value | best.place, in_list=True)


def _pooled(wanted: FieldSpec, members: list[ScoredLocation]) -> LocationGroup:
    """The best visible location and the best in structured data support each other.

    Neither counts against the other.
    """
    members.sort(key=lambda member: -member.score)
    drawn = next((member for member in members if not member.appearance.address), None)
    stated = [member for member in members if member.appearance.address]
    signals = members[0].value | members[0].place
    for other in (drawn, *stated[:1]):
        if other is not None and other.standing > 0:
            signals |= other.place
    # Stated text is often shortened or padded for search engines. Stated figures are not.
    was_drawn = wanted.appearance is not None and not wanted.appearance.address and wanted.field.kind == "text"
    named = {member.appearance.address.partition(":")[0] for member in stated if member.standing > 0}
    places = {member.location.nodes[0].index for member in members if not member.appearance.address}
    # A small number, or one item of an array, is often in two places by chance.
    texts = members[0].location.texts
    is_slight = (
        len(texts) == 1 if wanted.field.many else is_numeric(wanted.field) and len(members[0].location.key[0]) < 4
    )
    telling = 0.4 if is_slight else 1.0
    signals |= {
        "drawn and stated": telling * (drawn is not None and bool(named)),
        "no longer drawn": float(drawn is None and was_drawn),
        "document title": signals.get("document title", 0.0) * (drawn is None),
        "stated twice": telling * (len(named) > 1),
        "drawn twice": telling * min(1.0, max(0, len(places) - 1) / 2) * (not wanted.field.many),
    }
    # People check what is drawn, so the plan reads that; but a date that is drawn is often rounded or relative.
    trusty_date = wanted.field.kind in ("date", "datetime") and bool(named)
    if drawn and not trusty_date and not {"hidden", "struck"} & set(drawn.appearance.traits):
        same_items = len(drawn.location.texts) == len(members[0].location.texts)
        if drawn.standing > -1 and same_items:
            members.sort(key=lambda member: member is not drawn)
    elif named:
        members.sort(key=lambda member: member is not stated[0])
    return LocationGroup(members, signals, in_list=False)
