"""Tabs for pages that are expected to be healthy: they load no images, fonts or media, and are wiped and used again."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from scraper_agent.fetch.access import Access
from scraper_agent.fetch.chromium.browser import Browser
from scraper_agent.fetch.connection import StorageState
from scraper_agent.fetch.errors import Transient

if TYPE_CHECKING:
    from scraper_agent.fetch.chromium.tab import BrowserTab

MOST_USES = 100


@dataclass
class _PooledTab:
    tab: BrowserTab
    closing: AsyncExitStack
    uses: int = 0


class TabPool:
    """Reuses tabs, because a new browser context costs several times as much as a page load. Close it after the run."""

    def __init__(self, browser: Browser, access: Access) -> None:
        self._browser, self._access = browser, access
        self._idle: list[_PooledTab] = []

    async def aclose(self) -> None:
        idle, self._idle = self._idle, []
        await asyncio.gather(*(pooled.closing.aclose() for pooled in idle))

    @asynccontextmanager
    async def tab(self, address: str, state: StorageState) -> AsyncIterator[BrowserTab]:
        # Going to another fragment of a page loads nothing, and local storage can only be given to a new context.
        reusable = "#" not in address and not state.get("origins")
        async with AsyncExitStack() as closing:
            pooled = (await self._reuse_idle(state) if reusable else None) or await self._new(state)
            closing.push_async_exit(pooled.closing)
            yield pooled.tab
            pooled.uses += 1
            if reusable and pooled.uses < MOST_USES:
                await pooled.tab.release()
                closing.pop_all()
                self._idle.append(pooled)

    async def _new(self, state: StorageState) -> _PooledTab:
        async with AsyncExitStack() as closing:
            tab = await closing.enter_async_context(self._browser.tab(self._access, state))
            await tab.use_lean_mode()
            return _PooledTab(tab, closing.pop_all())

    async def _reuse_idle(self, state: StorageState) -> _PooledTab | None:
        if not self._idle:
            return None
        pooled = self._idle.pop()
        try:
            await pooled.tab.wipe(self._access.connection.cookies_with(state))
        except BaseException as error:
            await pooled.closing.aclose()
            if isinstance(error, Transient):  # it crashed or hung while it was idle
                return None
            raise
        return pooled
