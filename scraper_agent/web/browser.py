"""One warm browser that hands out fresh tabs."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from scraper_agent.page.snapshot import Snapshot
from scraper_agent.web.capture import capture_tree
from scraper_agent.web.discovery import launch_options
from scraper_agent.web.recorder import Recorder


class Tab:
    def __init__(self, page: Any, session: Any, recorder: Recorder) -> None:
        self.page, self.session, self.recorder = page, session, recorder

    async def open(self, url: str) -> None:
        self.recorder.reset()
        await self.page.goto(url)

    async def snapshot(self) -> Snapshot:
        tree, _ = await capture_tree(self.session, (1280, 800))
        return Snapshot(self.page.url, tree, await self.recorder.telemetry())


class Browser:
    async def __aenter__(self) -> Browser:
        from playwright.async_api import async_playwright

        self._driver = await async_playwright().start()
        self._browser = await self._driver.chromium.launch(**launch_options())
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._driver.stop()

    @asynccontextmanager
    async def tab(self) -> AsyncIterator[Tab]:
        async with await self._browser.new_context(viewport={"width": 1280, "height": 800}) as context:
            page = await context.new_page()
            session = await context.new_cdp_session(page)
            await session.send("Network.enable")
            await session.send("Page.enable")
            top = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
            yield Tab(page, session, Recorder(page, session, top))
