"""Replaying several pages at once, and handing them over in order."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Iterable
from itertools import islice
from typing import TypeVar

from scraper_agent.crawl.page_scraper import PageScraper
from scraper_agent.fetch.errors import Gone
from scraper_agent.trial import Trial

T = TypeVar("T")


async def prefetched(
    scraper: PageScraper, items: Iterable[tuple[T, str | None]], width: int, *, alone: bool = True
) -> AsyncGenerator[tuple[T, asyncio.Task[Trial] | None], None]:
    """Each item with the replay of its address under way. The first may go `alone`, in case all need a repair."""
    waiting, room = iter(items), 1 if alone else width
    ahead: deque[tuple[T, asyncio.Task[Trial] | None]] = deque()
    try:
        while True:
            planned = scraper.working_plan.plan is not None
            for item, url in islice(waiting, (room if planned else 1) - len(ahead)):
                ahead.append((item, asyncio.create_task(scraper.replay(url)) if url and planned else None))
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
    """The replay, or None if it raised. `PageScraper.scrape` still takes the future, and handles the error."""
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
