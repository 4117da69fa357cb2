"""The targets that `scrape serve` schedules, and the one run that each may have under way."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

import sqlalchemy as sa

from scraper_agent.store.database import Database
from scraper_agent.store.tables import roster

_IDLE = {"run_id": None, "phase": "idle", "worker": None, "attempt": 0, "ready_at": None}


@dataclass(frozen=True)
class ServedFile:
    """What the scheduler needs to know from one target file."""

    name: str
    file: str
    """The file's name inside the served folder."""
    problem: str | None = None
    """Why the file cannot be run."""
    schedule: dict[str, Any] | None = None
    """The keys of the target's `schedule`."""
    host: str = ""


@dataclass(frozen=True)
class RosterEntry:
    """A served target's file, and the progress of its next or current run."""

    listing: ServedFile
    paused: bool
    next_run: datetime | None
    phase: Literal["idle", "due", "queued", "running"]
    """`due` means that the run has an id, but is not in the engine's queue yet."""
    run_id: str | None
    attempt: int
    """How many times this run has been handed back to be tried again."""
    worker: str | None


class Roster:
    """The table of served targets. Every change is conditional, so several workers can safely try the same one."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def now(self) -> datetime:
        """The time on the one clock that all workers share. Every time in the roster is by it."""
        return datetime.fromtimestamp(self._database.now(), UTC)

    def all(self) -> list[RosterEntry]:
        return sorted(self._select(roster.c.file.is_not(None)), key=lambda entry: entry.listing.name)

    def get(self, name: str) -> RosterEntry | None:
        return next(iter(self._select((roster.c.name == name) & roster.c.file.is_not(None))), None)

    def removed(self) -> set[str]:
        """The targets that were served once, and whose files have left the folder."""
        return {row["name"] for row in self._database.rows(sa.select(roster.c.name).where(roster.c.file.is_(None)))}

    def scheduled_by(self, now: datetime, limit: int) -> list[RosterEntry]:
        """The entries whose scheduled time has come, and which have no run under way."""
        return self._select(_runnable() & ~roster.c.paused & (roster.c.next_run <= now), limit)

    def due(self, now: datetime, limit: int) -> list[RosterEntry]:
        """The entries whose run is ready to be put in the engine's queue."""
        return self._select((roster.c.phase == "due") & (roster.c.ready_at <= now) & roster.c.file.is_not(None), limit)

    def under_way(self) -> list[RosterEntry]:
        return self._select(roster.c.phase.in_(["queued", "running"]) & roster.c.file.is_not(None))

    def add_file(self, listing: ServedFile, first_run: datetime | None) -> None:
        """Adds or updates a target. Its next run changes only if its schedule did. A broken file keeps its schedule."""
        changes: dict[str, Any] = {"file": listing.file, "problem": listing.problem}
        with self._database.transaction():
            if listing.problem is None:
                known = self._select(roster.c.name == listing.name)
                changes |= {"schedule": listing.schedule, "host": listing.host}
                if not known or known[0].listing.schedule != listing.schedule:
                    changes["next_run"] = first_run
            self._database.upsert(roster, {"name": listing.name, "paused": False, **_IDLE}, changes)

    def remove_file(self, name: str) -> None:
        """Stops serving a target. Its row stays, so a pause survives if an editor or deployment restores the file."""
        self._change(name, sa.true(), _IDLE | {"file": None})

    def set_paused(self, name: str, paused: bool) -> bool:
        """Pauses or resumes a target; False if it is unknown. Pausing cancels a run that has not begun."""
        with self._database.transaction():
            if paused:
                self._change(name, roster.c.phase.in_(["due", "queued"]), _IDLE)
            return self._change(name, roster.c.file.is_not(None), {"paused": paused})

    def pause_in_advance(self, name: str) -> None:
        """Pauses a target, even if its file is not served yet."""
        self._database.upsert(roster, {"name": name, **_IDLE}, {"paused": True})

    def request(self, name: str, run_id: str) -> bool:
        """Asks for a run outside the schedule. False if one is under way, or the file is broken."""
        return self._change(name, _runnable(), self._due(run_id))

    def tick(self, entry: RosterEntry, run_id: str, next_run: datetime | None) -> bool:
        """Creates the scheduled run, and sets the time of the next. False if another worker did so first."""
        unchanged = _runnable() & ~roster.c.paused & (roster.c.next_run == entry.next_run)
        return self._change(entry.listing.name, unchanged, self._due(run_id) | {"next_run": next_run})

    def queued(self, entry: RosterEntry) -> None:
        self._change(entry.listing.name, _same_attempt(entry) & (roster.c.phase == "due"), {"phase": "queued"})

    def begin(self, name: str, run_id: str, attempt: int, worker: str) -> RosterEntry | None:
        """Marks the run as running on `worker`, and returns its entry. None if that run is no longer wanted."""
        wanted = (roster.c.run_id == run_id) & (roster.c.attempt == attempt)
        with self._database.transaction():
            return self.get(name) if self._change(name, wanted, {"phase": "running", "worker": worker}) else None

    def reschedule(self, entry: RosterEntry, next_run: datetime | None) -> None:
        self._change(entry.listing.name, roster.c.next_run == entry.next_run, {"next_run": next_run})

    def finish(self, entry: RosterEntry) -> bool:
        """Marks the run as ended. False if another worker has taken it over since `entry` was read."""
        return self._change(entry.listing.name, _same_holder(entry), _IDLE)

    def hand_back(self, entry: RosterEntry, ready_at: datetime) -> None:
        """Releases the run, to be tried again from `ready_at` under the same id."""
        again = {"phase": "due", "worker": None, "attempt": entry.attempt + 1, "ready_at": ready_at}
        self._change(entry.listing.name, _same_holder(entry), again)

    def release_waits(self, latest: datetime) -> None:
        """Makes every run ready that waits for a time after `latest`."""
        if self._select(too_late := (roster.c.phase == "due") & (roster.c.ready_at > latest), 1):
            self._database.write(sa.update(roster).where(too_late).values(ready_at=self.now()))

    def _due(self, run_id: str) -> dict[str, Any]:
        return {"run_id": run_id, "phase": "due", "ready_at": self.now()}

    def _change(self, name: str, condition: sa.ColumnElement[bool], values: Mapping[str, Any]) -> bool:
        return self._database.write(sa.update(roster).where(roster.c.name == name, condition).values(values)) > 0

    def _select(self, condition: sa.ColumnElement[bool], limit: int | None = None) -> list[RosterEntry]:
        query = sa.select(roster).where(condition).order_by(roster.c.next_run).limit(limit)
        return [_entry(row) for row in self._database.rows(query)]


def _runnable() -> sa.ColumnElement[bool]:
    return (roster.c.phase == "idle") & roster.c.file.is_not(None) & roster.c.problem.is_(None)


def _same_attempt(entry: RosterEntry) -> sa.ColumnElement[bool]:
    return (roster.c.run_id == entry.run_id) & (roster.c.attempt == entry.attempt)


def _same_holder(entry: RosterEntry) -> sa.ColumnElement[bool]:
    return _same_attempt(entry) & (roster.c.worker == entry.worker)


def _entry(row: sa.RowMapping) -> RosterEntry:
    listing = ServedFile(row["name"], row["file"], row["problem"], row["schedule"], row["host"] or "")
    return RosterEntry(
        listing, row["paused"], row["next_run"], row["phase"], row["run_id"], row["attempt"], row["worker"]
    )
