"""What is kept of the last verified run: for reports, for `scrape explain`, and to know its tabs again."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from pydantic import ValidationError

from scraper_agent.deliver.incident import LastGood
from scraper_agent.deliver.sample import SAMPLE_FILE, SCREENSHOT_FILE, SNAPSHOT_FILE, Ending, Sample, SampleRow
from scraper_agent.page.archive import BadSnapshot, dump_snapshot, load_snapshot
from scraper_agent.redactor import Censor
from scraper_agent.store import Store
from scraper_agent.target.model import Target
from scraper_agent.target.parts import projected
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.redirects import fell_back
from scraper_agent.verify.checks.tabs import selected, tabs_around, wording_of

SAMPLE_ROWS = 100
PICTURE_LIFE = timedelta(hours=24)


def last_good(store: Store, name: str) -> LastGood | None:
    """None when the target has had no verified run."""
    return Keepsake(store.runs.last_good_files(name)).unpacked()


class Keepsake:
    """The last verified run's files. The snapshot is costly to load, and only a report needs it."""

    def __init__(self, files: dict[str, bytes], redact: Sequence[str] = ()) -> None:
        """A screenshot in which `redact` was not yet greyed out is dropped."""
        self.files = files
        try:
            self.sample: Sample | None = Sample.model_validate_json(files.get(SAMPLE_FILE, b""))
        except ValidationError:
            self.sample = None
        if self.sample is not None and not set(redact) <= set(self.sample.redacted):
            self.files = {name: content for name, content in files.items() if name != SCREENSHOT_FILE}

    def unpacked(self) -> LastGood | None:
        if self.sample is None:
            return None
        try:
            snapshot = load_snapshot(self.files.get(SNAPSHOT_FILE, b""))
        except BadSnapshot:
            snapshot = None
        return LastGood(self.sample, snapshot, self.files.get(SCREENSHOT_FILE))

    @property
    def is_pictured(self) -> bool:
        """Whether there is a recent screenshot."""
        if self.sample is None or SCREENSHOT_FILE not in self.files:
            return False
        return datetime.now(UTC) - (self.sample.pictured_at or self.sample.taken_at) < PICTURE_LIFE

    def lacks_picture_of(self, trial: Trial) -> bool:
        """The stored screenshot will do for a page if it is recent, and shows the same records."""
        if self.sample is None or trial.best is None or not self.is_pictured:
            return True
        records = trial.best.extraction.records[:SAMPLE_ROWS]
        before = [row.record for row in self.sample.rows[: len(records)]]
        # The kept records may also have fields from their detail pages.
        return len(before) != len(records) or any(old | new != old for old, new in zip(before, records, strict=True))


class Sampler:
    """Gathers this run's keepsake as its pages go by."""

    def __init__(self, target: Target, censor: Censor, previous: Keepsake) -> None:
        self._target, self._censor, self.previous = target, censor, previous
        self._urls = frozenset(target.urls)
        self.endings_before = previous.sample.endings if previous.sample else []
        self.endings: list[Ending] = []
        self._first: Trial | None = None
        self._rows: dict[int, SampleRow] = {}
        self._tabs: dict[str, str] = {}
        self._landings: dict[str, str] = {}

    @property
    def has_first(self) -> bool:
        return self._first is not None

    def add(self, trial: Trial, published: dict[int, int]) -> None:
        """`published` has the positions of the rows that were neither set aside nor repeats, by number in the run."""
        best, snapshot = trial.best, trial.snapshot
        assert best is not None and snapshot is not None
        self._first = self._first or trial
        url = self._censor.text(trial.url)
        if trial.url in self._urls and (tabs := tabs_around(snapshot, best.extraction)):
            self._tabs[url] = selected(tabs) or ""
        if trial.url in self._urls and fell_back(trial.url, snapshot):
            self._landings[url] = snapshot.url
        for number, position in list(published.items())[: SAMPLE_ROWS - len(self._rows)]:
            row = self._censor.row(best.extraction.rows[position], snapshot)
            self._rows[number] = SampleRow(record=row.record, sources=row.sources)

    def add_detail(self, number: int, trial: Trial) -> None:
        assert trial.best is not None and trial.snapshot is not None
        if (listed := self._rows.get(number)) is not None:
            row = self._censor.row(trial.best.extraction.rows[0], trial.snapshot)
            record = projected(self._target.shape.fields, listed.record, row.record)
            self._rows[number] = SampleRow(record=record, sources=listed.sources | row.sources)

    def files(self, run_id: str, plan_version: int, count: int) -> dict[str, bytes]:
        first, before = self._first, self.previous.sample
        assert first is not None and first.snapshot is not None and first.best is not None
        clean = self._censor.snapshot(first.snapshot)
        sample = Sample(
            run_id=run_id,
            taken_at=clean.taken_at,
            pictured_at=before.pictured_at or before.taken_at if before and not first.screenshot else None,
            plan_version=plan_version,
            count=count,
            rows=list(self._rows.values()),
            tabs=self._censor.value(self._tabs),
            wording=sorted(self._censor.public_words(wording_of(first.snapshot, first.best.extraction))),
            landings=self._censor.value(self._landings),
            endings=self.endings,
            redacted=list(self._target.redact),
        )
        picture = first.screenshot or self.previous.files.get(SCREENSHOT_FILE)
        files = {SAMPLE_FILE: sample.model_dump_json().encode(), SNAPSHOT_FILE: dump_snapshot(clean)}
        return files | ({SCREENSHOT_FILE: picture} if picture else {})
