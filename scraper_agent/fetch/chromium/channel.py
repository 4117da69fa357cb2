"""The DevTools connection to one live page, with a time limit on everything that is sent over it."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager

from playwright.async_api import CDPSession, Error, Page

from scraper_agent.fetch.chromium.capture import capture_tree
from scraper_agent.fetch.chromium.elements import Element
from scraper_agent.fetch.chromium.flatten import Handles
from scraper_agent.fetch.errors import ActionFailed, FetchError, Transient
from scraper_agent.page.node import Node
from scraper_agent.page.tree import Tree

REMEMBERED_SNAPSHOTS = 4


class Channel:
    """One page's DevTools session. It remembers recent captures, so that their nodes can be found in the live page."""

    def __init__(self, page: Page, session: CDPSession, timeout: float, viewport: tuple[int, int]) -> None:
        self.page, self.session, self._timeout, self.viewport = page, session, timeout, viewport
        self._abort_error: FetchError | None = None
        self._recent: deque[Handles] = deque(maxlen=REMEMBERED_SNAPSHOTS)
        self._is_drawn = True
        self._lost = asyncio.Event()
        page.on("crash", lambda _: self._lost.set())
        page.on("close", lambda _: self._lost.set())

    def abort(self, error: FetchError) -> None:
        """Makes the current operation, and every later one, fail with this error."""
        self._abort_error = error
        self._lost.set()

    async def draw(self, *, whole: bool) -> None:
        """Sets whether the whole window is painted or, to save work, one pixel. The page cannot tell the difference."""
        if whole != self._is_drawn:
            metrics = {"width": self.viewport[0], "height": self.viewport[1], "deviceScaleFactor": 1, "mobile": False}
            screen = {"screenWidth": self.viewport[0], "screenHeight": self.viewport[1]}
            part = {} if whole else {"viewport": {"x": 0, "y": 0, "width": 1, "height": 1, "scale": 1}}
            async with self.time_limit("setting up the window"):
                await self.session.send("Emulation.setDeviceMetricsOverride", {**metrics, **screen, **part})
            self._is_drawn = whole

    async def capture(self, skipped_frames: Collection[str]) -> Tree:
        try:
            tree, handles = await capture_tree(self.session, self.viewport, skipped_frames)
        except Error:  # one document was replacing another
            await asyncio.sleep(0.2)
            tree, handles = await capture_tree(self.session, self.viewport, skipped_frames)
        self._recent.appendleft(handles)
        return tree

    def handles(self, node: Node) -> Handles:
        """The browser's ids for the recent capture that this node belongs to."""
        for handles in self._recent:
            if node in handles.of:
                return handles
        raise ActionFailed(f"{describe_node(node)} is not in a recent snapshot of this tab")

    def element(self, node: Node) -> Element:
        return Element(self.session, self.handles(node).of[node], describe_node(node))

    @asynccontextmanager
    async def time_limit(self, doing: str) -> AsyncIterator[None]:
        """Limits the time of a block, and turns a hang or a crash into `Transient`. `doing` goes into the message."""
        try:
            async with asyncio.timeout(self._timeout) as limit:
                # A command sent to a crashed page is never answered, so a crash brings the deadline forward.
                watch = asyncio.create_task(self._expire_when_lost(limit))
                try:
                    yield
                finally:
                    watch.cancel()
        except (TimeoutError, Error) as error:
            if self._abort_error is not None:
                raise self._abort_error from None
            if isinstance(error, TimeoutError) and not self._lost.is_set():
                raise Transient("timeout", f"no answer within {self._timeout:.0f} s while {doing}") from error
            detail = str(error).partition("\n")[0] or "the page crashed"
            raise Transient("browser_crash", f"the browser failed while {doing}: {detail}") from error

    async def _expire_when_lost(self, limit: asyncio.Timeout) -> None:
        await self._lost.wait()
        if not limit.expired():
            limit.reschedule(0)


def describe_node(node: Node) -> str:
    """A node and the start of its text, for messages."""
    return f"{node!r} {node.text[:40]!r}" if node.text else repr(node)
