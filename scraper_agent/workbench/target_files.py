"""Reading and writing the target files of the served folder. The file stays the truth."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from scraper_agent.deliver.alerts import check_addresses
from scraper_agent.deliver.staging import replace_file
from scraper_agent.errors import InvalidTarget, ScraperError
from scraper_agent.fleet.folder import listing_of
from scraper_agent.fleet.timetable import first_run
from scraper_agent.store import Store
from scraper_agent.target.assembly import MAY_USE_PATH, path_in, unreadable_message
from scraper_agent.target.destinations import SQLITE
from scraper_agent.target.document import decoded
from scraper_agent.target.entry import Entry
from scraper_agent.target.load import target_in
from scraper_agent.target.model import Target
from scraper_agent.workbench.masking import masked

FILE_STEM = re.compile(r"[^\W_][\w.-]{0,79}")
CHANGED_ELSEWHERE = "{} has been changed elsewhere since it was opened, so nothing was saved."


class NotAllowed(ScraperError):
    """The server was started without the flag that allows this."""


@dataclass(frozen=True)
class OpenFile:
    """A target file as it was read."""

    path: Path
    text: str = field(repr=False)
    """With plain line ends."""
    newline: str
    target: Target | None
    """None if the file has a mistake."""
    shown: str
    """The text with a placeholder for each of `secrets`."""
    secrets: list[str] = field(repr=False)
    version: str
    """Changes with the file. It is no digest of the text, with which a password could be guessed."""
    named_paths: frozenset[str]


class TargetFiles:
    """The served folder. Methods raise InvalidTarget, and those that write raise NotAllowed unless `may_write`."""

    def __init__(self, store: Store, folder: Path | None, *, may_write: bool = False) -> None:
        self._store, self._folder, self.may_write = store, folder, may_write and folder is not None

    def require_writing(self) -> Path:
        """The folder."""
        if not self.may_write or self._folder is None:
            raise NotAllowed("Writing target files is off. To allow it, start the server with `--allow-write`.")
        return self._folder

    def open(self, path: Path) -> OpenFile:
        if not self._is_inside(path):
            raise InvalidTarget(f"{path.name} is not inside the served folder, so it cannot be changed from here.")
        try:
            status, content = path.stat(), path.read_bytes()
        except OSError as error:
            raise InvalidTarget(unreadable_message(path, error)) from None
        named: set[str] = set()
        target, text = None, decoded(content, path)

        def note(other: Path) -> bool:
            named.add(os.path.realpath(other))
            return True

        with _checking_paths(note), suppress(InvalidTarget):
            target = target_in(content, path)
        if target is None:  # loading stopped early, so any word of the file may be a path that it names
            words = (word.removeprefix(SQLITE) for word in re.findall(r"[^\s\0\"'\[\]{},]+", text))
            named |= {os.path.realpath(path_in(Entry(None, path), word, path.parent)) for word in words}
        newline, text = "\r\n" if "\r\n" in text else "\n", plain_lines(text)
        shown, secrets = masked(text, target.secrets if target else None)
        version = hashlib.sha256(f"{status.st_mtime_ns} {status.st_ino} {shown}".encode()).hexdigest()[:24]
        return OpenFile(path, text, newline, target, shown, secrets, version, frozenset(named))

    def check(self, path: Path, text: str, old: OpenFile | None = None) -> Target:
        """The target that this text would be. It may name a path outside the folder only if `old` already does."""
        known = old.named_paths if old else ()
        with _checking_paths(lambda other: self._is_inside(other) or os.path.realpath(other) in known):
            target = target_in(text.encode(), path)
        check_addresses(target)
        if old and (name := self._name_with_history(old)) and target.name != name:
            raise InvalidTarget("A new `name` would leave the target's history behind. Use `scrape rename`.")
        return target

    def replace(self, old: OpenFile, text: str) -> Target:
        """Writes the file, unless it has changed since it was opened."""
        self.require_writing()
        target = self.check(old.path, text, old)
        with self._store.lock(f"file:{old.path.name}"):
            if self.open(old.path).text != old.text:
                raise InvalidTarget(CHANGED_ELSEWHERE.format(old.path.name))
            replace_file(old.path, text.replace("\n", old.newline).encode())
        return target

    def new_path(self, name: str) -> Path:
        """The file for a new target of this name."""
        path = self.require_writing() / f"{name}.yaml"
        if not FILE_STEM.fullmatch(name):
            raise InvalidTarget("A name starts with a letter or a digit, and has only those, dots, - and _.")
        if os.path.lexists(path) or self._store.roster.get(name):
            raise InvalidTarget(f"There is a target called {name!r} already. Choose another name.")
        if name in self._store.targets():
            raise InvalidTarget(
                f"The state has the history of a {name!r}. Choose another name, or use `scrape forget`."
            )
        return path

    def create(self, name: str, text: str) -> Target:
        with self._store.lock(f"file:{self.new_path(name).name}"):
            target = self.check(path := self.new_path(name), text)
            replace_file(path, text.encode())
        return target

    def serve_now(self, target: Target) -> None:
        """Lists a target that has just been written, so that it can be run before a worker has noticed its file."""
        assert target.path is not None
        listing = listing_of(target, target.path.name)
        known = self._store.roster.get(target.name)
        if known is None or known.listing.file == listing.file:
            self._store.roster.add_file(listing, first_run(listing.schedule, self._store.roster.now()))

    def _name_with_history(self, file: OpenFile) -> str | None:
        """The name under which this file has run, if it has."""
        served = (one.listing.name for one in self._store.roster.all() if one.listing.file == file.path.name)
        name = next(served, file.target.name if file.target else None)
        return name if name and self._store.plans.versions(name) else None

    def _is_inside(self, path: Path) -> bool:
        if self._folder is None or "\0" in str(path):
            return False
        return Path(os.path.realpath(path)).is_relative_to(self._folder.resolve())


def plain_lines(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text)


@contextmanager
def _checking_paths(may_use: Callable[[Path], bool]) -> Iterator[None]:
    token = MAY_USE_PATH.set(may_use)
    try:
        yield
    finally:
        MAY_USE_PATH.reset(token)
