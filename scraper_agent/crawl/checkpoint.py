"""The rows that a run has read so far, and the checkpoint that lets the next run resume after an outage."""

from __future__ import annotations

import hashlib
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from scraper_agent.deliver.spool import Lines
from scraper_agent.plan import Paging
from scraper_agent.redactor import Redactor
from scraper_agent.store import Store
from scraper_agent.target.model import Target
from scraper_agent.target.shape import Record
from scraper_agent.verify.list_length import PagingSummary, Tally

KIND, VERSION = "checkpoint", 2
MAX_AGE = timedelta(minutes=30)
"""How long a checkpoint is valid. It counts from the first interruption, so resuming cannot keep old rows alive."""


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


class Checkpoint:
    """Holds a run's rows in temporary files, and saves them to the store when an outage interrupts the run.

    `listed` holds the rows of the lists. `details` holds what their detail pages added, in the same order.
    """

    def __init__(self, target: Target, store: Store, redactor: Redactor, plan_version: int | None) -> None:
        self._name, self._store, self._redactor = target.name, store, redactor
        settings = redactor.text(repr((target.model_dump(exclude={"shape", "secrets"}), target.shape, plan_version)))
        self._settings_hash = hashlib.sha256(settings.encode(errors="replace")).hexdigest()
        self.position = CrawlPosition()
        self.listed, self.details = Lines(), Lines()
        self._is_frozen = False
        self._frozen: bytes | None = None

    def close(self) -> None:
        self.listed.close()
        self.details.close()

    def entries(self, start: int = 0) -> Iterator[CrawledRow]:
        return map(CrawledRow._make, self.listed.values(start))

    def detail_entries(self) -> Iterator[CrawledRow]:
        """What the detail pages added, in the same order as `entries`."""
        return map(CrawledRow._make, self.details.values())

    def freeze(self) -> None:
        """Makes `save` store the checkpoint as it is now, so that the next run resumes before a page that is held."""
        self._is_frozen, self._frozen = True, self._packed()

    def save(self) -> bool:
        """Stores the checkpoint. Returns False instead if it would hold no rows, or a secret or redacted text."""
        if (content := self._frozen if self._is_frozen else self._packed()) is not None:
            self._store.notes.put(KIND, self._name, "", content, version=VERSION)
        return content is not None

    def _packed(self) -> bytes | None:
        position, compressor = self.position, zlib.compressobj(1)
        if not position.entries:
            return None
        position.interrupted_at = position.interrupted_at or datetime.now(UTC)
        header_line = (
            json.dumps({"terms": self._settings_hash, "place": position.model_dump(mode="json")}).encode() + b"\n"
        )
        compressed = []
        for lines in ([header_line], islice(self.listed, position.entries), self.details):
            for line in lines:
                if self._redactor.value(content := json.loads(line)) != content:
                    return None
                compressed.append(compressor.compress(line))
        return b"".join([*compressed, compressor.flush()])

    def resume(self, first_page: int) -> bool:
        """Loads the stored checkpoint if it is recent and has the same target, plan and first page.

        Returns whether it did.
        """
        self.position.first_page = first_page
        note = self._store.notes.get(KIND, self._name)
        if note is None or note.version != VERSION:
            return False
        try:
            header_line, *lines = zlib.decompress(note.value).splitlines()
            header = json.loads(header_line)
            position = CrawlPosition.model_validate(header["place"])
        except (zlib.error, ValidationError):
            return False
        recent = position.interrupted_at is not None and datetime.now(UTC) - position.interrupted_at < MAX_AGE
        if not recent or header["terms"] != self._settings_hash or position.first_page != first_page:
            return False
        self.position = position
        for number, line in enumerate(lines):
            (self.listed if number < position.entries else self.details).append(json.loads(line))
        return True

    def discard(self) -> None:
        if self._store.notes.get(KIND, self._name) is not None:
            self._store.notes.delete(KIND, self._name)
