"""Keeps the roster, the table of served targets, in sync with a folder of target files."""

from __future__ import annotations

import os
import time
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event

from loguru import logger

from scraper_agent.deliver.alerts import Alerts, check_addresses
from scraper_agent.deliver.stats import RunStats
from scraper_agent.errors import InvalidTarget, MachineError
from scraper_agent.fetch.urls import host_of
from scraper_agent.fleet.timetable import first_run
from scraper_agent.page.node import encodable
from scraper_agent.runner.clashes import rename_advice
from scraper_agent.store import Busy, Store
from scraper_agent.store.roster import ServedFile
from scraper_agent.target.load import load_target
from scraper_agent.target.model import Target

SUFFIXES = (".yaml", ".yml")
RETRY_SECONDS = 5
"""How often a broken file is read again even if unchanged, since the fix may be in a file that it refers to."""
BATCH = 200


@dataclass(frozen=True)
class _LoadedFile:
    """The result of loading one target file."""

    stamp: object
    """Changes when this file, or any shared `_*` file, changes."""
    listing: ServedFile
    at: float
    last_good: Target | None
    """The last valid version, kept only if it has `notify` addresses to alert when the file breaks."""


def is_target_file(name: str) -> bool:
    return name.lower().endswith(SUFFIXES) and not name.startswith(("_", "."))


def listing_of(target: Target, file: str) -> ServedFile:
    schedule = target.schedule.model_dump() if target.schedule else None
    return ServedFile(target.name, file, None, schedule, host_of(target.urls[0]))


class FolderWatcher:
    """Watches a worker's folder of target files, and updates the roster.

    A worker writes only what changed in its own copy, so copies that differ during a deployment do not keep overwriting
    each other.
    """

    def __init__(self, path: Path, store: Store, stopping: Event) -> None:
        self.path, self._store, self._stopping = path, store, stopping
        self._loaded: dict[str, _LoadedFile] = {}
        self._written: dict[str, ServedFile] | None = None
        self._stale: set[str] = set()

    def reread(self, file: str) -> None:
        """Makes the next `sync` read the file again. Call it when the file no longer matches the roster."""
        self._stale.add(file)

    def sync(self) -> None:
        self._read_files()
        if self._stopping.is_set():
            return
        entries, now = self._store.roster.all(), self._store.roster.now()
        listed = {entry.listing.name: entry.listing for entry in entries}
        written = listed if self._written is None else self._written
        wanted = self._by_name(listed)
        changed = [one for name, one in wanted.items() if name not in listed or written.get(name) != one]
        paused_and_gone = [entry.listing for entry in entries if entry.paused and entry.listing.name not in wanted]
        for start in range(0, len(changed), BATCH):
            with self._store.transaction():
                for listing in changed[start : start + BATCH]:
                    self._store.roster.add_file(listing, first_run(listing.schedule, now))
                    if listing.name not in listed:
                        self._keep_pause(listing, paused_and_gone)
        for name in written.keys() - wanted.keys():
            self._store.roster.remove_file(name)
            logger.info("{} is no longer served", name)
        for listing in wanted.values() if self._written is None else changed:
            if listing.problem:
                logger.error("{}", listing.problem)
            elif self._written is not None:
                logger.info("{} is served as {}", listing.file, listing.name)
        self._written = wanted

    def _keep_pause(self, new: ServedFile, paused_and_gone: list[ServedFile]) -> None:
        """Pauses a new target that seems to be a paused one under another name."""
        for old in paused_and_gone:
            if old.file == new.file or (old.host, old.schedule) == (new.host, new.schedule):
                self._store.roster.set_paused(new.name, True)
                advice = rename_advice(old.name, new.name)
                return logger.warning("{} starts paused, as it seems to be {} renamed. {}", new.name, old.name, advice)
        return None

    def _read_files(self) -> None:
        stamps = self._stamps()
        shared = hash(frozenset((file, stamp) for file, stamp in stamps.items() if file.startswith("_")))
        loaded = {}
        for file in sorted(stamps):
            if self._stopping.is_set():
                return
            if not is_target_file(file):
                continue
            old, stamp = self._loaded.get(file), (stamps[file], shared)
            retry = old and old.listing.problem and time.monotonic() - old.at > RETRY_SECONDS
            fresh = old and old.stamp == stamp and file not in self._stale and not retry
            loaded[file] = old if old and fresh else self._read(file, stamp, old)
        self._loaded = loaded

    def _stamps(self) -> dict[str, tuple[int, ...]]:
        try:
            with os.scandir(self.path) as entries:
                files = [entry for entry in entries if not entry.name.startswith(".") and entry.is_file()]
            return {entry.name: _stamp(entry) for entry in files}
        except OSError as error:  # a folder that is briefly unreadable must not count as empty
            raise MachineError(f"Cannot read the folder {self.path}: {error.strerror}.") from None

    def _read(self, file: str, stamp: object, old: _LoadedFile | None) -> _LoadedFile:
        self._stale.discard(file)
        try:
            target = load_target(self.path / file)
            _check(target, file)
            if target.schedule and not any(place.path or place.database for place in target.destinations):
                logger.warning("{} has no `output`, so only its latest records will be kept", file)
            return _LoadedFile(stamp, listing_of(target, file), time.monotonic(), _for_alerts(target))
        except Exception as error:  # even a bug in loading one file must not stop the others
            problem = str(error) if isinstance(error, InvalidTarget) else f"{file}: unreadable ({type(error).__name__})"
        last_good = old.last_good if old else None
        # Alert only on the second failure in a row, since an editor or a copy may briefly leave half a file.
        if old and last_good and old.listing.problem and old.stamp == stamp and self._alert(last_good, problem):
            last_good = None
        listing = ServedFile(_storable(Path(file).stem), _storable(file), _storable(problem))
        return _LoadedFile(stamp, listing, time.monotonic(), last_good)

    def _by_name(self, listed: dict[str, ServedFile]) -> dict[str, ServedFile]:
        """The files by target name. In a clash, the file that had the name keeps it. A broken file keeps its last."""
        names = {listing.file: name for name, listing in listed.items()}
        listings = [each.listing for each in self._loaded.values()]
        listings = [replace(one, name=names.get(one.file, one.name)) if one.problem else one for one in listings]
        wanted: dict[str, ServedFile] = {}
        for one in sorted(listings, key=lambda one: (names.get(one.file) != one.name, bool(one.problem))):
            if holder := wanted.get(one.name):
                clash = f"{one.file}: name: {one.name!r} belongs to {holder.file}. Add a `name:` of its own."
                one = ServedFile(f"./{one.file}", one.file, one.problem or clash)
            wanted[one.name] = one
        return wanted

    def _alert(self, target: Target, problem: str) -> bool:
        """Sends an alert that the target's file is broken. True if it was delivered."""
        try:
            with self._store.lock(target.name):
                alerts = Alerts(self._store, target)
                with self._store.transaction():
                    alerts.note(RunStats(target.name).failed("invalid", "invalid", problem))
                return not alerts.send()
        except Busy:
            return False


def _check(target: Target, file: str) -> None:
    """Raises InvalidTarget for mistakes that `load_target` lets pass: a bad `notify` address or file name."""
    check_addresses(target)
    if _storable(file) != file:
        raise InvalidTarget(f"{file}: its name is not valid UTF-8. Rename it.")


def _stamp(entry: os.DirEntry[str]) -> tuple[int, ...]:
    try:
        status = entry.stat()
    except FileNotFoundError:
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def _for_alerts(target: Target) -> Target | None:
    return Target.model_construct(name=target.name, notify=target.notify) if target.notify else None


def _storable(text: str) -> str:
    """The text without NULs or invalid UTF-8, which a file name may contain but a database refuses."""
    return encodable(text).replace("\0", "?")
