"""What a run counts and notes as it goes. Its summary is made from this."""

from __future__ import annotations

import secrets
import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from loguru import logger

from scraper_agent.deliver.summary import Failure, FailureKind, HeldPage, Status, Summary
from scraper_agent.printable import one_line
from scraper_agent.redactor import Redactor
from scraper_agent.reflection import Reflection
from scraper_agent.target.model import Target
from scraper_agent.trial import Trial
from scraper_agent.verify.list_length import PagingSummary

MOST_WARNINGS = 50
MOST_ENDINGS = 100


@dataclass
class ModelUsage:
    """What a run has spent on a model."""

    calls: int = 0
    """Requests that reached the model's server, failed ones included."""
    tokens: int = 0
    cost: float | None = None
    """None unless the target gives prices."""
    exhausted: str = ""
    """The limit that stopped the model, if one did."""


class RunStats:
    """One run's id, counts, reflections and warnings, with the redactor that keeps secrets out of them."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.started_at = datetime.now(UTC)
        self.run_id = new_run_id()
        self.redactor = Redactor()
        self.plan_version: int | None = None
        self.reflections: list[Reflection] = []
        self.paging: list[PagingSummary] = []
        self.held: list[HeldPage] = []
        self.browser_pages = self.http_pages = self.unchanged_pages = 0
        self.usage = ModelUsage()
        self.page_trials: list[Trial] = []
        """The trials of the page that is being read, for the report if the run's time is up."""
        self._warnings: dict[str, None] = {}
        self._clock = time.monotonic()

    def set_target(self, target: Target) -> None:
        """Call it once the target has loaded."""
        self.name, self.redactor = target.name, Redactor(target.redact, target.secrets)
        self.usage.cost = 0.0 if target.model and target.model.prices else None

    def count(self, trials: Iterable[Trial]) -> None:
        """Records the trials' reflections. Every trial but the replay has one, so they also give the trial count."""
        self.reflections += [trial.reflection for trial in trials if trial.reflection]

    def warn(self, warning: str) -> None:
        if warning not in self._warnings and len(self._warnings) < MOST_WARNINGS:
            self._warnings[warning] = None
            logger.warning("{}", one_line(self.redactor.text(warning)))

    def start_over(self, reason: str) -> None:
        """Forgets the pages so far, which the run is about to read again."""
        self.browser_pages = self.http_pages = self.unchanged_pages = 0
        self.held.clear()
        self.warn(reason)

    def summary(self, status: Status, records: int = 0) -> Summary:
        return Summary(
            run_id=self.run_id,
            target=self.name,
            started_at=self.started_at,
            seconds=round(time.monotonic() - self._clock, 3),
            status=status,
            plan_version=self.plan_version,
            records=records,
            browser_pages=self.browser_pages,
            http_pages=self.http_pages,
            unchanged_pages=self.unchanged_pages,
            trials=len(self.reflections),
            model_calls=self.usage.calls,
            tokens=self.usage.tokens,
            cost=None if self.usage.cost is None else round(self.usage.cost, 8),
            lessons_used=list(dict.fromkeys(filter(None, (reflection.lesson for reflection in self.reflections)))),
            paging=self.redactor.value(self.paging[:MOST_ENDINGS]),
            held=self.redactor.value(list(self.held)),
            reflections=self.redactor.value(self.reflections),
            warnings=self.redactor.value(list(self._warnings)),
        )

    def failed(self, status: Status, kind: FailureKind, message: str) -> Summary:
        failure = Failure(kind=kind, message=self.redactor.text(message))
        return self.summary(status).model_copy(update={"failure": failure})


def new_run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{secrets.token_hex(4)}"
