"""Whether the page supports a reading that a model or a lesson picked among near ties."""

from __future__ import annotations

from collections.abc import Collection

from scraper_agent.plan import Template
from scraper_agent.verify.candidate import Option
from scraper_agent.verify.checks.ranking import FIELD_LEAD
from scraper_agent.verify.verdict import Doubt

SUPPORT = 2 * FIELD_LEAD
"""The least score of an option that may be published on a tie-break."""
IDENTIFYING = ("named", "labelled", "same label", "remembered", "keyed", "same role")
"""Signals that say what a value is. That it looks like a price does not: so does the cost of shipping."""
DISQUALIFYING = ("qualified", "unwanted label", "struck", "other unit", "is a label")
WEAKENING = ("aside", "hidden", "misnamed", "miskeyed", "bystander", "dissenter")


def is_disqualified(option: Option) -> bool:
    """Whether the page says that an option is something else, so that it is not offered at all."""
    return any(option.signals.get(signal, 0) < 0 for signal in DISQUALIFYING)


def is_supported(option: Option) -> bool:
    """Whether the page alone says enough for an option, so that only a rival stands in its way."""
    signals = option.signals
    identified = any(signals.get(name, 0) >= FIELD_LEAD for name in IDENTIFYING)
    return option.score >= SUPPORT and identified and not any(signals.get(name, 0) < 0 for name in WEAKENING)


def unsupported_pick(subject: str) -> Doubt:
    return Doubt("pick", f"little on the page supports the model's pick for {subject}", subject)


def check_distinct_places(template: Template, picked: Collection[str]) -> list[Doubt]:
    """Fields are picked one by one, so two might have been given one place."""
    rules = template.fields
    pairs = {tuple(sorted((a, b))) for a in picked for b in rules if a != b and rules.get(a) == rules[b]}
    return [Doubt("pick", f"{one} and {other} would be read from the same place", one) for one, other in sorted(pairs)]


def critic_doubt(objection: str) -> Doubt:
    return Doubt("critic", objection)
