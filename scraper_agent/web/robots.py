"""robots.txt, fetched once for each origin and read as RFC 9309 says."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from protego import Protego

from scraper_agent.web.backoff import parse_retry_after
from scraper_agent.web.connection import PRODUCT, Connection
from scraper_agent.web.permissions import Permissions
from scraper_agent.web.sites import host_of
from scraper_agent.web.triage import status_trouble
from scraper_agent.web.trouble import Blocked, Transient

if TYPE_CHECKING:
    import httpx2

MAX_BYTES = 512 * 1024
MAX_REDIRECTS = 5
TIMEOUT = 15.0
PROXY_REFUSES = "the proxy answered HTTP 407; check the user name and password in `proxy`"


class Robots:
    def __init__(self, permissions: Permissions, connection: Connection) -> None:
        self._permissions, self._connection = permissions, connection
        self._rules: dict[str, Protego] = {}
        self._locks: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def check(self, url: str) -> float:
        """The crawl delay in seconds. Raises Blocked if the address is disallowed, Transient if nobody can tell."""
        parts = urlsplit(url)
        address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}/robots.txt"
        async with self._locks[address]:
            if address not in self._rules:
                self._rules[address] = Protego.parse(await self._fetch(address))
        if not self._rules[address].can_fetch(url, PRODUCT):
            raise Blocked("robots", f"{address} disallows {parts.path or '/'}")
        return self._rules[address].crawl_delay(PRODUCT) or 0.0

    async def _fetch(self, address: str) -> str:
        import httpx2

        try:
            async with asyncio.timeout(TIMEOUT), self._connection.client(address) as client:
                return await self._follow(client, address)
        except TimeoutError as error:
            raise Transient("timeout", f"{address} did not answer within {TIMEOUT:.0f} s") from error
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            if isinstance(error, httpx2.ProxyError) and "407" in str(error):
                raise Blocked("unauthorized", PROXY_REFUSES) from error
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise Blocked("certificate", f"the certificate of {host_of(address)} is not valid: {error}") from error
            raise Transient("network", f"{address} could not be fetched: {error or type(error).__name__}") from error

    async def _follow(self, client: httpx2.AsyncClient, address: str) -> str:
        """Empty, so allowing everything, when the file is unavailable: a 4xx, or redirects that lead nowhere."""
        for _ in range(MAX_REDIRECTS + 1):
            async with client.stream("GET", address, headers=self._connection.http_headers(address)) as reply:
                if reply.is_success:
                    return await _beginning(reply)
                if reply.status_code == 407:
                    raise Blocked("unauthorized", PROXY_REFUSES)
                retry_after = parse_retry_after(reply.headers.get("retry-after"))
                if isinstance(trouble := status_trouble(reply.status_code, address, retry_after), Transient):
                    raise trouble
                if reply.next_request is None:
                    break
                address = str(reply.next_request.url)
            if not address.startswith("http") or await self._permissions.why_not_request(address):
                break
        return ""


async def _beginning(reply: httpx2.Response) -> str:
    body = bytearray()
    async for chunk in reply.aiter_bytes():
        body += chunk
        if len(body) > MAX_BYTES:
            del body[body.rfind(b"\n", 0, MAX_BYTES) + 1 :]  # half a rule would mean something else
            break
    return body.decode("utf-16" if bytes(body[:2]) in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", errors="replace")
