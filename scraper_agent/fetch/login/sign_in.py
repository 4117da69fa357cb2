"""Filling in and sending a sign-in form, once."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from scraper_agent.fetch.actions import despite_overlays
from scraper_agent.fetch.errors import ActionFailed, Blocked, Gone, Refused, Transient
from scraper_agent.fetch.login.form import LoginForm, complaint_on, find_login_form, login_state_of, sign_in_control
from scraper_agent.fetch.tab import Tab
from scraper_agent.fetch.triage import triage
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.target.session import Login

PATIENCE = 15.0


@dataclass
class SignIn:
    tab: Tab
    login: Login
    sending: Callable[[], None]
    """Called just before the password leaves."""

    async def run(self, fallback: str) -> str | None:
        """What suggests that the site turned the password down, if anything does. Raises Trouble or ActionFailed.

        `fallback` is a page that may lead to the form if the login's own address has gone.
        """
        assert self.login.url is not None
        try:
            await self.tab.open(self.login.url)
        except Gone:
            await self.tab.open(fallback)
        form = await despite_overlays(self.tab, self._reach_form)
        if form.password is None:
            await self._send(secret=False)
            await self._expect_password()
        await self._send(secret=True)
        return await self._answer()

    async def _reach_form(self) -> LoginForm:
        snapshot = (await self.tab.settle(_stage, PATIENCE)).snapshot
        if find_login_form(snapshot) is None and (control := sign_in_control(snapshot)):
            await self.tab.click(control, "tab")
            snapshot = (await self.tab.settle(lambda seen: find_login_form(seen) and True, PATIENCE)).snapshot
        if form := find_login_form(snapshot):
            return form
        if isinstance(error := triage(snapshot, has_data=False), Transient):
            raise error
        raise ActionFailed(f"{snapshot.url} shows no sign-in form")

    async def _expect_password(self) -> None:
        settled = await self.tab.settle(lambda seen: _stage(seen) == "password" or None, PATIENCE)
        if isinstance(error := triage(settled.snapshot, has_data=settled.found), Transient):
            raise error
        if not settled.found:
            raise ActionFailed("the form took the user name, but did not ask for a password")

    async def _send(self, *, secret: bool) -> None:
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
            if secret and (password := (await form()).password):
                await self.tab.fill(password, self.login.password or "")

        async def submit() -> None:
            now = await form()
            if now.submit is not None:
                await self.tab.click(now.submit, "user", before=self.sending if secret else None)
            elif field := now.password or now.user:
                await self.tab.enter(field, before=self.sending if secret else None)

        await despite_overlays(self.tab, fill)
        await despite_overlays(self.tab, submit)

    async def _answer(self) -> str | None:
        def answered(seen: Snapshot) -> object:
            return complaint_on(seen) or (None if _stage(seen) == "password" else login_state_of(seen))

        try:
            snapshot = (await self.tab.settle(answered, PATIENCE)).snapshot
        except (Blocked, Gone) as error:
            if error.kind == "challenge":
                raise
            return error.message
        if login_state_of(snapshot) == "in" and _stage(snapshot) != "password":
            return None
        if complaint := complaint_on(snapshot):
            return f"the site says {complaint!r}"
        if _stage(snapshot) != "password":
            return None
        if any(sent.method == "POST" and "TIMED_OUT" in sent.error for sent in snapshot.telemetry.failed_requests):
            raise Transient("timeout", f"the sign-in form got no answer within {PATIENCE:.0f} s")
        if isinstance(error_now := triage(snapshot, has_data=False, walls=False), Transient):
            raise error_now
        return "the site showed the form again"


def _stage(snapshot: Snapshot) -> str | None:
    form = find_login_form(snapshot)
    if form is None:
        return "link" if sign_in_control(snapshot) else None
    return "password" if form.password else "user"
