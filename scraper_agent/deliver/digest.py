"""The digest of a run: the changes that match the target's `watch`, in words."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from scraper_agent.deliver.canonical import canonical
from scraper_agent.deliver.comparison import RecordChange
from scraper_agent.printable import excerpt
from scraper_agent.target.model import Target
from scraper_agent.target.watch import FieldWatch

NAME_LENGTH, VALUE_LENGTH = 80, 120
_PICTURE = re.compile(r"\.(?:jpe?g|png|gif|webp|svg|avif)(?:$|\?)", re.IGNORECASE)


def digest_lines(target: Target, changes: Iterable[RecordChange], *, is_one_per_page: bool) -> list[str]:
    """One line for each record that a rule matches: its name, what happened, and its link."""
    lines = []
    for change in changes:
        events = [change.kind] if change.kind in target.watch else list(_field_events(target, change))
        if events:
            link = None if is_one_per_page or target.detail else _listed_link(target, change)
            lines.append(f"{_name(target, change)}: {'; '.join(events)} {link or change.origin.link}")
    return lines


def matches(rule: FieldWatch, old: Any, new: Any) -> bool:
    """Whether a change from `old` to `new` is one that the rule asks for. None is a missing value."""
    if canonical(old) == canonical(new):
        return False
    if rule.when in ("below", "above", "becomes"):
        return _holds(rule, new) and not _holds(rule, old)
    if not _are_ordered(old, new):
        return rule.when == "changes"
    if (rule.when == "falls" and new > old) or (rule.when == "rises" and new < old):
        return False
    if rule.by is None or isinstance(old, str):
        return True
    # In binary, a fall from 1.1 to 0.99 would be short of 10%.
    before, after, least = Decimal(str(old)), Decimal(str(new)), Decimal(rule.by.removesuffix("%"))
    return abs(after - before) >= (least * abs(before) / 100 if rule.by.endswith("%") else least)


def _holds(rule: FieldWatch, value: Any) -> bool:
    if rule.when == "becomes":
        is_text = isinstance(value, str) and isinstance(rule.value, str)
        return bool(value.casefold() == rule.value.casefold() if is_text else value == rule.value)
    return _are_ordered(value, rule.value) and (value < rule.value if rule.when == "below" else value > rule.value)


def _are_ordered(one: Any, other: Any) -> bool:
    """Whether both are numbers, or both are text. A field's type may have been changed since the last run."""
    return {type(one), type(other)} <= {int, float} or type(one) is type(other) is str


def _field_events(target: Target, change: RecordChange) -> Iterator[str]:
    for field in target.shape.fields if change.before is not None else ():
        old, new = field.of(change.before or {}), field.of(change.record)
        rules = (rule for rule in target.watch if isinstance(rule, FieldWatch) and rule.field == field.name)
        if any(matches(rule, old, new) for rule in rules):
            yield _in_words(field.name, old, new)


def _in_words(name: str, old: Any, new: Any) -> str:
    values = f"from {_shown(old)} to {_shown(new)}"
    if not {type(old), type(new)} <= {int, float}:
        return f"{name} changed {values}"
    share = f" ({100 * (new - old) / abs(old):+.1f}%)" if old else ""
    return f"{name} {'fell' if new < old else 'rose'} {values}{share}"


def _shown(value: Any) -> str:
    return "nothing" if value is None else excerpt(json.dumps(canonical(value), ensure_ascii=False), VALUE_LENGTH)


def _name(target: Target, change: RecordChange) -> str:
    """The record's first text, then whatever else tells it from the others."""
    record, fields = change.record, target.shape.fields
    texts = [field.of(record) for field in fields if field.kind == "text" and not field.many]
    parts = [next(filter(None, texts), None)]
    parts += [field.of(record) for field in fields if field.name in target.key and field.kind != "link"]
    parts += [record.get(name) for name in target.variable_names]
    name, *others = dict.fromkeys(excerpt(str(part), NAME_LENGTH) for part in parts if part is not None) or ["Record"]
    return f"{name} ({', '.join(others)})" if others else name


def _listed_link(target: Target, change: RecordChange) -> str | None:
    links = (field.of(change.record) for field in target.shape.fields if field.kind == "link" and not field.many)
    return next((link for link in links if isinstance(link, str) and not _PICTURE.search(link)), None)
