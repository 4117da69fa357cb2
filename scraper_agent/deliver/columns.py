"""Records as rows, for the outputs that have columns."""

from __future__ import annotations

import sys
from collections.abc import Iterable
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


def is_long_number(value: Any) -> bool:
    """Whether it is a whole number that a double would round, such as an id of 19 digits."""
    return type(value) is int and abs(value) > 2**53 and (abs(value) > sys.float_info.max or float(value) != value)


def is_whole(value: Any, bits: int = 64) -> bool:
    """Whether it is a number that a signed integer of this size holds."""
    return type(value) in (int, float) and value == int(value) and -(2 ** (bits - 1)) <= value < 2 ** (bits - 1)


def batches(items: Iterable[T], size: int) -> Iterable[list[T]]:
    stream = iter(items)
    return iter(lambda: list(islice(stream, size)), [])
