"""Staying signed in for the length of a run.

An expired session does not always lead to a login wall: some sites just show a guest's prices. So each page's
`LoginState` is compared with those seen when signed in and when signed out. A page that may have been served to a guest
is read again in a new session.
"""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import AbstractAsyncContextManager
from itertools import count
from typing import TypeVar

from loguru import logger

from scraper_agent.fetch.access_repairs import AccessRepairs
from scraper_agent.fetch.connection import Cookie, StorageState, cookie_id, secrets_in
from scraper_agent.fetch.errors import ActionFailed, Blocked, Gone, Refused, SignedOut, Transient
from scraper_agent.fetch.login.form import LoginState, login_state_of
from scraper_agent.fetch.login.form_change import note_form
from scraper_agent.fetch.login.session_store import PasswordAttempts, SavedSession, SessionStore
from scraper_agent.fetch.login.sign_in import SIGN_IN_TIMEOUT, SignIn
from scraper_agent.fetch.tab import Tab
from scraper_agent.fetch.triage import triage
from scraper_agent.page.redaction import scrub
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.target.model import Target
from scraper_agent.target.session import Login

T = TypeVar("T")
TabOpener = Callable[[StorageState | None], AbstractAsyncContextManager["Tab"]]

MAX_RENEWALS = {"login": 2, "unauthorized": 2, "forbidden": 1}
"""For each kind of error that may mean an expired session, how many new sessions to try while no page gets read."""
STILL_SIGNED_OUT_ADVICE = "Signing in again did not help. If the account may see this page, run `scrape login --reset`"
MANUAL_LOGIN_ADVICE = "Sign in by hand with `scrape login`"
REFUSED_PASSWORD_ADVICE = (
    "So that the account is not locked, this password will not be tried again until `login` changes or you run "
    "`scrape login --reset`. If the site wants a second factor, sign in by hand with `scrape login`"
)


class Session:
    """One target's signed-in session. It signs in when needed, and again when the session seems to have expired.

    `hide` is given the session's tokens, so that they are redacted.
    """

    def __init__(
        self,
        target: Target,
        login: Login,
        session_store: SessionStore,
        open_tab: TabOpener,
        hide: Callable[[Iterable[str]], None],
        repairs: AccessRepairs,
    ) -> None:
        self._target, self._login, self._session_store, self._open, self._hide = (
            target,
            login,
            session_store,
            open_tab,
            hide,
        )
        self._repairs = repairs
        self._saved = SavedSession()
        self._loaded = False
        self._failure: Blocked | None = None
        self._sign_in_lock = asyncio.Lock()
        self._unfamiliar_states: defaultdict[tuple[LoginState, str], set[int]] = defaultdict(set)
        """For each unfamiliar login state and address, the generations of the sessions that saw it."""
        self.generation = 0
        """Rises each time that a session is discarded."""
        self._pages: set[int] = set()
        """Hashes of the addresses that were read while signed in. A new one shows that the run is making progress."""

    @property
    def is_renewable(self) -> bool:
        return self._login.password is not None

    async def state(self) -> StorageState:
        """A signed-in state, signing in if there is none. Raises Blocked or Transient."""
        async with self._sign_in_lock:
            if self._failure is not None:
                raise self._failure
            try:
                await self._load()
                if self._saved.state is None:
                    self._save_state(await self._sign_in())
            except Blocked as failure:
                self._failure = failure
                raise
            assert self._saved.state is not None
            return self._saved.state

    async def run_signed_in(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Runs `attempt`.

        If it fails as though the session had expired, signs in again and repeats it, up to a limit.
        """
        failed_renewals = 0.0
        while True:
            await self.state()
            generation, pages = self.generation, len(self._pages)
            try:
                return await attempt()
            except Blocked as error:
                if error.kind not in MAX_RENEWALS:
                    raise
                failed_renewals = 0 if len(self._pages) > pages else failed_renewals
                limit = MAX_RENEWALS[error.kind] + 2 * isinstance(error, SignedOut)
                if not self.is_renewable or failed_renewals >= limit:
                    advice = (
                        STILL_SIGNED_OUT_ADVICE
                        if self.is_renewable
                        else f"The saved session may have expired. {MANUAL_LOGIN_ADVICE}"
                    )
                    error.kind, error.message = "sign_in", f"{error.message}. {advice}"
                    raise
                is_current = generation == self.generation
                # It counts for less if a concurrent page has already discarded that session.
                failed_renewals += 1 if is_current else 0.25
                if is_current:
                    self._saved.state, self.generation = None, generation + 1

    def refresh(self, cookies: Sequence[Cookie]) -> None:
        """Updates the session's cookies that the site has reissued.

        Other cookies are left out, so visits start fresh.
        """
        if (state := self._saved.state) is not None:
            now = {cookie_id(cookie): cookie for cookie in cookies}
            renewed = [now.get(cookie_id(cookie), cookie) for cookie in state.get("cookies", [])]
            if renewed != state.get("cookies", []):
                self._save_state(state | {"cookies": renewed})

    def signed_out_check(self, address: str) -> Callable[[Snapshot], None]:
        """A check for one tab's pages, which raises SignedOut on a page that may have been served to a guest."""
        generation, settled = self.generation, count()

        def check(snapshot: Snapshot) -> None:
            login_state, is_first_page = login_state_of(snapshot), next(settled) == 0
            if login_state not in self._saved.member:
                if self._may_be_signed_out(login_state, address, generation, is_first_page):
                    raise SignedOut(f"{snapshot.url} looks as it does to a visitor who is not signed in", snapshot)
                if login_state == "wall":  # triage decides, as it knows whether the data is there
                    return
                self._saved.member.add(login_state)
                self._session_store.save(self._saved)
            self._pages.add(hash(snapshot.url))

        return check

    def _may_be_signed_out(self, login_state: LoginState, address: str, generation: int, is_first_page: bool) -> bool:
        """Whether a login state that was never seen while signed in may mean that the session has expired.

        It does if it clearly matches what a guest sees. Otherwise it is accepted once a second session sees it at the
        same address, or a third if a guest sees it too. With no password to renew the session, it is accepted at once.
        """
        if login_state == "in":
            return False
        looks_like_guest = login_state == self._saved.guest != "wall"
        # Only a page of another kind, such as a detail page, may simply lack the site's header.
        other_kind = is_first_page and address not in self._target.urls
        if looks_like_guest and (login_state == "out" or (self._saved.member and not other_kind)):
            return True
        sessions = self._unfamiliar_states[login_state, address]
        sessions.add(generation)
        return self.is_renewable and len(sessions) <= 1 + looks_like_guest

    async def _load(self) -> None:
        if self._loaded:
            return
        try:
            saved = self._saved = self._session_store.load()
        except ValueError as error:
            raise Blocked("sign_in", f"{error}. {MANUAL_LOGIN_ADVICE}") from None
        self._hide(secrets_in(saved.state or {}))
        if saved.state is None and not self.is_renewable:
            raise Blocked("sign_in", f"{self._login.storage_state} does not exist. {MANUAL_LOGIN_ADVICE}")
        if saved.guest is None:
            async with self._open(None) as tab:
                saved.guest = await self._login_state(tab)
            self._session_store.save(saved)
        if saved.guest in saved.member and self.is_renewable:  # nothing would show that the session has expired
            saved.state = None
        self._loaded = True

    def _save_state(self, state: StorageState) -> None:
        self._hide(secrets_in(state))
        self._saved.state = state
        self._session_store.save(self._saved)

    async def _login_state(self, tab: Tab) -> LoginState:
        """Opens the target's first page in this tab, and returns its login state."""
        try:
            await tab.open(self._target.urls[0])
            snapshot = (await tab.settle(login_state_of, SIGN_IN_TIMEOUT)).snapshot
        except (Blocked, Gone) as error:
            if error.kind in ("challenge", "robots", "certificate"):
                raise
            return "wall"
        return "wall" if isinstance(triage(snapshot, has_data=False), Blocked) else login_state_of(snapshot)

    async def _sign_in(self) -> StorageState:
        async with self._session_store.sign_in_lock():
            attempts = self._session_store.attempts()
            if attempts.refusal_reason:
                raise Blocked(
                    "sign_in",
                    f"Not signing in at {self._login.url}: {attempts.refusal_reason}. {REFUSED_PASSWORD_ADVICE}",
                )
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

        def count_attempt() -> None:  # recorded first, so that it counts even if this process is killed
            attempts.unanswered += 1
            self._session_store.record(attempts)

        sign_in = SignIn(tab, self._login, count_attempt)
        try:
            rejection = await sign_in.run(self._target.urls[0])
        except (Blocked, Refused) as error:
            if attempts.unanswered == before:
                raise
            rejection = str(error)
        reply = await tab.snapshot()
        if not await self._sign_in_worked(tab, reply, rejection):
            attempts.refuse(self._scrubbed(rejection or "the site still treats us as a guest"))
            self._session_store.record(attempts)
            raise Blocked(
                "sign_in",
                f"Signing in at {self._login.url} failed: {attempts.reason}. {REFUSED_PASSWORD_ADVICE}",
                reply,
            )
        self._session_store.record(PasswordAttempts(worked=True))
        note_form(self._repairs, sign_in.seen)

    async def _sign_in_worked(self, tab: Tab, reply: Snapshot, rejection: str | None) -> bool:
        """Whether signing in worked. If the reply to the form leaves that unclear, the target's first page decides."""
        saved = self._saved
        shows_sign_out = rejection is None and login_state_of(reply) == "in"
        if shows_sign_out and saved.member:
            return True
        try:
            login_state = await self._login_state(tab)
        except Transient:
            if rejection is None:
                raise
            return False
        looks_like_guest = login_state == saved.guest
        signed_in = shows_sign_out or not (
            login_state == "wall" or (looks_like_guest and (rejection or login_state == "out"))
        )
        signed_in &= rejection is None or login_state == "in" or login_state in saved.member or saved.guest == "wall"
        if signed_in and login_state != "wall" and not (looks_like_guest and saved.member):
            saved.member.add(login_state)
        return signed_in

    def _scrubbed(self, text: str) -> str:
        return scrub(text, self._target.secrets)
