"""Looking at the fleet and steering it, through the store alone. It works with no worker running."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from scraper_agent.deliver.stats import new_run_id
from scraper_agent.errors import InvalidTarget, MachineError
from scraper_agent.fleet.timetable import in_words
from scraper_agent.store import Store
from scraper_agent.store.roster import RosterEntry
from scraper_agent.store.workers import WorkerStatus
from scraper_agent.target.load import load_target
from scraper_agent.target.model import Target

METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"


@dataclass(frozen=True)
class Served:
    """One target file of the served folder."""

    name: str
    file: str
    """Its name inside the folder."""
    problem: str | None
    """Why it cannot be run."""
    schedule: str | None
    next_run: datetime | None
    """None when it is paused, broken or has no schedule."""
    paused: bool
    activity: Literal["idle", "queued", "running"]
    worker: str | None


@dataclass(frozen=True)
class Health:
    ok: bool
    detail: str


class Fleet:
    """Every method blocks on the database, and raises MachineError if that cannot be used."""

    def __init__(
        self, store: Store, folder: Path | None = None, ailment: Callable[[], str | None] | None = None
    ) -> None:
        """`ailment` says what is wrong with this process's own worker."""
        self._store, self._folder, self._ailment = store, folder, ailment

    def targets(self) -> list[Served]:
        return [_served(post) for post in self._store.roster.all()]

    def get(self, name: str) -> Served | None:
        post = self._store.roster.get(name)
        return _served(post) if post else None

    def load(self, name: str) -> Target:
        """The target as its file is now. Raises InvalidTarget."""
        post = self._store.roster.get(name)
        file = self._folder / Path(post.listing.file).name if post and self._folder else self._store.targets().get(name)
        if file is None:
            raise InvalidTarget(f"{name!r} has no target file here.")
        return load_target(file)

    def run_now(self, name: str) -> str:
        """The id of the run that was asked for, or of the one under way. Raises InvalidTarget if it cannot be run."""
        run_id = new_run_id()
        while not self._store.roster.request(name, run_id):
            post = self._store.roster.get(name)
            if post is None or post.listing.problem:
                raise InvalidTarget(post.listing.problem if post else _unknown(name))
            if post.run_id or self._store.read_only:
                return post.run_id or run_id
        return run_id

    def pause(self, name: str) -> None:
        """A run that has begun goes on. Raises InvalidTarget for a target that is not served."""
        if not self._store.roster.set_paused(name, True):
            raise InvalidTarget(_unknown(name))

    def resume(self, name: str) -> None:
        """Ticks that were missed become one run."""
        if not self._store.roster.set_paused(name, False):
            raise InvalidTarget(_unknown(name))

    def workers(self) -> list[WorkerStatus]:
        """The live ones."""
        return [worker for worker in self._store.workers.all() if worker.alive]

    def health(self) -> Health:
        """Of the state and of this worker, not of the targets. It never raises, and names no address."""
        try:
            alive = self.workers()
        except MachineError:
            return Health(False, "the state cannot be reached")
        ailment = self._ailment() if self._ailment else None if alive else "no worker is running"
        return Health(ailment is None, ailment or "ok")

    def metrics(self) -> bytes:
        """In Prometheus's text format, whose media type is METRICS_TYPE."""
        from scraper_agent.fleet.metrics import exposition

        return exposition(self._store)


def _served(post: RosterEntry) -> Served:
    listing = post.listing
    return Served(
        name=listing.name,
        file=listing.file,
        problem=listing.problem,
        schedule=in_words(listing.schedule),
        next_run=None if post.paused or listing.problem else post.next_run,
        paused=post.paused,
        activity="queued" if post.phase == "due" else post.phase,
        worker=post.worker,
    )


def _unknown(name: str) -> str:
    return f"{name!r} is not a target that `scrape serve` has listed in this state."
