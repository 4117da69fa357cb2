"""Enforcing a tab's permissions. Playwright's routing misses redirects, so this uses the DevTools protocol directly."""

from __future__ import annotations

from base64 import b64encode
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession, Error

from scraper_agent.fetch.access import Access
from scraper_agent.fetch.chromium.recorder import Recorder
from scraper_agent.fetch.chromium.xml_viewer import XmlViewer
from scraper_agent.fetch.errors import Blocked, FetchError
from scraper_agent.fetch.traffic import is_background

MEDIA_RESOURCES = ("Image", "Font", "Media")
DOCUMENT_REPLIES = {"resourceType": "Document", "requestStage": "Response"}
# A failed image would collapse its box, and set off handlers that swap its address for a placeholder's.
GREY_IMAGE = b'<svg xmlns="http://www.w3.org/2000/svg" width="160" height="120" style="background:#e5e7eb"/>'
PLACEHOLDER_REPLY = {
    "responseCode": 200,
    "responseHeaders": [
        {"name": "Content-Type", "value": "image/svg+xml"},
        {"name": "Access-Control-Allow-Origin", "value": "*"},
    ],
    "body": b64encode(GREY_IMAGE).decode(),
}


class Guard:
    """Intercepts a tab's requests. It blocks forbidden ones and adds the target's headers to its own site's.

    With `is_lean`, it answers requests for images, fonts and media with a grey placeholder. The reply for the top
    document goes through `xml_viewer`.
    """

    def __init__(self, session: CDPSession, recorder: Recorder, top_frame: str, access: Access | None) -> None:
        self._session, self._recorder, self._top_frame, self._access = session, recorder, top_frame, access
        self.xml_viewer = XmlViewer(session)
        self._intercepting = ""
        self._restricted = self.is_lean = False
        self._endpoints: frozenset[str] | None = None
        self.stopped: FetchError | None = None
        """Why a navigation, or a request caused by an action, was stopped since the last load or action."""
        session.on("Fetch.requestPaused", self._decide)

    @property
    def has_acted(self) -> bool:
        return self._endpoints is not None

    async def before_load(self) -> None:
        self.stopped, self._restricted, self._endpoints = None, False, None
        if self._access is not None:
            # Pausing a request costs a round trip, so only those that could be refused or amended are paused.
            intercept_all = self._access.connection.headers or await self._access.permissions.is_public()
            await self._intercept("everything" if intercept_all else "documents")
        else:
            await self._intercept("replies")

    async def before_action(self, *, may_send: bool) -> None:
        """Sets whether the action may send requests that could change something.

        The setting lasts until the next action or load, as a click's request can come much later.
        """
        self.stopped, self._restricted = None, not may_send
        if self._endpoints is None:
            self._endpoints = frozenset(self._recorder.endpoints)
        if self._access is not None and self._restricted:
            await self._intercept("everything")

    async def _intercept(self, what: str) -> None:
        if what != self._intercepting:
            kinds = [{"resourceType": kind} for kind in ("Document", *MEDIA_RESOURCES * self.is_lean)]
            requests = {"everything": [{"urlPattern": "*"}], "documents": kinds, "replies": []}[what]
            await self._session.send("Fetch.enable", {"patterns": [*requests, DOCUMENT_REPLIES]})
            self._intercepting = what

    async def _decide(self, event: dict[str, Any]) -> None:
        if "responseStatusCode" in event or "responseErrorReason" in event:
            return await self._pass_reply(event)
        if self.is_lean and event["resourceType"] in MEDIA_RESOURCES:
            return await self._send("Fetch.fulfillRequest", {"requestId": event["requestId"], **PLACEHOLDER_REPLY})
        url, method = event["request"]["url"], event["request"]["method"]
        top = event["resourceType"] == "Document" and event["frameId"] == self._top_frame
        command, details = (
            "Fetch.continueRequest",
            {"requestId": event["requestId"], **self._header_overrides(event["request"])},
        )
        try:
            await self._check(method, url, top)
        except FetchError as error:
            sent_by_action = self._restricted and method != "GET" and event["resourceType"] != "Ping"
            if top or (sent_by_action and not is_background(url, method)):
                self.stopped = error
            self._recorder.refused.add(event.get("networkId", ""))
            # An aborted navigation leaves the current page in place, where any other reason shows an error page.
            command, details = "Fetch.failRequest", {"requestId": event["requestId"], "errorReason": "Aborted"}
        return await self._send(command, details)

    async def _pass_reply(self, event: dict[str, Any]) -> None:
        paused = {"requestId": event["requestId"]}
        try:
            substitute = await self.xml_viewer.intercept(event) if event["frameId"] == self._top_frame else None
        except FetchError as error:
            self.stopped = error
            return await self._send("Fetch.failRequest", paused | {"errorReason": "Aborted"})
        if substitute is None:
            return await self._send("Fetch.continueRequest", paused)
        return await self._send("Fetch.fulfillRequest", paused | substitute)

    async def _send(self, command: str, details: dict[str, Any]) -> None:
        with suppress(Error):  # the tab has closed, or the page has withdrawn the request
            await self._session.send(command, details)

    def _header_overrides(self, request: dict[str, Any]) -> dict[str, Any]:
        """The headers to continue a request with. They apply to this hop only, so a redirect cannot leak them."""
        own = self._access.connection.headers_for(request["url"]) if self._access else {}
        replaced = {name.lower() for name in own}
        headers = {name: value for name, value in request["headers"].items() if name.lower() not in replaced} | own
        return {"headers": [{"name": name, "value": value} for name, value in headers.items()]} if own else {}

    async def _check(self, method: str, url: str, top: bool) -> None:
        assert self._access is not None
        permissions = self._access.permissions
        if self._restricted and (reason := permissions.why_not_send(method, url, self._endpoints or ())):
            raise Blocked("permission", reason)
        if top:
            await self._access.admit(url)
        elif reason := await permissions.why_not_request(url):
            raise Blocked("permission", reason)
