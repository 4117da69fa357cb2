"""Finished runs and their files, pruned so that the state stays bounded."""

from __future__ import annotations

import shutil
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import sqlalchemy as sa

from scraper_agent.errors import MachineError
from scraper_agent.store.database import Database
from scraper_agent.store.entities import StoredRun
from scraper_agent.store.location import file_name
from scraper_agent.store.tables import artifacts, proposals, runs, targets

KEPT_RUNS = 500
KEPT_ESCALATIONS = 10

_COLUMNS = [column for column in runs.c if column is not runs.c.serial]


class Runs:
    """The stored runs and their files, such as reports and samples."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._reports = None if database.read_only else database.location.folder / "reports"

    def save(
        self,
        name: str,
        run_id: str,
        summary: Mapping[str, Any],
        *,
        verified: bool,
        records: int = 0,
        coverage: Mapping[str, float] | None = None,
        files: Mapping[str, bytes] | None = None,
    ) -> None:
        """Stores a run with its files, replacing an earlier save of the same run, and prunes.

        Files are kept for the last verified run that has any, the last few failed ones and the proposal's.
        """
        run = StoredRun(run_id, name, verified, records, dict(coverage or {}), dict(summary), datetime.now(UTC))
        with self._database.transaction():
            self._database.write(sa.delete(runs).where(runs.c.run_id == run_id))
            self._database.write(sa.delete(artifacts).where(artifacts.c.run_id == run_id))
            self._database.write(sa.insert(runs).values(vars(run)))
            for file, content in (files or {}).items():
                self._database.write(sa.insert(artifacts).values(run_id=run_id, name=file, content=content))
            pruned = [] if self._database.read_only else self._prune(name)
        for old in pruned:
            shutil.rmtree(self.folder(name, old), ignore_errors=True)

    def get(self, run_id: str) -> StoredRun | None:
        return next(iter(self._select(runs.c.run_id == run_id, 1)), None)

    def history(self, name: str | None = None, limit: int | None = None) -> list[StoredRun]:
        """The runs of one target or of all, newest first."""
        return self._select(sa.true() if name is None else runs.c.target == name, limit)

    def recent(self, count: int, *, verified: bool = False) -> dict[str, list[StoredRun]]:
        """The last `count` runs of every target, newest first. It is one query, which does not scan older runs."""
        own = runs.alias()
        latest = sa.select(own.c.serial).where(
            own.c.target == targets.c.name, own.c.verified if verified else sa.true()
        )
        latest = latest.order_by(own.c.serial.desc()).limit(count).correlate(targets)
        if self._database.location.file:
            joined = targets.join(runs, runs.c.serial.in_(latest))
        else:
            lateral = latest.lateral()
            joined = targets.join(lateral, sa.true()).join(runs, runs.c.serial == lateral.c.serial)
        found: dict[str, list[StoredRun]] = {}
        query = sa.select(*_COLUMNS).select_from(joined).order_by(targets.c.name, runs.c.serial.desc())
        for row in self._database.rows(query):
            found.setdefault(row["target"], []).append(StoredRun(*row.values()))
        return found

    def expire(self, before: datetime) -> None:
        """Deletes the runs that ended before `before`.

        Each target keeps its last run, its last verified run, its last verified run with files, and its proposal's run.
        """
        has_files = sa.exists().where(artifacts.c.run_id == runs.c.run_id)
        for row in self._database.rows(sa.select(runs.c.target).where(runs.c.finished_at < before).distinct()):
            name = row["target"]
            with self._database.transaction():
                kept = self._ids(name, runs.c.run_id.in_(sa.select(proposals.c.run_id)))
                for condition in (sa.true(), runs.c.verified, runs.c.verified & has_files):
                    kept += self._ids(name, condition, limit=1)
                old = self._ids(name, (runs.c.finished_at < before) & runs.c.run_id.not_in(kept))
                self._database.write(sa.delete(artifacts).where(artifacts.c.run_id.in_(old)))
                self._database.write(sa.delete(runs).where(runs.c.run_id.in_(old)))

    def sweep(self, before: datetime) -> None:
        """Deletes local report folders that are older than `before`, if the store no longer has their files."""
        for folder in self._reports.glob("*/*") if self._reports else ():
            with suppress(OSError):
                stored = sa.select(artifacts.c.name).where(artifacts.c.run_id == folder.name).limit(1)
                if folder.stat().st_mtime < before.timestamp() and not self._database.rows(stored):
                    shutil.rmtree(folder)

    def last_verified(self, name: str) -> StoredRun | None:
        return next(iter(self._select((runs.c.target == name) & runs.c.verified, 1)), None)

    def files(self, run_id: str) -> dict[str, bytes]:
        """A run's files by name. Empty if it had none, or they have been pruned."""
        rows = self._database.rows(sa.select(artifacts).where(artifacts.c.run_id == run_id).order_by(artifacts.c.name))
        return {row["name"]: row["content"] for row in rows}

    def file(self, run_id: str, name: str) -> bytes | None:
        one = sa.select(artifacts.c.content).where(artifacts.c.run_id == run_id, artifacts.c.name == name)
        return next((row["content"] for row in self._database.rows(one)), None)

    def with_file(self, name: str, file: str) -> list[str]:
        """The ids of the target's runs that still have this file, newest first."""
        return self._ids(name, sa.exists().where(artifacts.c.run_id == runs.c.run_id, artifacts.c.name == file))

    def last_good_files(self, name: str) -> dict[str, bytes]:
        """The files of the last verified run that stored any."""
        return next((self.files(run_id) for run_id in self._with_files(name, verified=True)), {})

    def folder(self, name: str, run_id: str) -> Path:
        """Where `write_files` puts a run's files. For a read-only store that is a temporary folder."""
        if self._reports is None:
            self._reports = Path(mkdtemp(prefix="scrape-"))
        return _inside(self._reports / file_name(name), run_id)

    def write_files(self, name: str, run_id: str, files: Mapping[str, bytes] | None = None) -> Path:
        """Writes the given files, or else the run's stored ones, into the run's folder, and returns that."""
        folder = self.folder(name, run_id)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            for file, content in (self.files(run_id) if files is None else files).items():
                path = _inside(folder, file)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
        except OSError as error:
            raise MachineError(f"Cannot write the run's files in {folder}: {error.strerror}.") from None
        return folder

    def _select(self, condition: sa.ColumnElement[bool], limit: int | None) -> list[StoredRun]:
        query = sa.select(*_COLUMNS).where(condition).order_by(runs.c.serial.desc()).limit(limit)
        return [StoredRun(*row.values()) for row in self._database.rows(query)]

    def _with_files(self, name: str, *, verified: bool) -> list[str]:
        has_files = sa.exists().where(artifacts.c.run_id == runs.c.run_id)
        return self._ids(name, has_files & (runs.c.verified == verified))

    def _ids(self, name: str, condition: sa.ColumnElement[bool], limit: int | None = None, skip: int = 0) -> list[str]:
        query = sa.select(runs.c.run_id).where(runs.c.target == name, condition).order_by(runs.c.serial.desc())
        return [row["run_id"] for row in self._database.rows(query.limit(limit).offset(skip))]

    def _prune(self, name: str) -> list[str]:
        """Deletes the runs and files beyond the limits. Returns the ids of the runs whose folders can go."""
        good, failed = self._with_files(name, verified=True), self._with_files(name, verified=False)
        proposed = self._ids(name, runs.c.run_id.in_(sa.select(proposals.c.run_id)))
        with_files = {*good[:1], *failed[:KEPT_ESCALATIONS], *proposed}
        kept = with_files.union(self._ids(name, runs.c.verified, limit=1))
        expired = [run_id for run_id in self._ids(name, sa.true(), skip=KEPT_RUNS) if run_id not in kept]
        stripped = [run_id for run_id in good + failed if run_id not in with_files]
        self._database.write(sa.delete(artifacts).where(artifacts.c.run_id.in_(stripped)))
        self._database.write(sa.delete(runs).where(runs.c.run_id.in_(expired)))
        return stripped + expired


def _inside(folder: Path, relative: str) -> Path:
    """The path inside `folder`. A name that leads out of it is refused, since it may come from a shared database."""
    path = Path(relative)
    if path.anchor or not path.parts or ".." in path.parts:
        raise MachineError(f"{relative!r} cannot name a file inside {folder}.")
    return folder / path
