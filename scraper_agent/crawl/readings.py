"""Earlier readings of pages, which a run carries forward in place of reading those pages again."""

from __future__ import annotations

import asyncio
import gzip
import json
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta
from io import BytesIO
from typing import Any, NamedTuple

from scraper_agent.clock import is_recent
from scraper_agent.crawl.checkpoint import Checkpoint, CrawledRow
from scraper_agent.crawl.overlap import digest
from scraper_agent.deliver.comparison import packed
from scraper_agent.deliver.sample import SampleRow
from scraper_agent.deliver.spool import Lines
from scraper_agent.deliver.stats import RunStats
from scraper_agent.fetch.conditional import NotModified, conditions_for
from scraper_agent.store import Store
from scraper_agent.target.model import Target
from scraper_agent.trial import Trial

KIND, VERSION = "readings", 1
MAX_AGE = timedelta(days=30)
"""A reading is old after half to all of this, by its address, so that a site's pages do not all fall due at once."""
SETTINGS = {"teaching", "detail", "steps", "fetch", "login", "headers", "cookies", "locale", "timezone", "viewport"}
"""The keys that may change what a page gives, besides the schema and `redact`."""
PRIVATE = "Some pages have a secret or redacted text, which is never stored. They are read again in every run."


class PageReading(NamedTuple):
    """What one verified page gave."""

    key: int
    stamp: str
    read_at: str
    conditions: dict[str, str]
    rows: list[CrawledRow]
    sources: list[dict[str, Any]]
    """For each row that has values."""

    def sample_row(self, position: int) -> SampleRow:
        row = {"record": self.rows[position].record, "sources": self.sources[position], "read_at": self.read_at}
        return SampleRow.model_validate(row)


@dataclass(frozen=True)
class PageVisit:
    """A page that the run needs, and what an earlier reading spares it."""

    url: str
    key: int
    stamp: str
    """What the page's row or its sitemap entry says today. Empty if that tells nothing."""
    is_stored: bool
    """Whether the target keeps such pages' readings from run to run."""
    is_carried: bool = False
    """Whether the page needs no request."""
    conditions: Mapping[str, str] = field(default_factory=dict)


class _Earlier(NamedTuple):
    line: int
    stamps: tuple[str, ...]
    """Several if several rows link to the page."""
    read_at: str
    conditions: dict[str, str]
    is_resumed: bool


class Readings:
    """Those of the last verified run, under `refresh: changed`, and those that an interrupted run made out of order.

    This run's own are in the checkpoint.
    """

    def __init__(self, target: Target, store: Store, stats: RunStats, checkpoint: Checkpoint) -> None:
        self._name, self._store, self._stats, self._checkpoint = target.name, store, stats, checkpoint
        self._is_on = any(part and part.refresh == "changed" for part in (target.detail, target.sitemap))
        settings = (target.model_dump(include=SETTINGS), target.shape, target.redact) if self._is_on else ()
        self._settings = stats.redactor.text(repr(settings))
        self._lines, self._content = Lines(), b""
        self._earlier: dict[int, _Earlier] = {}
        self.to_carry = 0
        """How many of the pages that `expect` was told of are still to be carried with no request."""

    def close(self) -> None:
        self._lines.close()

    def load(self, plan_version: int) -> None:
        """Takes up the stored readings, unless the target has changed, or a person has replaced the plan."""
        note = self._store.notes.get(KIND, self._name, self._note_key(plan_version)) if self._is_on else None
        if note is not None and note.version == VERSION:
            try:
                with gzip.open(BytesIO(note.value)) as file:
                    self._take_up(map(json.loads, file), is_resumed=False)
            except (OSError, EOFError, zlib.error, ValueError, TypeError):
                self._stats.warn("The stored readings are damaged, so every page is read again.")

    def resume(self) -> None:
        self._take_up(self._checkpoint.readings.values(), is_resumed=True)

    def visit(self, url: str, stamp: str, *, is_stored: bool, context: str) -> PageVisit:
        """`context` tells readings of one address apart."""
        key = digest([url, context])
        earlier = self._earlier.get(key)
        if earlier is None or not (is_stored or earlier.is_resumed):
            return PageVisit(url, key, stamp, is_stored)
        is_carried = stamp in earlier.stamps and (bool(stamp) or earlier.is_resumed)
        return PageVisit(url, key, stamp, is_stored, is_carried, earlier.conditions if is_stored else {})

    def expect(self, visits: Iterable[PageVisit]) -> None:
        self.to_carry = sum(visit.is_carried for visit in visits) if self._earlier else 0

    async def unchanged(self, visit: PageVisit, replaying: asyncio.Task[object] | None) -> PageReading | None:
        """The earlier reading, if it stands for the page. It then counts as one of this run's."""
        if replaying is not None:
            await asyncio.wait([replaying])
        if not visit.is_carried and not (replaying and isinstance(replaying.exception(), NotModified)):
            return None
        line = self._earlier[visit.key].line
        reading = PageReading._make(next(self._lines.values(line, line + 1)))
        self._checkpoint.readings.append(reading._replace(stamp=visit.stamp))
        self._stats.unchanged_pages += 1
        self.to_carry = max(0, self.to_carry - visit.is_carried)
        return reading._replace(rows=[CrawledRow._make(row) for row in reading.rows])

    def keep(self, visit: PageVisit, trial: Trial, rows: Iterable[CrawledRow]) -> None:
        """Notes all the rows of a page that was just read, if a later run could use them."""
        if not (visit.is_stored or self._checkpoint.is_frozen):
            return
        read, redactor = trial.reading.extraction.rows, self._stats.redactor
        if any(redactor.row(row, trial.page).sources != row.sources for row in read):
            if visit.is_stored:
                self._stats.warn(PRIVATE)
            return
        sources = [{name: list(map(asdict, found)) for name, found in row.sources.items()} for row in read]
        read_at, conditions = trial.page.taken_at.isoformat(), conditions_for(trial.page)
        self._checkpoint.readings.append(PageReading(visit.key, visit.stamp, read_at, conditions, [*rows], sources))

    def pack(self) -> None:
        """Call it once every page is read, as only then are all private texts known."""
        self._content = packed(self._public_lines()) if self._is_on else b""

    def store(self, plan_version: int) -> None:
        """Call it in the transaction that stores the verified run."""
        self._store.notes.delete(KIND, self._name)
        if self._content:
            self._store.notes.put(KIND, self._name, self._note_key(plan_version), self._content, version=VERSION)

    def _note_key(self, plan_version: int) -> str:
        return f"{digest([self._settings, plan_version]):x}"

    def _public_lines(self) -> Iterator[bytes]:
        redactor = self._stats.redactor
        for line in self._checkpoint.readings:
            if redactor.is_active and redactor.value(reading := json.loads(line)) != reading:
                self._stats.warn(PRIVATE)
            else:
                yield line

    def _take_up(self, values: Iterable[Any], *, is_resumed: bool) -> None:
        """Of several readings of one page, the latest stands for all."""
        found: dict[int, _Earlier] = {}
        for reading in map(PageReading._make, values):
            lifetime = MAX_AGE * (0.5 + reading.key % 1000 / 2000)
            if is_recent(datetime.fromisoformat(reading.read_at), lifetime):
                new = _Earlier(len(self._lines), (), reading.read_at, reading.conditions, is_resumed)
                other = found.get(reading.key, new)
                latest = other if other.read_at > new.read_at else new
                found[reading.key] = latest._replace(stamps=(*other.stamps, reading.stamp))
                self._lines.append(reading)
        self._earlier |= found
