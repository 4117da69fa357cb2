"""What is kept about a login between runs: the signed-in session, and whether the password was refused."""

from __future__ import annotations

import asyncio
import hashlib
import json
import os
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import mkstemp
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from scraper_agent.errors import MachineError
from scraper_agent.fetch.connection import StorageState
from scraper_agent.fetch.login.form import LoginState
from scraper_agent.fetch.urls import origin_of
from scraper_agent.store import Busy, Store
from scraper_agent.store.location import file_name
from scraper_agent.target.model import Target
from scraper_agent.target.session import Login

MOST_UNANSWERED = 3
"""How often a password that has never worked may be sent with no clear answer. The site may count each as wrong."""


class SavedSession(BaseModel):
    """A target's session file: the cookies and storage, and what pages look like when signed in and out."""

    format_version: Literal[1] = 1
    source: str = ""
    """A digest of the account, and of the user's storage state, that this session came from."""
    state: StorageState | None = Field(default=None, repr=False)
    guest: LoginState | None = None
    """The login state of the target's first page for a visitor who is not signed in."""
    member: set[LoginState] = set()
    """The login states that pages have had while signed in."""


class PasswordAttempts(BaseModel):
    """The record of one password for one account, which all of that account's targets share."""

    worked: bool = False
    unanswered: int = 0
    """How many times it was sent with no clear answer."""
    refused_at: datetime | None = None
    reason: str = ""

    @property
    def refusal_reason(self) -> str | None:
        """Why the password must not be tried, or None if it may be."""
        if self.refused_at is not None:
            return f"signing in failed on {self.refused_at:%Y-%m-%d at %H:%M} UTC ({self.reason})"
        if not self.worked and self.unanswered >= MOST_UNANSWERED:
            return f"the password was sent {self.unanswered} times with no clear answer"
        return None

    def refuse(self, reason: str) -> None:
        self.refused_at, self.reason = datetime.now(UTC), reason


class SessionStore:
    """Loads and saves a target's session and password attempts. With no writable store, nothing outlives the run."""

    def __init__(self, target: Target, login: Login, store: Store | None) -> None:
        self._login, self._store = login, store
        self.path = store.folder / "sessions" / f"{file_name(target.name)}.json" if store else None
        _, host, port = origin_of(login.url or target.urls[0])
        self._account = f"login:{host}:{port}:{_digest(login.username)}"
        self._attempts: PasswordAttempts | None = None

    def load(self) -> SavedSession:
        """The saved session, or else a new one from the user's storage state. Raises ValueError if that is unusable."""
        given = _storage_state(Path(self._login.storage_state)) if self._login.storage_state else None
        source = _digest([self._account, given])
        try:
            if self.path and (saved := SavedSession.model_validate_json(self.path.read_bytes())).source == source:
                return saved
        except OSError:
            pass  # a session that is lost costs one sign-in
        except ValidationError:
            raise MachineError(
                f"The session {self.path} is damaged or from a newer scraper-agent, and was left as it is. "
                "Delete it to sign in afresh."
            ) from None
        return SavedSession(source=source, state=given)

    def save(self, session: SavedSession) -> None:
        if self.path and self._store and not self._store.read_only:
            write_private(self.path, session.model_dump_json())

    def forget(self) -> None:
        """Drops the session, and lets a refused password be tried again."""
        if self.path and self._store:
            self.path.unlink(missing_ok=True)
            self._store.notes.delete("login", self._account)

    @asynccontextmanager
    async def sign_in_lock(self) -> AsyncIterator[None]:
        """Lets one run at a time sign in to an account, so that twenty targets do not each try a wrong password."""
        with ExitStack() as held:
            while self._store is not None:
                with suppress(Busy):
                    held.enter_context(self._store.lock(self._account))
                    break
                await asyncio.sleep(0.25)
            yield

    def attempts(self) -> PasswordAttempts:
        if self._store is not None and not (self._store.read_only and self._attempts):
            note = self._store.notes.get("login", self._account, self._password_key())
            self._attempts = PasswordAttempts.model_validate(note.value) if note else PasswordAttempts()
        return self._attempts or PasswordAttempts()

    def record(self, attempts: PasswordAttempts) -> None:
        self._attempts = attempts
        if self._store is not None:
            self._store.notes.put("login", self._account, self._password_key(), attempts.model_dump(mode="json"))

    def _password_key(self) -> str:
        """A 16-bit hash: long enough to notice a new password, but too short to confirm a guess at this one."""
        password = (self._login.password or "").encode(errors="replace")
        return hashlib.scrypt(password, salt=self._account.encode(), n=1 << 14, r=8, p=1, dklen=2).hex()


def write_private(path: Path, text: str) -> None:
    """Replaces a file atomically, with one that no other user can read at any moment."""
    temporary = None
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        handle, temporary = mkstemp(dir=path.parent, prefix=f".{path.name}.")
        with os.fdopen(handle, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            os.fsync(handle)
        Path(temporary).replace(path)
    except OSError as error:
        if temporary:
            Path(temporary).unlink(missing_ok=True)
        raise MachineError(f"Cannot keep the signed-in session in {path}: {error.strerror}.") from None


def _storage_state(path: Path) -> StorageState | None:
    try:
        content = json.loads(path.read_bytes())
        state = {part: [dict(item) for item in content.get(part, [])] for part in ("cookies", "origins")}
        if not {"cookies", "origins"} & content.keys():
            raise KeyError
        for cookie in state["cookies"]:
            if not all(isinstance(cookie[name], str) for name in ("name", "value", "domain", "path")):
                raise TypeError
    except FileNotFoundError:
        return None
    except OSError as error:
        raise ValueError(f"{path} cannot be read: {error.strerror}") from None
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise ValueError(f"{path} is not a Playwright storage state") from None
    return state


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]
