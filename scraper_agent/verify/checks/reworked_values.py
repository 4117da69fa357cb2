"""Repairs of a field whose text the user reworks, with `regex`, `map` or an XPath function.

The page never shows such a value as it is published, so a search may find the right element and still give another.
"""

from __future__ import annotations

from collections.abc import Iterator

from scraper_agent.extract.result import Extraction
from scraper_agent.plan import FieldRule, Template
from scraper_agent.target.model import Target
from scraper_agent.target.old_scraper import FieldSelector
from scraper_agent.target.shape import Field, Record
from scraper_agent.target.xpath import as_regex, is_computed
from scraper_agent.verify.profile.model import Profile
from scraper_agent.verify.profile.value_pattern import pattern_of
from scraper_agent.verify.verdict import Doubt

LEAST_UNCHANGED = 0.8
"""The share of the records seen before that must keep their value."""


def check_reworked_values(
    target: Target, template: Template, extraction: Extraction, profile: Profile | None
) -> Iterator[Doubt]:
    """Doubts a new rule that drops the user's reworking, unless it gives the values of the last verified run.

    Figures are left to the checks on their size.
    """
    if profile is None or target.selectors is None:
        return
    for field in target.shape.fields:
        rule = template.fields.get(field.name)
        if rule and field.kind in ("text", "boolean") and field.name in target.selectors.fields:
            given = target.selectors.of(field.name)
            if _is_dropped(given, rule) and not _is_as_before(field, given, profile.records, extraction.records):
                message = f"{field.name} is no longer worked out as `selectors` says, and its values have changed"
                yield Doubt("changed_value", message, field.name)


def _is_dropped(given: FieldSelector, rule: FieldRule) -> bool:
    regex, has_map = (rule.cut.regex, bool(rule.cut.map)) if rule.cut else (None, False)
    if is_computed(given.select):
        return regex is None or regex != (as_regex(given.select) or ("", ""))[1]
    return given.regex not in (None, regex) or (bool(given.map) and not has_map)


def _is_as_before(field: Field, given: FieldSelector, before: list[Record], now: list[Record]) -> bool:
    """Compares the records that both runs have. If there are none, a mere piece of a text need only look the same."""
    old = {_identity(field, record): field.of(record) for record in before}
    pairs = [(old[key], field.of(record)) for record in now if (key := _identity(field, record)) and key in old]
    if pairs:
        return sum(then == value for then, value in pairs) >= LEAST_UNCHANGED * len(pairs)
    looks = [{pattern_of(str(field.of(record))) for record in records} for records in (before, now)]
    is_piece = not given.map and (not is_computed(given.select) or as_regex(given.select) is not None)
    return is_piece and looks[1] <= looks[0]


def _identity(field: Field, record: Record) -> tuple[str, ...]:
    """A record's other texts. Its figures may have changed."""
    return tuple(value for name, value in sorted(record.items()) if name != field.path[0] and isinstance(value, str))
