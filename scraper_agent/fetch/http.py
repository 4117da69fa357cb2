"""Plain HTTP with a target's connection settings. Redirects are followed one at a time, so that each is checked."""

from __future__ import annotations

import asyncio
import ssl
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from urllib.parse import unquote, urlsplit

import httpx2

from scraper_agent.fetch.connection import Connection, user_agent
from scraper_agent.fetch.cookies import CookieJar
from scraper_agent.fetch.errors import Blocked, Gone, Transient
from scraper_agent.fetch.urls import host_of, is_loopback, origin_of
from scraper_agent.page.telemetry import Redirect

RESOURCE_TIMEOUT = 15.0
RESOURCE_REDIRECTS = 5
"""The limits for what is not a page: robots.txt, a style sheet or a script. RFC 9309 asks for five redirects."""
PROXY_REFUSES = "the proxy answered HTTP 407; check the user name and password in `proxy`"


@dataclass(frozen=True)
class Reply:
    """An HTTP response."""

    url: str
    status: int
    headers: Mapping[str, str]
    """Names are in lower case."""
    body: bytes
    """Decompressed. It is longer than the limit if the rest was left unread."""
    location: str | None
    """Where a redirect leads."""
    redirects: tuple[Redirect, ...] = ()
    """The hops that `Http.follow` took to get here."""


class Http:
    """An HTTP client for one target. It keeps connections open until it is closed."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._clients: dict[tuple[bool, bool], httpx2.AsyncClient] = {}
        self._accounts = {
            origin_of(url): (unquote(parts.username), unquote(parts.password or ""))
            for url in connection.urls
            if "@" in url and (parts := urlsplit(url)).username
        }

    async def close(self) -> None:
        while self._clients:
            await self._clients.popitem()[1].aclose()

    async def get(
        self,
        url: str,
        jar: CookieJar | None = None,
        *,
        limit: int,
        timeout: float,
        accept: str = "*/*",
        basic_auth: bool = False,
        conditions: Mapping[str, str] | None = None,
    ) -> Reply:
        """Sends one request, and returns the reply whatever its status. Raises FetchError if none comes.

        With no jar, the target's own cookies are sent. If `basic_auth`, a user and password in one of the target's
        addresses are sent to that whole origin, as in a browser.
        """
        jar = jar or CookieJar(self._connection.cookies_with(None))
        try:
            client = self._client(url)
            headers = client.headers.copy()
            headers.update({"accept": accept, **(conditions or {})} | self._connection.http_headers(url))
            request = httpx2.Request("GET", url, headers=headers)
            jar.attach(request)
            account = self._accounts.get(origin_of(url)) if basic_auth and self._accounts else None
            async with asyncio.timeout(timeout):
                reply = await client.send(request, stream=True, auth=None if request.url.userinfo else account)
                try:
                    body = await _read_up_to(reply, limit)
                finally:
                    await reply.aclose()
        except TimeoutError as error:
            raise Transient("timeout", f"{url} did not answer within {timeout:.0f} s") from error
        except (httpx2.InvalidURL, httpx2.UnsupportedProtocol, UnicodeError) as error:
            raise Gone("http_error", f"{url[:200]} could not be fetched: {error}") from error
        except httpx2.HTTPError as error:
            if isinstance(error, httpx2.ProxyError) and "407" in str(error):
                raise Blocked("unauthorized", PROXY_REFUSES) from error
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise Blocked("certificate", f"the certificate of {host_of(url)} is not valid: {error}") from error
            raise Transient("network", f"{url} could not be fetched: {str(error) or type(error).__name__}") from error
        if reply.status_code == 407:
            raise Blocked("unauthorized", PROXY_REFUSES)
        jar.store_from(reply)
        location = str(reply.next_request.url) if reply.next_request else None
        asked = request.url.copy_with(userinfo=b"") if "@" in url else request.url
        return Reply(str(asked), reply.status_code, dict(reply.headers), body, location)

    async def follow(
        self,
        url: str,
        permit: Callable[[str], Awaitable[object]],
        jar: CookieJar | None = None,
        *,
        limit: int,
        timeout: float = RESOURCE_TIMEOUT,
        most_redirects: int = RESOURCE_REDIRECTS,
        accept: str = "*/*",
        basic_auth: bool = False,
        conditions: Mapping[str, str] | None = None,
    ) -> Reply:
        """Like `get`, but follows redirects. `permit` is called with each new address, and raises to refuse it.

        The headers in `conditions` go only to the first address.
        """
        redirects: list[Redirect] = []
        while len(redirects) <= most_redirects:
            reply = await self.get(
                url, jar, limit=limit, timeout=timeout, accept=accept, basic_auth=basic_auth, conditions=conditions
            )
            if reply.location is None:
                return replace(reply, redirects=tuple(redirects)) if redirects else reply
            redirects.append(Redirect(reply.url.partition("#")[0], reply.status))
            await permit(url := reply.location)
            conditions = None
        raise Gone("redirect_loop", f"{redirects[0].url} could not be loaded: over {most_redirects} redirects")

    def _client(self, url: str) -> httpx2.AsyncClient:
        kind = remote, secure = not is_loopback(host_of(url)), url[:6].lower() == "https:"
        if kind not in self._clients:
            self._clients[kind] = httpx2.AsyncClient(
                headers={"User-Agent": user_agent()},
                timeout=None,
                proxy=self._connection.proxy,
                trust_env=remote,
                # Loading CA certificates takes longer than a small run, so http:// gets a context that trusts none.
                verify=secure or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            )
        return self._clients[kind]


async def _read_up_to(reply: httpx2.Response, limit: int) -> bytes:
    body = bytearray()
    async for chunk in reply.aiter_bytes():
        body += chunk
        if len(body) > limit:
            break
    return bytes(body)
