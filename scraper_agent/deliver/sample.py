"""A few records of a verified run with their sources, kept for reports and `scrape explain`."""

from __future__ import annotations

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from scraper_agent.extract.result import Source
from scraper_agent.target.shape import Record

SAMPLE_FILE = "sample.json"
SNAPSHOT_FILE = "snapshot.json.gz"
SCREENSHOT_FILE = "screenshot.jpg"


class SampleRow(BaseModel):
    record: Record
    sources: dict[str, list[Source]]


class Sample(BaseModel):
    format_version: Literal[1] = 1
    run_id: str
    taken_at: datetime
    plan_version: int
    count: int
    """How many records the run published. `rows` holds the first of them."""
    rows: list[SampleRow]
