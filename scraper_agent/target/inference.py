"""Writes the JSON Schema that a target leaves out, from its examples and selectors."""

from __future__ import annotations

import re
from datetime import datetime
from typing import Any

from scraper_agent.target.dialect import Schema
from scraper_agent.target.old_scraper import FieldSelector, Selectors
from scraper_agent.target.selectors import split_selector
from scraper_agent.target.shape import Record

LONG_NUMBER = 10**15
_LINK = re.compile(r"(?:https?://|\.{0,2}/)\S+")
_LINK_NAME = re.compile(r"(?:^|[_ -])(?:url|link|href|image|img|src|photo|thumbnail)s?$", re.IGNORECASE)
_RELATIVE_LINK = re.compile(r"[^\s:]*(?:/|\?\w+=|\.(?:html?|php|aspx?|pdf|jpe?g|png|gif|webp|svg|avif)\b)\S*")
_QUANTITY_NAME = re.compile(
    r"(?:^|[_ -])(?:price|cost|fee|amount|total|count|quantity|qty|rating|score|seats|salary|rate)s?(?:$|[_ -])",
    re.IGNORECASE,
)
_LINK_ATTRIBUTES = ("@href", "@src", "@data-src", "@poster")


def inferred_schema(examples: list[Record], selectors: Selectors | None, on_one_page: int | None = None) -> Schema:
    """A schema in which a field is required unless an example lacks it.

    It describes a list, unless there are selectors without `record` and at most one example on a page.
    `on_one_page` is the most examples that one page shows, if that is not all of them.
    """
    record = _object(examples)
    for name, given in [(name, selectors.of(name)) for name in selectors.fields] if selectors else ():
        *parents, last = [name] if name in record["properties"] else name.split(".")
        holder = record
        for parent in parents:
            holder = _member(holder, parent, _object([]))
        _member(holder, last, _selected(given), required=None not in given.map.values())
    many = (on_one_page or len(examples)) > 1 or selectors is None or selectors.record is not None
    return {"type": "array", "items": record} if many else record


def _selected(given: FieldSelector) -> Schema:
    """The type of a field that only a selector names: that of its map's values, or a link, or text."""
    kinds = {type(value) for value in given.map.values() if value is not None}
    if kinds and (kinds == {bool} or kinds <= {int, float}):
        return {"type": "boolean" if bool in kinds else "number"}
    is_link = split_selector(given.select)[1] in _LINK_ATTRIBUTES and not given.regex and not kinds
    is_link &= not re.match(r"substring|translate", given.select)
    return {"type": "string", "format": "uri"} if is_link else {"type": "string"}


def _member(holder: Schema, name: str, default: Schema, *, required: bool = True) -> Schema:
    properties: dict[str, Schema] = holder.setdefault("properties", {})
    if name not in properties:
        properties[name] = default
        holder.setdefault("required", []).extend([name] if required else [])
    return properties[name]


def _object(records: list[Record]) -> Schema:
    names = dict.fromkeys(name for record in records for name in record)
    seen = {name: [r[name] for r in records if r.get(name) not in (None, "", [], {})] for name in names}
    return {
        "type": "object",
        "properties": {name: _value(name, values) for name, values in seen.items()},
        "required": [name for name, values in seen.items() if len(values) == len(records)],
    }


def _value(name: str, values: list[Any]) -> Schema:
    if not values:
        return {"type": "string"}
    if any(isinstance(value, list) for value in values):
        items = [item for value in values for item in (value if isinstance(value, list) else [value])]
        return {"type": "array", "items": _value(name, [item for item in items if item is not None])}
    if all(isinstance(value, dict) for value in values):
        return _object(values)
    if all(isinstance(value, bool) for value in values):
        return {"type": "boolean"}
    if all(type(value) is int for value in values) and any(abs(value) >= LONG_NUMBER for value in values):
        return {"type": "integer"}  # an id, which a column of doubles would round
    # A quoted postcode or id stays text, but a quoted price is still a number.
    is_quantity = _QUANTITY_NAME.search(name) or any(type(value) in (int, float) for value in values)
    has_cents = all(re.fullmatch(r"-?\d{3,}\.\d\d", str(value)) for value in values)  # unlike a version or a time
    if (is_quantity or has_cents) and all(map(_is_number, values)):
        return {"type": "number"}  # never integer: a price of 29 may be 29.50 tomorrow
    formats = {_format(name, value) if isinstance(value, str) else None for value in values}
    if len(formats) == 1 and None not in formats:
        return {"type": "string", "format": formats.pop()}
    return {"type": "string"}


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) or bool(re.fullmatch(r"-?(?:0|[1-9]\d*)(?:\.\d+)?", str(value)))


def _format(name: str, text: str) -> str | None:
    if _LINK.fullmatch(text) or (_LINK_NAME.search(name) and _RELATIVE_LINK.fullmatch(text)):
        return "uri"
    if not re.match(r"\d{4}-\d\d-\d\d(?:$|[T ]\d\d:)", text):
        return None
    try:
        datetime.fromisoformat(text)
    except ValueError:
        return None
    return "date" if len(text) == 10 else "date-time"
