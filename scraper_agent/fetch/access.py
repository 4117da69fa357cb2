"""The rules for requesting one target's pages: permissions, robots.txt and rate limits."""

from __future__ import annotations

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from scraper_agent.fetch.backoff import with_backoff
from scraper_agent.fetch.connection import Connection
from scraper_agent.fetch.connection_filter import ConnectionFilter
from scraper_agent.fetch.errors import Forbidden, Transient
from scraper_agent.fetch.http import Http
from scraper_agent.fetch.pacing import shared_turn
from scraper_agent.fetch.permissions import Permissions
from scraper_agent.fetch.retry_after import RetryAfter
from scraper_agent.fetch.robots import Robots
from scraper_agent.fetch.urls import host_of, is_loopback
from scraper_agent.store import Store
from scraper_agent.target.model import Target

T = TypeVar("T")
DEFAULT_DELAY = 1.0


def least_seconds(target: Target) -> float:
    """The time that `politeness.delay` alone makes the target's addresses take, on the host that has most."""
    politeness, counts = target.politeness, Counter(map(host_of, target.urls))
    paced = (count for host, count in counts.items() if not (politeness.delay_is_default and is_loopback(host)))
    return (max(paced, default=1) - 1) * politeness.delay


@dataclass
class _Host:
    slots: asyncio.Semaphore
    queue: asyncio.Lock = field(default_factory=asyncio.Lock)
    last_start: float = float("-inf")


class Access:
    """Decides whether and when a page may be requested. Make one for a run, share it among the tabs, then close it.

    A `delay` of None means 1 s, or no delay on loopback.
    """

    def __init__(
        self,
        permissions: Permissions,
        *,
        robots: bool = True,
        delay: float | None = None,
        concurrency: int = 4,
        connection: Connection | None = None,
        store: Store | None = None,
    ) -> None:
        self.permissions = permissions
        self.connection = connection or Connection()
        self.http = Http(self.connection, permissions)
        self.connection_filter = ConnectionFilter(permissions)
        self.unclosed_origins: set[tuple[str, str, int]] = set()
        """Those that have sent a whole reply whose markup breaks off."""
        self._retry_after = RetryAfter(store)
        self._robots = Robots(permissions, self.http) if robots else None
        self._delay, self.concurrency = delay, concurrency
        self._hosts: dict[str, _Host] = {}

    @classmethod
    def for_target(cls, target: Target, store: Store | None = None) -> Access:
        politeness = target.politeness
        login_url = target.login.url if target.login else None
        permissions = Permissions(target.own_urls, target.allow_hosts, target.allow_requests, login_url)
        delay = None if politeness.delay_is_default else politeness.delay
        return cls(
            permissions,
            robots=politeness.robots,
            delay=delay,
            concurrency=politeness.concurrency,
            connection=Connection.for_target(target),
            store=store,
        )

    async def aclose(self) -> None:
        await self.connection_filter.close()
        await self.http.close()

    async def retry(self, attempt: Callable[[], Awaitable[T]], attempts: int) -> T:
        """Like `with_backoff`. A Retry-After that is left at the end holds for later requests and runs."""
        try:
            return await with_backoff(attempt, attempts)
        except Transient as error:
            self._retry_after.note(error)
            raise

    async def admit(self, url: str) -> float:
        """Checks that the page may be opened, and returns the delay between requests that applies to it.

        Raises Blocked if it may not be opened, and Transient if robots.txt could not be read or the site wants a wait.
        """
        if reason := self.permissions.why_not_navigate(url) or await self.permissions.why_not_request(url):
            raise Forbidden(reason)
        self._retry_after.check(url)
        usual = 0.0 if is_loopback(host_of(url)) else DEFAULT_DELAY
        crawl_delay = await self._robots.check(url) if self._robots else 0.0
        return max(crawl_delay, usual if self._delay is None else self._delay)

    @asynccontextmanager
    async def turn(self, url: str) -> AsyncIterator[None]:
        """Checks the page with `admit`, waits for its host's delay, and holds one of that host's concurrency slots."""
        delay = await self.admit(url)
        host = self._hosts.setdefault(host_of(url), _Host(asyncio.Semaphore(self.concurrency)))
        async with host.slots:
            async with host.queue:
                await asyncio.sleep(max(0.0, host.last_start + delay - time.monotonic()))
                host.last_start = time.monotonic()
            async with shared_turn(host_of(url), delay, self.concurrency):
                yield
