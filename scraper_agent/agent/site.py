"""A target's site as the agent meets it: fresh tabs, on the target's terms, and waiting for what a page will show."""

from __future__ import annotations

import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, TypeVar

from scraper_agent.agent.tabs import is_tab
from scraper_agent.agent.trial import Purpose
from scraper_agent.page.node import Node
from scraper_agent.page.redaction import scrub
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.target.model import Target
from scraper_agent.web.access import Access
from scraper_agent.web.backoff import with_backoff
from scraper_agent.web.browser import Browser
from scraper_agent.web.trouble import Transient, Trouble

if TYPE_CHECKING:
    from scraper_agent.web.tab import Tab

T = TypeVar("T")

PATIENCE = 12.0
"""Seconds to wait for data on a page that stays busy. One that has gone quiet is not waited for at all."""
LONG_PATIENCE = 30.0
"""The same, where the data is known or supposed to come late."""
MOST_SCREENS = 15
NUMBER = re.compile(r"\d*[1-9]\d*")


class Site:
    def __init__(self, target: Target, browser: Browser, store: object = None, warn: object = None, hide: object = None) -> None:
        self.target, self._browser = target, browser
        self.access = Access.for_target(target)
        self._pictures: dict[Trouble, bytes | None] = {}

    @asynccontextmanager
    async def visit(self, address: str, *, steps: bool = True) -> AsyncIterator[Tab]:
        """The page, opening in a fresh context. Raises Trouble."""
        async with self._browser.tab(self.access) as tab:
            try:
                await tab.open(address)
                yield tab
            except Trouble as trouble:
                if trouble.snapshot is not None and not isinstance(trouble, Transient):
                    self._pictures[trouble] = await self.picture(tab)
                raise

    def onward(self) -> Site:
        return self

    def picture_of(self, trouble: Trouble) -> bytes | None:
        """What came in place of a page."""
        return self._pictures.get(trouble)

    async def persist(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Sits out transient trouble, as the target's `retry` allows."""

        async def scrubbed() -> T:  # each wait is logged, with an address that may hold a token
            try:
                return await attempt()
            except Transient as trouble:
                trouble.message = scrub(trouble.message, self.target.secrets)
                raise

        return await with_backoff(scrubbed, self.target.retry.attempts)

    async def picture(self, tab: Tab) -> bytes | None:
        """A redacted screenshot. Failing to take one is no reason to fail a run."""
        with suppress(Transient):
            return await tab.screenshot(self.target.redact, self.target.secrets)
        return None


def appearance(snapshot: Snapshot) -> int:
    """Differs when the page shows something new. A ticking clock is nothing new; a zero that fills in is."""
    return hash(NUMBER.sub("9", "\n".join(node.own_text for node in snapshot.page.nodes if not node.hidden)))


async def press(tab: Tab, node: Node, purpose: Purpose) -> None:
    await tab.click(node, "tab" if purpose == "reveal" and is_tab(node) else purpose)


async def scroll_through(tab: Tab, node: Node | None) -> None:
    """A screen at a time, as a jump to the end would pass over what loads on sight."""
    for _ in range(MOST_SCREENS):
        if not await tab.scroll(node, 1):
            return
    await tab.scroll(node)
