"""One page in Chromium: load it, wait for it, look at it and act on it. A hang or a crash raises `Transient`."""

from __future__ import annotations

import asyncio
import re
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import cast

from playwright.async_api import Dialog, Error

from scraper_agent.fetch.access import Access
from scraper_agent.fetch.chromium import elements
from scraper_agent.fetch.chromium.activity import Activity, ActivityMonitor
from scraper_agent.fetch.chromium.channel import Channel
from scraper_agent.fetch.chromium.click_point import find_click_point
from scraper_agent.fetch.chromium.contexts import add_cookies
from scraper_agent.fetch.chromium.guard import Guard
from scraper_agent.fetch.chromium.readiness import settle
from scraper_agent.fetch.chromium.recorder import Recorder
from scraper_agent.fetch.chromium.screenshot import drawn_parts, take_screenshot
from scraper_agent.fetch.connection import Connection, Cookie, StorageState
from scraper_agent.fetch.errors import ActionFailed, FetchError, Refused, Transient
from scraper_agent.fetch.json_replies import starts_like_json, text_page
from scraper_agent.fetch.tab import ClickPurpose, Probe, Settled
from scraper_agent.fetch.triage import network_error, triage
from scraper_agent.fetch.unsafe_controls import unsafe_label
from scraper_agent.page.node import Node, squeeze
from scraper_agent.page.redaction import sensitive_nodes
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.telemetry import FailedRequest
from scraper_agent.page.tree import Tree

STORAGE_TYPES = "local_storage,indexeddb,cache_storage,file_systems"
STOP_PAGE = """document.open(); window.stop();
for (let timer = window.setTimeout(() => {}); timer > 0; timer--) window.clearTimeout(timer);
window.name = ""; sessionStorage.clear()"""
"""Stops a page's handlers, frames, requests and timers, which could otherwise store more after its tab is wiped."""
LOAD_WAIT = 0.3
"""The most seconds to wait for a new page's load event and requests before polling its activity."""
HANGING_AFTER = 3.0
"""Seconds after which a request that is still unanswered when the time runs out counts as timed out."""


class BrowserTab:
    """A `Tab` in Chromium, made by `Browser.tab`."""

    def __init__(self, channel: Channel, top_frame: str, access: Access | None) -> None:
        page, session = channel.page, channel.session
        self.page, self._channel, self._access = page, channel, access
        self._recorder = Recorder(page, session, top_frame, channel.abort, access)
        self._guard = Guard(session, self._recorder, top_frame, access)
        self._xml_viewer = self._guard.xml_viewer
        self._monitor = ActivityMonitor(session, self._recorder, top_frame)
        self._slot, self._is_used, self._has_settled = AsyncExitStack(), False, False
        self.check_signed_in: Callable[[Snapshot], None] | None = None
        page.on("dialog", self._close_dialog)

    async def start(self) -> None:
        async with self._channel.time_limit("starting"):
            enabled = (self._channel.session.send(f"{domain}.enable") for domain in ("Network", "Page"))
            await asyncio.gather(*enabled, self._monitor.start())

    async def release(self) -> None:
        """Gives up the host's slot, which is otherwise held from a load until the page has settled."""
        await self._slot.aclose()

    async def use_lean_mode(self) -> None:
        """From the next load on, images are placeholders, fonts and media are not fetched, and one pixel is painted."""
        self._guard.is_lean = True
        await self._channel.draw(whole=False)

    async def wipe(self, cookies: Sequence[Cookie]) -> None:
        """Clears everything that pages have stored, and then sets these cookies."""
        session, self._is_used = self._channel.session, True
        async with self._channel.time_limit("clearing a tab"):
            stopping = session.send("Runtime.evaluate", {"expression": STOP_PAGE, "silent": True})
            origins, _ = await asyncio.gather(self._monitor.wipe(), stopping)
            stores = [{"origin": origin, "storageTypes": STORAGE_TYPES} for origin in origins]
            clearing = (session.send("Storage.clearDataForOrigin", store) for store in stores)
            await asyncio.gather(session.send("Network.clearBrowserCookies"), *clearing)
            await add_cookies(self.page.context, cookies, self._access.connection if self._access else Connection())

    @property
    def url(self) -> str:
        return self.page.url if self.page.url.startswith("http") else self._recorder.document_url or self.page.url

    @property
    def stopped(self) -> FetchError | None:
        return self._guard.stopped

    async def open(self, url: str) -> None:
        await self._acquire_slot(url)
        async with self._channel.time_limit(f"loading {url}"):
            self._recorder.reset()
            self._has_settled = False
            await self._guard.before_load()
            try:
                await self.page.goto(url, wait_until="commit", timeout=0)
            except Error as error:
                if self._guard.stopped is not None:
                    raise self._guard.stopped from None
                if not (code := re.search(r"net::\w+|Download is starting", error.message)):
                    raise
                if self._is_used and "ABORTED" in code.group():  # the previous page may have begun to navigate
                    raise Transient("network", f"loading {url} was interrupted") from None
                if "ERR_ABORTED" in code.group():  # also how a crash begins, and a crashed page will not answer this
                    await self._channel.session.send("Runtime.evaluate", {"expression": "0"})
                if self._recorder.status < 400:
                    raise network_error(self._recorder.cause_of(url, code.group()), url) from None
        if self._recorder.status >= 400:
            await self.settle(lambda _: True, timeout=2)  # raises, having seen whether this is a challenge

    async def settle(self, probe: Probe, timeout: float = 15.0) -> Settled:
        acted = self._guard.has_acted

        def checked(snapshot: Snapshot) -> object:
            if error := triage(snapshot, has_data=True):
                raise error
            return probe(snapshot)

        async with self._slot:
            if not self._has_settled:
                await self._recorder.wait_for_load(min(LOAD_WAIT, timeout))
            self._has_settled = True
            settled = await settle(self._read_activity, self.snapshot, checked, timeout)
            await self._recorder.finish_reading()
        if self._xml_viewer.needs_reload(settled.snapshot):
            await self.open(settled.snapshot.url.partition("#")[0])
            return await self.settle(probe, timeout)
        error = network_error(self._recorder.load_error, self.url) if self._recorder.load_error else None
        if self.stopped is not None and not settled.found and (not acted or isinstance(self.stopped, Transient)):
            error = self.stopped
        if not settled.stable:
            activity = await self._read_activity()
            settled.snapshot.telemetry.failed_requests += _hanging_requests(activity, min(HANGING_AFTER, timeout / 2))
            if activity.parsing:
                error = Transient("timeout", f"{self.url} did not finish loading within {timeout:.0f} s")
        if error is not None:
            error.snapshot = settled.snapshot
            raise error
        if self.check_signed_in is not None:
            self.check_signed_in(settled.snapshot)
        return settled

    async def snapshot(self) -> Snapshot:
        async with self._channel.time_limit(f"reading {self.url}"):
            await self._recorder.finish_reading()
            tree = await self._json_page(await self._channel.capture(self._recorder.cut_frames))
            url = tree.root.url if (tree.root.url or "").startswith("http") else None
            telemetry, requested = await self._recorder.telemetry(), tuple(self._recorder.requested)
            snapshot = Snapshot(url or self.url, tree, telemetry, viewport=self._channel.viewport, requested=requested)
            return self._xml_viewer.restore(snapshot)

    async def _json_page(self, tree: Tree) -> Tree:
        """The tree, or plain text in its place if the browser has shown JSON as HTML or in the wrong encoding."""
        body = next((node for node in tree.root.children if node.tag == "body" and node.content), None)
        first = body.content[0] if body else ""
        shown = first if isinstance(first, str) else first.own_text * (first.tag == "pre")
        text = await self._recorder.document_json() if starts_like_json(shown) else None
        is_right = text is None or (not isinstance(first, str) and shown == squeeze(text))
        return tree if is_right else text_page(tree.root.url or self.url, text or "")

    async def screenshot(self, redact: Sequence[str] = (), secrets: Sequence[str] = ()) -> bytes | None:
        await self._channel.draw(whole=True)
        nodes = sensitive_nodes(await self.snapshot(), redact, secrets) if redact or secrets else []
        if nodes and self._xml_viewer.is_showing:  # it is drawn as one text, whose parts cannot be masked
            return None
        masked = [self._channel.element(part) for node in nodes for part in drawn_parts(node)]
        async with self._channel.time_limit("taking a screenshot"):
            return await take_screenshot(self._channel.session, self._channel.viewport, masked)

    async def click(
        self, node: Node, purpose: ClickPurpose = "reveal", before: Callable[[], None] | None = None
    ) -> None:
        link = node.closest("a")
        _refuse_change(node, purpose)
        recognised = purpose in ("consent", "tab", "load", "user") or _has_tab_role(node)
        navigates = purpose == "load" or (link is not None and not link.attrs.get("href", "#").startswith("#"))
        if navigates:
            await self._acquire_slot(self.url)
        async with self._acting(may_send=recognised):
            point, hit = await find_click_point(self._channel, node)
            _refuse_change(hit, purpose)
            if link is not None and link.attrs.get("target", "_self") not in ("_self", "_parent", "_top"):
                await self._channel.element(link).call(elements.SAME_TAB)
            if before is not None:
                before()
            self._recorder.was_clicked |= purpose == "reveal"
            await self.page.mouse.click(*point)

    async def fill(self, node: Node, text: str) -> None:
        element, document = self._channel.element(node), node.closest("html")
        secret = node.attrs.get("type", "").lower() == "password"
        address = (document.url if document else None) or ""
        if secret and self._access and not self._access.permissions.may_type_password(address):
            raise Refused(f"{element.name} is a password field outside the login host")
        async with self._acting(may_send=True):
            state = await element.call(elements.FOCUS, text)
            if state == "focused":
                await (self.page.keyboard.insert_text(text) if text else self.page.keyboard.press("Delete"))
                await element.call(elements.BLUR)
            elif state != "set":
                raise ActionFailed(f"{element.name} {state}")

    async def select(self, node: Node, option: str) -> None:
        element = self._channel.element(node)
        async with self._acting(may_send=True):
            if problem := await element.call(elements.CHOOSE, option):
                raise ActionFailed(f"{element.name} {problem}")

    async def scroll(self, node: Node | None = None, screens: float | None = None) -> bool:
        if self._xml_viewer.is_showing:
            return False
        element = self._channel.element(node or (await self.snapshot()).page.root)
        async with self._acting(may_send=True):
            if node is not None and screens is None:
                await element.bring_into_view()
            return bool(await element.call(elements.SCROLL, screens))

    async def scroll_to(self, node: Node) -> None:
        if self._xml_viewer.is_showing:
            return
        async with self._acting(may_send=True):
            await self._channel.element(node).call(elements.TO_TOP)

    async def enter(self, node: Node, before: Callable[[], None] | None = None) -> None:
        await self._acquire_slot(self.url)
        async with self._acting(may_send=True):
            await self._channel.element(node).call("function () { this.focus(); }")
            if before is not None:
                before()
            await self.page.keyboard.press("Enter")

    async def cookies(self) -> list[Cookie]:
        async with self._channel.time_limit("reading cookies"):
            return [dict(cookie) for cookie in await self.page.context.cookies()]

    async def storage(self) -> StorageState:
        async with self._channel.time_limit("reading the browser's storage"):
            return cast(StorageState, await self.page.context.storage_state(indexed_db=True))

    async def _acquire_slot(self, url: str) -> None:
        await self.release()
        if self._access is not None:
            await self._slot.enter_async_context(self._access.turn(url))

    async def _read_activity(self) -> Activity:
        async with self._channel.time_limit(f"waiting for {self.url}"):
            return await self._monitor.read(self.url)

    @asynccontextmanager
    async def _acting(self, *, may_send: bool) -> AsyncIterator[None]:
        """Wraps one action, and raises if the guard blocked a request that it caused."""
        await self._channel.draw(whole=True)
        async with self._channel.time_limit(f"acting on {self.url}"):
            await asyncio.gather(self._guard.before_action(may_send=may_send), self._monitor.forget_repeats())
            yield
            await asyncio.sleep(0.05)  # what a handler starts reaches us a moment after the event is acknowledged
        if isinstance(self.stopped, Transient):
            raise self.stopped
        if self.stopped is not None:
            raise Refused(self.stopped.message)

    async def _close_dialog(self, dialog: Dialog) -> None:
        self._recorder.note("dialog", f"{dialog.type}: {dialog.message}")
        with suppress(Error):
            await (dialog.accept() if dialog.type == "beforeunload" else dialog.dismiss())


def _refuse_change(node: Node, purpose: ClickPurpose) -> None:
    if purpose != "user" and (label := unsafe_label(node)):
        raise Refused(f"{node!r} reads as a change ({label!r}), so it is not pressed")


def _has_tab_role(node: Node) -> bool:
    return any(part.attrs.get("role") == "tab" for part in (node, *node.ancestors()))


def _hanging_requests(activity: Activity, after: float) -> list[FailedRequest]:
    return [
        FailedRequest(request.url, request.method, request.resource, error="net::ERR_TIMED_OUT")
        for request in activity.requests
        if request.awaited and activity.at - request.started >= after
    ]
