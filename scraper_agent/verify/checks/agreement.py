"""The vote of the rules that gave a field's value in verified runs, on a page that is one record.

Many rules fit one example. The plan holds one, and the profile the others. While they agree, they vouch for the value.
When they part, the weight on each side says whether to carry on, to look again, or to repair.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rapidfuzz import fuzz

from scraper_agent.extract.describe import describe_rule
from scraper_agent.extract.fields import matches, read_texts
from scraper_agent.extract.records import is_numeric, read_rows
from scraper_agent.extract.result import Extraction
from scraper_agent.extract.scopes import whole_page
from scraper_agent.page.node import Node
from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import plain
from scraper_agent.plan import FieldRule, Template
from scraper_agent.target.shape import Field, Shape
from scraper_agent.verify.profile.appearance import Appearance
from scraper_agent.verify.profile.context import address_of
from scraper_agent.verify.profile.model import FieldProfile, Profile
from scraper_agent.verify.verdict import Doubt, Finding

CLOSE_VOTE = 0.7
"""A rival with this share of the plan's weight calls for a second opinion."""
TIED_VOTE = 0.85
"""A rival figure or date with this share fails the page, as nobody would notice the wrong one."""
CLEAR_VOTE = 1.25
"""A rival text with this many times the plan's weight fails the page, unless it is only another form of that text."""


class RuleReading(NamedTuple):
    """What one rule reads on the page."""

    value: Any
    found: list[tuple[Node, str]]

    @property
    def node(self) -> Node:
        return self.found[0][0]


class Ballot(NamedTuple):
    """One rule's reading, and how much it counts."""

    rule: FieldRule
    reading: RuleReading
    weight: float


@dataclass
class Vote:
    """What a field's other rules read today."""

    drawn: list[Ballot] = field(default_factory=list)
    stated: list[Any] = field(default_factory=list)
    """The values of its meta tags and JSON."""

    def weight_of(self, value: Any, own: Node | None = None) -> float:
        """Each element counts once. `own` is the plan's element, which counts in full, as the stated values do."""
        weights = {own: 1.0} if own else {}
        for _, reading, weight in sorted(self.drawn, key=lambda ballot: -ballot.weight):
            if comparable(reading.value) == comparable(value) and not any(_overlap(reading.node, n) for n in weights):
                weights[reading.node] = weight
        return sum(weights.values()) + (comparable(value) in map(comparable, self.stated))

    def rival(self, value: Any) -> tuple[Any, float]:
        """The other drawn value with the most weight, and that weight."""
        others = (one.reading.value for one in self.drawn if comparable(one.reading.value) != comparable(value))
        return max(((other, self.weight_of(other)) for other in others), key=lambda pair: pair[1], default=(None, 0.0))

    def confirms(self, plan: RuleReading) -> bool:
        """Whether another place gives the plan's value too, and no rival comes close."""
        support = self.weight_of(plan.value, plan.node)
        return support > 1.2 and self.rival(plan.value)[1] < CLOSE_VOTE * support


def vote_on(snapshot: Snapshot, field: Field, known: FieldProfile, last: Any, plan: RuleReading | None) -> Vote:
    """`last` is the field's value in the last verified run, and `plan` what the plan reads now, if anything.

    A rule that still gives the last value where the plan has a new one is reading something constant, and has no vote.
    """
    own = plan.value if plan else None
    stale = comparable(last) if own is not None and comparable(own) != comparable(last) else None
    vote = Vote()
    for other in known.agreeing_rules or ():
        reading = read_with(snapshot, field, other.rule)
        if reading is None or comparable(reading.value) == stale or (plan and _is_piece(field, reading, plan)):
            continue
        if reading.value == own or not _has_strayed(snapshot, field, other.rule, reading.node, known):
            vote.drawn.append(Ballot(other.rule, reading, other.weight))
    vote.stated = [value for value in stated_values(snapshot, field, known, own).values() if comparable(value) != stale]
    return vote


def stated_values(snapshot: Snapshot, field: Field, known: FieldProfile, own: Any) -> dict[str, Any]:
    """What the field's meta tags and JSON say, by address. A text that holds `own` but is cut amiss says nothing."""
    values: dict[str, Any] = {}
    for address, rule in known.structured_sources.items():
        if reading := read_with(snapshot, field, rule):
            whole = plain(" ".join(read_texts(reading.node, rule.read)))
            is_amiss = (
                rule.cut and isinstance(own, str) and plain(own) in whole and plain(own) != comparable(reading.value)
            )
            values |= {} if is_amiss else {address: reading.value}
    return values


def read_with(snapshot: Snapshot, field: Field, rule: FieldRule) -> RuleReading | None:
    rows = read_rows(snapshot, [field], Template(fields={field.name: rule}), [whole_page(snapshot)])
    if not rows or not rows[0].found.get(field.name) or field.name not in rows[0].sources:
        return None
    return RuleReading(field.of(rows[0].record), rows[0].found[field.name])


def check_agreement(shape: Shape, snapshot: Snapshot, extraction: Extraction, profile: Profile) -> Iterator[Finding]:
    """A failure for each field that its other rules outvote, and a warning for each on which the vote is close."""
    for one, plan, vote in _votes(shape.fields, snapshot, extraction, profile, drawn_only=True):
        rival, against = vote.rival(plan.value)
        share = against / vote.weight_of(plan.value, plan.node)
        if share >= CLOSE_VOTE:
            said = (repr(value)[:60] for value in (plan.value, rival))
            observation = "{} reads {}, but other rules that used to agree with it read {}".format(one.name, *said)
            is_text = one.kind == "text"
            is_variant = is_text and fuzz.partial_ratio(str(comparable(plan.value)), str(comparable(rival))) > 85
            fatal = share >= (CLEAR_VOTE if is_text else TIED_VOTE) and not is_variant
            yield Finding("discontinuity", observation, one.name, fatal=fatal)


def without_refuted(
    findings: list[Finding], shape: Shape, snapshot: Snapshot, extraction: Extraction, profile: Profile
) -> list[Finding]:
    """The findings, less those about the look of a value that another place on the page confirms."""
    odd = [one for one in shape.fields if any(f.by_looks and f.field == one.name for f in findings)]
    confirmed = {one.name for one, plan, vote in _votes(odd, snapshot, extraction, profile) if vote.confirms(plan)}
    return [finding for finding in findings if not (finding.by_looks and finding.field in confirmed)]


def confirmed_fields(fields: Sequence[Field], snapshot: Snapshot, extraction: Extraction, profile: Profile) -> set[str]:
    """The fields whose drawn value a meta tag or JSON gives too, as in verified runs."""
    confirmed = set()
    for one in fields if profile.listing is None else ():
        known, value = profile.fields.get(one.name), one.of(extraction.records[0])
        is_drawn = not any(address_of(node) for node, _ in extraction.rows[0].found.get(one.name, ()))
        if (
            known
            and is_drawn
            and comparable(value) in map(comparable, stated_values(snapshot, one, known, value).values())
        ):
            confirmed.add(one.name)
    return confirmed


def check_not_by_chance(field: Field, rule: FieldRule, found: Appearance, places: int) -> Iterator[Doubt]:
    """For an example's value that nothing on the page names. `places` is the number of elements that give it.

    A figure of one or two digits turns up in the attributes of most pages.
    """
    is_token = rule.read.startswith("@") and rule.cut is not None and rule.cut.regex is not None
    if is_token and len(found.samples[0]) < 3 and (places > 1 or rule.read != "@class" or "aside" in found.traits):
        message = f"{field.name} was found only in {describe_rule(rule)}, where {found.samples[0]!r} may be by chance"
        yield Doubt("weak_evidence", message, field.name)


def comparable(value: Any) -> Any:
    """A value without the case, spacing and punctuation in which two copies of it may differ."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return plain("".join(value)) or None
    return plain(value) or value if isinstance(value, str) else value


def _votes(
    fields: Sequence[Field], snapshot: Snapshot, extraction: Extraction, profile: Profile, drawn_only: bool = False
) -> Iterator[tuple[Field, RuleReading, Vote]]:
    for one in fields if extraction.rows and profile.listing is None else ():
        row, known = extraction.rows[0], profile.fields.get(one.name)
        if known and (known.agreeing_rules or not drawn_only) and row.found.get(one.name) and one.name in row.sources:
            plan = RuleReading(one.of(row.record), row.found[one.name])
            last = one.of(profile.records[0]) if profile.records else None
            yield one, plan, vote_on(snapshot, one, known, last, plan)


def _is_piece(field: Field, reading: RuleReading, plan: RuleReading) -> bool:
    """Whether a rule reads a part of the plan's number, such as an amount without its cents."""
    return is_numeric(field) and plan.node.contains(reading.node) and reading.found[0][1] in plan.found[0][1]


def _has_strayed(snapshot: Snapshot, field: Field, rule: FieldRule, node: Node, known: FieldProfile) -> bool:
    """Whether a rule now finds something in a side bar, in another item's card, or in a row of several."""
    regions, traits = regions_of(snapshot), known.appearance.traits
    is_bare = not (field.many or rule.label or rule.containing)
    return (
        (regions.is_boilerplate(node) and "aside" not in traits)
        or (regions.is_teaser(node) and "teaser" not in traits)
        or (is_bare and len({one.text for one in matches(snapshot, rule, whole_page(snapshot))}) > 1)
    )


def _overlap(one: Node, other: Node) -> bool:
    return one.contains(other) or other.contains(one)
