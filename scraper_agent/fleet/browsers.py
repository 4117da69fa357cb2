"""The browser that a worker's runs share. It is replaced regularly, because its memory use keeps growing."""

from __future__ import annotations

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from scraper_agent.fetch.chromium.browser import Browser

MOST_RUNS = 200
MOST_SECONDS = 3600


@dataclass(eq=False)
class _Generation:
    browser: Browser = field(default_factory=Browser)
    started_at: float = field(default_factory=time.monotonic)
    runs: int = 0
    users: int = 0


class SharedBrowser:
    """Lends the shared browser to runs, on one event loop. A retired browser is closed when its last run ends."""

    def __init__(self, most_runs: int = MOST_RUNS) -> None:
        self._most_runs = most_runs
        self._current = _Generation()

    @asynccontextmanager
    async def lend(self) -> AsyncIterator[Browser]:
        old = self._current
        if old.runs >= self._most_runs or time.monotonic() - old.started_at > MOST_SECONDS:
            self._current = _Generation()
        lent = self._current
        lent.runs, lent.users = lent.runs + 1, lent.users + 1
        try:
            await self._close_if_done(old)
            yield lent.browser
        finally:
            lent.users -= 1
            await self._close_if_done(lent)

    async def close(self) -> None:
        await self._current.browser.close()

    async def _close_if_done(self, generation: _Generation) -> None:
        if generation is not self._current and not generation.users:
            await generation.browser.close()
