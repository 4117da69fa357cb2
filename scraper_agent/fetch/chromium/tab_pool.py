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
class _Spare:
    tab: BrowserTab
    closing: AsyncExitStack
    uses: int = 0


class TabPool:
    """A new context costs several times what a page does. Close it when the run ends."""

    def __init__(self, browser: Browser, access: Access) -> None:
        self._browser, self._access = browser, access
        self._idle: list[_Spare] = []

    async def aclose(self) -> None:
        idle, self._idle = self._idle, []
        await asyncio.gather(*(spare.closing.aclose() for spare in idle))

    @asynccontextmanager
    async def tab(self, address: str, state: StorageState) -> AsyncIterator[BrowserTab]:
        # Going to another fragment of a page loads nothing, and local storage can only be given to a new context.
        reusable = "#" not in address and not state.get("origins")
        async with AsyncExitStack() as closing:
            spare = (await self._wiped(state) if reusable else None) or await self._new(state)
            closing.push_async_exit(spare.closing)
            yield spare.tab
            spare.uses += 1
            if reusable and spare.uses < MOST_USES:
                await spare.tab.release()
                closing.pop_all()
                self._idle.append(spare)

    async def _new(self, state: StorageState) -> _Spare:
        async with AsyncExitStack() as closing:
            tab = await closing.enter_async_context(self._browser.tab(self._access, state))
            await tab.economise()
            return _Spare(tab, closing.pop_all())

    async def _wiped(self, state: StorageState) -> _Spare | None:
        if not self._idle:
            return None
        spare = self._idle.pop()
        try:
            await spare.tab.wipe(self._access.connection.cookies_with(state))
        except BaseException as error:
            await spare.closing.aclose()
            if isinstance(error, Transient):  # it crashed or hung while it was idle
                return None
            raise
        return spare
