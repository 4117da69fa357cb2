"""Opening a target's pages: signed in, with the user's steps taken, and retried after transient errors."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import TypeVar

from loguru import logger

from scraper_agent.fetch.access_repairs import AccessRepairs
from scraper_agent.fetch.chromium.browser import Browser
from scraper_agent.fetch.connection import Cookie, StorageState, merge_cookies
from scraper_agent.fetch.download import Download
from scraper_agent.fetch.errors import Transient
from scraper_agent.fetch.http_tab import HttpTab
from scraper_agent.fetch.request import PageRequest
from scraper_agent.fetch.tab import Tab
from scraper_agent.fetch.tabs import Tabs
from scraper_agent.fetch.user_steps import StepMemory, UserSteps
from scraper_agent.fetch.waiting import settled_page
from scraper_agent.page.redaction import scrub
from scraper_agent.redactor import Redactor
from scraper_agent.store import Store
from scraper_agent.target.model import Target
from scraper_agent.target.variables import split_label
from scraper_agent.verify.profile.model import DataRequest

T = TypeVar("T")
MOST_COOKIES = 1000


@dataclass
class _LastVisit:
    """The state that the latest page left behind, for the pages that it links to."""

    cookies: list[Cookie] = field(default_factory=list)
    generation: int = 0
    """The session that the cookies belong to."""
    steps_address: str | None = None
    """The address on which the user's steps were last taken."""


class Fetcher:
    """Opens one target's pages during one run. Without a store, sessions and steps are not remembered between runs."""

    def __init__(
        self,
        target: Target,
        browser: Browser,
        redactor: Redactor | None = None,
        store: Store | None = None,
        warn: Callable[[str], None] = logger.warning,
    ) -> None:
        self.target, self._warn = target, warn
        self._redactor = redactor or Redactor(target.redact, target.secrets)
        self.tabs = Tabs(target, browser, self._redactor, store)
        self.carries_cookies = target.pages != 1 or target.detail is not None
        """Whether one page's cookies go on to the next."""
        self.repairs = AccessRepairs(target, store)
        self._step_memory = StepMemory(target, store)
        self._last_visit, self._repeating_steps = _LastVisit(), asyncio.Lock()
        self._in_browser: set[tuple[str, str]] = set()
        self._set_by_servers: set[tuple[str, str]] = set()
        self._session = None
        if login := target.login:
            from scraper_agent.fetch.login.session import Session
            from scraper_agent.fetch.login.session_store import SessionStore

            sessions = SessionStore(target, login, store)
            self._session = Session(target, login, sessions, self.tabs.new, self._redactor.add_secrets, self.repairs)

    async def aclose(self) -> None:
        await self.tabs.aclose()

    @asynccontextmanager
    async def open(self, request: PageRequest) -> AsyncIterator[Tab]:
        """A tab in which the page has begun to load, in a fresh context. Raises FetchError."""
        address, last = request.address, self._last_visit
        state, generation = await self._state_for(request), self._generation
        check_signed_in = self._session.signed_out_check(address) if self._session else None
        async with self.tabs.new(state, request.transport, address, request.conditions) as tab:
            tab.check_signed_in = check_signed_in
            url, values = split_label(address)
            await tab.open(url)
            if self.target.steps and not request.linked:
                await UserSteps(self.target, tab, self._step_memory, self.repairs, self._warn).take(values)
                last.steps_address = address
                await self._keep_cookies(tab, generation)
            if request.prepare is not None:
                await request.prepare(tab)
            yield tab
            await self._keep_cookies(tab, generation)

    async def download(self, request: PageRequest, data_requests: Sequence[DataRequest] = ()) -> Download:
        """The page by plain HTTP, unread, for a target with no login or steps. Raises FetchError or NoData."""
        tab = HttpTab(self.tabs.access, await self._state_for(request), request.conditions)
        download = await tab.download(split_label(request.address)[0], data_requests)
        if download.reply.status < 400:
            await self._keep_cookies(tab, self._generation)
        return download

    async def download_again(self, request: PageRequest, data_requests: Sequence[DataRequest]) -> Download:
        """Like `download`, for a page that the browser has just read. The next page gets the browser's cookies."""
        tab = HttpTab(self.tabs.access, state := await self._state_for(request))
        download = await tab.download(split_label(request.address)[0], data_requests)
        self._set_by_servers |= _pairs(await tab.cookies()) - _pairs(state.get("cookies", []))
        return download

    @property
    def script_cookies(self) -> set[tuple[str, str]]:
        """The names and values of the cookies that pages pass on in the browser, and that plain HTTP was not given."""
        return self._in_browser - self._set_by_servers

    async def retry(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """The attempt's result. It is repeated after transient errors, and under a new session if the old one ends."""

        async def scrubbed() -> T:  # each wait is logged, with an address that may hold a token
            try:
                return await (self._session.run_signed_in(attempt) if self._session else attempt())
            except Transient as error:
                error.message = scrub(error.message, self._redactor.secrets)
                raise

        return await self.tabs.access.retry(scrubbed, self.target.retry.attempts)

    @property
    def _generation(self) -> int:
        return self._session.generation if self._session else 0

    async def _state_for(self, request: PageRequest) -> StorageState:
        if request.linked:
            await self._repeat_steps()
        state, last = await self._session.state() if self._session else {}, self._last_visit
        if request.linked and last.cookies and last.generation == self._generation:
            return state | {"cookies": merge_cookies(state.get("cookies", []), last.cookies)}
        return state

    async def _repeat_steps(self) -> None:
        """Takes the user's steps again after a new sign-in, as the old session may have held their choices."""
        last = self._last_visit
        async with self._repeating_steps:
            if last.steps_address is not None and last.generation != self._generation:
                async with self.open(PageRequest(last.steps_address)) as tab:
                    await settled_page(tab)

    async def _keep_cookies(self, tab: Tab, generation: int) -> None:
        if self._session or self.carries_cookies:
            with suppress(Transient):  # the page has been read, whatever became of its tab
                cookies = await tab.cookies()
                if not isinstance(tab, HttpTab):
                    self._in_browser = _pairs([one for one in cookies if not one.get("httpOnly")])
                elif self.target.fetch == "auto" and len(self._set_by_servers) < MOST_COOKIES:
                    self._set_by_servers |= _pairs(cookies) - self._in_browser
                if generation == self._generation:
                    self._last_visit.cookies, self._last_visit.generation = cookies, generation
                    if self._session:
                        self._session.refresh(cookies)


def _pairs(cookies: Sequence[Cookie]) -> set[tuple[str, str]]:
    return {(cookie["name"], cookie["value"]) for cookie in cookies}
