"""A target's site as the agent meets it: fresh tabs, on the target's terms, and waiting for what a page will show."""

from __future__ import annotations

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager, suppress
from copy import copy
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

from scraper_agent.fetch.access import Access
from scraper_agent.fetch.backoff import with_backoff
from scraper_agent.fetch.chromium.browser import Browser
from scraper_agent.fetch.chromium.tab_pool import LeanTabs
from scraper_agent.fetch.connection import Cookie, StorageState, merged
from scraper_agent.fetch.errors import Gone, Transient, Trouble
from scraper_agent.fetch.user_steps import StepMemory, Steps
from scraper_agent.page.node import Node
from scraper_agent.page.redaction import scrub
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.store import Store
from scraper_agent.target.model import Target

if TYPE_CHECKING:
    from scraper_agent.fetch.tab import Tab

T = TypeVar("T")

PATIENCE = 12.0
"""Seconds to wait for data on a page that stays busy. One that has gone quiet is not waited for at all."""
LONG_PATIENCE = 30.0
"""The same, where the data is known or supposed to come late."""
MOST_SCREENS = 15
NUMBER = re.compile(r"\d*[1-9]\d*")


@dataclass
class _Trail:
    """Where the latest visit left off, for the pages that are reached from it."""

    wanted: bool = False
    cookies: list[Cookie] = field(default_factory=list)
    generation: int = 0
    """The session that the cookies belong to."""
    start: str | None = None
    """The address on which the user's steps were last taken."""
    retracing: asyncio.Lock = field(default_factory=asyncio.Lock)


class Site:
    """`hide` is told of secrets that come to light, such as session cookies. With no store, nothing is kept."""

    def __init__(
        self,
        target: Target,
        browser: Browser,
        store: Store | None = None,
        warn: Callable[[str], None] | None = None,
        hide: Callable[[Iterable[str]], None] | None = None,
    ) -> None:
        self.target, self._browser, self._warn, self._tell = target, browser, warn, hide
        self.access = Access.for_target(target)
        self._secrets = dict.fromkeys(target.secrets)
        self._pictures: dict[Trouble, bytes | None] = {}
        self._memory = StepMemory(target, store)
        self._trail, self._is_onward = _Trail(), False
        self._is_plain, self._is_lean = target.fetch == "http", False
        self._lean_tabs = LeanTabs(browser, self.access)
        self._session = None
        if login := target.login:
            from scraper_agent.fetch.login.session import Session
            from scraper_agent.fetch.login.session_store import Keyring

            self._session = Session(target, login, Keyring(target, login, store), self._tab, self._hide)

    async def aclose(self) -> None:
        async with aclosing(self.access):
            await self._lean_tabs.aclose()

    @property
    def secrets(self) -> tuple[str, ...]:
        """The target's, and those of its session."""
        return tuple(self._secrets)

    def onward(self) -> Site:
        """This site, for pages reached from the target's own: no `steps`, and the cookies of the latest visit."""
        self._trail.wanted = True
        site = copy(self)
        site._is_onward = True
        return site

    def plain(self) -> Site:
        """This site with no browser."""
        site = copy(self)
        site._is_plain = True
        return site

    def lean(self) -> Site:
        """This site for pages that should be healthy, whose pictures nobody is likely to want."""
        site = copy(self)
        site._is_lean = True
        return site

    @property
    def carries_cookies(self) -> bool:
        """Whether one page's cookies go on to the next."""
        return self._trail.wanted

    def visit(self, address: str) -> AbstractAsyncContextManager[Tab]:
        """The page, opening in a fresh context: signed in, and with the user's steps taken. Raises Trouble."""
        return self._visit(address, onward=self._is_onward)

    def picture_of(self, trouble: Trouble) -> bytes | None:
        """What came in place of a page."""
        return self._pictures.get(trouble)

    async def persist(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Sits out transient trouble, as the target's `retry` allows, and signs in again if the session ends."""

        async def scrubbed() -> T:  # each wait is logged, with an address that may hold a token
            try:
                return await (self._session.sustain(attempt) if self._session else attempt())
            except Transient as trouble:
                trouble.message = scrub(trouble.message, self.secrets)
                raise

        return await with_backoff(scrubbed, self.target.retry.attempts)

    async def picture(self, tab: Tab) -> bytes | None:
        """A redacted screenshot. Failing to take one is no reason to fail a run."""
        with suppress(Transient, Gone):
            return await tab.screenshot(self.target.redact, self.secrets)
        return None

    @property
    def _generation(self) -> int:
        return self._session.generation if self._session else 0

    @asynccontextmanager
    async def _visit(self, address: str, *, onward: bool) -> AsyncIterator[Tab]:
        if onward:
            await self._retrace()
        state = await self._session.state() if self._session else {}
        generation, trail = self._generation, self._trail
        vet = self._session.vetter(address) if self._session else None
        if onward and trail.cookies and trail.generation == generation:
            state = state | {"cookies": merged(state.get("cookies", []), trail.cookies)}
        async with self._tab(state, address) as tab:
            tab.vet = vet
            await tab.open(address)
            if self.target.steps and not onward:
                await Steps(self.target, tab, self._memory, self._note).take()
                trail.start = address
                await self._keep_cookies(tab, generation)
            yield tab
            await self._keep_cookies(tab, generation)

    async def _retrace(self) -> None:
        """What the steps chose may have lived in a session that has since ended."""
        async with self._trail.retracing:
            if self._trail.start is not None and self._trail.generation != self._generation:
                async with self._visit(self._trail.start, onward=False) as tab:
                    await tab.settle(appearance, PATIENCE)

    async def _keep_cookies(self, tab: Tab, generation: int) -> None:
        if self._session or self._trail.wanted:
            with suppress(Transient):  # the page has been read, whatever became of its tab
                cookies = await tab.cookies()
                if generation == self._generation:
                    self._trail.cookies, self._trail.generation = cookies, generation
                    if self._session:
                        self._session.refresh(cookies)

    @asynccontextmanager
    async def _tab(self, state: StorageState | None, address: str = "") -> AsyncIterator[Tab]:
        if self._is_plain:
            from scraper_agent.fetch.http_tab import PlainTab

            yield PlainTab(self.access, state)
            return
        lean = self._is_lean and address
        async with self._lean_tabs.tab(address, state or {}) if lean else self._browser.tab(self.access, state) as tab:
            try:
                yield tab
            except Trouble as trouble:
                if trouble.snapshot is not None and not isinstance(trouble, Transient):
                    self._pictures[trouble] = await self.picture(tab)
                raise

    def _note(self, warning: str) -> None:
        if self._warn is not None:
            self._warn(warning)

    def _hide(self, secrets: Iterable[str]) -> None:
        new = [secret for secret in secrets if secret not in self._secrets]
        self._secrets.update(dict.fromkeys(new))
        if new and self._tell is not None:
            self._tell(new)


def appearance(snapshot: Snapshot) -> int:
    """Differs when the page shows something new. A ticking clock is nothing new; a zero that fills in is."""
    return hash(NUMBER.sub("9", "\n".join(node.own_text for node in snapshot.page.nodes if not node.hidden)))


async def scroll_through(tab: Tab, node: Node | None) -> None:
    """A screen at a time, as a jump to the end would pass over what loads on sight."""
    for _ in range(MOST_SCREENS):
        if not await tab.scroll(node, 1):
            return
    await tab.scroll(node)
