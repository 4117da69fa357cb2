"""Enforces `politeness` for each page load, across all runs and all workers."""

from __future__ import annotations

import asyncio
import random
import secrets
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from scraper_agent.errors import MachineError
from scraper_agent.fetch.pacing import Pace
from scraper_agent.store import Store, Unreachable

OUTAGE_WAIT = 1.0
PARKED_SECONDS = 30.0
"""After waiting this long for a turn, a run releases the turns that it already holds on that host.

This prevents a deadlock. A run may keep a list page open while it opens the pages that the list links to, and if such
lists held all of a host's turns, none would ever come free.
"""


class HostSlots:
    """Gives out turns through the database. A turn is permission to have one page open on a host."""

    def __init__(self, store: Store, worker: str) -> None:
        self._store, self._worker = store, worker
        self._finished: set[str] = set()

    def for_run(self) -> Pace:
        """The pacing for one run. Its pages queue by host, so that only one at a time polls the database."""
        queues: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        held: defaultdict[str, set[str]] = defaultdict(set)

        @asynccontextmanager
        async def turn(host: str, delay: float, most: int) -> AsyncIterator[None]:
            name = secrets.token_hex(8)
            try:
                async with queues[host]:
                    parked_at = time.monotonic() + delay + PARKED_SECONDS
                    while wait := await self._take(name, host, delay, most):
                        if held[host] and time.monotonic() > parked_at:
                            await self._end(held[host])
                            held[host].clear()
                        await asyncio.sleep(wait * random.uniform(1, 1.2))
                held[host].add(name)
                yield
            finally:
                held[host].discard(name)
                await self._end({name})

        return turn

    def release(self) -> None:
        """Releases the finished turns, including any that could not be released during a database outage."""
        for name in list(self._finished):
            self._store.workers.release_slot(name)
            self._finished.discard(name)

    async def _end(self, names: set[str]) -> None:
        self._finished |= names
        with suppress(MachineError):
            await asyncio.to_thread(self.release)

    async def _take(self, name: str, host: str, delay: float, most: int) -> float:
        """Tries to take a turn. Returns 0 on success, or else the seconds to wait.

        A database outage is just another wait, so that the run keeps the pages that it has read.
        """
        request = asyncio.create_task(
            asyncio.to_thread(self._store.workers.acquire_slot, name, self._worker, host, delay, most)
        )
        try:
            return await asyncio.shield(request)
        except Unreachable:
            return OUTAGE_WAIT
        except asyncio.CancelledError:
            await asyncio.gather(request, return_exceptions=True)  # or the turn could be taken after it was given back
            raise
