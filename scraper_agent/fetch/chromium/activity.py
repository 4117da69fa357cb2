"""Polling a live page, more cheaply than by a snapshot: has anything changed, and can anything still change?"""

from __future__ import annotations

import asyncio
import json
import math
import time
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

from playwright.async_api import CDPSession, Error

from scraper_agent.fetch.chromium.in_flight import CONTENT_RESOURCES, Request
from scraper_agent.fetch.chromium.recorder import Recorder
from scraper_agent.fetch.errors import Gone
from scraper_agent.fetch.limits import MAX_ELEMENTS
from scraper_agent.fetch.traffic import is_background

MAX_WATCHED_FRAMES = 30


@dataclass
class Activity:
    """What a page and its frames are doing at one moment."""

    version: object = None
    """Changes whenever a new snapshot might differ from the last."""
    parsing: bool = False
    """Whether the top document is still arriving or being parsed."""
    loading: bool = False
    """Whether any document has yet to fire its load event."""
    scripted: bool = False
    """Whether any document has a script or a repeating timer."""
    due: float = math.inf
    """Seconds until the next one-off timer, end of an animation or meta refresh."""
    periods: list[float] = field(default_factory=list)
    """The periods of the repeating timers, in seconds."""
    live: bool = False
    """Whether a socket, worker or drawing loop could change the page at any time."""
    requests: list[Request] = field(default_factory=list)
    """The requests in flight that could bring content."""
    at: float = field(default_factory=time.monotonic)


class ActivityMonitor:
    """Injects `activity.js` into every frame, and combines what it reports with the recorder's requests."""

    def __init__(self, session: CDPSession, recorder: Recorder, top_frame: str) -> None:
        self._session, self._recorder, self._top_frame = session, recorder, top_frame
        self._contexts: dict[str, int] = {}
        self._origins: set[str] = set()
        session.on("Runtime.executionContextCreated", self._created)
        session.on("Page.frameDetached", self._detached)
        session.on("Runtime.executionContextsCleared", lambda _: self._contexts.clear())

    async def start(self) -> None:
        source = files(__package__).joinpath("activity.js").read_text(encoding="utf-8") + f"({MAX_ELEMENTS})"
        await asyncio.gather(
            self._session.send("Runtime.enable"),
            self._session.send("Page.addScriptToEvaluateOnNewDocument", {"source": source}),
        )

    async def forget_repeats(self) -> None:
        """Forgets which timers and requests are repeats, because after an action they may bring new content."""
        self._recorder.forget_repeats()
        await self._evaluate_in_frames("__scraperAgentActivity.forgetRepeats()")

    async def wipe(self) -> set[str]:
        """Clears the window's name and session storage. Returns the origins loaded since the last call."""
        await self._evaluate_in_frames("name = ''; sessionStorage.clear()")
        origins, self._origins = self._origins, set()
        return origins

    async def read(self, page_url: str) -> Activity:
        if self._recorder.load_error:  # a document that was cut short stays in its loading state for ever
            return Activity(version=self._recorder.load_error)
        before = list(self._recorder.in_flight.values())
        answers = {
            frame: json.loads(text)
            for frame, text in (await self._evaluate_in_frames("__scraperAgentActivity()")).items()
            if text
        }
        frames = answers.values()
        if any(frame["isTooLarge"] for frame in frames):
            raise Gone("too_large", f"the page has more than the limit of {MAX_ELEMENTS:,} elements")
        # A request that ended while we asked may not have been handled by the page yet.
        in_flight = [*before, *(request for request in self._recorder.in_flight.values() if request not in before)]
        requests = [request for request in in_flight if _may_bring_content(request, page_url)]
        return Activity(
            version=(self._recorder.changes, [frame["version"] for frame in frames]),
            parsing=any(request.top for request in requests)
            or answers.get(self._top_frame, {}).get("state") == "loading",
            loading=any(frame["state"] != "complete" for frame in frames),
            scripted=any(frame["scripted"] for frame in frames),
            due=min((frame["due"] for frame in frames), default=math.inf),
            periods=[period for frame in frames for period in frame["periods"]],
            live=any(frame["live"] for frame in frames),
            requests=requests,
        )

    def _created(self, event: dict[str, Any]) -> None:
        context = event["context"]
        details = context.get("auxData", {})
        if context["origin"].startswith("http"):
            self._origins.add(context["origin"])
        if details.get("isDefault") and (details["frameId"] == self._top_frame or not is_background(context["origin"])):
            self._contexts[details["frameId"]] = context["id"]

    def _detached(self, event: dict[str, Any]) -> None:
        self._contexts.pop(event["frameId"], None)

    async def _evaluate_in_frames(self, expression: str) -> dict[str, str | None]:
        contexts = dict(list(self._contexts.items())[:MAX_WATCHED_FRAMES])
        answers = await asyncio.gather(*(self._evaluate(expression, context) for context in contexts.values()))
        return dict(zip(contexts, answers, strict=True))

    async def _evaluate(self, expression: str, context: int) -> str | None:
        try:
            reply = await self._session.send(
                "Runtime.evaluate", {"expression": expression, "contextId": context, "silent": True}
            )
        except Error:  # the frame has navigated since
            return None
        value = reply["result"].get("value")
        return value if isinstance(value, str) else None


def _may_bring_content(request: Request, page_url: str) -> bool:
    if request.top:
        return True
    streaming = request.media_type == "text/event-stream"
    ignored = (request.status or 0) >= 400
    if request.resource not in CONTENT_RESOURCES or streaming or ignored:
        return False
    return not is_background(request.url, request.method, page_url)
