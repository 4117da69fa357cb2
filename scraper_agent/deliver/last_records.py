"""The records of the last verified run, as the state keeps them: without secrets, and with those that were held."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from itertools import chain

from scraper_agent.deliver.comparison import Comparison, packed, unpacked
from scraper_agent.deliver.damage import damaged
from scraper_agent.deliver.earlier_records import EarlierRecords
from scraper_agent.deliver.spool import Origin, Spool, TracedRecord, json_line
from scraper_agent.redactor import Redactor
from scraper_agent.store import Store
from scraper_agent.store.notes import Note

KIND, VERSION = "records", 1
WHAT = "the copy of the last verified records"


class LastRecords:
    """One target's. Unlike the change feed's copy, it is replaced in the transaction that stores the run."""

    def __init__(self, store: Store, name: str) -> None:
        self._store, self._name = store, name

    @property
    def exist(self) -> bool:
        return self._note is not None

    @property
    def verified_at(self) -> datetime | None:
        return self._note.updated_at if self._note else None

    def __iter__(self) -> Iterator[TracedRecord]:
        if self._note is not None:
            error = damaged(self._store, self._name, WHAT)
            if self._note.version != VERSION:
                raise error
            yield from unpacked(self._note.value, error)

    def compared_with(self, spool: Spool, redactor: Redactor) -> Comparison:
        return Comparison.of(spool, self.__iter__, lambda: _redacted(spool, redactor))

    def replace_with(self, spool: Spool, redactor: Redactor, run_id: str) -> None:
        """Call it once that run is stored."""
        lines = map(json_line, _redacted(spool, redactor)) if redactor.is_active else spool.traced_lines()
        comparison = self.compared_with(spool, redactor)
        content = packed(chain(lines, comparison.held_lines()))
        changes = comparison.changes() if self._note and self._note.value != content else ()
        replaced = self._note if any(change.kind != "held" for change in changes) else None
        EarlierRecords(self._store, self._name).update(replaced, run_id)
        self._store.notes.put(KIND, self._name, "", content, version=VERSION)

    @cached_property
    def _note(self) -> Note | None:
        return self._store.notes.get(KIND, self._name)


def _redacted(spool: Spool, redactor: Redactor) -> Iterator[TracedRecord]:
    for origin, record in spool.traced():
        yield TracedRecord(Origin(origin.address, redactor.text(origin.link)), redactor.value(record))
