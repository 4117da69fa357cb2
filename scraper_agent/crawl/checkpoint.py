"""What a run has read so far, on disk, and the checkpoint from which a run soon after takes it up."""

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

KIND, VERSION = "checkpoint", 1
LIFE = timedelta(minutes=30)
"""From the first interruption, so that resuming again and again cannot keep old records alive."""


class CrawledRow(NamedTuple):
    """One row of a list, or what its detail page added."""

    record: Record
    url: str
    taken_at: str
    position: int = 0
    reasons: list[str] | None = None
    """Why it is set aside."""


@dataclass(frozen=True)
class ResumePoint:
    """Where a later run can take a list up."""

    tally: Tally
    address: str
    rule: Paging


class CrawlPosition(BaseModel):
    """How far a run has got."""

    first_page: int = 0
    """A digest of its records. If they have changed, what was read after them is not trusted either."""
    interrupted_at: datetime | None = None
    lists: int = 0
    """How many of the target's addresses are done."""
    list_start: int = 0
    entries: int = 0
    """Where in the journal the unfinished list starts, and how much of the journal lies before the bookmark."""
    bookmark: ResumePoint | None = None
    endings: list[PagingSummary] = []
    paging: list[Paging] = []
    dead_urls: int = 0
    dead_details: int = 0
    warnings: list[str] = []


class Checkpoint:
    def __init__(self, target: Target, store: Store, redactor: Redactor, plan_version: int | None) -> None:
        self._name, self._store, self._redactor = target.name, store, redactor
        terms = redactor.text(repr((target.model_dump(exclude={"shape", "secrets"}), target.shape, plan_version)))
        self._terms = hashlib.sha256(terms.encode(errors="replace")).hexdigest()
        self.place = CrawlPosition()
        self.listed, self.details = Lines(), Lines()

    def close(self) -> None:
        self.listed.close()
        self.details.close()

    def entries(self, start: int = 0) -> Iterator[CrawledRow]:
        return map(CrawledRow._make, self.listed.values(start))

    def detail_entries(self) -> Iterator[CrawledRow]:
        """One for each of `entries`."""
        return map(CrawledRow._make, self.details.values())

    def save(self) -> bool:
        """Keeps a checkpoint, unless there is nothing to gain or it would hold something secret."""
        place, packer = self.place, zlib.compressobj(1)
        if not place.entries:
            return False
        place.interrupted_at = place.interrupted_at or datetime.now(UTC)
        head = json.dumps({"terms": self._terms, "place": place.model_dump(mode="json")}).encode() + b"\n"
        packed = []
        for lines in ([head], islice(self.listed, place.entries), self.details):
            for line in lines:
                if self._redactor.value(content := json.loads(line)) != content:
                    return False
                packed.append(packer.compress(line))
        self._store.notes.put(KIND, self._name, "", b"".join([*packed, packer.flush()]), version=VERSION)
        return True

    def resume(self, first_page: int) -> bool:
        """Takes in the checkpoint, if it is recent and of this very target, plan and first page."""
        self.place.first_page = first_page
        note = self._store.notes.get(KIND, self._name)
        if note is None or note.version != VERSION:
            return False
        try:
            head, *lines = zlib.decompress(note.value).splitlines()
            about = json.loads(head)
            place = CrawlPosition.model_validate(about["place"])
        except (zlib.error, ValidationError):
            return False
        recent = place.interrupted_at is not None and datetime.now(UTC) - place.interrupted_at < LIFE
        if not recent or about["terms"] != self._terms or place.first_page != first_page:
            return False
        self.place = place
        for number, line in enumerate(lines):
            (self.listed if number < place.entries else self.details).append(json.loads(line))
        return True

    def discard(self) -> None:
        if self._store.notes.get(KIND, self._name) is not None:
            self._store.notes.delete(KIND, self._name)
