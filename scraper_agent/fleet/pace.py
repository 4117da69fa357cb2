"""Holds `politeness` across all runs and all workers, page by page."""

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
"""A run may keep a list open while it opens the pages that it links to. Were all of a host's turns held so, none would
come free. So the pages that a run has kept open through this long a wait count as parked, and give theirs back."""


class Turns:
    def __init__(self, store: Store, worker: str) -> None:
        self._store, self._worker = store, worker
        self._over: set[str] = set()

    def for_run(self) -> Pace:
        """A run's pages wait in line, so that only one of them at a time asks the database."""
        lines: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        held: defaultdict[str, set[str]] = defaultdict(set)

        @asynccontextmanager
        async def turn(host: str, delay: float, most: int) -> AsyncIterator[None]:
            name = secrets.token_hex(8)
            try:
                async with lines[host]:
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
        """Gives back the turns that are over, those that an outage kept us from giving back among them."""
        for name in list(self._over):
            self._store.workers.end_turn(name)
            self._over.discard(name)

    async def _end(self, names: set[str]) -> None:
        self._over |= names
        with suppress(MachineError):
            await asyncio.to_thread(self.release)

    async def _take(self, name: str, host: str, delay: float, most: int) -> float:
        """A run sits out an outage of the database, and keeps the pages that it has."""
        asking = asyncio.create_task(
            asyncio.to_thread(self._store.workers.take_turn, name, self._worker, host, delay, most)
        )
        try:
            return await asyncio.shield(asking)
        except Unreachable:
            return OUTAGE_WAIT
        except asyncio.CancelledError:
            await asyncio.gather(asking, return_exceptions=True)  # or the turn could be taken after it was given back
            raise
