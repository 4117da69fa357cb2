"""Detecting a field that is read by position and gets its neighbour's value, in a record that lacks its own."""

from __future__ import annotations

from collections.abc import Sequence

from scraper_agent.extract.scopes import Scope
from scraper_agent.plan import FieldRule
from scraper_agent.verify.profile.appearance import Found
from scraper_agent.verify.profile.context import short_label
from scraper_agent.verify.profile.value_pattern import without_figures

SHARE = 0.8


def is_positional(rule: FieldRule) -> bool:
    return bool(rule.sibling or rule.index or (rule.cut and rule.cut.separator) or ":nth-" in rule.selector)


def displaced_value(scopes: Sequence[Scope], found: Sequence[Found]) -> str | None:
    """A short record's value that is what longer records show beside their own."""
    rows = [(_size(scope), scope, texts[0][1]) for scope, texts in zip(scopes, found, strict=True) if texts]
    largest = max((size for size, _, _ in rows), default=0)
    usual = {_kind(text) for size, _, text in rows if size == largest}
    for size, _, text in rows:
        if (kind := _kind(text)) in usual:
            continue
        longer = [(scope, own) for other, scope, own in rows if other > size and _kind(own) != kind]
        beside = (without_figures(" ".join(node.text for node in s.nodes).replace(own, " ", 1)) for s, own in longer)
        if len(longer) > 1 and sum(kind in rest for rest in beside) >= SHARE * len(longer):
            return text
    return None


def _size(scope: Scope) -> int:
    return sum(node.end - node.index for node in scope.nodes)


def _kind(text: str) -> str:
    return short_label(text) or without_figures(text)
