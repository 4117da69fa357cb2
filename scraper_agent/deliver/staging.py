"""Replaces files atomically: a reader, even after a crash, finds either the whole old file or the whole new one."""

from __future__ import annotations

import errno
import os
import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Self

from scraper_agent.errors import MachineError

ABANDONED_SECONDS = 3600

_FIXES = {
    errno.ENOSPC: "Free some room on that disk.",
    errno.EDQUOT: "Free some room on that disk.",
    errno.EACCES: "Make its folder writable, or choose another.",
    errno.EROFS: "Choose a folder that is writable.",
    errno.EISDIR: "Name a file, not a folder.",
    errno.EEXIST: "A file stands where its folder should be.",
    errno.ENOTDIR: "A file stands where its folder should be.",
}


class Staging:
    """Writes new contents to drafts beside their files. No file changes until `swap` is called."""

    def __init__(self) -> None:
        self._drafts: dict[Path, Path | None] = {}
        self._replaced: dict[Path, Path | None] = {}
        """For each file that `swap` changed, a link to its old content, or None if it had none."""
        self._held = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for draft in filter(None, [*self._drafts.values(), *self._replaced.values()]):
            with suppress(OSError):
                draft.unlink()
        self._held.close()

    def write(self, path: Path, chunks: Iterable[bytes]) -> None:
        with _translate_errors(path):
            path = Path(os.path.realpath(path))  # a link keeps pointing at the file
            if path in self._drafts:
                return
            if path.is_dir():
                raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
            path.parent.mkdir(parents=True, exist_ok=True)
            _sweep(path.parent, _stem(path))
            draft = self._drafts[path] = _new_draft(path)
            with self._created(draft) as file:
                with suppress(OSError):  # no earlier file, or a disk with no modes
                    shutil.copymode(path, draft)
                file.writelines(chunks)
                file.flush()
                os.fsync(file.fileno())

    def _created(self, draft: Path) -> BinaryIO:
        """Creates a draft and locks it until staging ends. The lock shows that it is not left from a killed run."""
        from tenacity import Retrying, retry_if_result  # `scrape --help` imports this module

        file = Retrying(retry=retry_if_result(lambda file: file is None))(self._try_create, draft)
        assert file is not None
        return file

    def _try_create(self, draft: Path) -> BinaryIO | None:
        """None if another run removed the draft before it was locked."""
        file = draft.open("xb")
        with suppress(OSError):  # a disk with no locks
            self._held.enter_context(_locked(draft, wait=True))
        if draft.exists():
            return file
        file.close()
        return None

    def remove(self, path: Path) -> None:
        self._drafts.setdefault(path, None)

    def swap(self) -> None:
        for path, draft in self._drafts.items():
            with _translate_errors(path):
                self._keep_old(path)
                if draft:
                    draft.replace(path)
                else:
                    path.unlink(missing_ok=True)
        self._drafts.clear()

    def restore(self) -> None:
        """Undoes `swap`, as far as it went."""
        for path, old in self._replaced.items():
            with suppress(OSError):
                if old:
                    old.replace(path)
                else:
                    path.unlink()

    def _keep_old(self, path: Path) -> None:
        if not path.exists():
            self._replaced[path] = None
            return
        with suppress(OSError):  # a disk with no hard links
            (old := _new_draft(path)).hardlink_to(path)
            self._replaced[path] = old


def replace_file(path: Path, content: bytes) -> None:
    write_file(path, [content])


def write_file(path: Path, chunks: Iterable[bytes]) -> None:
    """Replaces one file atomically. A pipe or a device, such as /dev/stderr, is written to instead."""
    with _translate_errors(path):
        if path.is_fifo() or path.is_char_device() or path.parent in (Path("/dev"), Path("/dev/fd")):
            with path.open("ab") as device:
                device.writelines(chunks)
            return
    with Staging() as staging:
        staging.write(path, chunks)
        staging.swap()


def _stem(path: Path) -> str:
    return f".{path.name[:50]}.scrape-"


def _new_draft(path: Path) -> Path:
    return path.with_name(f"{_stem(path)}{os.urandom(6).hex()}.part")


def _sweep(folder: Path, stem: str) -> None:
    """Removes drafts left by killed runs: this file's if they are unlocked, and any file's if they are old.

    Other files' drafts are included because an output's name may change from run to run.
    """
    for draft in folder.glob(".*.scrape-*.part"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > ABANDONED_SECONDS:
                draft.unlink()
            elif draft.name.startswith(stem):
                with _locked(draft, wait=False):
                    draft.unlink()


@contextmanager
def _locked(draft: Path, *, wait: bool) -> Iterator[None]:
    """Locks a draft. Raises OSError if it is already locked and `wait` is false, or if locks are not supported."""
    if sys.platform == "win32":
        raise OSError(errno.ENOLCK, "no locks")
    import fcntl

    with draft.open("r+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield


@contextmanager
def _translate_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        fix = _FIXES.get(error.errno or 0, "")
        raise MachineError(f"Cannot write {path}: {error.strerror}. {fix}".strip()) from None
