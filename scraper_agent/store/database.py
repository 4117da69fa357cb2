"""Opens the state's database, migrates it, and turns its failures into messages."""

from __future__ import annotations

import importlib
import json
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from scraper_agent.errors import MachineError
from scraper_agent.store.location import Location
from scraper_agent.store.locks import lock_number
from scraper_agent.store.tables import REVISION, REVISION_TABLE, metadata

MIGRATIONS = Path(__file__).parent / "migrations"
WAIT_SECONDS = 60

_CONNECTION: dict[str, Any] = {"connect_timeout": 10, "keepalives_idle": 30, "tcp_user_timeout": 30_000}
_MIGRATING = threading.Lock()  # Alembic keeps its context in module globals
_DAMAGE_MESSAGES = ("malformed", "not a database", "no such table", "no such column", "already exists", "decode")


class Unreachable(MachineError):
    """The database server is down or has dropped the connection. This may be temporary."""


class DamagedRow(MachineError):
    """A stored value cannot be decoded."""


class Database:
    """The state's database. With `read_only`, writes are ignored, and a state that does not exist reads as empty."""

    def __init__(self, location: Location, read_only: bool, client: str) -> None:
        self._client = client
        self.location = location
        self.read_only = read_only
        self._current = threading.local()
        with self.translate_errors():
            self.engine = self._engine()
        try:
            self._make_current()
        except MachineError:
            self.engine.dispose()
            raise

    def rows(self, query: sa.Executable) -> Sequence[sa.RowMapping]:
        with self.translate_errors():
            if connection := getattr(self._current, "connection", None):
                return self._decoded(connection.execute(query))
            with self.engine.connect() as connection:
                return self._decoded(connection.execute(query))

    def _decoded(self, result: sa.Result[Any]) -> Sequence[sa.RowMapping]:
        try:
            return result.mappings().all()
        except (ValueError, TypeError) as error:  # such as an invalid timestamp
            raise DamagedRow(str(self.damaged(str(error)))) from None

    def write(self, statement: sa.Executable) -> int:
        """Executes the statement, and returns the number of rows that it changed."""
        if self.read_only:
            return 0
        with self.transaction(), self.translate_errors():
            return int(self._current.connection.execute(statement).rowcount)

    def now(self) -> float:
        """Seconds since the epoch, on the one clock that all workers share."""
        if self.location.file:
            return time.time()
        return float(self.rows(sa.text("SELECT extract(epoch FROM clock_timestamp()) AS now"))[0]["now"])

    def upsert(self, table: sa.Table, first: Mapping[str, Any], changes: Mapping[str, Any]) -> None:
        """Inserts a row made of `first` and `changes`. If its primary key exists, applies only `changes`."""
        insert = importlib.import_module(f"sqlalchemy.dialects.{self.engine.dialect.name}").insert
        statement = insert(table).values({**changes, **first})
        self.write(statement.on_conflict_do_update(index_elements=table.primary_key.columns, set_=changes))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Everything inside is stored together or not at all. It nests, and belongs to one thread."""
        if self.read_only or getattr(self._current, "connection", None):
            yield
            return
        with self.translate_errors():
            connection = self.engine.connect()
        with connection:
            if self.location.file:
                with self.translate_errors():
                    # Taking the write lock first makes other writers wait; upgrading a read lock would make them fail.
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
            self._current.connection = connection
            try:
                yield
                with self.translate_errors():
                    connection.commit()
            finally:
                self._current.connection = None

    @contextmanager
    def translate_errors(self) -> Iterator[None]:
        """Turns database errors into MachineError or Unreachable, with a message for the user."""
        try:
            yield
        except json.JSONDecodeError as error:
            raise DamagedRow(str(self.damaged(str(error)))) from None
        except (sa.exc.DBAPIError, OSError) as error:
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            if self.location.file and any(sign in cause for sign in _DAMAGE_MESSAGES):
                raise self.damaged(cause) from None
            fix = "its folder is writable and its disk has room" if self.location.file else "the server is reachable"
            kind = Unreachable if not self.location.file and _is_outage(error) else MachineError
            raise kind(f"Cannot use the state {self.location.label}: {cause}. Check that {fix}.") from None

    def damaged(self, cause: str) -> MachineError:
        return MachineError(
            f"The state {self.location.label} is damaged ({cause}), and was left as it is. "
            "Restore it from a backup, or move it away to learn afresh."
        )

    def _engine(self) -> sa.Engine:
        file = self.location.file
        if file is None:
            try:
                settings = {key: value for key, value in _CONNECTION.items() if key not in self.location.url.query}
                return sa.create_engine(
                    self.location.url,
                    connect_args=settings | {"application_name": self._client},
                    pool_pre_ping=True,
                    max_overflow=-1,  # each run keeps a connection for its lock
                    hide_parameters=True,
                )
            except (ImportError, sa.exc.NoSuchModuleError):
                raise MachineError("A PostgreSQL state needs a driver: pip install 'psycopg[binary]'") from None
        if not self.read_only:
            file.parent.mkdir(parents=True, exist_ok=True)

        def connect() -> sqlite3.Connection:
            # The rollback journal is kept: unlike WAL, it lets readers leave no files and works on network disks.
            address = f"{file.as_uri()}?mode={'rw' if self.read_only else 'rwc'}"
            connection = sqlite3.connect(
                address, timeout=WAIT_SECONDS, uri=True, isolation_level=None, check_same_thread=False
            )
            # Most builds of SQLite would leave deleted and replaced rows readable in the file.
            connection.execute("PRAGMA secure_delete = ON")
            return connection

        return sa.create_engine(self.location.url, creator=connect, max_overflow=-1, hide_parameters=True)

    def _revision(self) -> str | None:
        with self.translate_errors():
            if (file := self.location.file) and not file.exists():
                return None
            if file and file.stat().st_size == 1:  # SQLite takes a file of one byte for an empty one
                raise self.damaged("file is not a database")
            with self.engine.connect() as connection:
                if not sa.inspect(connection).has_table(REVISION_TABLE):
                    return None
                return str(connection.scalar(sa.text(f"SELECT version_num FROM {REVISION_TABLE}")) or "") or None

    def _make_current(self) -> None:
        revision = self._revision()
        if revision == REVISION:
            return
        if revision and not any(file.name.startswith(f"{revision}_") for file in (MIGRATIONS / "versions").iterdir()):
            raise MachineError(
                f"The state {self.location.label} was written by a newer scraper-agent (revision {revision!r}), "
                "and was left as it is. Upgrade scraper-agent, or choose another --state."
            )
        if not self.read_only:
            self._migrate()
        elif revision is None:
            self.engine.dispose()
            self.engine = _empty_engine()
        else:
            raise MachineError(f"The state {self.location.label} is from an older release. A real run upgrades it.")

    def _migrate(self) -> None:
        from alembic import command
        from alembic.config import Config

        with _MIGRATING, self.transaction(), self.translate_errors():
            if not self.location.file:
                self.rows(sa.select(sa.func.pg_advisory_xact_lock(sa.literal(lock_number("migrate"), sa.BigInteger))))
            config = Config(attributes={"connection": self._current.connection})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, REVISION)


def _is_outage(error: Exception) -> bool:
    """Whether the server did not answer, or reported a lost connection, a shutdown or too many clients."""
    code = getattr(getattr(error, "orig", None), "sqlstate", None) or "08"
    return isinstance(error, sa.exc.OperationalError) and code.startswith(("08", "57P", "53300"))


def _empty_engine() -> sa.Engine:
    engine = sa.create_engine("sqlite://", poolclass=sa.StaticPool, connect_args={"check_same_thread": False})
    metadata.create_all(engine)
    return engine
