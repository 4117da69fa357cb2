"""Records as rows, for the outputs that have columns."""

from __future__ import annotations

import json
from collections.abc import Iterable
from datetime import date
from itertools import islice
from typing import Any, TypeVar

from scraper_agent.target.model import Target
from scraper_agent.target.shape import Field

T = TypeVar("T")

CHANGE, PREVIOUS = "_change", "_previous"


def columns_of(target: Target, *, changes: bool = False, previous: bool = False) -> list[Field]:
    """The output's columns. They come from the schema, so every run has the same. Nested ones are `parent.member`."""
    notes = [
        Field((name,)) for name in (*target.variable_names, *(f"_{one}" for one in dict.fromkeys(target.annotate)))
    ]
    return [*[Field((CHANGE,))] * changes, *target.shape.fields, *notes, *[Field((PREVIOUS,))] * previous]


def key_columns(target: Target) -> list[Field]:
    """The columns that identify a record."""
    return [column for column in columns_of(target) if column.name in (*target.key, *target.key_variables)]


def typed(column: Field, value: Any) -> Any:
    """A JSON value as the Python type that its column stores. Raises ValueError if it does not fit."""
    if value is None or not column.many:
        return _single(column, value)
    return [_single(column, item) for item in value]


def batches(items: Iterable[T], size: int) -> Iterable[list[T]]:
    stream = iter(items)
    return iter(lambda: list(islice(stream, size)), [])


def _single(column: Field, value: Any) -> Any:
    if value is None:
        return None
    if column.kind == "object":
        return {member.name: typed(member, member.of(value)) for member in column.members}
    if column.name == PREVIOUS and isinstance(value, dict):
        value = json.dumps(value, ensure_ascii=False)
    if column.kind == "integer" and not -(2**63) <= value < 2**63:
        raise ValueError(f"{column.name} is too large for a 64-bit integer; give it the type string")
    convert: Any = {"number": float, "integer": int, "boolean": bool, "date": date.fromisoformat}.get(column.kind)
    return convert(value) if convert else str(value).encode(errors="replace").decode()
