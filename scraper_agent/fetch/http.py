"""Plain HTTP with a target's connection settings. Redirects are followed one at a time, so that each is checked."""

from __future__ import annotations

import asyncio
import ssl
import string
from base64 import b64encode
from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping
from contextlib import aclosing
from dataclasses import replace
from urllib.parse import SplitResult, quote, unquote_to_bytes, urlsplit

import httpcore2

from scraper_agent.fetch.certificates import ssl_context
from scraper_agent.fetch.connection import Connection, user_agent
from scraper_agent.fetch.cookies import CookieJar
from scraper_agent.fetch.download import Reply
from scraper_agent.fetch.errors import Blocked, CutOff, FetchError, Gone, Transient
from scraper_agent.fetch.network import Network
from scraper_agent.fetch.permissions import Permissions
from scraper_agent.fetch.truncation import is_whole_by_headers
from scraper_agent.fetch.urls import host_of, origin_of
from scraper_agent.page.telemetry import Redirect
from scraper_agent.page.urls import absolute_url

RESOURCE_TIMEOUT = 15.0
RESOURCE_REDIRECTS = 5
"""The limits for what is not a page: robots.txt, a style sheet or a script. RFC 9309 asks for five redirects."""
PROXY_REFUSES = "the proxy answered HTTP 407; check the user name and password in `proxy` or `HTTPS_PROXY`"


HeaderPairs = list[tuple[bytes, bytes]]
_CONNECTION_ERRORS = (OSError, httpcore2.NetworkError, httpcore2.ProtocolError, httpcore2.ProxyError)


class Http:
    """An HTTP client for one target. It keeps connections open until it is closed."""

    def __init__(self, connection: Connection, permissions: Permissions) -> None:
        self._connection, self._permissions = connection, permissions
        self._pools: dict[tuple[str | None, bool], httpcore2.AsyncConnectionPool] = {}
        self._accounts = {
            origin_of(url): _basic_auth(parts)
            for url in connection.urls
            if "@" in url and (parts := urlsplit(url)).username
        }

    async def close(self) -> None:
        while self._pools:
            await self._pools.popitem()[1].aclose()

    async def get(
        self,
        url: str,
        jar: CookieJar | None = None,
        *,
        limit: int,
        timeout: float,
        accept: str = "*/*",
        basic_auth: bool = False,
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
    ) -> Reply:
        """Sends one request, and returns the reply whatever its status. Raises FetchError if none comes.

        With no jar, the target's own cookies are sent. If `basic_auth`, a user and password in one of the target's
        addresses are sent to that whole origin, as in a browser. With a `body`, it is a POST.
        """
        jar = jar or CookieJar(self._connection.cookies_with(None))
        address = absolute_url(url) or ""
        if not address.startswith(("http://", "https://")):
            raise Gone("http_error", f"{url[:200]} could not be fetched: it is not a valid http(s) address")
        parts = urlsplit(address)
        host = parts.netloc.rpartition("@")[2]
        address = address.replace(parts.netloc, host, 1)
        account = _basic_auth(parts) if parts.username else basic_auth and self._accounts.get(origin_of(url))
        sent = {"host": host, "user-agent": user_agent(), "accept": accept, "accept-encoding": "gzip"}
        sent |= {**(headers or {}), **self._connection.http_headers(url)}
        sent |= {"authorization": account} if account else {}
        sent |= {"cookie": cookies} if (cookies := jar.header_for(address)) else {}
        try:
            async with asyncio.timeout(timeout):
                status, pairs, body = await self._exchange(address, sent, body, limit)
        except TimeoutError as error:
            raise Transient("timeout", f"{url} did not answer within {timeout:.0f} s") from error
        except _CONNECTION_ERRORS as error:
            raise _connection_error(error, url) from error
        if status == 407:
            raise Blocked("unauthorized", PROXY_REFUSES)
        jar.store(address, [value for name, value in pairs if name == b"set-cookie"])
        received = _joined(pairs)
        is_whole = is_whole_by_headers(received) or received.get("content-encoding", "").lower() == "gzip"
        return Reply(address, status, received, body, is_whole, _location(address, status, pairs))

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
                url, jar, limit=limit, timeout=timeout, accept=accept, basic_auth=basic_auth, headers=conditions
            )
            if reply.location is None:
                return replace(reply, redirects=tuple(redirects)) if redirects else reply
            redirects.append(Redirect(reply.url.partition("#")[0], reply.status))
            await permit(url := reply.location)
            conditions = None
        raise Gone("redirect_loop", f"{redirects[0].url} could not be loaded: over {most_redirects} redirects")

    async def _exchange(
        self, url: str, headers: dict[str, str], content: bytes | None, limit: int
    ) -> tuple[int, HeaderPairs, bytes]:
        parts, sent = urlsplit(url), [(name, value.encode(errors="surrogateescape")) for name, value in headers.items()]
        path = url.partition("#")[0].removeprefix(f"{parts.scheme}://{parts.netloc}")
        asked = httpcore2.URL(scheme=parts.scheme, host=parts.hostname or "", port=parts.port, target=path)
        method = "GET" if content is None else "POST"
        async with self._pool(url).stream(method, asked, headers=sent, content=content) as reply:
            parts_of_body, size = [], 0
            try:
                async with aclosing(_decoded(url, reply)) as chunks:
                    async for chunk in chunks:
                        parts_of_body.append(chunk)
                        if (size := size + len(chunk)) > limit:
                            break
            except _CONNECTION_ERRORS as error:
                raise CutOff(url, str(error) or type(error).__name__) from error
            return reply.status, reply.headers, b"".join(parts_of_body)

    def _pool(self, url: str) -> httpcore2.AsyncConnectionPool:
        kind = proxy, is_secure = self._connection.proxy_for(url), url.startswith("https:")
        if kind not in self._pools:
            self._pools[kind] = httpcore2.AsyncConnectionPool(
                # Loading CA certificates takes longer than a small run, so http:// gets a context that trusts none.
                ssl_context=ssl_context() if is_secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
                proxy=_proxy(proxy) if proxy else None,
                max_connections=None,
                max_keepalive_connections=20,
                keepalive_expiry=5,
                network_backend=Network(None if proxy else self._permissions),
            )
        return self._pools[kind]


async def _decoded(url: str, reply: httpcore2.Response) -> AsyncGenerator[bytes, None]:
    if all(name != b"content-encoding" for name, _ in reply.headers):
        async for chunk in reply.aiter_stream():
            yield chunk
        return
    import httpx2

    try:
        async with aclosing(
            httpx2.Response(200, headers=reply.headers, content=reply.aiter_stream()).aiter_bytes()
        ) as chunks:
            async for chunk in chunks:
                yield chunk
    except httpx2.DecodingError as error:
        raise CutOff(url, str(error) or type(error).__name__) from error


def _joined(pairs: HeaderPairs) -> dict[str, str]:
    headers: dict[str, str] = {}
    for name, value in ((name.decode(), value.decode(errors="replace")) for name, value in pairs):
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    return headers


def _basic_auth(parts: SplitResult) -> str:
    return "Basic " + b64encode(unquote_to_bytes(f"{parts.username}:{parts.password or ''}")).decode()


def _proxy(url: str) -> httpcore2.Proxy:
    parts = urlsplit(url)
    account = (unquote_to_bytes(parts.username), unquote_to_bytes(parts.password or "")) if parts.username else None
    server = httpcore2.URL(scheme=parts.scheme, host=parts.hostname or "", port=parts.port, target="/")
    return httpcore2.Proxy(server, account, ssl_context=ssl_context() if parts.scheme == "https" else None)


def _connection_error(error: Exception, url: str) -> FetchError:
    if isinstance(error, httpcore2.ProxyError) and "407" in str(error):
        return Blocked("unauthorized", PROXY_REFUSES)
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return Blocked("certificate", f"the certificate of {host_of(url)} is not valid: {error}")
    return Transient("network", f"{url} could not be fetched: {str(error) or type(error).__name__}")


def _location(url: str, status: int, headers: HeaderPairs) -> str | None:
    """Where a redirect leads. Bytes outside ASCII are kept, whatever their encoding, and so is the fragment."""
    given = [value for name, value in headers if name == b"location" and value]
    if status not in (301, 302, 303, 307, 308) or not given:
        return None
    if len(given) > 1:
        raise Transient("network", f"{url} redirects to several different addresses")
    link = quote(given[0], safe=string.punctuation + " ")
    if (address := absolute_url(link, url)) is None:
        raise Gone("http_error", f"{url} redirects to {link[:200]}, which is not a valid address")
    return address if "#" in address else address + "".join(url.partition("#")[1:])
