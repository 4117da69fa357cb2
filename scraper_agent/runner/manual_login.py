"""`scrape login`: signing in by hand, or clearing the stored session."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path

from scraper_agent.errors import InvalidTarget
from scraper_agent.fetch.chromium.window import manual_login_state
from scraper_agent.fetch.connection import Connection
from scraper_agent.fetch.login.session_store import SavedSession, SessionStore, write_private
from scraper_agent.store import Store, state_for
from scraper_agent.target.model import Target
from scraper_agent.target.session import Login


def sign_in_manually(target: Target, state: str | None, wait: Callable[[], None]) -> Path:
    """Opens the login page in a window until `wait` returns. Returns the file in which the session is saved."""
    login = _login_of(target)
    signed_in = manual_login_state(login.url or target.urls[0], Connection.for_target(target), wait)
    if not signed_in["cookies"] and not signed_in["origins"]:
        raise InvalidTarget(
            "The site set no cookie and stored nothing, so nothing was saved. Sign in, then press Enter."
        )
    if login.storage_state:
        write_private(Path(login.storage_state), json.dumps(signed_in, indent=2))
        return Path(login.storage_state)
    with Store(state_for(target, state)) as store:
        session_store = SessionStore(target, login, store)
        session_store.save(SavedSession(source=session_store.load().source, state=signed_in))
    assert session_store.path is not None
    return session_store.path


def reset_login(target: Target, state: str | None) -> None:
    login = _login_of(target)
    with Store(state_for(target, state)) as store:
        SessionStore(target, login, store).forget()


def _login_of(target: Target) -> Login:
    if target.login is None:
        raise InvalidTarget(f"{target.path}: login: is missing. Add `login: {{storage_state: session.json}}`.")
    return target.login
