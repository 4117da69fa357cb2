"""One long-lived browser that hands out fresh tabs. It starts on first use, and again after a crash."""

from __future__ import annotations

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any

from loguru import logger

from scraper_agent.errors import MachineError
from scraper_agent.fetch.access import Access
from scraper_agent.fetch.chromium.executable import INSTALL_ADVICE, launch_options
from scraper_agent.fetch.chromium.trust_store import browser_environment
from scraper_agent.fetch.connection import Connection, StorageState
from scraper_agent.fetch.errors import Transient
from scraper_agent.fetch.limits import TIMEOUT
from scraper_agent.fetch.urls import host_of
from scraper_agent.page.redaction import scrub
from scraper_agent.target.addresses import credentials_in

if TYPE_CHECKING:
    from playwright import async_api

    from scraper_agent.fetch.chromium.tab import BrowserTab

CLOSE_TIMEOUT = 10.0
CONNECT_TIMEOUT = 15.0


class Browser:
    """A local Chromium, or the remote one at `endpoint`. Use it with `async with`.

    `timeout` limits each single operation of a tab, such as a load or a click.
    """

    def __init__(self, timeout: float = TIMEOUT, *, endpoint: str | None = None) -> None:
        self._timeout, self._endpoint = timeout, endpoint
        self._remotes: dict[str, Browser] = {}
        self._contexts: set[str] = set()
        self._driver: async_api.Playwright | None = None
        self._browser: async_api.Browser | None = None
        self._starting = asyncio.Lock()
        self._tabs: set[str] = set()

    async def __aenter__(self) -> Browser:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        try:
            while self._remotes:
                await self._remotes.popitem()[1].close()
        finally:
            await self._stop()

    async def _stop(self) -> None:
        driver, browser, self._driver, self._browser = self._driver, self._browser, None, None
        try:
            if browser is not None:
                await _close_quietly(browser.close())
        finally:
            if driver is not None:
                await _close_quietly(driver.stop())

    async def version(self) -> str:
        """Starts the browser if need be. Raises MachineError when there is none that runs."""
        return (await self._ensure_running()).version

    def tab(
        self, access: Access | None = None, state: StorageState | None = None
    ) -> AbstractAsyncContextManager[BrowserTab]:
        """A tab with only the given cookies and storage, which obeys `access`. With no `access` it has no restrictions.

        It opens in the remote browser that `access` names, if any.
        """
        endpoint = access.connection.endpoint if access else None
        if endpoint is None:
            return self._tab(access, state)
        return self._remotes.setdefault(endpoint, Browser(self._timeout, endpoint=endpoint))._tab(access, state)

    @asynccontextmanager
    async def _tab(self, access: Access | None, state: StorageState | None) -> AsyncIterator[BrowserTab]:
        from playwright.async_api import Error

        from scraper_agent.fetch.chromium.channel import Channel
        from scraper_agent.fetch.chromium.contexts import add_cookies, new_context
        from scraper_agent.fetch.chromium.tab import BrowserTab

        browser = await self._ensure_running()
        connection = access.connection if access else Connection()
        context, tab, top_frame, context_id = None, None, "", ""
        try:
            try:
                async with asyncio.timeout(max(self._timeout, 30)):
                    context = await new_context(browser, access, state)
                    await add_cookies(context, connection.cookies_with(state), connection)
                    page = await context.new_page()
                    context.on("page", lambda popup: _close_quietly(popup.close()))
                    session = await context.new_cdp_session(page)
                    target_info = (await session.send("Target.getTargetInfo"))["targetInfo"]
                    top_frame, context_id = target_info["targetId"], target_info["browserContextId"]
            except (Error, TimeoutError) as error:
                if isinstance(error, Error) and "has been closed" in error.message and self._browser is browser:
                    await self._stop()  # with its driver dead, it would claim to be connected for ever
                raise Transient("browser_crash", f"the browser could not open a tab: {error}") from error
            self._tabs.add(top_frame)
            self._contexts.add(context_id)
            tab = BrowserTab(Channel(page, session, self._timeout, connection.viewport), top_frame, access)
            await tab.start()
            yield tab
        finally:
            self._tabs.discard(top_frame)
            if tab is not None:
                await tab.release()
            if context is not None:
                await _close_quietly(context.close())
            self._contexts.discard(context_id)

    async def _ensure_running(self) -> async_api.Browser:
        from playwright.async_api import async_playwright

        async with self._starting:
            if self._browser is None or not self._browser.is_connected():
                options = {} if self._endpoint else launch_options()
                options |= {} if self._endpoint else {"env": await asyncio.to_thread(browser_environment)}
                await self._stop()
                self._driver = await _finish_starting(async_playwright().start())
                self._browser = await (
                    _connect(self._driver, self._endpoint) if self._endpoint else _launch(self._driver, options)
                )
                await self._stop_popups(self._browser)
            return self._browser

    async def _stop_popups(self, browser: async_api.Browser) -> None:
        """Blocks pop-ups from the browser's own session, since a pop-up requests its page before it has a session."""
        from playwright.async_api import Error

        session = await browser.new_browser_cdp_session()

        async def decide(event: dict[str, Any]) -> None:
            command, details = "Fetch.continueRequest", {"requestId": event["requestId"]}
            with suppress(Error):  # a frame within a page is not a DevTools target
                if event["frameId"] not in self._tabs:
                    target_info = (await session.send("Target.getTargetInfo", {"targetId": event["frameId"]}))[
                        "targetInfo"
                    ]
                    # A remote browser has other users, whose pages are not ours to stop.
                    if target_info["type"] == "page" and target_info.get("browserContextId") in self._contexts:
                        command, details = "Fetch.failRequest", {**details, "errorReason": "Aborted"}
            with suppress(Error):
                await session.send(command, details)

        session.on("Fetch.requestPaused", decide)
        await session.send("Fetch.enable", {"patterns": [{"resourceType": "Document"}]})


async def _launch(driver: async_api.Playwright, options: dict[str, Any]) -> async_api.Browser:
    """Launches Chromium with its sandbox, or without it where it cannot start: as root, or with no user namespaces."""
    from playwright.async_api import Error

    options = options | {"handle_sigint": False}  # Ctrl-C reaches the driver too, but we decide when the browser closes
    if not hasattr(os, "geteuid") or os.geteuid() != 0:
        try:
            return await driver.chromium.launch(**options, chromium_sandbox=True)
        except Error:
            logger.debug("Chromium's sandbox is not available here")
    try:
        return await driver.chromium.launch(**options)
    except Error as error:
        reason = error.message.partition("\n")[0]
        raise MachineError(f"{options['executable_path']} did not start ({reason}). {INSTALL_ADVICE}") from error


async def _connect(driver: async_api.Playwright, endpoint: str) -> async_api.Browser:
    """A ws:// address does not say whether it speaks DevTools or Playwright's own protocol, so both are tried."""
    from playwright.async_api import Error

    connectors: list[Callable[..., Awaitable[async_api.Browser]]] = [driver.chromium.connect_over_cdp]
    if endpoint.startswith("ws") and "/devtools/" not in endpoint:
        connectors.insert(0, driver.chromium.connect)
    reasons = []
    for connect in connectors:
        try:
            return await connect(endpoint, timeout=CONNECT_TIMEOUT * 1000)
        except Error as error:
            reasons.append(error.message.partition("\n")[0].partition(": ")[2])
    reason = scrub(reasons[0], [endpoint, *credentials_in(endpoint)])
    raise Transient("browser_crash", f"the remote browser at {host_of(endpoint)} cannot be reached: {reason}")


async def _finish_starting(starting: Awaitable[async_api.Playwright]) -> async_api.Playwright:
    """Awaits the driver's start. If cancelled, lets it finish and then stops it, so that no process is orphaned."""
    task = asyncio.ensure_future(starting)
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        with suppress(Exception):  # the signal that cancelled us may have ended the driver too
            await (await task).stop()
        raise


async def _close_quietly(closing: Awaitable[None]) -> None:
    """Awaits a close, ignoring errors and timeouts: what is being closed may already be dead or stuck."""
    from playwright.async_api import Error

    with suppress(Error, TimeoutError):
        await asyncio.wait_for(closing, CLOSE_TIMEOUT)
