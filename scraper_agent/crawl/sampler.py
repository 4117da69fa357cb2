"""Gathering what a verified run leaves for reports, for `scrape explain` and for the next run."""

from __future__ import annotations

from typing import Any

from scraper_agent.crawl.last_run import SAMPLE_ROWS, LastRun
from scraper_agent.crawl.readings import PageReading
from scraper_agent.deliver.sample import SAMPLE_FILE, SCREENSHOT_FILE, SNAPSHOT_FILE, Sample, SampleRow
from scraper_agent.page.archive import dump_snapshot
from scraper_agent.redactor import Redactor
from scraper_agent.target.model import Target
from scraper_agent.target.parts import pick_fields
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.redirects import page_subject, redirected_to_section
from scraper_agent.verify.checks.tabs import selected, tabs_around, wording_of
from scraper_agent.verify.list_length import PagingSummary
from scraper_agent.verify.task import PageSubject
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
        self._tabs: dict[str, str] = {}
        self._landings: dict[str, str] = {}
        self._subjects: dict[str, PageSubject] = {}
        self._support: dict[str, list[SupportKind]] = {}
        self._carried_support: dict[str, list[SupportKind]] = {}

    @property
    def has_first(self) -> bool:
        return self._first is not None

    def add(self, trial: Trial, published: dict[int, int]) -> None:
        """Samples a list page. `published` maps each kept row's index in the run to its position on the page.

        Rejected rows and repeats are not in it.
        """
        best, snapshot = trial.reading, trial.page
        self._first = self._first or trial
        url = self._redactor.text(trial.url)
        if trial.url in self._urls and (tabs := tabs_around(snapshot, best.extraction)):
            self._tabs[url] = selected(tabs) or ""
        if trial.url in self._urls and redirected_to_section(trial.url, snapshot):
            self._landings[url] = snapshot.url
        if trial.url in self._urls and url not in self._subjects:
            last = self._last_run.sample.subjects.get(url) if self._last_run.sample else None
            self._subjects[url] = page_subject(self._target, trial.url, snapshot, last)
        self._support = best.support | self._support
        for number, position in list(published.items())[: SAMPLE_ROWS - len(self._rows)]:
            row = self._redactor.row(best.extraction.rows[position], snapshot)
            self._rows[number] = SampleRow(record=row.record, sources=row.sources)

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
        url, before = self._redactor.text(address), self._last_run.sample
        if before is None:
            return
        known: list[tuple[dict[str, Any], dict[str, Any]]] = [(self._tabs, before.tabs)]
        for now, then in (*known, (self._landings, before.landings), (self._subjects, before.subjects)):
            now.update({url: then[url]} if url in then else {})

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
        clean = self._redactor.snapshot(first.snapshot)
        sample = Sample(
            run_id=run_id,
            taken_at=clean.taken_at,
            pictured_at=before.pictured_at or before.taken_at if before and not first.screenshot else None,
            pictures_other_records=not first.screenshot and not self._last_run.pictures_records_of(first),
            plan_version=plan_version,
            count=count,
            rows=list(self._rows.values()),
            tabs=self._redactor.value(self._tabs),
            wording=sorted(self._redactor.public_words(wording_of(first.snapshot, first.best.extraction))),
            landings=self._redactor.value(self._landings),
            subjects=self._subjects,
            support=self._carried_support | self._support,
            endings=[*self.endings, *self._held_endings],
            redacted=list(self._target.redact),
        )
        picture = first.screenshot or self._last_run.files.get(SCREENSHOT_FILE)
        files = {SAMPLE_FILE: sample.model_dump_json().encode(), SNAPSHOT_FILE: dump_snapshot(clean)}
        return files | ({SCREENSHOT_FILE: picture} if picture else {})
