"""Reading pages by their addresses: several at once, taken in order, the dead ones told from the changed."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from scraper_agent.crawl.escalation import Escalation
from scraper_agent.crawl.page_scraper import Reader
from scraper_agent.deliver.stats import Ledger
from scraper_agent.fetch.errors import Gone
from scraper_agent.target.model import Checks
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.emptiness import is_familiar
from scraper_agent.verify.checks.redirects import fell_back

T = TypeVar("T")

MANY = 4
"""Among this many links one may be dead, unless the target says otherwise."""


async def ahead_of_turn(
    reader: Reader, items: Iterable[tuple[T, str | None]], width: int, *, alone: bool = True
) -> AsyncGenerator[tuple[T, asyncio.Task[Trial] | None], None]:
    """Each item with the replay of its address under way. The first may go `alone`, in case all need a repair."""
    waiting, room = iter(items), 1 if alone else width
    ahead: deque[tuple[T, asyncio.Task[Trial] | None]] = deque()
    try:
        while True:
            planned = reader.draft.plan is not None
            for item, url in islice(waiting, (room if planned else 1) - len(ahead)):
                ahead.append((item, asyncio.create_task(reader.replay(url)) if url and planned else None))
            if not ahead:
                return
            yield ahead[0]
            ahead.popleft()
            room = width
    finally:
        tasks = [task for _, task in ahead if task]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def outcome_of(replaying: asyncio.Future[Trial] | None) -> Trial | None:
    """The replay, or None if it raised. The reader is still to be handed the future, and deals with that."""
    if replaying is None:
        return None
    await asyncio.wait([replaying])
    return None if replaying.exception() else replaying.result()


def finished(trial: Trial) -> asyncio.Future[Trial]:
    future: asyncio.Future[Trial] = asyncio.get_running_loop().create_future()
    future.set_result(trial)
    return future


def is_gone(replaying: asyncio.Future[Trial]) -> bool:
    return isinstance(replaying.exception(), Gone)


def why_withdrawn(trial: Trial | None, *, redirects: bool) -> str | None:
    """A withdrawn page may answer 200 and say so, or lead to the front page. Neither calls for a repair."""
    if trial is None or trial.trusted or trial.snapshot is None:
        return None
    if said := next((finding for finding in trial.verdict.failures if finding.kind == "not_found"), None):
        return f"{trial.url} is not there: {said.observation}"
    return (
        f"{trial.url} now leads to {trial.snapshot.url}" if redirects and fell_back(trial.url, trial.snapshot) else None
    )


async def is_blank(reader: Reader, trial: Trial | None) -> bool:
    """Whether this is the usual page with nothing in it, as opposed to one whose data has moved."""
    if trial is None or trial.best is None or trial.snapshot is None or trial.best.extraction.rows:
        return False
    variant = reader.draft.variant_of(trial.best.template)
    if not any(is_familiar(trial.snapshot, profile) for profile in reader.draft.profiles):
        return False
    quest = reader.precedent.quest(trial.url, trial.url, variant, reader.draft.steps)
    found = (await asyncio.to_thread(quest.search, trial.snapshot)).best
    return found is None or not found.extraction.rows or not found.verdict.passed


@dataclass
class DeadLinks:
    checks: Checks
    ledger: Ledger
    links: int
    count: int = 0

    def note(self, url: str, why: str, trials: list[Trial]) -> None:
        """Warns, or raises Escalation once there are more than `checks.max_dead` allows."""
        self.count += 1
        lenient = "max_dead" not in self.checks.model_fields_set and self.links >= MANY
        if self.count == self.links or self.count > max(self.checks.max_dead * self.links + 1e-9, lenient):
            share = f"{self.count} of {self.links} addresses are dead, more than checks.max_dead allows"
            raise Escalation("gone", f"{why}. {share}." if self.links > 1 else why, url, trials)
        self.ledger.warn(f"Dead link: {why}")
