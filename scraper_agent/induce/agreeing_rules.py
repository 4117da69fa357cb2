"""Keeping the other rules that give a field's value, and dropping those that later pages refute."""

from __future__ import annotations

import math
from typing import Any

from scraper_agent.induce.general_rules import general_rules
from scraper_agent.induce.notation import with_notation
from scraper_agent.induce.search_spec import FieldSpec, SearchSpec
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.target.shape import Field
from scraper_agent.verify.checks.agreement import comparable, read_with
from scraper_agent.verify.profile.model import AgreeingRule

MAX_RULES = 8
LEAST_WEIGHT = 0.15
SCORE_SCALE = 2.0
"""A rule that scores this much less than the best one has about a third of its weight."""
PROOF = 0.15
"""The weight that a rule gains each time that it follows the plan to a new value."""


def agreeing_rules(snapshot: Snapshot, spec: SearchSpec, wanted: FieldSpec, value: Any) -> tuple[AgreeingRule, ...]:
    """The drawn places that give the value. Rules that count siblings are left out, as they stray unnoticed."""
    found = general_rules(snapshot, spec, wanted, value)
    kept: dict[tuple[object, ...], AgreeingRule] = {}
    for one in found:
        weight = round(math.exp((one.score - found[0].score) / SCORE_SCALE), 2)
        kind = (one.rule.label, one.rule.selector, one.rule.cut and one.rule.cut.regex is None)
        is_drawn = not one.place.appearance.address and not one.rule.hidden
        if weight >= LEAST_WEIGHT and is_drawn and ":nth-" not in one.rule.selector and kind not in kept:
            rule = with_notation(snapshot, wanted.field, one.rule, one.place.location, {0: value})
            reading = read_with(snapshot, wanted.field, rule)
            if reading and comparable(reading.value) == comparable(value):
                kept[kind] = AgreeingRule(rule=rule, weight=weight)
    return tuple(kept.values())[:MAX_RULES]


def still_agreeing(
    snapshot: Snapshot, field: Field, rules: tuple[AgreeingRule, ...], value: Any, last: Any
) -> tuple[AgreeingRule, ...]:
    """The rules that a verified page does not refute. One that finds nothing may fit another page, and so stays."""
    kept = []
    for one in rules:
        reading = read_with(snapshot, field, one.rule)
        if reading is None:
            kept.append(one)
        elif comparable(reading.value) == comparable(value):
            gain = PROOF * (last is not None and comparable(last) != comparable(value))
            kept.append(AgreeingRule(rule=one.rule, weight=round(min(1.0, one.weight + gain), 2)))
    return tuple(kept)


def merged(new: tuple[AgreeingRule, ...], old: tuple[AgreeingRule, ...]) -> tuple[AgreeingRule, ...]:
    """The rules of a repaired plan, and some of the earlier ones, for the pages that are still built as before."""
    known = {one.rule for one in new}
    return (*new, *[one for one in old if one.rule not in known][: MAX_RULES // 2])
