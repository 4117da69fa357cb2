"""Working out which visible rows are new after a list has grown, scrolled or turned a page."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence

from scraper_agent.target.model import Target
from scraper_agent.target.shape import Record


def key_of(target: Target, record: Record) -> int | None:
    """A digest of the record's `key` fields. None if the target has no `key`, or the record has no value for it."""
    if not target.key:
        return None
    values = [field.of(record) for field in target.shape.fields if field.name in target.key]
    if all(value is None for value in values):
        return None
    return digest([int(value) if isinstance(value, float) and value.is_integer() else value for value in values])


def identity(target: Target, record: Record) -> int:
    """A number that identifies a record: the digest of its `key`, or else of the whole record."""
    key = key_of(target, record)
    return digest(record) if key is None else key


def digest(value: object) -> int:
    return int.from_bytes(hashlib.blake2b(json.dumps(value).encode(), digest_size=12).digest())


def new_positions(before: Sequence[int], now: Sequence[int], *, sliding: bool) -> list[int]:
    """The indexes in `now` of the rows that were not there `before`. Both hold row identities.

    Equal rows are told apart by their position. A `sliding` list is one that is scrolled or added to. Only such a list
    may start with the rows that it ended with before; after a page turn, those count as new rows.
    """
    before, now = list(before), list(now)
    unmoved = sum(one == other for one, other in zip(before, now, strict=False))
    if before and len(now) >= len(before) and unmoved > len(before) * (0.5 if sliding else 0.8):
        old = set(before)  # a row may stay in place while one of its values changes
        inserted = len(now) > len(before) and unmoved < len(before) and old <= set(now)
        if not inserted:
            return list(range(len(before), len(now)))
    if not sliding:
        return list(range(len(now)))
    if shared := overlap(before, now):
        return list(range(shared, len(now)))
    old = set(before)
    return [index for index, row in enumerate(now) if row not in old]


def overlap(before: Sequence[int], now: Sequence[int]) -> int:
    """How many rows at the end of `before` are repeated at the start of `now`."""
    sizes = range(min(len(before), len(now)), 0, -1)
    return next((n for n in sizes if before[-n] == now[0] and list(before[-n:]) == list(now[:n])), 0)
