"""A page fetched with no browser. The same permissions and limits apply, but nothing on it can be clicked."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NoReturn

from scraper_agent.fetch.access import Access
from scraper_agent.fetch.backoff import parse_retry_after
from scraper_agent.fetch.conditional import NotModified
from scraper_agent.fetch.connection import Cookie, StorageState
from scraper_agent.fetch.cookies import CookieJar
from scraper_agent.fetch.data_requests import fill
from scraper_agent.fetch.download import Download, NoData, Reply
from scraper_agent.fetch.errors import ActionFailed, FetchError, Transient
from scraper_agent.fetch.limits import MAX_REDIRECTS, MAX_REPLY_BYTES, TIMEOUT
from scraper_agent.fetch.tab import Probe, Settled
from scraper_agent.fetch.triage import status_error
from scraper_agent.fetch.urls import origin_of, written_origin
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.telemetry import JsonReply, SentRequest
from scraper_agent.verify.profile.model import DataRequest

ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"


class HttpTab:
    """A `Tab` that uses plain HTTP."""

    stopped: FetchError | None = None

    def __init__(
        self, access: Access, state: StorageState | None = None, conditions: Mapping[str, str] | None = None
    ) -> None:
        """With `conditions`, `open` raises NotModified if the server says that the page is as it was."""
        self._conditions = conditions
        self._access, self._jar = access, CookieJar(access.connection.cookies_with(state))
        self._snapshot: Snapshot | None = None
        self.check_signed_in: Callable[[Snapshot], None] | None = None

    async def open(self, url: str) -> None:
        self._snapshot = (await self.download(url)).snapshot()

    async def download(self, url: str, data_requests: Sequence[DataRequest] = ()) -> Download:
        """Like `open`, but leaves the reply unread, and then makes the requests for the page's data. Raises NoData."""
        access, conditions = self._access, None if data_requests else self._conditions
        async with access.turn(url):
            reply = await access.http.follow(
                url,
                access.admit,
                self._jar,
                limit=MAX_REPLY_BYTES,
                timeout=TIMEOUT,
                most_redirects=MAX_REDIRECTS,
                accept=ACCEPT,
                basic_auth=True,
                conditions=conditions,
            )
            data = [await self._request(one, reply) for one in data_requests if reply.status < 300]
        if conditions and reply.status == 304 and not reply.redirects:
            raise NotModified(f"{reply.url} has not changed")
        return Download(reply, access.connection.viewport, access.connection.allows_unclosed, tuple(data))

    async def _request(self, request: DataRequest, page: Reply) -> JsonReply:
        """Raises Transient only if the site asks for a pause, which the browser would have to keep too."""
        sent = fill(request, page.url, page.body)
        if sent is None:
            raise NoData("it is not yet known how the data's request follows from this address")
        try:
            await self._access.admit(sent.url)
            reply = await self._access.http.get(
                sent.url,
                self._jar,
                limit=MAX_REPLY_BYTES,
                timeout=TIMEOUT,
                basic_auth=True,
                headers={**_provenance(page.url, sent), **sent.headers},
                body=(sent.body or "").encode() if sent.method == "POST" else None,
            )
        except FetchError as error:
            raise NoData(error.message) from error
        pause = parse_retry_after(reply.headers.get("retry-after"))
        if isinstance(refusal := status_error(reply.status, reply.url, pause), Transient) and (
            pause or reply.status == 429
        ):
            raise refusal
        if reply.status >= 300 or len(reply.body) > MAX_REPLY_BYTES:
            raise NoData(f"{reply.url[:200]} answered HTTP {reply.status}, or with too much")
        return JsonReply(sent.url, reply.body.decode("utf-8-sig", "replace"), sent.method)

    async def settle(self, probe: Probe, timeout: float = 15.0) -> Settled:
        snapshot = await self.snapshot()
        if self.check_signed_in is not None:
            self.check_signed_in(snapshot)
        return Settled(snapshot, probe(snapshot), stable=True)

    async def snapshot(self) -> Snapshot:
        assert self._snapshot is not None
        return self._snapshot

    async def screenshot(self, redact: Sequence[str] = (), secrets: Sequence[str] = ()) -> None:
        return None

    async def scroll(self, node: Node | None = None, screens: float | None = None) -> bool:
        return False

    async def scroll_to(self, node: Node) -> None:
        """Does nothing, since the whole page is already there."""

    async def click(self, node: Node, *_: object, **__: object) -> NoReturn:
        raise ActionFailed(f"acting on {node!r} needs a browser, and the target says `fetch: http`")

    fill = select = enter = click

    async def cookies(self) -> list[Cookie]:
        return self._jar.cookies()

    async def storage(self) -> StorageState:
        return {"cookies": self._jar.cookies()}


def _provenance(page_url: str, sent: SentRequest) -> dict[str, str]:
    """The headers in which a browser says which page asks. Another origin is told only the page's origin."""
    origin = written_origin(page_url)
    if origin_of(sent.url) != origin_of(page_url):
        return {"referer": f"{origin}/", "origin": origin}
    return {"referer": page_url.partition("#")[0]} | ({"origin": origin} if sent.method == "POST" else {})
