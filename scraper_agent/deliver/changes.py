"""What was added, changed or removed since the records that were last delivered."""

from __future__ import annotations

import gzip
import hashlib
import json
import zlib
from collections import Counter
from collections.abc import Iterator
from io import BytesIO
from typing import Any

from scraper_agent.deliver.columns import CHANGE, key_columns
from scraper_agent.deliver.damage import damaged
from scraper_agent.deliver.spool import Spool, json_line
from scraper_agent.store import Store
from scraper_agent.target.shape import Record

KIND = "delivered"
VERSION = 1
BASELINE = "the copy of the last delivered records"


class Changes:
    """The differences from the last delivered records.

    Iterating gives JSON Lines: added and changed records in page order, then removed ones with their last values.
    """

    def __init__(self, spool: Spool, store: Store, run_id: str) -> None:
        self._spool, self._store, self._run_id, self._name = spool, store, run_id, spool.target.name
        self._key = key_columns(spool.target)
        # A repeated run must give the same changes, so its own earlier delivery is ignored.
        earlier = [note for note in store.notes.list(KIND, self._name) if note.key != run_id]
        if any(note.version != VERSION for note in earlier):
            raise damaged(store, self._name, BASELINE)
        self._baseline = max(earlier, key=lambda note: note.updated_at, default=None)
        self._stale = [note.key for note in earlier if note is not self._baseline]

    def __iter__(self) -> Iterator[bytes]:
        unmatched = Counter(self._digests(record) for record in self._earlier())
        known = {identity for identity, _ in unmatched}
        changed = set()
        for record in self._spool:
            identity, _ = digests = self._digests(record)
            if unmatched[digests]:
                unmatched[digests] -= 1
            elif identity is not None and identity in known:
                changed.add(identity)
                yield _line("changed", record)
            else:
                yield _line("added", record)
        for record in self._earlier():
            identity, _ = digests = self._digests(record)
            if unmatched[digests] and identity not in changed:
                unmatched[digests] -= 1
                yield _line("removed", record)

    def delivered(self) -> None:
        """Stores this run's records, for the next run to compare with."""
        packed = BytesIO()
        with gzip.open(packed, "wb", compresslevel=3) as file:
            file.writelines(self._spool.lines)
        with self._store.transaction():
            self._store.notes.put(KIND, self._name, self._run_id, packed.getvalue(), version=VERSION)
            for key in self._stale:
                self._store.notes.delete(KIND, self._name, key)

    def _earlier(self) -> Iterator[Record]:
        if self._baseline is None:
            return
        try:
            with gzip.open(BytesIO(self._baseline.value)) as file:
                yield from map(json.loads, file)
        except (OSError, EOFError, zlib.error, ValueError, TypeError):
            raise damaged(self._store, self._name, BASELINE) from None

    def _digests(self, record: Record) -> tuple[bytes | None, bytes]:
        """Digests of the record's key (None if it has none) and of its content without `_url` and `_scraped_at`."""
        key = [field.of(record) for field in self._key]
        content = {name: value for name, value in record.items() if name not in ("_url", "_scraped_at")}
        return _digest(key) if any(value is not None for value in key) else None, _digest(content)


def _line(change: str, record: Record) -> bytes:
    return json_line({CHANGE: change} | record)


def _digest(value: Any) -> bytes:
    return hashlib.blake2b(json.dumps(_canonical(value), sort_keys=True).encode(), digest_size=16).digest()


def _canonical(value: Any) -> Any:
    """The value in a form for comparison, in which 29.0 equals 29 and a null field equals a missing one."""
    if isinstance(value, dict):
        return {name: _canonical(item) for name, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_canonical(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
