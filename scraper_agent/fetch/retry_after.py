"""The waits that sites have asked for with Retry-After. They are stored, so that later runs keep them too."""

from __future__ import annotations

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from scraper_agent.errors import MachineError
from scraper_agent.fetch.errors import Transient
from scraper_agent.fetch.urls import host_of, origin_of
from scraper_agent.printable import format_time
from scraper_agent.store import Store

KIND = "retry-after"
LONGEST_WAIT = timedelta(days=7)


class RetryAfter:
    """When each origin may be asked again. All the targets of a state share this. With no store, one run does."""

    def __init__(self, store: Store | None) -> None:
        self._store = store
        self._ends: dict[str, datetime | None] = {}

    def note(self, error: Transient) -> None:
        """Remembers the wait that an error asks for, if any."""
        if error.url and error.retry_after:
            self._save(_owner(error.url), timedelta(seconds=min(error.retry_after, LONGEST_WAIT.total_seconds())))

    def check(self, url: str) -> None:
        """Raises Transient if the address's origin has asked to be left alone for longer."""
        if (owner := _owner(url)) not in self._ends:
            self._ends[owner] = None
            self._load(owner)
        if (end := self._ends[owner]) and (seconds := (end - datetime.now(UTC)).total_seconds()) > 0:
            message = f"{host_of(url)} has asked, with Retry-After, for no request until {format_time(end)}"
            raise Transient("rate_limited", message, retry_after=seconds)

    def _load(self, owner: str) -> None:
        if self._store and (note := self._store.notes.get(KIND, owner)):
            wait, passed = timedelta(seconds=note.value), datetime.now(UTC) - note.updated_at
            if passed < timedelta(0):  # the clock has gone back, so the wait starts again
                self._save(owner, wait)
            elif passed < wait:
                self._ends[owner] = note.updated_at + wait
            else:
                self._store.notes.delete(KIND, owner)

    def _save(self, owner: str, wait: timedelta) -> None:
        self._ends[owner] = datetime.now(UTC) + wait
        if self._store:
            with suppress(MachineError):  # the site's error is the one to report
                self._store.notes.put(KIND, owner, "", wait.total_seconds())


def _owner(url: str) -> str:
    return "host:{}://{}:{}".format(*origin_of(url))
