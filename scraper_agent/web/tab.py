"""One page in a context of its own: load it, wait for it, look at it and act on it.

Every method ends within a timeout. A hung or crashed page raises `Transient`, and the tab should then be closed.
"""

from __future__ import annotations

import asyncio
import re
from collections import deque
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext, suppress
from typing import Literal

from playwright.async_api import CDPSession, Dialog, Error, Page

from scraper_agent.page.node import Node
from scraper_agent.page.redaction import sensitive_nodes
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.telemetry import FailedRequest
from scraper_agent.web import elements
from scraper_agent.web.access import Access
from scraper_agent.web.capture import capture_tree
from scraper_agent.web.changes import reads_as_change
from scraper_agent.web.elements import Element, Point
from scraper_agent.web.flatten import Handles
from scraper_agent.web.guard import Guard
from scraper_agent.web.pulse import Monitor, Pulse
from scraper_agent.web.readiness import Probe, Settled, settle
from scraper_agent.web.recorder import Recorder
from scraper_agent.web.screenshot import drawn_parts, take_screenshot
from scraper_agent.web.triage import network_trouble, triage
from scraper_agent.web.trouble import ActionFailed, Covered, Refused, Transient, Trouble

Purpose = Literal["reveal", "dismiss", "consent", "tab", "load", "user"]
"""Why a control is pressed. `load` is a pager; `user` is one of the target's own steps, which nothing restricts."""

VIEWPORT = (1280, 800)
HANGING = 3.0
"""Seconds after which a request that is still unanswered when the time runs out counts as timed out."""


class Tab:
    """Made by `Browser.tab`. Actions take nodes of this tab's recent snapshots."""

    def __init__(self, page: Page, session: CDPSession, top_frame: str, access: Access | None, timeout: float) -> None:
        self.page, self._session, self._access, self._timeout = page, session, access, timeout
        self._recorder = Recorder(page, session, top_frame)
        self._guard = Guard(session, self._recorder, top_frame, access)
        self._monitor = Monitor(session, self._recorder, top_frame)
        self._recent: deque[Handles] = deque(maxlen=4)
        self._lost = asyncio.Event()
        page.on("dialog", self._answer)
        page.on("crash", lambda _: self._lost.set())
        page.on("close", lambda _: self._lost.set())

    async def start(self) -> None:
        async with self._bounded("starting"):
            enabled = (self._session.send(f"{domain}.enable") for domain in ("Network", "Page"))
            await asyncio.gather(*enabled, self._monitor.start())

    @property
    def url(self) -> str:
        return self.page.url if self.page.url.startswith("http") else self._recorder.document_url or self.page.url

    @property
    def stopped(self) -> Trouble | None:
        """Why our own rules stopped a navigation, or a click's request, since the last load or action."""
        return self._guard.stopped

    async def open(self, url: str) -> None:
        """Starts loading a page; follow it with `settle`. Raises `Trouble` if no page or an error status comes."""
        async with self._turn(url), self._bounded(f"loading {url}"):
            self._recorder.reset()
            await self._guard.before_load()
            try:
                await self.page.goto(url, wait_until="commit", timeout=0)
            except Error as error:
                if self._guard.stopped is not None:
                    raise self._guard.stopped from None
                if not (code := re.search(r"net::\w+|Download is starting", error.message)):
                    raise
                if self._recorder.status < 400:
                    raise network_trouble(code.group(), url) from None
        if self._recorder.status >= 400:
            await self.settle(lambda _: True, timeout=2)  # raises, having seen whether this is a challenge

    async def settle(self, probe: Probe, timeout: float = 15.0) -> Settled:
        """Waits until `probe` sees data that has stopped changing, none can come, or the time is up.

        Raises `Trouble` for an error status, a challenge, a document that did not arrive whole, or one that left for
        a forbidden address. Whether a failed side request or a login wall explains missing data is for `triage`.
        """
        acted = self._guard.has_acted

        def checked(snapshot: Snapshot) -> object:
            if trouble := triage(snapshot, has_data=True):
                raise trouble
            return probe(snapshot)

        settled = await settle(self._pulse, self.snapshot, checked, timeout)
        trouble = network_trouble(self._recorder.load_error, self.url) if self._recorder.load_error else None
        if self.stopped is not None and not settled.found and (not acted or isinstance(self.stopped, Transient)):
            trouble = self.stopped
        if not settled.stable:
            pulse = await self._pulse()
            settled.snapshot.telemetry.failed_requests += _hanging(pulse, min(HANGING, timeout / 2))
            if pulse.parsing:
                trouble = Transient("timeout", f"{self.url} did not finish loading within {timeout:.0f} s")
        if trouble is not None:
            trouble.snapshot = settled.snapshot
            raise trouble
        return settled

    async def snapshot(self) -> Snapshot:
        """The page as it is now."""
        async with self._bounded(f"reading {self.url}"):
            try:
                tree, handles = await capture_tree(self._session, VIEWPORT)
            except Error:  # one document was replacing another
                await asyncio.sleep(0.2)
                tree, handles = await capture_tree(self._session, VIEWPORT)
            self._recent.appendleft(handles)
            url = tree.root.url if (tree.root.url or "").startswith("http") else None
            return Snapshot(url or self.url, tree, await self._recorder.telemetry(), viewport=VIEWPORT)

    async def screenshot(self, redact: Sequence[str] = (), secrets: Sequence[str] = ()) -> bytes:
        """A PNG of the top of the page, with the matches of `redact` and any element showing a secret greyed out."""
        nodes = sensitive_nodes(await self.snapshot(), redact, secrets) if redact or secrets else []
        masked = [self._element(part) for node in nodes for part in drawn_parts(node)]
        async with self._bounded("taking a screenshot"):
            return await take_screenshot(self._session, VIEWPORT, masked)

    async def click(self, node: Node, purpose: Purpose = "reveal") -> None:
        """Clicks with the mouse; follow it with `settle`. Raises `Covered`, `Refused` or `ActionFailed`."""
        element, link = self._element(node), node.closest("a")
        _refuse_change(node, purpose)
        recognised = purpose in ("consent", "tab", "load", "user") or _is_tab(node)
        leaves = purpose == "load" or (link is not None and not link.attrs.get("href", "#").startswith("#"))
        async with self._turn(self.url) if leaves else nullcontext(), self._acting(may_send=recognised):
            point = await self._aim(node, element, purpose)
            if link is not None and link.attrs.get("target", "_self") not in ("_self", "_parent", "_top"):
                await self._element(link).call(elements.SAME_TAB)
            await self.page.mouse.click(*point)

    async def fill(self, node: Node, text: str) -> None:
        """Replaces a field's text. A password is typed on the login host only."""
        element, document = self._element(node), node.closest("html")
        secret = node.attrs.get("type", "").lower() == "password"
        if secret and self._access and not self._access.permissions.may_type_password((document and document.url) or ""):
            raise Refused(f"{element.name} is a password field outside the login host")
        async with self._acting(may_send=True):
            state = await element.call(elements.FOCUS, text)
            if state == "focused":
                await (self.page.keyboard.insert_text(text) if text else self.page.keyboard.press("Delete"))
                await element.call(elements.BLUR)
            elif state != "set":
                raise ActionFailed(f"{element.name} {state}")

    async def select(self, node: Node, option: str) -> None:
        """Chooses an option of a `select` by its label or value."""
        element = self._element(node)
        async with self._acting(may_send=True):
            if problem := await element.call(elements.CHOOSE, option):
                raise ActionFailed(f"{element.name} {problem}")

    async def scroll(self, node: Node | None = None, screens: float | None = None) -> bool:
        """Scrolls the pane that holds `node`, or the page, by `screens` or else to its end. Whether it moved."""
        element = self._element(node or (await self.snapshot()).page.root)
        async with self._acting(may_send=True):
            if node is not None and screens is None:
                await element.bring_into_view()
            return bool(await element.call(elements.SCROLL, screens))

    async def _aim(self, node: Node, element: Element, purpose: Purpose) -> Point:
        """A place where a click reaches the node. A cover gets a moment to fade away."""
        cover = None
        for pause in (0, 0.25, 0.5):
            await asyncio.sleep(pause)
            for point in await element.points(VIEWPORT):
                handle = await elements.handle_at(self._session, point)
                hit = self._handles(node).node_at(handle)
                if hit is None and handle is not None:  # newer than the caller's snapshot
                    hit, node = await self._in_fresh_snapshot(handle, node)
                if hit is not None and _reaches(hit, node):
                    if node.contains(hit):
                        _refuse_change(hit, purpose)
                    return point
                cover = cover or hit
        raise Covered(f"{element.name} is covered by {_name(cover) if cover else 'something'}", cover)

    async def _in_fresh_snapshot(self, handle: int, node: Node) -> tuple[Node | None, Node]:
        own = self._handles(node).of[node]
        _, fresh = await capture_tree(self._session, VIEWPORT)
        if (twin := fresh.node_at(own)) is None:
            raise ActionFailed(f"{_name(node)} is no longer on the page")
        self._recent.appendleft(fresh)
        return fresh.node_at(handle), twin

    def _handles(self, node: Node) -> Handles:
        for handles in self._recent:
            if node in handles.of:
                return handles
        raise ActionFailed(f"{_name(node)} is not in a recent snapshot of this tab")

    def _element(self, node: Node) -> Element:
        return Element(self._session, self._handles(node).of[node], _name(node))

    def _turn(self, url: str) -> AbstractAsyncContextManager[None]:
        return self._access.turn(url) if self._access else nullcontext()

    async def _pulse(self) -> Pulse:
        async with self._bounded(f"waiting for {self.url}"):
            return await self._monitor.read(self.url)

    @asynccontextmanager
    async def _acting(self, *, may_send: bool) -> AsyncIterator[None]:
        async with self._bounded(f"acting on {self.url}"):
            await asyncio.gather(self._guard.before_action(may_send=may_send), self._monitor.expect_news())
            yield
            await asyncio.sleep(0.05)  # what a handler starts reaches us a moment after the event is acknowledged
        if isinstance(self.stopped, Transient):
            raise self.stopped
        if self.stopped is not None:
            raise Refused(self.stopped.message)

    @asynccontextmanager
    async def _bounded(self, doing: str) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(self._timeout) as limit:
                # A command sent to a crashed page is never answered, so a crash brings the deadline forward.
                watch = asyncio.create_task(self._expire_when_lost(limit))
                try:
                    yield
                finally:
                    watch.cancel()
        except (TimeoutError, Error) as error:
            if isinstance(error, TimeoutError) and not self._lost.is_set():
                raise Transient("timeout", f"no answer within {self._timeout:.0f} s while {doing}") from error
            detail = str(error).partition("\n")[0] or "the page crashed"
            raise Transient("browser_crash", f"the browser failed while {doing}: {detail}") from error

    async def _expire_when_lost(self, limit: asyncio.Timeout) -> None:
        await self._lost.wait()
        if not limit.expired():
            limit.reschedule(0)

    async def _answer(self, dialog: Dialog) -> None:
        self._recorder.note("dialog", f"{dialog.type}: {dialog.message}")
        with suppress(Error):
            await (dialog.accept() if dialog.type == "beforeunload" else dialog.dismiss())


def _name(node: Node) -> str:
    return f"{node!r} {node.text[:40]!r}" if node.text else repr(node)


def _refuse_change(node: Node, purpose: Purpose) -> None:
    if purpose != "user" and (label := reads_as_change(node)):
        raise Refused(f"{node!r} reads as a change ({label!r}), so it is not pressed")


def _is_tab(node: Node) -> bool:
    return any(part.attrs.get("role") == "tab" for part in (node, *node.ancestors()))


def _reaches(hit: Node, node: Node) -> bool:
    """Slotted text is reported as its host, and a label passes its click on to its field."""
    label = hit.closest("label")
    labelled = label is not None and (label.contains(node) or label.attrs.get("for", 0) == node.attrs.get("id"))
    return node.contains(hit) or (hit.shadow is not None and hit.contains(node)) or labelled


def _hanging(pulse: Pulse, after: float) -> list[FailedRequest]:
    return [
        FailedRequest(request.url, request.method, request.resource, error="net::ERR_TIMED_OUT")
        for request in pulse.requests
        if not request.repeat and pulse.at - request.started >= after
    ]
