"""What the last verified run left: a sample of its records, its first page and a screenshot."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from pydantic import ValidationError

from scraper_agent.clock import is_recent
from scraper_agent.deliver.incident import LastGood
from scraper_agent.deliver.sample import SAMPLE_FILE, SCREENSHOT_FILE, SNAPSHOT_FILE, Sample
from scraper_agent.page.archive import BadSnapshot, load_snapshot
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.redactor import Redactor
from scraper_agent.target.model import Target
from scraper_agent.target.parts import pick_fields
from scraper_agent.target.shape import Record
from scraper_agent.trial import Trial
from scraper_agent.verify.task import PageTask, TabHints

SAMPLE_ROWS = 100
SCREENSHOT_LIFE = timedelta(hours=24)


class LastRun:
    """The last verified run's files. Use `LastRun({})` when there has been no such run."""

    def __init__(self, files: dict[str, bytes], redact: Sequence[str] = (), plan_version: int | None = None) -> None:
        """`plan_version` is the version being replayed. The screenshot is dropped if it may show any of `redact`."""
        self.files = files
        try:
            self.sample: Sample | None = Sample.model_validate_json(files.get(SAMPLE_FILE, b""))
        except ValidationError:
            self.sample = None
        if self.sample is not None and not set(redact) <= set(self.sample.redacted):
            self.files = {name: content for name, content in files.items() if name != SCREENSHOT_FILE}
        self.count = self.sample.count if self.sample else None
        self.endings = self.sample.endings if self.sample else []
        self._same_plan = self.sample if self.sample and self.sample.plan_version == plan_version else None

    def add_history(self, task: PageTask, redactor: Redactor) -> PageTask:
        """A copy of the task with what the last run knew about its page.

        If that run used another plan, only its record count is used.
        """
        target, sample, key = task.target, self._same_plan, redactor.text(task.url)
        last_tab = sample.tabs.get(key) if sample else None
        pressed = [step.element.text for step in task.steps if step.purpose == "reveal" and step.element]
        described = (f"{field.name.replace('_', ' ')} {field.description}" for field in target.shape.fields)
        hints = TabHints(
            labels=tuple(filter(None, [last_tab, *pressed])),
            goal=" ".join([target.goal, target.shape.description, *described]),
            records=_first_page_records(target, sample) if sample and task.url == target.urls[0] else (),
            wording=frozenset(sample.wording if sample else ()),
        )
        landing = sample.landings.get(key) if sample else None
        return replace(
            task,
            hints=hints,
            last_count=self.count,
            landing=landing,
            subject=sample.subjects.get(key) if sample else None,
            has_last_run=sample is not None,
            last_tab=last_tab,
        )

    def for_report(self) -> LastGood | None:
        """The last run with its snapshot, which is slow to load. None if the target has had no verified run."""
        if self.sample is None:
            return None
        screenshot = None if self.sample.pictures_other_records else self.files.get(SCREENSHOT_FILE)
        return LastGood(self.sample, self.snapshot(), screenshot)

    def snapshot(self) -> Snapshot | None:
        try:
            return load_snapshot(self.files.get(SNAPSHOT_FILE, b""))
        except BadSnapshot:
            return None

    @property
    def has_recent_screenshot(self) -> bool:
        if self.sample is None or SCREENSHOT_FILE not in self.files:
            return False
        return is_recent(self.sample.pictured_at or self.sample.taken_at, SCREENSHOT_LIFE)

    def lacks_screenshot_of(self, trial: Trial) -> bool:
        """Whether a new screenshot is needed: the stored one is missing, is old, or shows other records."""
        return not self.has_recent_screenshot or not self.pictures_records_of(trial)

    def pictures_records_of(self, trial: Trial) -> bool:
        if self.sample is None or self.sample.pictures_other_records or trial.best is None:
            return False
        records = trial.best.extraction.records[:SAMPLE_ROWS]
        before = [row.record for row in self.sample.rows[: len(records)]]
        # The kept records may also have fields from their detail pages.
        return len(before) == len(records) and all(old | new == old for old, new in zip(before, records, strict=True))


def _first_page_records(target: Target, sample: Sample) -> list[Record]:
    """The records of the list's first page, without the fields of their detail pages."""
    records = [row.record for row in sample.rows[: sample.endings[0].page_size if sample.endings else None]]
    return [pick_fields(target.shape.fields, record) for record in records] if target.detail else records
