"""Allows one run of a target at a time. The OS or the database server holds the lock, so a killed run frees it."""

from __future__ import annotations

import errno
import hashlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from scraper_agent.errors import ScraperError


class Busy(ScraperError):
    """Another live run holds the target (exit 5)."""

    def __init__(self, name: str) -> None:
        super().__init__(f"Another run of {name!r} is in progress. Try again when it has finished.")


def lock_number(name: str) -> int:
    """The key of a PostgreSQL advisory lock."""
    return int.from_bytes(hashlib.sha256(f"scraper-agent {name}".encode()).digest()[:8], signed=True)


@contextmanager
def file_lock(path: Path, name: str) -> Iterator[None]:
    # The file is never deleted: a second run could then lock a new file of the same name while the old is held.
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            if error.errno in (errno.EAGAIN, errno.EACCES):
                raise Busy(name) from None
            raise
        yield


@contextmanager
def advisory_lock(engine: sa.Engine, name: str) -> Iterator[None]:
    number = sa.literal(lock_number(f"target {name}"), sa.BigInteger)
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        if not connection.scalar(sa.select(sa.func.pg_try_advisory_lock(number))):
            raise Busy(name)
        try:
            # So that the server notices within a minute when our machine has vanished, and frees the lock.
            connection.exec_driver_sql("SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 3")
            yield
        finally:
            try:
                connection.execute(sa.select(sa.func.pg_advisory_unlock(number)))
            except sa.exc.DBAPIError:
                connection.invalidate()  # the lock went with the session
