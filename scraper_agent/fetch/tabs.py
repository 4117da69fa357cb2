"""Opening a tab of the kind that a request asks for."""

from __future__ import annotations

from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager, suppress

from scraper_agent.fetch.access import Access
from scraper_agent.fetch.chromium.browser import Browser
from scraper_agent.fetch.chromium.tab_pool import TabPool
from scraper_agent.fetch.connection import StorageState
from scraper_agent.fetch.errors import FetchError, Gone, Transient
from scraper_agent.fetch.http_tab import HttpTab
from scraper_agent.fetch.request import Transport
from scraper_agent.fetch.tab import Tab
from scraper_agent.redactor import Redactor
from scraper_agent.store import Store
from scraper_agent.target.model import Target


class Tabs:
    """The tabs of one run. They share its permissions, robots.txt and pace."""

    def __init__(self, target: Target, browser: Browser, redactor: Redactor, store: Store | None) -> None:
        self._target, self._browser, self._redactor = target, browser, redactor
        self.access = Access.for_target(target, store)
        self._pool = TabPool(browser, self.access)

    async def aclose(self) -> None:
        async with aclosing(self.access):
            await self._pool.aclose()

    @asynccontextmanager
    async def new(
        self,
        state: StorageState | None,
        transport: Transport = "browser",
        address: str = "",
        conditions: Mapping[str, str] | None = None,
    ) -> AsyncIterator[Tab]:
        """A blank tab with these cookies and storage. A pooled one must be told the address that it will open."""
        if self._target.fetch == "http":
            yield HttpTab(self.access, state, conditions)
            return
        pooled = transport == "pooled"
        async with self._pool.tab(address, state or {}) if pooled else self._browser.tab(self.access, state) as tab:
            try:
                yield tab
            except FetchError as error:
                if error.snapshot is not None and not isinstance(error, Transient):
                    error.screenshot = await self.screenshot(tab)
                raise

    async def screenshot(self, tab: Tab) -> bytes | None:
        """A redacted screenshot. Failing to take one is no reason to fail a run."""
        with suppress(Transient, Gone):
            return await tab.screenshot(self._target.redact, self._redactor.secrets)
        return None
