"""Gathering what a verified run leaves for reports, for `scrape explain` and for the next run."""

from __future__ import annotations

from scraper_agent.crawl.last_run import SAMPLE_ROWS, LastRun
from scraper_agent.crawl.page_notes import PageNotes, notes_on
from scraper_agent.crawl.plain_reader import CheckedPage
from scraper_agent.crawl.readings import PageReading
from scraper_agent.deliver.sample import SAMPLE_FILE, SCREENSHOT_FILE, SNAPSHOT_FILE, Sample, SampleRow
from scraper_agent.page.archive import dump_snapshot
from scraper_agent.redactor import Redactor
from scraper_agent.target.model import Target
from scraper_agent.target.parts import pick_fields
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.tabs import wording_of
from scraper_agent.verify.list_length import PagingSummary
from scraper_agent.verify.verdict import SupportKind


class Sampler:
    """Collects the first records with their sources, the first page and its screenshot, as the pages go by."""

    def __init__(self, target: Target, redactor: Redactor, last_run: LastRun) -> None:
        self._target, self._redactor, self._last_run = target, redactor, last_run
        self._urls = frozenset(target.urls)
        self.endings: list[PagingSummary] = []
        self._held_endings: list[PagingSummary] = []
        self._first: Trial | None = None
        self._rows: dict[int, SampleRow] = {}
        self._notes: dict[str, PageNotes] = {}
        self._support: dict[str, list[SupportKind]] = {}
        self._carried_support: dict[str, list[SupportKind]] = {}

    @property
    def has_first(self) -> bool:
        return self._first is not None

    @property
    def wants_rows(self) -> bool:
        return len(self._rows) < SAMPLE_ROWS

    def last_notes(self, address: str) -> PageNotes:
        url, before = self._redactor.text(address), self._last_run.sample
        return (
            PageNotes(before.tabs.get(url), before.landings.get(url), before.subjects.get(url))
            if before
            else PageNotes()
        )

    def add(self, trial: Trial, published: dict[int, int]) -> None:
        """Samples a list page. `published` maps each kept row's index in the run to its position on the page.

        Rejected rows and repeats are not in it.
        """
        best, snapshot = trial.reading, trial.page
        self._first = self._first or trial
        if trial.url in self._urls and (url := self._redactor.text(trial.url)) not in self._notes:
            self._notes[url] = notes_on(self._target, trial, self.last_notes(trial.url))
        self._support = best.support | self._support
        for number, position in list(published.items())[: SAMPLE_ROWS - len(self._rows)]:
            row = self._redactor.row(best.extraction.rows[position], snapshot)
            self._rows[number] = SampleRow(record=row.record, sources=row.sources)

    def add_checked(self, address: str, page: CheckedPage, published: dict[int, int]) -> None:
        """Like `add`, for a page that another process has verified. Its target has nothing to redact."""
        self._notes[address] = page.notes
        for number, position in list(published.items())[: SAMPLE_ROWS - len(self._rows)] if page.sources else ():
            self._rows[number] = SampleRow(record=page.records[position], sources=page.sources[position])

    def add_carried(self, reading: PageReading, published: dict[int, int]) -> None:
        """Like `add`, for a page that was not read again."""
        for number, position in list(published.items())[: SAMPLE_ROWS - len(self._rows)]:
            self._rows[number] = reading.sample_row(position)

    def drop_from(self, number: int) -> None:
        """Forgets the rows from this index on."""
        self._rows = {index: row for index, row in self._rows.items() if index < number}

    def hold_row(self, number: int) -> None:
        self._rows.pop(number, None)

    def hold_address(self, address: str) -> None:
        """Keeps what the last run knew of the page. Otherwise what was doubted today would pass tomorrow."""
        url = self._redactor.text(address)
        self._held_endings += [ending for ending in self._last_run.endings if ending.url == url]
        self.skip_address(address)

    def skip_address(self, address: str) -> None:
        """Keeps what the last run knew of a page that this run has not read."""
        self._notes[self._redactor.text(address)] = self.last_notes(address)

    def add_detail(self, number: int, trial: Trial) -> None:
        assert trial.best is not None and trial.snapshot is not None
        self._support = trial.best.support | self._support
        if number in self._rows:
            row = self._redactor.row(trial.best.extraction.rows[0], trial.snapshot)
            self._join(number, SampleRow(record=row.record, sources=row.sources))

    def add_carried_detail(self, number: int, reading: PageReading) -> None:
        if reading.sources and number in self._rows:
            self._join(number, reading.sample_row(0))
        if reading.sources and self._last_run.sample:
            self._carried_support = self._last_run.sample.support

    def _join(self, number: int, detail: SampleRow) -> None:
        listed = self._rows[number]
        record = pick_fields(self._target.shape.fields, listed.record, detail.record)
        read_at = min(filter(None, (listed.read_at, detail.read_at)), default=None)
        self._rows[number] = SampleRow(record=record, sources=listed.sources | detail.sources, read_at=read_at)

    def files(self, run_id: str, plan_version: int, count: int) -> dict[str, bytes]:
        first, before = self._first, self._last_run.sample
        assert first is not None and first.snapshot is not None and first.best is not None
        # A shell would tell a repair nothing of how the data looked, so what the browser last saw is kept.
        kept = self._last_run.files.get(SNAPSHOT_FILE) if first.snapshot.is_shell else None
        wording = before.wording if kept and before else wording_of(first.snapshot, first.best.extraction)
        notes = self._notes.items()
        sample = Sample(
            run_id=run_id,
            taken_at=first.snapshot.taken_at,
            pictured_at=before.pictured_at or before.taken_at if before and not first.screenshot else None,
            pictures_other_records=not first.screenshot and not self._last_run.pictures_records_of(first),
            plan_version=plan_version,
            count=count,
            rows=list(self._rows.values()),
            tabs=self._redactor.value({url: one.tab for url, one in notes if one.tab is not None}),
            wording=sorted(self._redactor.public_words(wording)),
            landings=self._redactor.value({url: one.landing for url, one in notes if one.landing}),
            subjects={url: one.subject for url, one in notes if one.subject},
            support=self._carried_support | self._support,
            endings=[*self.endings, *self._held_endings],
            redacted=list(self._target.redact),
        )
        picture = first.screenshot or self._last_run.files.get(SCREENSHOT_FILE)
        snapshot = kept or dump_snapshot(self._redactor.snapshot(first.snapshot))
        files = {SAMPLE_FILE: sample.model_dump_json().encode(), SNAPSHOT_FILE: snapshot}
        return files | ({SCREENSHOT_FILE: picture} if picture else {})
