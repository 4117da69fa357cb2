"""Staying signed in for the length of a run.

A session that has expired does not always meet a wall: some sites just show a guest's prices. So every page is
compared with what members and guests have been seen to get, and one in doubt is read again under a new session.
"""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import AbstractAsyncContextManager
from itertools import count
from typing import TypeVar

from loguru import logger

from scraper_agent.fetch.connection import Cookie, StorageState, cookie_id, secrets_in
from scraper_agent.fetch.errors import ActionFailed, Blocked, Gone, Refused, SignedOut, Transient
from scraper_agent.fetch.login.form import LoginState, login_state_of
from scraper_agent.fetch.login.session_store import PasswordAttempts, SavedSession, SessionStore
from scraper_agent.fetch.login.sign_in import PATIENCE, SignIn
from scraper_agent.fetch.tab import Tab
from scraper_agent.fetch.triage import triage
from scraper_agent.page.redaction import scrub
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.target.model import Target
from scraper_agent.target.session import Login

T = TypeVar("T")
Opener = Callable[[StorageState | None], AbstractAsyncContextManager["Tab"]]

RENEWALS = {"login": 2, "unauthorized": 2, "forbidden": 1}
"""For each sign that a session may have ended: how many new ones in a row are tried while no page gets read."""
STILL_OUT = "Signing in again did not help. If the account may see this page, run `scrape login --reset`"
BY_HAND = "Sign in by hand with `scrape login`"
HELD = (
    "So that the account is not locked, this password will not be tried again until `login` changes or you run "
    "`scrape login --reset`. If the site wants a second factor, sign in by hand with `scrape login`"
)


class Session:
    def __init__(
        self,
        target: Target,
        login: Login,
        session_store: SessionStore,
        open_tab: Opener,
        hide: Callable[[Iterable[str]], None],
    ) -> None:
        self._target, self._login, self._session_store, self._open, self._hide = (
            target,
            login,
            session_store,
            open_tab,
            hide,
        )
        self._saved = SavedSession()
        self._loaded = False
        self._failure: Blocked | None = None
        self._signing = asyncio.Lock()
        self._doubts: defaultdict[tuple[LoginState, str], set[int]] = defaultdict(set)
        self.generation = 0
        """Rises each time that a session is given up."""
        self._pages: set[int] = set()
        """Stands for the addresses that were read while signed in."""

    @property
    def is_renewable(self) -> bool:
        return self._login.password is not None

    async def state(self) -> StorageState:
        """A signed-in state, signing in if there is none. Raises Blocked or Transient."""
        async with self._signing:
            if self._failure is not None:
                raise self._failure
            try:
                await self._load()
                if self._saved.state is None:
                    self._keep(await self._sign_in())
            except Blocked as failure:
                self._failure = failure
                raise
            assert self._saved.state is not None
            return self._saved.state

    async def sustain(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """The attempt's result. It is repeated under a new session for as long as that may help."""
        futile = 0.0
        while True:
            await self.state()
            generation, pages = self.generation, len(self._pages)
            try:
                return await attempt()
            except Blocked as error:
                if error.kind not in RENEWALS:
                    raise
                futile = 0 if len(self._pages) > pages else futile
                if not self.is_renewable or futile >= RENEWALS[error.kind] + 2 * isinstance(error, SignedOut):
                    advice = STILL_OUT if self.is_renewable else f"The saved session may have expired. {BY_HAND}"
                    error.kind, error.message = "sign_in", f"{error.message}. {advice}"
                    raise
                own = generation == self.generation
                futile += 1 if own else 0.25  # other pages, read at the same time, may have used that session up
                if own:
                    self._saved.state, self.generation = None, generation + 1

    def refresh(self, cookies: Sequence[Cookie]) -> None:
        """Takes up the session's cookies that the site has reissued. Others would make the next visit less fresh."""
        if (state := self._saved.state) is not None:
            now = {cookie_id(cookie): cookie for cookie in cookies}
            renewed = [now.get(cookie_id(cookie), cookie) for cookie in state.get("cookies", [])]
            if renewed != state.get("cookies", []):
                self._keep(state | {"cookies": renewed})

    def vetter(self, address: str) -> Callable[[Snapshot], None]:
        """For one tab: raises SignedOut on a page that may have been served to a guest."""
        generation, settled = self.generation, count()

        def vet(snapshot: Snapshot) -> None:
            login_state, landing = login_state_of(snapshot), next(settled) == 0
            if login_state not in self._saved.member:
                if self._is_in_doubt(login_state, address, generation, landing):
                    raise SignedOut(f"{snapshot.url} looks as it does to a visitor who is not signed in", snapshot)
                if login_state == "wall":  # triage decides, as it knows whether the data is there
                    return
                self._saved.member.add(login_state)
                self._session_store.save(self._saved)
            self._pages.add(hash(snapshot.url))

        return vet

    def _is_in_doubt(self, login_state: LoginState, address: str, generation: int, landing: bool) -> bool:
        if login_state == "in":
            return False
        as_guest = login_state == self._saved.guest != "wall"
        # Only a page of another kind, such as a detail page, may simply lack the site's header.
        other_kind = landing and address not in self._target.urls
        if as_guest and (login_state == "out" or (self._saved.member and not other_kind)):
            return True
        sessions = self._doubts[login_state, address]
        sessions.add(generation)
        return self.is_renewable and len(sessions) <= 1 + as_guest

    async def _load(self) -> None:
        if self._loaded:
            return
        try:
            saved = self._saved = self._session_store.load()
        except ValueError as error:
            raise Blocked("sign_in", f"{error}. {BY_HAND}") from None
        self._hide(secrets_in(saved.state or {}))
        if saved.state is None and not self.is_renewable:
            raise Blocked("sign_in", f"{self._login.storage_state} does not exist. {BY_HAND}")
        if saved.guest is None:
            async with self._open(None) as tab:
                saved.guest = await self._login_state(tab)
            self._session_store.save(saved)
        if saved.guest in saved.member and self.is_renewable:  # nothing would show that the session has expired
            saved.state = None
        self._loaded = True

    def _keep(self, state: StorageState) -> None:
        self._hide(secrets_in(state))
        self._saved.state = state
        self._session_store.save(self._saved)

    async def _login_state(self, tab: Tab) -> LoginState:
        """How the target's first page treats this tab."""
        try:
            await tab.open(self._target.urls[0])
            snapshot = (await tab.settle(login_state_of, PATIENCE)).snapshot
        except (Blocked, Gone) as error:
            if error.kind in ("challenge", "robots", "certificate"):
                raise
            return "wall"
        return "wall" if isinstance(triage(snapshot, has_data=False), Blocked) else login_state_of(snapshot)

    async def _sign_in(self) -> StorageState:
        async with self._session_store.turn():
            attempts = self._session_store.attempts()
            if attempts.objection:
                raise Blocked("sign_in", f"Not signing in at {self._login.url}: {attempts.objection}. {HELD}")
            logger.info("Signing in")
            async with self._open(None) as tab:
                try:
                    await self._try_password(tab, attempts)
                except (ActionFailed, Gone) as failure:
                    message = f"Cannot sign in at {self._login.url}: {failure}. Check `login`, or see `scrape login`"
                    raise Blocked("sign_in", message, await tab.snapshot()) from None
                return await tab.storage()

    async def _try_password(self, tab: Tab, attempts: PasswordAttempts) -> None:
        before = attempts.unanswered

        def sending() -> None:  # noted first, so that it counts even if this process is killed
            attempts.unanswered += 1
            self._session_store.record(attempts)

        try:
            objection = await SignIn(tab, self._login, sending).run(self._target.urls[0])
        except (Blocked, Refused) as error:
            if attempts.unanswered == before:
                raise
            objection = str(error)
        answer = await tab.snapshot()
        if not await self._is_admitted(tab, answer, objection):
            attempts.refuse(self._scrubbed(objection or "the site still treats us as a guest"))
            self._session_store.record(attempts)
            raise Blocked("sign_in", f"Signing in at {self._login.url} failed: {attempts.reason}. {HELD}", answer)
        self._session_store.record(PasswordAttempts(worked=True))

    async def _is_admitted(self, tab: Tab, answer: Snapshot, objection: str | None) -> bool:
        """Where the answer leaves room for doubt, the target's own page decides."""
        saved = self._saved
        welcomed = objection is None and login_state_of(answer) == "in"
        if welcomed and saved.member:
            return True
        try:
            login_state = await self._login_state(tab)
        except Transient:
            if objection is None:
                raise
            return False
        as_guest = login_state == saved.guest
        admitted = welcomed or not (login_state == "wall" or (as_guest and (objection or login_state == "out")))
        admitted &= objection is None or login_state == "in" or login_state in saved.member or saved.guest == "wall"
        if admitted and login_state != "wall" and not (as_guest and saved.member):
            saved.member.add(login_state)
        return admitted

    def _scrubbed(self, text: str) -> str:
        return scrub(text, self._target.secrets)
