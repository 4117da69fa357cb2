"""Replaying several pages at once, and handing them over in order."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Callable, Coroutine, Iterable
from itertools import islice
from typing import TypeVar

from scraper_agent.crawl.page_scraper import PageScraper
from scraper_agent.crawl.readings import PageVisit
from scraper_agent.fetch.errors import Gone
from scraper_agent.trial import Trial

T = TypeVar("T")
R = TypeVar("R")


async def prefetched(
    scraper: PageScraper,
    items: Iterable[tuple[T, PageVisit | None]],
    replay: Callable[[PageVisit], Coroutine[object, object, R]],
    concurrency: int,
    *,
    first_alone: bool = True,
) -> AsyncGenerator[tuple[T, asyncio.Task[R] | None], None]:
    """Yields each item with the running replay of its page, or with None if there is no page to request or no plan.

    With `first_alone`, no other replay starts until the first page is done, in case all of them need a repair.
    """
    waiting, limit = iter(items), 1 if first_alone else concurrency
    ahead: deque[tuple[T, asyncio.Task[R] | None]] = deque()
    try:
        while True:
            planned = scraper.working_plan.plan is not None
            for item, visit in islice(waiting, (limit if planned else 1) - len(ahead)):
                is_needed = planned and visit is not None and not visit.is_carried
                ahead.append((item, asyncio.create_task(replay(visit)) if visit and is_needed else None))
            if not ahead:
                return
            yield ahead[0]
            if ahead.popleft()[1] is not None or not planned:
                limit = concurrency
    finally:
        tasks = [task for _, task in ahead if task]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def outcome_of(replaying: asyncio.Future[R] | None) -> R | None:
    """The replay's trial, or None if it raised. Pass the future on to `PageScraper.scrape` to handle the error."""
    if replaying is None:
        return None
    await asyncio.wait([replaying])
    return None if replaying.exception() else replaying.result()


def finished(trial: Trial) -> asyncio.Future[Trial]:
    """A future that already holds the trial."""
    future: asyncio.Future[Trial] = asyncio.get_running_loop().create_future()
    future.set_result(trial)
    return future


def is_gone(replaying: asyncio.Future[Trial]) -> bool:
    return isinstance(replaying.exception(), Gone)
