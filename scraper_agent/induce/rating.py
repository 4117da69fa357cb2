"""Scoring a field's spots. Spots that give the same values are one option, and pool their evidence."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from scraper_agent.extract.describe import describe_rule
from scraper_agent.extract.fields import found_texts
from scraper_agent.extract.records import is_numeric
from scraper_agent.extract.scopes import Scope
from scraper_agent.induce.locations import Spot, typed
from scraper_agent.induce.search_spec import Brief, Wanted
from scraper_agent.induce.signals.drawn import drawn_signals
from scraper_agent.induce.signals.sets import array_signals, column_signals
from scraper_agent.induce.signals.stated import stated_signals
from scraper_agent.induce.signals.values import value_signals
from scraper_agent.induce.weights import OVERRULED_BY_EXAMPLES, Signals, worth
from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.verify.candidate import Option
from scraper_agent.verify.profile.appearance import Portrait, portray
from scraper_agent.verify.profile.value_pattern import log_length

MAX_MEMBERS = 12


@dataclass(eq=False)
class Member:
    spot: Spot
    portrait: Portrait
    value: Signals
    place: Signals
    standing: float
    """What its place is worth."""
    score: float


@dataclass(eq=False)
class Rated:
    members: list[Member]
    """In the order in which they should be tried for the plan."""
    signals: Signals
    in_list: bool
    score: float = 0.0

    def __post_init__(self) -> None:
        self.add({})

    def add(self, signals: Signals) -> None:
        self.signals |= signals
        self.score = sum(worth(self.signals, self.in_list).values())

    @property
    def spot(self) -> Spot:
        return self.members[0].spot

    @property
    def portrait(self) -> Portrait:
        return self.members[0].portrait

    def option(self) -> Option:
        rule, portrait = self.spot.rule, self.portrait
        written = bool(rule.selector or rule.column or rule.label or self.in_list)
        where = describe_rule(rule) if written else portrait.address or repr(self.spot.nodes[0])
        signals = {name: round(value, 2) for name, value in worth(self.signals, self.in_list).items()}
        sample = " | ".join(portrait.samples[:3])[:200]
        return Option(where, sample, round(self.score, 2), signals, rule if written else None)


def rate(snapshot: Snapshot, brief: Brief, wanted: Wanted, scopes: list[Scope], spots: Iterable[Spot]) -> list[Rated]:
    """The options for one field, best first."""
    in_list = scopes[0].layout != "page"
    incumbent = spot_in_use(snapshot, brief, wanted, scopes)
    clusters: dict[tuple[str, ...], list[Spot]] = defaultdict(list)
    if incumbent:
        clusters[incumbent.key].append(incumbent)
    for spot in spots:
        if _is_plausible(wanted, spot) and typed(snapshot, wanted.field, spot):
            clusters[spot.key].append(spot)
    options = []
    for key, alike in clusters.items():
        tried = sorted(alike, key=_plainness)[:3] if in_list else _fairly(alike)
        members = [_member(snapshot, brief, wanted, scopes, spot) for spot in tried]
        option = _best_alone(members) if in_list else _pooled(wanted, members)
        if incumbent and key == incumbent.key:
            option.add({"in use": brief.loyalty})
            # Keeping the rule that works spares the plan a needless change.
            option.members.sort(key=lambda member: not (member.spot is incumbent and member.standing > -1))
        options.append(option)
    return sorted(options, key=lambda option: -option.score)


def spot_in_use(snapshot: Snapshot, brief: Brief, wanted: Wanted, scopes: list[Scope]) -> Spot | None:
    rule, field = wanted.rule, wanted.field
    if rule is None or brief.template is None or (brief.template.records is None) != (scopes[0].layout == "page"):
        return None
    found = [found_texts(snapshot, rule, scope, field.many, is_numeric(field)) for scope in scopes]
    return typed(snapshot, field, Spot(rule, found, alternatives=lambda: [rule])) if any(found) else None


def _is_plausible(wanted: Wanted, spot: Spot) -> bool:
    """A cheap first sieve, since drawing a portrait is not."""
    old = wanted.portrait
    if old is None or wanted.field.kind != "text":
        return True
    texts = spot.texts[:10]
    length = sum(map(log_length, texts)) / len(texts)
    return abs(length - old.form.length) < 2.0 + old.form.spread


def _plainness(spot: Spot) -> tuple[int, bool, bool, float]:
    unread = len(spot.texts) - sum(map(len, spot.values))
    return unread, spot.rule.cut is not None, spot.rule.read.startswith("@"), spot.price


def _fairly(spots: list[Spot]) -> list[Spot]:
    drawn = [spot for spot in spots if spot.rule.source == "page"]
    return drawn[: 2 * MAX_MEMBERS] + [spot for spot in spots if spot.rule.source == "data"][:MAX_MEMBERS]


def _member(snapshot: Snapshot, brief: Brief, wanted: Wanted, scopes: list[Scope], spot: Spot) -> Member:
    in_list = scopes[0].layout != "page"
    portrait = spot.portrait = spot.portrait or portray(snapshot, wanted.field, spot.rule.read, scopes, spot.found)
    value = {"base": 1.0, **value_signals(brief, wanted, spot, portrait)}
    place = stated_signals(wanted, spot, portrait) if portrait.address else drawn_signals(brief, wanted, spot, portrait)
    if in_list:
        place |= column_signals(snapshot, wanted, spot, portrait, scopes)
    elif wanted.field.many and not portrait.address:
        place |= array_signals(spot)
    if in_list and any(wanted.field.of(example) is not None for example in brief.examples):
        value, place = ({n: s for n, s in one.items() if n not in OVERRULED_BY_EXAMPLES} for one in (value, place))
    if not in_list and "remembered" in value and _is_another_item(snapshot, brief):
        value["remembered"] *= 0.3  # what two items share is as likely to be the site's own name
    if value.get("remembered", 0) + value.get("remembered number", 0) > 0.5:
        place.pop("one of several", None)
    standing = sum(worth(place, in_list).values())
    return Member(spot, portrait, value, place, standing, standing + sum(worth(value, in_list).values()))


def _is_another_item(snapshot: Snapshot, brief: Brief) -> bool:
    """Whether a field used to be the page's headline, and the headline is now another."""
    headline = regions_of(snapshot).landmarks.get("headline")
    titles = [wanted for wanted in brief.wanted if wanted.portrait and "headline" in wanted.portrait.traits]
    return bool(headline and titles) and headline not in titles[0].remembered


def _best_alone(members: list[Member]) -> Rated:
    members.sort(key=lambda member: -member.score)
    best = members[0]
    if best.spot.rule.read.startswith("@"):  # a slug says the same as a title, but does not spell it as the page does
        members.sort(key=lambda member: member.spot.rule.read != "text" or member.spot.values == best.spot.values)
    return Rated(members, best.value | best.place, in_list=True)


def _pooled(wanted: Wanted, members: list[Member]) -> Rated:
    """The best drawn spot and the best stated one support each other. Neither counts against the other."""
    members.sort(key=lambda member: -member.score)
    drawn = next((member for member in members if not member.portrait.address), None)
    stated = [member for member in members if member.portrait.address]
    signals = members[0].value | members[0].place
    for other in (drawn, *stated[:1]):
        if other is not None and other.standing > 0:
            signals |= other.place
    # Stated text is often shortened or padded for search engines. Stated figures are not.
    was_drawn = wanted.portrait is not None and not wanted.portrait.address and wanted.field.kind == "text"
    named = {member.portrait.address.partition(":")[0] for member in stated if member.standing > 0}
    signals |= {
        "drawn and stated": float(drawn is not None and bool(named)),
        "only stated": float(drawn is None and not was_drawn),
        "no longer drawn": float(drawn is None and was_drawn),
        "stated twice": float(len(named) > 1),
    }
    # People check what is drawn, so the plan reads that; but a date that is drawn is often rounded or relative.
    trusty_date = wanted.field.kind in ("date", "datetime") and bool(named)
    if drawn and not trusty_date and not {"hidden", "struck"} & set(drawn.portrait.traits):
        same_items = len(drawn.spot.texts) == len(members[0].spot.texts)
        if drawn.standing > -1 and same_items:
            members.sort(key=lambda member: member is not drawn)
    elif named:
        members.sort(key=lambda member: member is not stated[0])
    return Rated(members, signals, in_list=False)
