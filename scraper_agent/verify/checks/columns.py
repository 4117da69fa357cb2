"""Whole columns that have become other ones: two have changed places, or one is now about another period."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, islice, permutations

from scraper_agent.extract.scopes import Scope
from scraper_agent.page.words import signature
from scraper_agent.plan import FieldRule
from scraper_agent.target.shape import Field, Record
from scraper_agent.verify.checks.displaced_values import is_positional
from scraper_agent.verify.profile.evidence import FEW
from scraper_agent.verify.profile.observed_values import ObservedFields, ObservedValue
from scraper_agent.verify.verdict import Doubt


def check_swapped(columns: ObservedFields, before: Sequence[Record], now: Sequence[Record]) -> Iterator[Doubt]:
    """Two texts that only their order tells apart. No field is then left by which to know the records again."""
    texts = [values[0] for values in columns.values() if len(values) >= FEW and values[0].field.kind == "text"]
    fields = [values[0].field for values in columns.values() if values and not values[0].is_figure]
    for one, other in combinations(texts, 2):
        if signature(one.node) != signature(other.node) or _has_label(one):
            continue
        swapped = [{one.field.name: other.field, other.field.name: one.field}.get(f.name, f) for f in fields]
        old = {tuple(field.of(record) for field in fields) for record in before}
        new = [record for record in now if tuple(field.of(record) for field in fields) not in old]
        crossed = sum(tuple(field.of(record) for field in swapped) in old for record in new)
        if crossed >= FEW and crossed > len(now) - len(new):
            for name in (one.field.name, other.field.name):
                yield Doubt("displaced", f"{one.field.name} and {other.field.name} have changed places", name)


def check_dated_header(value: ObservedValue) -> Iterator[Doubt]:
    """A column is followed when the month in its header moves on, unless the field asks for the old period."""
    if value.rule.column is None:
        return
    header = next((phrase.text for phrase in value.phrases if phrase.side == "label"), value.rule.column)
    asked = _pieces(" ".join([*value.field.path, value.field.description]))
    if header != value.rule.column and (_pieces(value.rule.column) - _pieces(header)) & asked:
        name = value.field.name
        yield Doubt("new_wording", f"{name}: the column {value.rule.column!r} is now {header!r}", name)


def _has_label(value: ObservedValue) -> bool:
    return any(phrase.side == "label" for phrase in value.phrases)


def _pieces(text: str) -> set[str]:
    """Its numbers, and the first three letters of its words, so that `mar` is `March`."""
    return {piece if piece.isdigit() else piece[:3] for piece in re.findall(r"\d+|[^\W\d_]+", text.casefold())}


def check_relabelled(
    field: Field, rule: FieldRule, scopes: Sequence[Scope], records: Sequence[Record]
) -> Iterator[Doubt]:
    """A record seems to lack a value, but its label or header has more words, as in "Pay (thousands)"."""
    if not (label := rule.label or rule.column):
        return
    lacking = [scope for scope, record in zip(scopes, records, strict=True) if field.of(record) is None]
    parts = [part for scope in lacking for part in scope.nodes]
    if not rule.label:
        parts = list(islice(scopes[0].nodes[0].ancestors(), 2))[-1:] if len(lacking) == len(scopes) else []
    texts = (node.own_text for part in parts for node in islice(part.walk(), 200))
    longer = rf"{re.escape(label.casefold())} ?[(（,] ?\w[^:]{{0,24}}:?"
    if text := next((text for text in texts if re.fullmatch(longer, text.casefold())), None):
        yield Doubt("new_wording", f"{field.name}: a record has {text!r} in place of {label!r}", field.name)


def check_shared(columns: ObservedFields, before: Sequence[Record]) -> Iterator[Doubt]:
    """In some records, a text's rule takes the very text that another field reads. A rule that counts is blamed."""
    filled = [values for values in columns.values() if len(values) > 1]
    for ones, others in combinations(filled, 2):
        pair = [first for first in (ones[0], others[0]) if first.field.kind == "text"]
        blamed = [first.field.name for first in pair if is_positional(first.rule)]
        blamed = blamed or [first.field.name for first in pair if len(pair) == 2]
        one, other = ones[0].field, others[0].field
        read = {(value.node, value.text) for value in ones} if blamed else set()
        shared = [value.text for value in others if (value.node, value.text) in read] if read else []
        if shared and len(shared) < len(others) and all(one.of(old) != other.of(old) for old in before):
            for name, owner in permutations((one.name, other.name)):
                message = f"{name} would be {shared[0][:60]!r}, which is that record's {owner}"
                yield from [Doubt("displaced", message, name)] if name in blamed else ()
