"""Which of the rows in sight are new, when a list grows, slides or turns."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence

from scraper_agent.target.model import Target
from scraper_agent.target.shape import Record


def key_of(target: Target, record: Record) -> int | None:
    """None when the target has no `key`, or the record no value for it."""
    if not target.key:
        return None
    values = [field.of(record) for field in target.shape.fields if field.name in target.key]
    if all(value is None for value in values):
        return None
    return digest([int(value) if isinstance(value, float) and value.is_integer() else value for value in values])


def identity(target: Target, record: Record) -> int:
    key = key_of(target, record)
    return digest(record) if key is None else key


def digest(value: object) -> int:
    return int.from_bytes(hashlib.blake2b(json.dumps(value).encode(), digest_size=12).digest())


def new_positions(before: Sequence[int], now: Sequence[int], *, sliding: bool) -> list[int]:
    """The places in `now` of the rows that were not there `before`.

    Equal rows are told apart by where they stand. Only a `sliding` list, one that is scrolled or added to,
    may start with the end of what it showed before; on a turned page such a row is a row of its own.
    """
    before, now = list(before), list(now)
    unmoved = sum(one == other for one, other in zip(before, now, strict=False))
    if before and len(now) >= len(before) and unmoved > len(before) * (0.5 if sliding else 0.8):
        old = set(before)  # a live figure may change in a row that stays
        inserted = len(now) > len(before) and unmoved < len(before) and old <= set(now)
        if not inserted:
            return list(range(len(before), len(now)))
    if not sliding:
        return list(range(len(now)))
    if shared := overlap(before, now):
        return list(range(shared, len(now)))
    old = set(before)
    return [place for place, row in enumerate(now) if row not in old]


def overlap(before: Sequence[int], now: Sequence[int]) -> int:
    """How many rows both end `before` and start `now`."""
    sizes = range(min(len(before), len(now)), 0, -1)
    return next((n for n in sizes if before[-n] == now[0] and list(before[-n:]) == list(now[:n])), 0)
