"""robots.txt, fetched once for each origin and read as RFC 9309 says."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from urllib.parse import urlsplit

from scraper_agent.fetch.backoff import parse_retry_after
from scraper_agent.fetch.connection import PRODUCT
from scraper_agent.fetch.errors import Blocked, Forbidden, Gone, Transient
from scraper_agent.fetch.http import Http
from scraper_agent.fetch.permissions import Permissions
from scraper_agent.fetch.robots_rules import RobotsRules, parse_robots
from scraper_agent.fetch.triage import status_error
from scraper_agent.fetch.urls import written_origin
from scraper_agent.page.urls import absolute_url

MAX_BYTES = 512 * 1024


class Robots:
    """Checks addresses against their origin's robots.txt, which it caches."""

    def __init__(self, permissions: Permissions, http: Http) -> None:
        self._permissions, self._http = permissions, http
        self._rules: dict[str, RobotsRules] = {}
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def check(self, url: str) -> float:
        """The crawl delay in seconds.

        Raises Blocked if the URL is disallowed, and Transient if the fetch may be retried.
        """
        address = f"{written_origin(url)}/robots.txt"
        async with self._locks[address]:
            if address not in self._rules:
                self._rules[address] = parse_robots(await self._fetch(address), PRODUCT)
        if not self._rules[address].allows(absolute_url(url) or url):
            raise Blocked("robots", f"{address} disallows {urlsplit(url).path or '/'}")
        return self._rules[address].crawl_delay

    async def _fetch(self, address: str) -> str:
        """Empty, so allowing everything, when the file is unavailable: a 4xx, or too many redirects."""
        try:
            reply = await self._http.follow(address, self._permissions.require, limit=MAX_BYTES)
        except (Gone, Forbidden) as failure:
            if failure.kind == "redirect_loop":
                return ""
            raise Blocked("robots", f"{address} could not be read, so nothing is allowed: {failure.message}") from None
        retry_after = parse_retry_after(reply.headers.get("retry-after"))
        if isinstance(error := status_error(reply.status, reply.url, retry_after), Transient):
            raise error
        return _text(reply.body) if 200 <= reply.status < 300 else ""


def _text(body: bytes) -> str:
    if len(body) > MAX_BYTES:
        body = body[: body.rfind(b"\n", 0, MAX_BYTES) + 1]  # half a rule would mean something else
    return body.decode("utf-16" if body[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", errors="replace")
