"""The account that a run keeps of itself, from which its summary is drawn."""

from __future__ import annotations

import secrets
import time
from collections.abc import Iterable
from datetime import UTC, datetime

from loguru import logger

from scraper_agent.deliver.sample import Ending
from scraper_agent.deliver.summary import Failure, FailureKind, Status, Summary
from scraper_agent.deliver.usage import Account
from scraper_agent.printable import one_line
from scraper_agent.redactor import Censor
from scraper_agent.reflection import Reflection
from scraper_agent.trial import Trial

MOST_WARNINGS = 50
MOST_ENDINGS = 100


class Ledger:
    def __init__(self, name: str) -> None:
        self.name = name
        self.started_at = datetime.now(UTC)
        self.run_id = new_run_id()
        self.censor = Censor()
        self.plan_version: int | None = None
        self.reflections: list[Reflection] = []
        self.paging: list[Ending] = []
        self.browser_pages = self.http_pages = 0
        self._account = Account()
        self._warnings: dict[str, None] = {}
        self._clock = time.monotonic()

    def follow(self, account: Account) -> None:
        """Gives an agent this run's identity, censor and warnings, and takes its spending into the summary."""
        account.run_id, account.censor, account.warn = self.run_id, self.censor, self.warn
        self._account = account

    def count(self, trials: Iterable[Trial]) -> None:
        """Each trial but the replay acted on one reflection."""
        self.reflections += [trial.reflection for trial in trials if trial.reflection]

    def warn(self, warning: str) -> None:
        if warning not in self._warnings and len(self._warnings) < MOST_WARNINGS:
            self._warnings[warning] = None
            logger.warning("{}", one_line(self.censor.text(warning)))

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
            trials=len(self.reflections),
            model_calls=self._account.calls,
            tokens=self._account.tokens,
            cost=None if self._account.cost is None else round(self._account.cost, 8),
            lessons_used=list(dict.fromkeys(filter(None, (reflection.lesson for reflection in self.reflections)))),
            paging=self.censor.value(self.paging[:MOST_ENDINGS]),
            reflections=self.censor.value(self.reflections),
            warnings=self.censor.value(list(self._warnings)),
        )

    def failed(self, status: Status, kind: FailureKind, message: str) -> Summary:
        failure = Failure(kind=kind, message=self.censor.text(message))
        return self.summary(status).model_copy(update={"failure": failure})


def new_run_id() -> str:
    return f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}-{secrets.token_hex(4)}"
