"""A few records of a verified run with their sources, kept for reports and `scrape explain`."""

from __future__ import annotations

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from scraper_agent.extract.result import Source
from scraper_agent.target.shape import Record
from scraper_agent.verify.list_length import PagingSummary
from scraper_agent.verify.task import PageSubject
from scraper_agent.verify.verdict import SupportKind

SAMPLE_FILE = "sample.json"
SNAPSHOT_FILE = "snapshot.json.gz"
SCREENSHOT_FILE = "screenshot.png"


class SampleRow(BaseModel):
    """A record, and where each of its fields was read."""

    record: Record
    sources: dict[str, list[Source]]
    read_at: datetime | None = None
    """When its values, or those of its detail page, were read, if an earlier run read them."""


class Sample(BaseModel):
    """The content of `sample.json`: a verified run's first records, and what the next run compares itself with."""

    format_version: Literal[1] = 1
    run_id: str
    taken_at: datetime
    pictured_at: datetime | None = None
    """When the screenshot was taken, if it is an earlier run's."""
    pictures_other_records: bool = False
    """Whether the records have changed since that screenshot."""
    redacted: list[str] = []
    """The selectors that are greyed out in the screenshot."""
    plan_version: int
    count: int
    """How many records the run published. `rows` holds the first of them."""
    rows: list[SampleRow]
    tabs: dict[str, str] = {}
    """For each URL, the label of the open tab that contained the records."""
    wording: list[str] = []
    """The words common to the records of the first page, such as "per month", and those of their heading."""
    landings: dict[str, str] = {}
    """For each URL that redirected to a front or section page, that page's URL."""
    subjects: dict[str, PageSubject] = {}
    """For each of the target's URLs, what its page was about."""
    support: dict[str, list[SupportKind]] = {}
    """For each field, what vouched for its values on the first page that had it."""
    endings: list[PagingSummary] = []
    """For each paginated list: how much was read, and why paging stopped."""
