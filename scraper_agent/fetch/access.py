"""The terms on which one target's pages are requested: permissions, robots.txt and pace."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from scraper_agent.fetch.connection import Connection
from scraper_agent.fetch.errors import Forbidden
from scraper_agent.fetch.http import Http
from scraper_agent.fetch.pacing import shared_turn
from scraper_agent.fetch.permissions import Permissions
from scraper_agent.fetch.robots import Robots
from scraper_agent.fetch.urls import host_of, is_loopback
from scraper_agent.target.model import Target

DEFAULT_DELAY = 1.0


@dataclass
class _Host:
    slots: asyncio.Semaphore
    queue: asyncio.Lock = field(default_factory=asyncio.Lock)
    last_start: float = float("-inf")


class Access:
    """Make one for a run and share it among its tabs, then close it. `delay` None means 1 s, or none on loopback."""

    def __init__(
        self,
        permissions: Permissions,
        *,
        robots: bool = True,
        delay: float | None = None,
        concurrency: int = 4,
        connection: Connection | None = None,
    ) -> None:
        self.permissions = permissions
        self.connection = connection or Connection()
        self.http = Http(self.connection)
        self._robots = Robots(permissions, self.http) if robots else None
        self._delay, self.concurrency = delay, concurrency
        self._hosts: dict[str, _Host] = {}

    @classmethod
    def for_target(cls, target: Target) -> Access:
        manners = target.politeness
        login_url = target.login.url if target.login else None
        permissions = Permissions(target.urls, target.allow_hosts, target.allow_requests, login_url)
        delay = None if manners.delay_is_default else manners.delay
        return cls(
            permissions,
            robots=manners.robots,
            delay=delay,
            concurrency=manners.concurrency,
            connection=Connection.for_target(target),
        )

    async def aclose(self) -> None:
        await self.http.close()

    async def admit(self, url: str) -> float:
        """The delay that applies to this page. Raises Blocked if it may not be opened, Transient if that is unknown."""
        if reason := self.permissions.why_not_navigate(url) or await self.permissions.why_not_request(url):
            raise Forbidden(reason)
        usual = 0.0 if is_loopback(host_of(url)) else DEFAULT_DELAY
        asked = await self._robots.check(url) if self._robots else 0.0
        return max(asked, usual if self._delay is None else self._delay)

    @asynccontextmanager
    async def turn(self, url: str) -> AsyncIterator[None]:
        """Admits the page, waits out its host's delay, and holds one of that host's slots."""
        delay = await self.admit(url)
        host = self._hosts.setdefault(host_of(url), _Host(asyncio.Semaphore(self.concurrency)))
        async with host.slots:
            async with host.queue:
                await asyncio.sleep(max(0.0, host.last_start + delay - time.monotonic()))
                host.last_start = time.monotonic()
            async with shared_turn(host_of(url), delay, self.concurrency):
                yield
