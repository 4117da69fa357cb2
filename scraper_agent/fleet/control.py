"""Inspects and controls the fleet. It uses only the store, so it works with no worker running."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from tenacity import Retrying, retry_if_result

from scraper_agent.deliver.stats import new_run_id
from scraper_agent.errors import InvalidTarget, MachineError
from scraper_agent.fleet.timetable import describe_schedule, schedule_in_words
from scraper_agent.store import Store
from scraper_agent.store.roster import RosterEntry
from scraper_agent.store.workers import WorkerStatus
from scraper_agent.target.load import load_target
from scraper_agent.target.model import Target

METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8"


@dataclass(frozen=True)
class ServedTarget:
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
    schedule_in_words: str | None = None


@dataclass(frozen=True)
class Health:
    """The result of a health check: "ok", or what is wrong."""

    ok: bool
    detail: str


class Fleet:
    """The served targets and the workers, as the CLI and the console see them.

    Every method blocks on the database, and raises MachineError if that cannot be used.
    """

    def __init__(
        self, store: Store, folder: Path | None = None, worker_problem: Callable[[], str | None] | None = None
    ) -> None:
        """`worker_problem` returns what is wrong with this process's own worker, or None."""
        self._store, self.folder, self._worker_problem = store, folder, worker_problem

    def targets(self) -> list[ServedTarget]:
        return [served_target(entry) for entry in self._store.roster.all()]

    def get(self, name: str) -> ServedTarget | None:
        entry = self._store.roster.get(name)
        return served_target(entry) if entry else None

    def file_of(self, name: str) -> Path | None:
        served = self.get(name)
        return self.folder / Path(served.file).name if served and self.folder else self._store.file_of(name)

    def load(self, name: str) -> Target:
        """Loads the target from its file. Raises InvalidTarget."""
        if (file := self.file_of(name)) is None:
            raise InvalidTarget(f"{name!r} has no target file here.")
        return load_target(file)

    def run_now(self, name: str) -> str:
        """Requests a run and returns its id, or the id of the run under way. Raises InvalidTarget if it cannot run."""
        retrying = Retrying(retry=retry_if_result(lambda run_id: run_id is None))
        run_id = retrying(self._request_run, name, new_run_id())
        assert run_id is not None
        return run_id

    def _request_run(self, name: str, run_id: str) -> str | None:
        """One attempt at `run_now`. None if the run that blocked the request has ended in the meantime."""
        if self._store.roster.request(name, run_id):
            return run_id
        entry = self._store.roster.get(name)
        if entry is None or entry.listing.problem:
            raise InvalidTarget(entry.listing.problem if entry else _unknown(name))
        return entry.run_id or (run_id if self._store.read_only else None)

    def pause(self, name: str) -> None:
        """Stops scheduling a target. A run that has begun goes on. Raises InvalidTarget if it is not served."""
        if not self._store.roster.set_paused(name, True):
            raise InvalidTarget(_unknown(name))

    def resume(self, name: str) -> None:
        """Schedules a target again. All the scheduled runs that it missed become one run."""
        if not self._store.roster.set_paused(name, False):
            raise InvalidTarget(_unknown(name))

    def workers(self) -> list[WorkerStatus]:
        """The workers that are alive."""
        return [worker for worker in self._store.workers.all() if worker.alive]

    def health(self) -> Health:
        """Checks the state and this worker, not the targets. It never raises, and its text contains no address."""
        try:
            alive = self.workers()
        except MachineError:
            return Health(False, "the state cannot be reached")
        problem = self._worker_problem() if self._worker_problem else None if alive else "no worker is running"
        return Health(problem is None, problem or "ok")

    def metrics(self) -> bytes:
        """The metrics in Prometheus's text format, whose media type is METRICS_TYPE."""
        from scraper_agent.fleet.metrics import exposition

        return exposition(self._store)


def served_target(entry: RosterEntry) -> ServedTarget:
    listing = entry.listing
    return ServedTarget(
        name=listing.name,
        file=listing.file,
        problem=listing.problem,
        schedule=describe_schedule(listing.schedule),
        next_run=None if entry.paused or listing.problem else entry.next_run,
        paused=entry.paused,
        activity="queued" if entry.phase == "due" else entry.phase,
        worker=entry.worker,
        schedule_in_words=schedule_in_words(listing.schedule),
    )


def _unknown(name: str) -> str:
    return f"{name!r} is not a target that `scrape serve` has listed in this state."
