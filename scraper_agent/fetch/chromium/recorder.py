"""Recording a page's telemetry, and tracking the requests that it still waits for."""

from __future__ import annotations

import asyncio
import math
import re
import time
from base64 import b64decode
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from playwright.async_api import CDPSession, ConsoleMessage, Error, Page

from scraper_agent.fetch.access import Access
from scraper_agent.fetch.backoff import parse_retry_after
from scraper_agent.fetch.chromium.cut_replies import CONFIRM_TIMEOUT, is_gzip_cut
from scraper_agent.fetch.chromium.in_flight import CONTENT_RESOURCES, Request
from scraper_agent.fetch.errors import FetchError
from scraper_agent.fetch.json_replies import is_json, redecoded, starts_like_json
from scraper_agent.fetch.limits import MAX_REPLY_BYTES, reply_too_large
from scraper_agent.fetch.traffic import is_background
from scraper_agent.fetch.truncation import UNCLOSED, is_framed, looks_cut
from scraper_agent.fetch.urls import host_of, same_site
from scraper_agent.fetch.xml_replies import has_document
from scraper_agent.page.telemetry import (
    ConsoleLine,
    FailedRequest,
    JsonReply,
    PageError,
    Redirect,
    SentRequest,
    Telemetry,
    public_headers,
)

T = TypeVar("T")
Event = dict[str, Any]

MAX_ENTRIES = 100
MAX_TEXT = 2_000
MAX_JSON_BYTES = 8_000_000
"""For all of a page's JSON replies together."""
INPUT_RESOURCES = (CONTENT_RESOURCES - {"document"}) | {"eventsource"}
"""The kinds of request that are listed in `Recorder.requested`."""
CACHE_BUSTER = re.compile(r"\d*\.\d{6,}|\d{9,}")


class Recorder:
    """Listens to one tab's network and console events. It calls `abort` if a reply is too large."""

    def __init__(
        self,
        page: Page,
        session: CDPSession,
        top_frame: str,
        abort: Callable[[FetchError], None],
        access: Access | None,
    ) -> None:
        self._context, self._access = page.context, access
        self._session, self._top_frame, self._abandon = session, top_frame, abort
        self._answered: Counter[str] = Counter()
        self._readers: set[asyncio.Task[None]] = set()
        self.document_url = ""
        self.was_clicked = False
        """Whether a step clicked in this document. Leaving it is then no redirect."""
        self._telemetry = Telemetry()
        self._previous_page: tuple[Telemetry, str] | None = None
        """The previous page's telemetry and URL, to restore if the latest reply turns out to be a download."""
        self._has_loaded, self._progress = True, asyncio.Event()
        self._loaders: set[str] = set()
        self._old_loaders: set[str] = set()
        """The loader ids of earlier pages, whose late replies must not be taken for this page's data."""
        self.in_flight: dict[str, Request] = {}
        self.refused: set[str] = set()
        """Ids of the requests that our permissions stopped."""
        self.endpoints: set[str] = set()
        """Where the page has sent its fetch and XHR requests."""
        self.requested: list[SentRequest] = []
        """The scripts, styles and data that the top document has asked for."""
        self.changes = 0
        """Rises whenever something arrives that a snapshot would show."""
        self.load_error = ""
        """Why the top document, or markup that it fetched from its own site, did not arrive whole."""
        self.cut_frames: set[str] = set()
        """The ids of the frames whose documents did not arrive whole."""
        self._unread_document: tuple[str, Request] | None = None
        session.on("Network.requestWillBeSent", self._started)
        session.on("Network.responseReceived", self._replied)
        session.on("Network.dataReceived", self._received)
        session.on("Network.loadingFinished", self._finished)
        session.on("Network.loadingFailed", self._failed)
        session.on("Network.webSocketCreated", self._opened_socket)
        session.on("Page.loadEventFired", self._loaded)
        session.on("Page.frameNavigated", self._navigated)
        page.on("console", self._logged)
        page.on("pageerror", self._threw)

    @property
    def status(self) -> int:
        """The HTTP status of the top document, or 0 before it answers."""
        return self._telemetry.status or 0

    def reset(self) -> None:
        """Forget the previous page."""
        self._telemetry, self.document_url, self.load_error = Telemetry(), "", ""
        self._previous_page, self._has_loaded, self.was_clicked = None, False, False
        self._old_loaders, self._loaders, self.in_flight = self._old_loaders | self._loaders, set(), {}
        self.endpoints.clear()
        self.requested.clear()
        self._unread_document = None
        self.forget_repeats()

    def forget_repeats(self) -> None:
        """Forgets which requests are repeats, because after an action they may bring new content."""
        self._answered.clear()

    async def telemetry(self) -> Telemetry:
        """A copy that later events leave alone."""
        await self.finish_reading()
        return Telemetry(**{name: _copy(value) for name, value in vars(self._telemetry).items()})

    async def finish_reading(self) -> None:
        """Waits until the replies that have arrived are known to be whole or not, and their JSON is recorded."""
        if self._readers:
            await asyncio.wait(self._readers, timeout=CONFIRM_TIMEOUT + 5)

    async def document_json(self) -> str | None:
        """The top document's body, if it is JSON. One that was sent as HTML is read only when this asks."""
        if unread := self._unread_document:
            self._unread_document = None
            await self._read_body(*unread, self._telemetry)
        return next((one.body for one in self._telemetry.json_replies if one.url == self.document_url), None)

    def cause_of(self, url: str, error: str) -> str:
        return self._access.connection_filter.explain(url, error) if self._access else error

    async def wait_for_load(self, timeout: float) -> None:
        """Returns once the page has loaded and its requests have ended, or the time is up."""
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                while not self._has_loaded or any(request.awaited for request in self.in_flight.values()):
                    self._progress.clear()
                    await self._progress.wait()

    def _loaded(self, _: Event) -> None:
        self._has_loaded = True
        self._progress.set()

    def note(self, level: str, text: str, location: str = "") -> None:
        """Adds a console line. In a full log, an error or warning replaces a less important line."""
        lines = self._telemetry.console
        if len(lines) >= MAX_ENTRIES and level in ("error", "warning"):
            lines.remove(next((line for line in lines if line.level not in ("error", "warning")), lines[-1]))
        _append_new(lines, ConsoleLine(level, text[:MAX_TEXT], location[:MAX_TEXT]))

    def _logged(self, message: ConsoleMessage) -> None:
        place = message.location
        self.note(message.type, message.text, f"{place['url']}:{place['lineNumber'] + 1}" if place.get("url") else "")

    def _threw(self, error: Error) -> None:
        message = f"{error.name}: {error.message}" if error.name else error.message
        _append_new(self._telemetry.errors, PageError(message[:MAX_TEXT], (error.stack or "")[:MAX_TEXT]))

    def _started(self, event: Event) -> None:
        url, method, resource = event["request"]["url"], event["request"]["method"], event.get("type", "").lower()
        if not url.startswith("http") or event["loaderId"] in self._old_loaders:
            return
        self._loaders.update(filter(None, [event["loaderId"]]))
        frame = event.get("frameId", "")
        top = resource == "document" and frame == self._top_frame
        if resource == "document":
            self.cut_frames.discard(frame)
        if top and (hop := event.get("redirectResponse")):
            self._leave_document()
            _append_new(self._telemetry.redirects, Redirect(hop["url"], hop["status"]))
        if resource in ("fetch", "xhr"):
            self.endpoints.add(url.partition("?")[0])
        repeat = self._answered[CACHE_BUSTER.sub("", url)] > 1 or self._answered[url.partition("?")[0] + "?"] > 5
        sent = earlier.sent if (earlier := self.in_flight.get(event["requestId"])) else None
        if resource in INPUT_RESOURCES and frame == self._top_frame and "redirectResponse" not in event:
            sent = self._note_input(event["request"], resource)
        self.in_flight[event["requestId"]] = Request(url, method, resource, top, frame, time.monotonic(), repeat, sent)

    def _opened_socket(self, event: Event) -> None:
        self._note_input(event, "websocket")

    def _note_input(self, request: Event, resource: str) -> SentRequest:
        body = request.get("postData", None if request.get("hasPostData") else "")
        sent = SentRequest(request["url"], resource, request.get("method", "GET"), request.get("headers", {}), body)
        if len(self.requested) < 10 * MAX_ENTRIES:
            self.requested.append(sent)
        return sent

    def _leave_document(self) -> None:
        if self.document_url and not self.was_clicked:
            redirects = [*self._telemetry.redirects, Redirect(self.document_url, 0)][-MAX_ENTRIES:]
            self._telemetry = replace(self._telemetry, redirects=redirects)
        self.document_url, self.was_clicked = "", False

    def _navigated(self, event: Event) -> None:
        """Drops the old top document's requests, because Chromium does not always report that they ended."""
        self.changes += 1
        if event["frame"]["id"] == self._top_frame:
            self._previous_page = None
            loader = event["frame"]["loaderId"]
            self.in_flight = {key: request for key, request in self.in_flight.items() if key == loader}

    def _replied(self, event: Event) -> None:
        if (request := self.in_flight.get(event["requestId"])) is None:
            return
        reply = event["response"]
        request.status, request.media_type = reply["status"], reply["mimeType"]
        headers = {name.lower(): value for name, value in reply["headers"].items()}
        if request.sent is not None:
            request.sent.is_answered = reply["status"] < 400
        request.charset = reply.get("charset", "").lower()
        request.is_compressed = headers.get("content-encoding", "identity").lower() != "identity"
        is_open_ended = reply.get("protocol", "").startswith("http/1") and not is_framed(headers)
        if self._access and not self._access.connection.allows_unclosed and has_document(reply["status"], headers):
            request.may_be_cut = request.method == "GET" if request.is_compressed else is_open_ended
        if request.resource == "fetch" and "no-store" in headers.get("cache-control", ""):
            request.unread_since = time.monotonic()
        if request.top and request.status != 204:
            self._previous_page = self._telemetry, self.document_url
            self._leave_document()
            self._telemetry = Telemetry(request.status, public_headers(headers), self._telemetry.redirects)
            self.document_url, self.load_error = request.url, ""
        elif reply["status"] >= 400:
            self._record_failure(request, retry_after=parse_retry_after(headers.get("retry-after")))

    def _received(self, event: Event) -> None:
        if (request := self.in_flight.get(event["requestId"])) is None:
            return
        if request.unread_since < math.inf:
            request.unread_since = time.monotonic()
        request.size += event["dataLength"]
        if request.size > MAX_REPLY_BYTES and request.resource in CONTENT_RESOURCES:
            self._abandon(reply_too_large(request.url, MAX_REPLY_BYTES))

    def _finished(self, event: Event) -> None:
        if (request := self._end(event)) is None or (request.status or 0) >= 400:
            return
        # The page's own retry worked, so the earlier failure explains nothing.
        same = CACHE_BUSTER.sub("", request.url)
        failures = self._telemetry.failed_requests
        failures[:] = [failure for failure in failures if failure.refused or CACHE_BUSTER.sub("", failure.url) != same]
        is_html = "html" in request.media_type
        if not (is_html or "json" in request.media_type or request.media_type == "text/plain"):
            return
        may_be_json = request.resource in ("fetch", "xhr") or (request.top and not is_html)
        is_suspect = request.may_be_cut and request.resource in ("document", "fetch", "xhr")
        if is_suspect or (may_be_json and event["encodedDataLength"] <= MAX_JSON_BYTES):
            reader = asyncio.create_task(self._read_body(event["requestId"], request, self._telemetry))
            self._readers.add(reader)
            reader.add_done_callback(self._readers.discard)
        elif request.top:
            self._unread_document = event["requestId"], request

    def _failed(self, event: Event) -> None:
        if (request := self._end(event)) is None:
            return
        if request.top and event.get("canceled") and self._previous_page and (request.status or 0) < 400:
            self._telemetry, self.document_url = self._previous_page
        if event["requestId"] in self.refused:
            self._record_failure(request, error="not permitted", refused=True)
        elif not event.get("canceled") and (request.status or 0) < 400:
            error = f"blocked: {event['blockedReason']}" if event.get("blockedReason") else event["errorText"]
            self._record_incomplete(request, self.cause_of(request.url, error))

    def _record_incomplete(self, request: Request, error: str) -> None:
        if request.top:
            self.load_error = error
        elif request.resource == "document":
            self.cut_frames.add(request.frame)
        self._record_failure(request, error=error)

    def _end(self, event: Event) -> Request | None:
        request = self.in_flight.pop(event["requestId"], None)
        self._progress.set()
        if request is not None and request.resource in CONTENT_RESOURCES:
            self._answered.update([CACHE_BUSTER.sub("", request.url), request.url.partition("?")[0] + "?"])
            self.changes += not request.repeat
        return request

    def _record_failure(self, request: Request, **details: Any) -> None:
        failures = self._telemetry.failed_requests
        if (
            request.resource in CONTENT_RESOURCES or len(failures) < MAX_ENTRIES // 2
        ):  # broken images must not crowd out the rest
            _append_new(
                failures,
                FailedRequest(request.url[:MAX_TEXT], request.method, request.resource, request.status, **details),
            )

    async def _read_body(self, request_id: str, request: Request, telemetry: Telemetry) -> None:
        with suppress(Error):  # the page has moved on
            content = await self._session.send("Network.getResponseBody", {"requestId": request_id})
            body = b64decode(content["body"]).decode(errors="replace") if content["base64Encoded"] else content["body"]
            if await self._is_cut(request, body) and telemetry.json_replies is self._telemetry.json_replies:
                self._record_incomplete(request, UNCLOSED)
                self.changes += 1
                if request.resource != "document" and self._is_own_markup(request, body):
                    self.load_error = f"its request for {request.url[:200]} is cut off: {UNCLOSED}"
            elif (request.top or request.resource != "document") and len(body) <= MAX_JSON_BYTES:
                is_utf_8 = request.charset == "utf-8" or ("json" in request.media_type and not request.charset)
                self._add_json(request, body if is_utf_8 else redecoded(body), telemetry.json_replies)

    async def _is_cut(self, request: Request, body: str) -> bool:
        url, media_type = request.url, request.media_type
        if not request.may_be_cut or (not request.top and is_background(url, request.method, self.document_url)):
            return False
        if not (looks_cut(body, media_type) or (request.top and not body.strip())):
            return False
        assert self._access is not None
        return not request.is_compressed or await is_gzip_cut(
            url, body, media_type, self._access, self._context, is_document=request.resource == "document"
        )

    def _is_own_markup(self, request: Request, body: str) -> bool:
        """A page shows as much of such a reply as came. JSON that is cut off it cannot use at all."""
        return not starts_like_json(body) and same_site(host_of(request.url), host_of(self.document_url))

    def _add_json(self, request: Request, body: str, replies: list[JsonReply]) -> None:
        if not is_json(body):
            return
        if request.sent is not None:
            request.sent.json = body
        same = CACHE_BUSTER.sub("", request.url)
        polled = request.repeat and request.method == "GET"
        replies[:] = [
            reply
            for reply in replies
            if not (reply.url == request.url and (request.method == "GET" or reply.body == body))
            and not (polled and CACHE_BUSTER.sub("", reply.url) == same)
        ]
        while len(replies) >= MAX_ENTRIES or len(body) + sum(len(kept.body) for kept in replies) > MAX_JSON_BYTES:
            del replies[0]  # a list that is being paged needs its latest replies
        _append_new(replies, JsonReply(request.url, body, request.method))
        self.changes += not request.repeat


def _append_new(entries: list[T], entry: T) -> None:
    """Appends the entry, unless it is a duplicate or the list is full."""
    if len(entries) < MAX_ENTRIES and entry not in entries:
        entries.append(entry)


def _copy(value: Any) -> Any:
    return value.copy() if isinstance(value, list | dict) else value
