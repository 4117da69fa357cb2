"""What a run says about itself: the summary file, and the value that Python callers get."""

from __future__ import annotations

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from scraper_agent.reflection import Reflection
from scraper_agent.target.shape import Record
from scraper_agent.verify.list_length import PagingSummary

Status = Literal["learned", "ok", "healed", "error", "invalid", "escalated", "unavailable", "busy"]
EXIT_CODES: dict[Status, int] = {
    "learned": 0,
    "ok": 0,
    "healed": 0,
    "error": 1,
    "invalid": 2,
    "escalated": 3,
    "unavailable": 4,
    "busy": 5,
}

FailureKind = Literal[
    "trial_cap",  # escalated: every trial failed
    "no_correction",  # escalated: nothing pointed to another correction before the cap
    "budget",  # escalated: limits.seconds, limits.run_seconds or one of the model's limits ran out
    "examples",  # escalated: the target's examples are not on the page
    "check",  # escalated: the pages were read, but the run as a whole fails one of the target's checks
    "doubt",  # escalated: the best plan passes the checks but is in doubt; `scrape approve` adopts it
    "approval",  # escalated: a verified repair waits for `scrape approve`, under `heal: approve`
    "heal_off",  # escalated: the plan failed, under `heal: off`
    "blocked",  # escalated: a challenge page, 401, 403 or a login wall
    "robots",  # escalated: robots.txt forbids the page
    "permission",  # escalated: the page leads to a host that the target does not allow
    "gone",  # escalated: the address leads to no page, as with a 404
    "incomplete",  # escalated: under `pages: all`, paging stopped before the end of the list
    "login",  # escalated: signing in failed, or is held back after a refused password
    "step",  # escalated: one of the target's `steps` could not be taken
    "transient",  # unavailable
    "busy",
    "invalid",
    "error",
]


class Failure(BaseModel):
    """Why nothing was published."""

    model_config = ConfigDict(frozen=True)

    kind: FailureKind
    message: str


class HeldPage(BaseModel):
    """A page that could not be verified, so that its records were not published."""

    model_config = ConfigDict(frozen=True)

    url: str
    kind: FailureKind
    message: str


class _RunFields(BaseModel):
    model_config = ConfigDict(defer_build=True)

    format_version: Literal[1] = 1
    run_id: str
    target: str
    """The target's name."""
    started_at: datetime
    seconds: float = 0.0
    status: Status
    plan_version: int | None = None
    """The plan in force after the run. The first is 1; null while there is none."""
    browser_pages: int = 0
    """Verified pages that the browser read."""
    http_pages: int = 0
    """Verified pages that were read by plain HTTP."""
    unchanged_pages: int = 0
    """Pages that were not read again, as an earlier reading stood for them."""
    trials: int = 0
    """Attempts at a repair. The replay is not one."""
    model_calls: int = 0
    """Requests that reached the model's server, failed ones included."""
    tokens: int = 0
    cost: float | None = None
    """The cost of the model's tokens, if the target gives prices."""
    reflections: list[Reflection] = []
    lessons_used: list[str] = []
    """The ids of the lessons that trials acted on."""
    paging: list[PagingSummary] = []
    """For each paged list: how far it was read, and why paging stopped."""
    held: list[HeldPage] = []
    """The pages that were held back under `checks.max_held`."""
    warnings: list[str] = []
    failure: Failure | None = None
    report: str | None = None
    """The path of the HTML report, when the run escalated or held a page."""

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.status]

    @property
    def verified(self) -> bool:
        """Whether the run gave records: its status is `learned`, `ok` or `healed`."""
        return self.exit_code == 0


class Summary(_RunFields):
    """One run of one target."""

    records: int = 0
    """How many records were published."""


class Result(_RunFields):
    """The summary's fields, with the records themselves in place of their count."""

    records: list[Record] = Field(default=[], repr=False)
    """In page order. Empty unless the whole run verified."""

    @property
    def summary(self) -> Summary:
        """What `--summary` would write."""
        return Summary(**{**dict(self), "records": len(self.records)})
