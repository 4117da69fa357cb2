"""One warm browser that hands out fresh tabs. It starts on first use, and again after a crash."""

from __future__ import annotations

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any

from loguru import logger

from scraper_agent.errors import MachineError
from scraper_agent.web.access import Access
from scraper_agent.web.discovery import HOW_TO_GET_ONE, launch_options
from scraper_agent.web.robots import user_agent
from scraper_agent.web.trouble import Transient

if TYPE_CHECKING:
    from playwright import async_api

    from scraper_agent.web.tab import Tab

CLOSE_TIMEOUT = 10.0


class Browser:
    """Use it with `async with`. `timeout` bounds each single thing that a tab does, such as a load or a click."""

    def __init__(self, timeout: float = 30.0) -> None:
        self._timeout = timeout
        self._driver: async_api.Playwright | None = None
        self._browser: async_api.Browser | None = None
        self._starting = asyncio.Lock()
        self._tabs: set[str] = set()

    async def __aenter__(self) -> Browser:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        driver, browser, self._driver, self._browser = self._driver, self._browser, None, None
        try:
            if browser is not None:
                await _ends(browser.close())
        finally:
            if driver is not None:
                await _ends(driver.stop())

    async def version(self) -> str:
        """Starts the browser if need be. Raises MachineError when there is none that runs."""
        return (await self._running()).version

    @asynccontextmanager
    async def tab(self, access: Access | None = None) -> AsyncIterator[Tab]:
        """A tab with no cookies or storage, held to `access`. Without one it may go anywhere, at any pace."""
        from playwright.async_api import Error

        from scraper_agent.web.channel import VIEWPORT, Channel
        from scraper_agent.web.tab import Tab

        browser = await self._running()
        context, tab, top_frame = None, None, ""
        try:
            try:
                async with asyncio.timeout(max(self._timeout, 30)):
                    context = await browser.new_context(
                        viewport={"width": VIEWPORT[0], "height": VIEWPORT[1]},
                        user_agent=user_agent(),
                        accept_downloads=False,
                        service_workers="block",  # one would answer requests that the guard never sees
                    )
                    page = await context.new_page()
                    context.on("page", lambda popup: _ends(popup.close()))
                    session = await context.new_cdp_session(page)
                    top_frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
            except (Error, TimeoutError) as error:
                raise Transient("browser_crash", f"the browser could not open a tab: {error}") from error
            self._tabs.add(top_frame)
            tab = Tab(Channel(page, session, self._timeout), top_frame, access)
            await tab.start()
            yield tab
        finally:
            self._tabs.discard(top_frame)
            if tab is not None:
                await tab.release()
            if context is not None:
                await _ends(context.close())

    async def _running(self) -> async_api.Browser:
        from playwright.async_api import async_playwright

        async with self._starting:
            if self._browser is None or not self._browser.is_connected():
                options = launch_options()
                await self.close()
                self._driver = await _uninterrupted(async_playwright().start())
                self._browser = await _launch(self._driver, options)
                await self._stop_popups(self._browser)
            return self._browser

    async def _stop_popups(self, browser: async_api.Browser) -> None:
        """A pop-up asks for its page before its own session could object, so the browser's session does."""
        from playwright.async_api import Error

        session = await browser.new_browser_cdp_session()

        async def decide(event: dict[str, Any]) -> None:
            command, details = "Fetch.continueRequest", {"requestId": event["requestId"]}
            with suppress(Error):  # a frame within a page is no target
                if event["frameId"] not in self._tabs:
                    about = await session.send("Target.getTargetInfo", {"targetId": event["frameId"]})
                    if about["targetInfo"]["type"] == "page":
                        command, details = "Fetch.failRequest", {**details, "errorReason": "Aborted"}
            with suppress(Error):
                await session.send(command, details)

        session.on("Fetch.requestPaused", decide)
        await session.send("Fetch.enable", {"patterns": [{"resourceType": "Document"}]})


async def _launch(driver: async_api.Playwright, options: dict[str, Any]) -> async_api.Browser:
    """With Chromium's sandbox wherever it starts: not as root, nor where user namespaces are denied."""
    from playwright.async_api import Error

    if not hasattr(os, "geteuid") or os.geteuid() != 0:
        try:
            return await driver.chromium.launch(**options, chromium_sandbox=True)
        except Error:
            logger.debug("Chromium's sandbox is not available here")
    try:
        return await driver.chromium.launch(**options)
    except Error as error:
        reason = error.message.partition("\n")[0]
        raise MachineError(f"{options['executable_path']} did not start ({reason}). {HOW_TO_GET_ONE}") from error


async def _uninterrupted(starting: Awaitable[async_api.Playwright]) -> async_api.Playwright:
    """Cancelling the driver's start would leave its process with no owner, so it is finished and then stopped."""
    task = asyncio.ensure_future(starting)
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        await (await task).stop()
        raise


async def _ends(closing: Awaitable[None]) -> None:
    """Closing something that is already dead or stuck is no error."""
    from playwright.async_api import Error

    with suppress(Error, TimeoutError):
        await asyncio.wait_for(closing, CLOSE_TIMEOUT)
