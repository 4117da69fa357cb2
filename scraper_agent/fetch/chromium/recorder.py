"""Recording a page's telemetry, and tracking the requests that it still waits for."""

from __future__ import annotations

import asyncio
import json
import math
import re
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from playwright.async_api import CDPSession, ConsoleMessage, Error, Page

from scraper_agent.fetch.backoff import parse_retry_after
from scraper_agent.fetch.errors import FetchError
from scraper_agent.fetch.limits import MAX_REPLY_BYTES, reply_too_large
from scraper_agent.fetch.traffic import is_background
from scraper_agent.page.telemetry import (
    ConsoleLine,
    FailedRequest,
    JsonReply,
    PageError,
    Redirect,
    Telemetry,
    public_headers,
)

T = TypeVar("T")
Event = dict[str, Any]

MAX_ENTRIES = 100
UNREAD_TIMEOUT = 1.0
"""Seconds without new data after which an uncacheable reply is taken to be one that the page does not read."""
MAX_TEXT = 2_000
MAX_JSON_BYTES = 8_000_000
"""For all of a page's JSON replies together."""
CONTENT_RESOURCES = frozenset({"document", "fetch", "xhr", "script", "stylesheet"})
"""The kinds of request that can change what a page shows."""
INPUT_RESOURCES = (CONTENT_RESOURCES - {"document"}) | {"eventsource"}
"""The kinds of request that are listed in `Recorder.requested`."""
CACHE_BUSTER = re.compile(r"\d*\.\d{6,}|\d{9,}")


@dataclass
class Request:
    """A request that the page has in flight."""

    url: str
    method: str
    resource: str
    top: bool
    """Whether it loads the top document."""
    started: float
    repeat: bool
    """Whether it looks like polling: the same request has been answered several times."""
    status: int | None = None
    media_type: str = ""
    size: int = 0
    unread_since: float = math.inf
    """When an uncacheable reply last received data. Chromium never finishes one that the page does not read."""

    @property
    def awaited(self) -> bool:
        """Whether the page seems to be waiting for this."""
        return not self.repeat and time.monotonic() - self.unread_since < UNREAD_TIMEOUT


class Recorder:
    """Listens to one tab's network and console events. It calls `abort` if a reply is too large."""

    def __init__(self, page: Page, session: CDPSession, top_frame: str, abort: Callable[[FetchError], None]) -> None:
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
        self.requested: set[str] = set()
        """The scripts, styles and data that the top document has asked for."""
        self.changes = 0
        """Rises whenever something arrives that a snapshot would show."""
        self.load_error = ""
        """Why the top document did not arrive whole."""
        session.on("Network.requestWillBeSent", self._started)
        session.on("Network.responseReceived", self._replied)
        session.on("Network.dataReceived", self._received)
        session.on("Network.loadingFinished", self._finished)
        session.on("Network.loadingFailed", self._failed)
        session.on("Network.webSocketCreated", lambda event: self._note_input(event["url"]))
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
        self.forget_repeats()

    def forget_repeats(self) -> None:
        """Forgets which requests are repeats, because after an action they may bring new content."""
        self._answered.clear()

    async def telemetry(self) -> Telemetry:
        """A copy that later events leave alone."""
        if self._readers:
            await asyncio.wait(self._readers, timeout=5)
        return Telemetry(**{name: _copy(value) for name, value in vars(self._telemetry).items()})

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
        top = resource == "document" and event.get("frameId") == self._top_frame
        if top and (hop := event.get("redirectResponse")):
            self._leave_document()
            _append_new(self._telemetry.redirects, Redirect(hop["url"], hop["status"]))
        if resource in ("fetch", "xhr"):
            self.endpoints.add(url.partition("?")[0])
        if resource in INPUT_RESOURCES and event.get("frameId") == self._top_frame and "redirectResponse" not in event:
            self._note_input(url, method, resource)
        repeat = self._answered[CACHE_BUSTER.sub("", url)] > 1 or self._answered[url.partition("?")[0] + "?"] > 5
        self.in_flight[event["requestId"]] = Request(url, method, resource, top, time.monotonic(), repeat)

    def _note_input(self, url: str, method: str = "GET", resource: str = "") -> None:
        is_analytics = (
            resource in ("fetch", "xhr") and method != "GET" and is_background(url, method, self.document_url)
        )
        if not is_analytics and len(self.requested) < 10 * MAX_ENTRIES:
            self.requested.add(url)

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
        textual = "json" in request.media_type or request.media_type == "text/plain"
        if (
            (request.top or request.resource in ("fetch", "xhr"))
            and textual
            and event["encodedDataLength"] <= MAX_JSON_BYTES
        ):
            reader = asyncio.create_task(self._read_json(event["requestId"], request, self._telemetry.json_replies))
            self._readers.add(reader)
            reader.add_done_callback(self._readers.discard)

    def _failed(self, event: Event) -> None:
        if (request := self._end(event)) is None:
            return
        if request.top and event.get("canceled") and self._previous_page and (request.status or 0) < 400:
            self._telemetry, self.document_url = self._previous_page
        if event["requestId"] in self.refused:
            self._record_failure(request, error="not permitted", refused=True)
        elif not event.get("canceled") and (request.status or 0) < 400:
            error = f"blocked: {event['blockedReason']}" if event.get("blockedReason") else event["errorText"]
            if request.top:
                self.load_error = error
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

    async def _read_json(self, request_id: str, request: Request, replies: list[JsonReply]) -> None:
        with suppress(Error, ValueError, RecursionError):  # the page has moved on, or this is not JSON
            content = await self._session.send("Network.getResponseBody", {"requestId": request_id})
            body = content["body"]
            if len(body) > MAX_JSON_BYTES or not isinstance(json.loads(body), dict | list):
                return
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
