"""robots.txt, fetched once for each origin and read as RFC 9309 says."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from functools import cache
from importlib import metadata
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from protego import Protego

from scraper_agent.web.backoff import parse_retry_after
from scraper_agent.web.permissions import Permissions
from scraper_agent.web.sites import host_of, is_loopback
from scraper_agent.web.triage import status_trouble
from scraper_agent.web.trouble import Blocked, Transient

if TYPE_CHECKING:
    import httpx2

PRODUCT = "scraper-agent"
MAX_BYTES = 512 * 1024
MAX_REDIRECTS = 5
TIMEOUT = 15.0


@cache
def user_agent() -> str:
    """Names this product, on every path."""
    try:
        return f"Mozilla/5.0 (compatible; {PRODUCT}/{metadata.version(PRODUCT)})"
    except metadata.PackageNotFoundError:
        return f"Mozilla/5.0 (compatible; {PRODUCT})"


class Robots:
    def __init__(self, permissions: Permissions) -> None:
        self._permissions = permissions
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

        proxied = not is_loopback(host_of(address))
        try:
            async with (
                asyncio.timeout(TIMEOUT),
                httpx2.AsyncClient(headers={"User-Agent": user_agent()}, timeout=None, trust_env=proxied) as client,
            ):
                return await self._follow(client, address)
        except TimeoutError as error:
            raise Transient("timeout", f"{address} did not answer within {TIMEOUT:.0f} s") from error
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise Blocked("certificate", f"the certificate of {host_of(address)} is not valid: {error}") from error
            raise Transient("network", f"{address} could not be fetched: {error or type(error).__name__}") from error

    async def _follow(self, client: httpx2.AsyncClient, address: str) -> str:
        """Empty, so allowing everything, when the file is unavailable: a 4xx, or redirects that lead nowhere."""
        for _ in range(MAX_REDIRECTS + 1):
            async with client.stream("GET", address) as reply:
                if reply.is_success:
                    return await _beginning(reply)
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
