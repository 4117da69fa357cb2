"""The rows that a run has read so far, and the checkpoint that lets the next run resume after an interruption."""

from __future__ import annotations

import hashlib
import json
import secrets
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from io import BytesIO
from itertools import chain, islice
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict

from scraper_agent.clock import is_recent
from scraper_agent.deliver.spool import Lines
from scraper_agent.errors import MachineError
from scraper_agent.page.redaction import scrub
from scraper_agent.plan import Paging
from scraper_agent.redactor import Redactor
from scraper_agent.store import Store
from scraper_agent.target.model import Target
from scraper_agent.target.shape import Record
from scraper_agent.verify.list_length import PagingSummary, Tally

KIND, VERSION = "checkpoint", 3
MAX_AGE = timedelta(minutes=30)
"""How long a checkpoint is valid. It counts from the first interruption, so resuming cannot keep old rows alive."""
SAVE_SECONDS = 5.0


class CrawledRow(NamedTuple):
    """One row of a list, or what its detail page added."""

    record: Record
    url: str
    taken_at: str
    position: int = 0
    reasons: list[str] | None = None
    """Why the row is rejected. None for a valid row."""
    address: str = ""
    """The one of the target's addresses whose list has the row."""
    is_held: bool = False
    """Whether the detail page could not be verified."""
    markdown: dict[str, Any] | None = None
    """What is published in place of the plain text of the record's Markdown fields."""


@dataclass(frozen=True)
class ResumePoint:
    """Where a later run resumes a list: the counts so far, the next page's address and the rule that led to it."""

    tally: Tally
    address: str
    rule: Paging


class CrawlPosition(BaseModel):
    """How far a run has got. It is stored in the checkpoint."""

    first_page: int = 0
    """A digest of the first page's records. If they have changed, the checkpoint is not used."""
    interrupted_at: datetime | None = None
    lists: int = 0
    """How many of the target's addresses are done."""
    list_start: int = 0
    """The index in `Checkpoint.listed` of the unfinished list's first row."""
    entries: int = 0
    """How many rows of `Checkpoint.listed` are saved: those of finished lists, and those before `bookmark`."""
    bookmark: ResumePoint | None = None
    """Where to resume the unfinished list. None if it must be read from its first page."""
    endings: list[PagingSummary] = []
    """How far each finished list was paged, and why paging stopped."""
    paging: list[Paging] = []
    """The paging rules that the run has used."""
    dead_urls: int = 0
    dead_details: int = 0
    warnings: list[str] = []


class _Header(BaseModel):
    """The note that says which of the other notes make up the checkpoint."""

    model_config = ConfigDict(defer_build=True)

    settings: str
    position: CrawlPosition
    parts: list[str]
    """The keys of the notes that hold the lines. Each has those that were new at one save."""


class Checkpoint:
    """Holds a run's rows in temporary files, and saves them to the store as it goes, and at an outage.

    `listed` holds the rows of the lists. `details` holds what their detail pages added, in the same order. `readings`
    holds whole pages, in no order, for `Readings`.
    """

    def __init__(
        self,
        target: Target,
        store: Store,
        redactor: Redactor,
        plan_version: int | None,
        before_save: Callable[[], None],
    ) -> None:
        """`before_save` brings `position` up to date."""
        self._name, self._store, self._redactor, self._before_save = target.name, store, redactor, before_save
        self._target, self._plan_version = target, plan_version
        self.position = CrawlPosition()
        self.listed, self.details, self.readings = self._files = Lines(), Lines(), Lines()
        self.is_frozen = False
        self._header: _Header | None = None
        self._saved = (0, 0, 0)
        """How many lines of each file the store has."""
        self._saved_at, self._is_private = time.monotonic(), False

    @cached_property
    def _settings_hash(self) -> str:
        keys = self._target.model_dump(exclude={"shape", "secrets", "last_modified"})
        # Not the run's redactor, which learns of more secrets as the run goes on.
        settings = scrub(repr((keys, self._target.shape, self._plan_version)), self._target.secrets)
        return hashlib.sha256(settings.encode(errors="replace")).hexdigest()

    def close(self) -> None:
        for file in self._files:
            file.close()

    def entries(self, start: int = 0) -> Iterator[CrawledRow]:
        return map(CrawledRow._make, self.listed.values(start))

    def detail_entries(self) -> Iterator[CrawledRow]:
        """What the detail pages added, in the same order as `entries`."""
        return map(CrawledRow._make, self.details.values())

    def freeze(self) -> None:
        """Keeps the position as it is now, so that the next run resumes before a page that is held.

        Later saves add only `readings`.
        """
        with suppress(MachineError):
            self._save()
        self.is_frozen = True

    def save_if_due(self) -> None:
        """Call it where `position` fits the files. A killed run loses only what it read since the last save."""
        if time.monotonic() - self._saved_at >= SAVE_SECONDS:
            with suppress(MachineError):  # the state may be back by the time that the run needs it
                self._save()
            self._saved_at = time.monotonic()

    def save(self) -> None:
        """Stores the checkpoint, unless it would hold no rows, or a secret or redacted text."""
        saved = zip(self._files, self._saved, strict=True)
        # A later page may have shown that a saved text is private.
        self._is_private |= any(self._has_private(file.between(0, min(count, len(file)))) for file, count in saved)
        self._save()

    def _save(self) -> None:
        if self._store.read_only or not (self._header if self.is_frozen else self.position.entries):
            return
        self._before_save()
        position = self._header.position if self._header and self.is_frozen else self.position
        ordered = self._saved[:2] if self.is_frozen else (position.entries, len(self.details))
        counts = (*ordered, len(self.readings))
        spans = zip(self._files, self._saved, counts, strict=True)
        new = [list(file.between(start, stop)) for file, start, stop in spans]
        self._is_private = self._is_private or any(map(self._has_private, new))
        if self._is_private:
            self.discard()
            return
        lengths = json.dumps(list(map(len, new))).encode() + b"\n"
        parts = [*(self._header.parts if self._header else []), secrets.token_hex(8)]
        header = _Header(settings=self._settings_hash, position=position.model_copy(deep=True), parts=parts)
        stored = header.model_dump(mode="json")
        stored["position"]["interrupted_at"] = (position.interrupted_at or datetime.now(UTC)).isoformat()
        notes = self._store.notes
        with self._store.transaction():
            if self._header is None:
                notes.delete(KIND, self._name)
            content = zlib.compress(b"".join(chain([lengths], *new)), 1)
            notes.put(KIND, self._name, parts[-1], content, version=VERSION)
            notes.put(KIND, self._name, "", stored, version=VERSION)
        self._header, self._saved = header, counts

    def _has_private(self, lines: Iterable[bytes]) -> bool:
        redactor = self._redactor
        return redactor.is_active and any(redactor.value(value) != value for value in map(json.loads, lines))

    def resume(self, first_page: int) -> bool:
        """Loads the stored checkpoint if it is recent and has the same target, plan and first page.

        Returns whether it did.
        """
        self.position.first_page = first_page
        note = self._store.notes.get(KIND, self._name)
        if note is None or note.version != VERSION:
            return False
        try:
            header = _Header.model_validate(note.value)
            position = header.position
            recent = position.interrupted_at is not None and is_recent(position.interrupted_at, MAX_AGE)
            if not recent or header.settings != self._settings_hash or position.first_page != first_page:
                return False
            for key in header.parts:
                self._load(key)
        except (zlib.error, ValueError):
            for file in self._files:
                file.truncate(0)
            return False
        self.position, self._header = position.model_copy(deep=True), header
        self._saved = (len(self.listed), len(self.details), len(self.readings))
        return True

    def _load(self, key: str) -> None:
        """Raises zlib.error if the part is missing or damaged."""
        note = self._store.notes.get(KIND, self._name, key)
        values = map(json.loads, BytesIO(zlib.decompress(note.value if note else b"")))
        for file, length in zip(self._files, next(values), strict=True):
            for value in islice(values, length):
                file.append(value)

    def discard(self) -> None:
        if self._store.notes.get(KIND, self._name) is not None:
            self._store.notes.delete(KIND, self._name)
