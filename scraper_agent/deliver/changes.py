"""The change feed: what was added, changed or removed since the records that were last delivered."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from scraper_agent.deliver.columns import CHANGE, PREVIOUS
from scraper_agent.deliver.comparison import Comparison, packed, previous_values, unpacked
from scraper_agent.deliver.damage import damaged
from scraper_agent.deliver.spool import Spool, TracedRecord, json_line
from scraper_agent.store import Store

KIND = "delivered"
VERSION = 2
"""Version 1 has no origins."""
BASELINE = "the copy of the last delivered records"


class Changes:
    """The differences from the last delivered records."""

    def __init__(self, spool: Spool, store: Store, run_id: str) -> None:
        self._spool, self._store, self._run_id, self._name = spool, store, run_id, spool.target.name
        # A repeated run must give the same changes, so its own earlier delivery is ignored.
        earlier = [note for note in store.notes.list(KIND, self._name) if note.key != run_id]
        if any(note.version > VERSION for note in earlier):
            raise damaged(store, self._name, BASELINE)
        self._baseline = max(earlier, key=lambda note: note.updated_at, default=None)
        self._stale = [note.key for note in earlier if note is not self._baseline]
        self._comparison = Comparison(spool, self._earlier)

    def lines(self, *, with_previous: bool) -> Iterator[bytes]:
        """JSON Lines: added and changed records in page order, then removed ones with their last values."""
        for kind, _, record, before in self._comparison.changes(with_before=with_previous):
            if kind != "held":
                previous = {} if before is None else {PREVIOUS: previous_values(before, record)}
                yield json_line({CHANGE: kind} | record | previous)

    def delivered(self) -> None:
        """Stores this run's records and the held ones, for the next run to compare with."""
        content = packed(chain(self._spool.traced_lines(), self._comparison.held_lines()))
        with self._store.transaction():
            self._store.notes.put(KIND, self._name, self._run_id, content, version=VERSION)
            for key in self._stale:
                self._store.notes.delete(KIND, self._name, key)

    def _earlier(self) -> Iterator[TracedRecord]:
        if self._baseline is not None:
            yield from unpacked(self._baseline.value, damaged(self._store, self._name, BASELINE))
