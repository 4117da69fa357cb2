"""The sets of records that later runs replaced. They show what changed, and each value's history."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from scraper_agent.deliver.comparison import unpacked
from scraper_agent.deliver.damage import damaged
from scraper_agent.deliver.spool import TracedRecord
from scraper_agent.store import Note, Store

INDEX, CONTENT = "earlier-records-index", "earlier-records"
MOST_SETS = 60
MOST_BYTES = 8 << 20
"""For all of a target's sets, compressed. The newest is kept whatever its size."""


class EarlierSet(NamedTuple):
    """One set of records, and the run that replaced it. Times are in ISO 8601."""

    replaced_by: str
    replaced_at: str
    last_seen_at: str
    size: int


class EarlierRecords:
    """One target's. A set goes when the run that replaced it is deleted."""

    def __init__(self, store: Store, name: str) -> None:
        self._store, self._name = store, name

    def sets(self) -> list[EarlierSet]:
        """Newest first."""
        index = self._store.notes.get(INDEX, self._name)
        return [EarlierSet(*entry) for entry in index.value] if index else []

    def records(self, earlier: EarlierSet) -> Iterator[TracedRecord]:
        if note := self._store.notes.get(CONTENT, self._name, earlier.replaced_by):
            yield from unpacked(note.value, damaged(self._store, self._name, "a copy of earlier records"))

    def update(self, replaced: Note | None, run_id: str) -> None:
        """Adds the records that a run has replaced, if it changed any, and drops the sets that are past the limits."""
        notes, known = self._store.notes, self.sets()
        kept = list(known)
        if replaced is not None:
            notes.put(CONTENT, self._name, run_id, replaced.value)
            now, last_seen_at = datetime.now(UTC).isoformat(), replaced.updated_at.isoformat()
            kept.insert(0, EarlierSet(run_id, now, last_seen_at, len(replaced.value)))
        while kept and (_is_too_much(kept) or self._store.runs.get(kept[-1].replaced_by) is None):
            notes.delete(CONTENT, self._name, kept.pop().replaced_by)
        if kept != known:
            notes.put(INDEX, self._name, "", kept)


def _is_too_much(sets: list[EarlierSet]) -> bool:
    return len(sets) > MOST_SETS or (len(sets) > 1 and sum(one.size for one in sets) > MOST_BYTES)
