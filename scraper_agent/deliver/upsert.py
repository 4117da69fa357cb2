"""Updating a SQLite or PostgreSQL table by the target's key, in one transaction."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from itertools import starmap
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.types import NullType

from scraper_agent.deliver.column_types import bound, usual_type
from scraper_agent.deliver.columns import batches
from scraper_agent.deliver.spool import Spool
from scraper_agent.deliver.table_layout import TableLayout
from scraper_agent.errors import MachineError
from scraper_agent.page.redaction import scrub
from scraper_agent.target.destinations import SQLITE, Destination
from scraper_agent.target.shape import Record

BATCH = 1_000
TIMEOUT_SECONDS = 30
"""Seconds to wait for a connection, or for another writer."""


@contextmanager
def upserted(spool: Spool, tables: Sequence[Destination], warn: Callable[[str], None]) -> Iterator[Callable[[], None]]:
    """Writes tables of one database, and yields the function that commits them. Raises MachineError."""
    with ExitStack() as cleanup:
        with _translate_errors(spool, tables[0]):
            engine = _engine(str(tables[0].database))
            cleanup.callback(engine.dispose)
            connection = cleanup.enter_context(engine.connect())
            # Python's sqlite3 would begin only at the first row, leaving a new table behind if the run then fails.
            sqlite = engine.dialect.name == "sqlite"
            connection.exec_driver_sql(
                "BEGIN IMMEDIATE" if sqlite else f"SET LOCAL lock_timeout = '{TIMEOUT_SECONDS}s'"
            )
        for table in tables:
            with _translate_errors(spool, table):
                _write(connection, spool, table, warn)

        def commit() -> None:
            with _translate_errors(spool, tables[0]):
                connection.commit()

        yield commit


def _engine(address: str) -> sa.Engine:
    if address.startswith(SQLITE):
        file = Path(address.removeprefix(SQLITE))
        file.parent.mkdir(parents=True, exist_ok=True)
        return sa.create_engine(sa.URL.create("sqlite", database=str(file)), connect_args={"timeout": TIMEOUT_SECONDS})
    url = sa.make_url(address).set(drivername="postgresql+psycopg")
    return sa.create_engine(url, connect_args={"connect_timeout": TIMEOUT_SECONDS})


def _write(connection: sa.Connection, spool: Spool, place: Destination, warn: Callable[[str], None]) -> None:
    layout = TableLayout(connection, spool, str(place.table))
    key = layout.prepare()
    # A column with no type is given its values as they are, where SQLAlchemy would round some on their way.
    types = {name: usual_type(field) if field.many else NullType() for name, field in layout.fields.items()}
    table = sa.Table(layout.name, sa.MetaData(), *starmap(sa.Column, types.items()), schema=layout.schema)
    insert = import_module(f"sqlalchemy.dialects.{connection.dialect.name}").insert(table)
    statement = insert.on_conflict_do_update(index_elements=key, set_={name: insert.excluded[name] for name in types})
    records: Iterable[Record] = spool
    if not layout.is_sqlite and any(map(_has_nul, spool.lines)):
        warn(f"PostgreSQL cannot store the character NUL, so {place.label} has U+FFFD in its place.")
        records = map(_without_nul, spool)
    try:
        for batch in batches(records, BATCH):
            connection.execute(statement, [_row(layout, record) for record in batch])
    except sa.exc.IntegrityError as error:
        if message := layout.changed_key(str(error.orig)):
            raise ValueError(message) from None
        raise


def _row(layout: TableLayout, record: Record) -> dict[str, Any]:
    row = {
        name: bound(layout.types[name], field, field.of(record), is_sqlite=layout.is_sqlite)
        for name, field in layout.fields.items()
    }
    if missing := [name for name in layout.key if row[name] is None]:
        raise ValueError(f"a record has no {missing[0]}, which is part of `key`; make that field required")
    return row


def _has_nul(line: bytes) -> bool:
    return rb"\u0000" in line and bool(_without_nul(record := json.loads(line)) != record)


def _without_nul(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_nul(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_without_nul, value))
    return value.replace("\0", "\ufffd") if isinstance(value, str) else value


@contextmanager
def _translate_errors(spool: Spool, table: Destination) -> Iterator[None]:
    try:
        yield
    except (sa.exc.SQLAlchemyError, OSError, ValueError) as error:
        cause = str(getattr(error, "orig", None) or error).strip().partition("\n")[0].rstrip(".")
        message = f"Cannot write {table.label}: {cause}{'' if cause.endswith(';') else '.'}"
        raise MachineError(scrub(message, spool.target.secrets)) from None
