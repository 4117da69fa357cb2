"""The change feed: what was added, changed or removed since the records that were last delivered."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain

from scraper_agent.deliver.columns import CHANGE, PREVIOUS
from scraper_agent.deliver.comparison import Comparison, RecordChange, packed, previous_values, unpacked
from scraper_agent.deliver.damage import damaged
from scraper_agent.deliver.spool import Spool, json_line
from scraper_agent.store import Note, Store

KIND = "delivered"
VERSION = 3
"""Versions 1 and 2 are keyed by run, and only the last run's counts. Version 1 has no origins."""
BASELINE = "the copy of the last delivered records"


class Changes:
    """The differences from each baseline: a set of records that the feed's reader may have.

    There is one baseline, unless a run ended between `begin` and `confirm`. Its feed may or may not have been read, so
    the next feed is right for both cases.
    """

    def __init__(self, spool: Spool, store: Store) -> None:
        self._spool, self._store, self._name = spool, store, spool.target.name
        notes, error = store.notes.list(KIND, self._name), damaged(store, self._name, BASELINE)
        if any(note.version > VERSION for note in notes):
            raise error
        self._is_first = not notes
        self._old_keys, self._new_keys = {note.key for note in notes}, set[str]()
        baselines = [note.value for note in self._baselines(notes)] or [packed(())]
        self._comparisons = [Comparison.of(spool, partial(unpacked, content, error)) for content in baselines]

    def lines(self, *, with_previous: bool) -> Iterator[bytes]:
        """JSON Lines: added and changed records in page order, then removed ones with their last values."""
        each = [comparison.changes(with_before=with_previous) for comparison in self._comparisons]
        for kind, _, record, before in each[0] if len(each) == 1 else _union(each):
            if kind != "held":
                previous = {} if before is None else {PREVIOUS: previous_values(before, record)}
                yield json_line({CHANGE: kind} | record | previous)

    def begin(self) -> None:
        """Adds this run's records, with the held ones, as a baseline. Call it before the feed can be read."""
        with self._store.transaction():
            if self._is_first:
                self._old_keys.add(self._put(packed(())))
            for comparison in self._comparisons:
                self._new_keys.add(self._put(packed(chain(self._spool.traced_lines(), comparison.held_lines()))))

    def confirm(self) -> None:
        """Drops the earlier baselines, as the feed has been published."""
        self._delete(self._old_keys - self._new_keys)

    def withdraw(self) -> None:
        """Undoes `begin`, as nobody can have read the feed."""
        self._delete(self._new_keys - self._old_keys)

    def _baselines(self, notes: tuple[Note, ...]) -> list[Note]:
        current, older = (
            [one for one in notes if one.version == VERSION],
            [one for one in notes if one.version < VERSION],
        )
        if not older:
            return current
        order = {run.run_id: -age for age, run in enumerate(self._store.runs.history(self._name))}
        return [max(older, key=lambda note: (order.get(note.key, -len(order)), note.updated_at)), *current]

    def _put(self, content: bytes) -> str:
        key = hashlib.blake2b(content, digest_size=16).hexdigest()
        self._store.notes.put(KIND, self._name, key, content, version=VERSION)
        return key

    def _delete(self, keys: set[str]) -> None:
        for key in keys:
            self._store.notes.delete(KIND, self._name, key)


def _union(feeds: list[Iterator[RecordChange]]) -> list[RecordChange]:
    """Each change as often as the feed that has it most, with the removed records last."""
    merged: dict[tuple[bool, bytes, int], RecordChange] = {}
    for feed in feeds:
        seen: Counter[tuple[bool, bytes]] = Counter()
        for change in (one for one in feed if one.kind != "held"):
            seen[same := (change.kind == "removed", json_line(change.record))] += 1
            merged.setdefault((*same, seen[same]), change)
    return sorted(merged.values(), key=lambda change: change.kind == "removed")
