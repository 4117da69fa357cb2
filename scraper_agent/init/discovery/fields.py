"""Turning the parts of a list's records into named and typed fields."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, takewhile
from typing import Any
from unicodedata import category

from scraper_agent.extract.scopes import Scope
from scraper_agent.extract.values import Unreadable, read_value
from scraper_agent.init.discovery.guess import FieldGuess, FieldRole
from scraper_agent.init.discovery.kinds import is_blank, is_money, typed, unit_of
from scraper_agent.init.discovery.names import name_in_markup, snake, unique
from scraper_agent.init.discovery.parts import Part, parts_of
from scraper_agent.page.regions import HEADINGS
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.table import is_cell
from scraper_agent.page.translations import translated
from scraper_agent.plan import Notation
from scraper_agent.target.shape import Kind

PartColumn = list[list[Part]]
"""For each record, the parts in one slot."""
LEAST_COVERAGE = 0.15
"""The share of records that a field must be in, unless it has a header or a label."""
MOST_FIELDS = 30
LONG_TEXT = 70


def guess_fields(snapshot: Snapshot, scopes: list[Scope]) -> tuple[FieldGuess, ...]:
    slots: dict[tuple[str, ...], PartColumn] = defaultdict(lambda: [[] for _ in scopes])
    for number, scope in enumerate(scopes):
        for part in parts_of(snapshot, scope):
            if not is_blank(part.text):
                slots[part.slot][number].append(part)
    fields: dict[str, FieldGuess] = {}
    columns = [(column, many) for slot in slots.values() for column, many in _split(slot) if _is_data(column)]
    for column, many in sorted(columns, key=lambda one: _first(one[0]).role != "text"):
        field = _guess_field(snapshot, scopes, column, many, fields)
        repeats = any(_adds_nothing(field, other) for other in fields.values())
        if any(value is not None for value in field.values) and (not repeats or field.origin):
            fields[field.name] = field
    return tuple(islice(fields.values(), MOST_FIELDS))


def _split(column: PartColumn) -> Iterator[tuple[PartColumn, bool]]:
    """Splits a slot into fields. Each comes with whether it is an array.

    Several parts in one slot are an array if they are list items or their number varies. Otherwise each is a field.
    """
    counts = {len(parts) for parts in column if parts}
    first = _first(column)
    nested = any(tag == "li" or tag.startswith(("li.", "li:")) for tag in first.slot[:-1] or first.slot)
    if max(counts) > 1 and (len(counts) > 1 or (nested and not _has_fixed_positions(column)) or max(counts) > 8):
        if first.role == "text":
            yield column, True
        elif not nested:
            yield [parts[:1] for parts in column], False
        return
    yield from (([parts[place : place + 1] for parts in column], False) for place in range(max(counts)))


def _has_fixed_positions(column: PartColumn) -> bool:
    """Whether each position in a list holds a different fact, as when the first item is always a price."""
    places = [[part.text for part in parts] for parts in zip(*filter(None, column), strict=True)]
    return any(map(is_money, places)) and not all(map(is_money, places))


def _is_data(column: PartColumn) -> bool:
    """Whether a column is data. Text that is the same in every record, such as "Read more", is not."""
    filled = [tuple(part.text for part in parts) for parts in column if parts]
    first = _first(column)
    if first.caption and first.role == "text":
        is_stray = len(filled) == 1 < LEAST_COVERAGE * len(column)  # a sentence with a colon in it
        return not is_stray and (len(set(filled)) > 1 or not _is_one_link(first))
    varies = (
        len({" ".join(texts).removesuffix("s") for texts in filled}) > 1
        or len(column) == 1
        or (first.role == "text" and is_money(filled[0]))
    )
    has_content = first.role != "text" or any(char.isalnum() or char in "✓✔✗✘" for texts in filled for char in texts[0])
    return varies and has_content and len(filled) >= LEAST_COVERAGE * len(column)


def _is_one_link(part: Part) -> bool:
    return any(node.tag in ("a", "button") and node.text == part.text for node in islice(part.node.walk(), 6))


def _guess_field(
    snapshot: Snapshot, scopes: list[Scope], column: PartColumn, many: bool, known: dict[str, FieldGuess]
) -> FieldGuess:
    first = _first(column)
    scope = next(scope for scope, parts in zip(scopes, column, strict=True) if parts)
    texts = list(dict.fromkeys(part.text for parts in column for part in parts))
    name = snake(first.caption) or _name_from_markup(first, scope)
    kind: Kind = "link"
    if first.role == "text":
        kind, values = typed(name, texts, snapshot.language, snapshot.taken_at)
        name = "in_stock" if kind == "boolean" and name in ("stock", "availability") else name
        name = name or _guessed_name(first, kind, texts, many, known)
    else:
        values, name = _addresses(snapshot, first, texts), _address_name(first, name, texts, known)
    rows = ([values[part.text] for part in parts if part.text in values] for parts in column)
    field = FieldGuess(unique(name, known), kind, tuple((row if many else row[0]) if row else None for row in rows))
    return replace(field, origin=first.caption if first.role == "text" else "", role=_role(first, kind, texts))


def _role(part: Part, kind: Kind, texts: list[str]) -> FieldRole | None:
    if part.role != "text":
        return "image" if part.role == "image" else None
    if part.caption and is_cell(part.node):
        return "column"
    around = part.node.parent.text if part.node.parent else ""
    if kind == "number" and (is_money(texts) or (len(around) < 25 and any(category(sign) == "Sc" for sign in around))):
        return "money"
    if kind == "text" and part.node.closest(*HEADINGS):
        return "heading"
    is_linked = part.node.closest("a") or any(n.tag == "a" and n.text == part.node.text for n in part.node.walk())
    return "linked" if kind == "text" and is_linked else None


def _name_from_markup(part: Part, scope: Scope) -> str:
    record = scope.nodes[0]
    inside = takewhile(lambda node: node.depth > record.depth, (part.node, *part.node.ancestors()))
    own = (node for node in inside if node.text == part.node.text or node.tag in ("ul", "ol"))
    return next(filter(None, (name_in_markup(node, record) for node in own)), "")


def _guessed_name(part: Part, kind: Kind, texts: list[str], many: bool, known: dict[str, FieldGuess]) -> str:
    if many:
        return "items"
    if kind == "number":
        return "price" if is_money(texts) else snake(unit_of(texts) or "") or "number"
    if kind != "text":
        return "available" if kind == "boolean" else "date"
    has_title = any("title" in translated(field.name) or field.role == "heading" for field in known.values())
    if not has_title and (part.node.closest(*HEADINGS, "a", "th", "dt", "summary") or not known):
        return "title"
    return "description" if sum(map(len, texts)) > LONG_TEXT * len(texts) else "text"


def _address_name(part: Part, stated: str, texts: list[str], known: dict[str, FieldGuess]) -> str:
    if part.caption and stated not in (*known, "more", "details", "view"):
        return stated or part.role
    plain = "pdf" if all(text.lower().endswith(".pdf") for text in texts) else part.role
    return f"{stated}_{plain}" if plain in known and stated else plain


def _addresses(snapshot: Snapshot, part: Part, texts: list[str]) -> dict[str, Any]:
    found, base = {}, snapshot.base_url(part.node)
    for text in texts:
        with suppress(Unreadable):
            found[text] = read_value(text, "link", Notation(), base_url=base, now=snapshot.taken_at)
    return found


def _adds_nothing(field: FieldGuess, other: FieldGuess) -> bool:
    """Whether every value of the field is also the other field's value in that record."""
    return all(mine in (None, theirs) for mine, theirs in zip(field.values, other.values, strict=True))


def _first(column: PartColumn) -> Part:
    return next(part for parts in column for part in parts)
