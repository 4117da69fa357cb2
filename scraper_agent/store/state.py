"""The store: one state, shared by any number of targets."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

import sqlalchemy as sa

from scraper_agent.errors import InvalidTarget
from scraper_agent.store.database import Database
from scraper_agent.store.decisions import Decisions
from scraper_agent.store.location import Location, file_name
from scraper_agent.store.locks import advisory_lock, file_lock
from scraper_agent.store.notes import Notes
from scraper_agent.store.plans import Plans
from scraper_agent.store.roster import Roster
from scraper_agent.store.runs import Runs
from scraper_agent.store.tables import artifacts, notes, plans, proposals, roster, runs, targets
from scraper_agent.store.workers import Workers
from scraper_agent.target.model import Target

_OWNERS = (runs.c.target, plans.c.target, proposals.c.target, notes.c.owner, targets.c.name)
"""The columns that hold a target's name."""


class Store:
    """Synchronous, and safe to share between threads. A state that cannot be used raises MachineError.

        with Store(state_for(target, option)) as store, store.lock(target.name):
            store.claim(target)
            stored = store.plans.current(target.name)
            ...
            with store.transaction():
                store.plans.save(...)
                store.runs.save(...)

    With `read_only`, for dry runs and inspection, the same calls work, but nothing is created, locked or stored.
    """

    def __init__(self, state: str | Path, *, read_only: bool = False, client: str = "scraper-agent") -> None:
        """`client` is the name under which PostgreSQL lists our sessions."""
        self._database = Database(Location.of(state), read_only, client)
        self.location, self.read_only = self._database.location, read_only
        self.folder = self.location.folder
        """A folder on this machine, for locks, copies of reports and login sessions."""
        self.notes = Notes(self._database)
        self.decisions = Decisions(self.notes)
        self.plans = Plans(self._database, self.decisions)
        self.runs = Runs(self._database)
        self.roster = Roster(self._database)
        self.workers = Workers(self._database)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.engine.dispose()

    @property
    def label(self) -> str:
        """The database's path or address, with no password."""
        return self._database.location.label

    def transaction(self) -> AbstractContextManager[None]:
        """Everything inside is stored together or not at all. Other writers wait, so never `await` in it."""
        return self._database.transaction()

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Locks a target. Raises Busy at once if a live run, in this process or another, holds the lock."""
        location = self._database.location
        with ExitStack() as held:
            if not self._database.read_only:
                path = location.folder / "locks" / file_name(name)
                lock = file_lock(path, name) if location.file else advisory_lock(self._database.engine, name)
                with self._database.translate_errors():
                    held.enter_context(lock)
            yield

    def claim(self, target: Target) -> None:
        """Registers the target's file. Raises InvalidTarget if its default name belongs to another existing file."""
        file = target.path.resolve() if target.path else None
        with self.transaction():
            rows = self._database.rows(sa.select(targets.c.file).where(targets.c.name == target.name))
            holder = Path(rows[0]["file"]) if rows and rows[0]["file"] else None
            if rows and (file is None or file == holder):
                return
            if file and holder and are_two_files(file, holder):
                if not target.name_is_default:
                    return
                raise InvalidTarget(
                    f"{target.path}: name: {target.name!r}, taken from the file's name, belongs to {holder} in the "
                    f"state {self.label}. Add a `name:` of its own to this file, or use another --state."
                )
            if file:  # a file that has been given a new name lets go of its old one
                self._database.write(sa.update(targets).where(targets.c.file == str(file)).values(file=None))
            self._database.write(sa.delete(targets).where(targets.c.name == target.name))
            self._database.write(sa.insert(targets).values(name=target.name, file=file and str(file)))

    def forget(self, name: str) -> None:
        """Deletes all that is stored for a target. Hold its lock. One that is still served stays on its schedule."""
        with self.transaction():
            its_runs = sa.select(runs.c.run_id).where(runs.c.target == name)
            self._database.write(sa.delete(artifacts).where(artifacts.c.run_id.in_(its_runs)))
            for owner in _OWNERS:
                self._database.write(sa.delete(owner.table).where(owner == name))
            self._database.write(sa.delete(roster).where(roster.c.name == name, roster.c.file.is_(None)))
        if not self.read_only:
            shutil.rmtree(self._reports_folder(name), ignore_errors=True)
            self._session_file(name).unlink(missing_ok=True)

    def rename(self, old: str, new: str) -> None:
        """Moves all that is stored for a target to a name that has nothing but a served file. Hold both locks."""
        with self.transaction():
            was_paused = self._database.rows(sa.select(roster.c.name).where(roster.c.name == old, roster.c.paused))
            for run in self.runs.history(old):
                report = run.summary.get("report")
                moved = report and report.replace(file_name(old), file_name(new))
                summary = run.summary | {"target": new, "report": moved}
                self._database.write(sa.update(runs).where(runs.c.run_id == run.run_id).values(summary=summary))
            for owner in _OWNERS:
                self._database.write(sa.update(owner.table).where(owner == old).values({owner.name: new}))
            self._database.write(sa.update(targets).where(targets.c.name == new).values(file=None))
            if was_paused:
                self.roster.pause_in_advance(new)
        for path_of in (self._session_file, self._reports_folder):
            with suppress(FileNotFoundError):
                path_of(old).replace(path_of(new))

    def file_of(self, name: str) -> Path | None:
        rows = self._database.rows(sa.select(targets.c.file).where(targets.c.name == name))
        return Path(rows[0]["file"]) if rows and rows[0]["file"] else None

    def _reports_folder(self, name: str) -> Path:
        return self.folder / "reports" / file_name(name)

    def _session_file(self, name: str) -> Path:
        return self.folder / "sessions" / f"{file_name(name)}.json"

    def targets(self) -> dict[str, Path | None]:
        """Every target's name, and its file when it has one."""
        rows = self._database.rows(sa.select(targets).order_by(targets.c.name))
        return {row["name"]: Path(row["file"]) if row["file"] else None for row in rows}


def are_two_files(one: Path, other: Path) -> bool:
    try:
        return not one.samefile(other)
    except FileNotFoundError:
        return False
    except OSError:
        return True  # it may well exist, in a folder that we may not read
