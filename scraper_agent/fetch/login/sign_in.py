"""Filling in and sending a sign-in form, once."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from scraper_agent.fetch.actions import despite_overlays
from scraper_agent.fetch.errors import ActionFailed, Blocked, Gone, Refused, Transient
from scraper_agent.fetch.login.form import LoginForm, find_login_form, login_state_of, rejection_on, sign_in_control
from scraper_agent.fetch.login.form_change import describe_form
from scraper_agent.fetch.tab import Tab
from scraper_agent.fetch.triage import triage
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.target.session import Login

SIGN_IN_TIMEOUT = 15.0


@dataclass
class SignIn:
    """One attempt to sign in, in one tab."""

    tab: Tab
    login: Login
    before_submit: Callable[[], None]
    """Called just before the password is submitted."""
    seen: list[str] = field(default_factory=list, init=False)
    """What it met on its way to the password."""

    async def run(self, fallback: str) -> str | None:
        """Signs in. Returns the evidence that the site rejected the password, or None if there is none.

        `fallback` is a page that may link to the form if the login's own address is gone. Raises FetchError or
        ActionFailed.
        """
        assert self.login.url is not None
        try:
            await self.tab.open(self.login.url)
        except Gone:
            self.seen.append("The address in `login` is gone")
            await self.tab.open(fallback)
        form = await despite_overlays(self.tab, self._reach_form)
        if form.password is None:
            await self._send(with_password=False)
            await self._expect_password()
        await self._send(with_password=True)
        return await self._wait_for_reply()

    async def _reach_form(self) -> LoginForm:
        snapshot = (await self.tab.settle(_stage, SIGN_IN_TIMEOUT)).snapshot
        if find_login_form(snapshot) is None and (control := sign_in_control(snapshot)):
            await self.tab.click(control, "tab")
            snapshot = (await self.tab.settle(lambda seen: find_login_form(seen) and True, SIGN_IN_TIMEOUT)).snapshot
        if form := find_login_form(snapshot):
            self.seen.append(f"The form has: {describe_form(snapshot, form)}")
            return form
        if isinstance(error := triage(snapshot, has_data=False), Transient):
            raise error
        raise ActionFailed(f"{snapshot.url} shows no sign-in form")

    async def _expect_password(self) -> None:
        settled = await self.tab.settle(lambda seen: _stage(seen) == "password" or None, SIGN_IN_TIMEOUT)
        if isinstance(error := triage(settled.snapshot, has_data=settled.found), Transient):
            raise error
        if not settled.found:
            raise ActionFailed("the form took the user name, but did not ask for a password")

    async def _send(self, *, with_password: bool) -> None:
        # Typing can redraw a form, or enable its button, so each part is found just before it is used.
        async def form() -> LoginForm:
            if found := find_login_form(await self.tab.snapshot()):
                return found
            raise ActionFailed("the sign-in form went away")

        async def fill() -> None:
            if user := (await form()).user:
                if not self.login.username:
                    raise Refused("the form asks for a user name, and `login` has no `username`")
                await self.tab.fill(user, self.login.username)
            if with_password and (password := (await form()).password):
                await self.tab.fill(password, self.login.password or "")

        async def submit() -> None:
            now = await form()
            if now.submit is not None:
                await self.tab.click(now.submit, "user", before=self.before_submit if with_password else None)
            elif box := now.password or now.user:
                await self.tab.enter(box, before=self.before_submit if with_password else None)

        await despite_overlays(self.tab, fill)
        await despite_overlays(self.tab, submit)

    async def _wait_for_reply(self) -> str | None:
        """Waits for the site's reply to the password, and returns what `run` does."""

        def answered(seen: Snapshot) -> object:
            return rejection_on(seen) or (None if _stage(seen) == "password" else login_state_of(seen))

        try:
            snapshot = (await self.tab.settle(answered, SIGN_IN_TIMEOUT)).snapshot
        except (Blocked, Gone) as error:
            if error.kind == "challenge":
                raise
            return error.message
        if login_state_of(snapshot) == "in" and _stage(snapshot) != "password":
            return None
        if rejection := rejection_on(snapshot):
            return f"the site says {rejection!r}"
        if _stage(snapshot) != "password":
            return None
        if any(sent.method == "POST" and "TIMED_OUT" in sent.error for sent in snapshot.telemetry.failed_requests):
            raise Transient("timeout", f"the sign-in form got no answer within {SIGN_IN_TIMEOUT:.0f} s")
        if isinstance(error_now := triage(snapshot, has_data=False, walls=False), Transient):
            raise error_now
        return "the site showed the form again"


def _stage(snapshot: Snapshot) -> str | None:
    """How far the sign-in has got: the page shows a `link` to the form, a `user` field or a `password` field."""
    form = find_login_form(snapshot)
    if form is None:
        return "link" if sign_in_control(snapshot) else None
    return "password" if form.password else "user"
