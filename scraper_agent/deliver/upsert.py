"""Updating a SQLite or PostgreSQL table by the target's key, in one transaction."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import JSONB

from scraper_agent.deliver.columns import batches, columns_of, typed
from scraper_agent.deliver.spool import Spool
from scraper_agent.errors import MachineError
from scraper_agent.page.redaction import scrub
from scraper_agent.target.destinations import SQLITE, Destination
from scraper_agent.target.shape import Field, Record

BATCH = 1_000
TIMEOUT_SECONDS = 30
"""Seconds to wait for a connection, or for another writer."""

_TYPES: dict[str, Any] = {"number": sa.Double, "integer": sa.BigInteger, "boolean": sa.Boolean, "date": sa.Date}
_JSON = sa.JSON(none_as_null=True).with_variant(JSONB(none_as_null=True), "postgresql")


@contextmanager
def upserted(spool: Spool, tables: Sequence[Destination]) -> Iterator[None]:
    """Writes tables of one database, runs the block, and commits unless it fails. Raises MachineError."""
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
                _write(connection, spool, str(table.table))
        yield
        with _translate_errors(spool, tables[0]):
            connection.commit()


def _engine(address: str) -> sa.Engine:
    if address.startswith(SQLITE):
        file = Path(address.removeprefix(SQLITE))
        file.parent.mkdir(parents=True, exist_ok=True)
        return sa.create_engine(sa.URL.create("sqlite", database=str(file)), connect_args={"timeout": TIMEOUT_SECONDS})
    url = sa.make_url(address).set(drivername="postgresql+psycopg")
    return sa.create_engine(url, connect_args={"connect_timeout": TIMEOUT_SECONDS})


def _write(connection: sa.Connection, spool: Spool, name: str) -> None:
    columns, key = columns_of(spool.target), list(dict.fromkeys([*spool.target.key_variables, *spool.target.key]))
    schema, _, name = name.rpartition(".")
    parts = [sa.Column(column.name, _JSON if column.many else _TYPES.get(column.kind, sa.Text)) for column in columns]
    table = sa.Table(name, sa.MetaData(), *parts, sa.PrimaryKeyConstraint(*key), schema=schema or None)
    if sa.inspect(connection).has_table(name, table.schema):
        _adapt(connection, table, key)
    else:
        table.create(connection)
    insert = import_module(f"sqlalchemy.dialects.{connection.dialect.name}").insert(table)
    updates = {column.name: insert.excluded[column.name] for column in columns}
    statement = insert.on_conflict_do_update(index_elements=[table.c[part] for part in key], set_=updates)
    for batch in batches(spool, BATCH):
        connection.execute(statement, [_row(columns, record, key) for record in batch])


def _adapt(connection: sa.Connection, table: sa.Table, key: list[str]) -> None:
    """Adds what an existing table lacks: columns, and a unique index on the key. Nothing is dropped or retyped."""
    found, dialect = sa.inspect(connection), connection.dialect
    fold = str.lower if dialect.name == "sqlite" else str
    present = {fold(column["name"]) for column in found.get_columns(table.name, table.schema)}
    quoting = dialect.identifier_preparer
    for column in table.columns:
        if fold(column.name) not in present:
            definition = f"{quoting.format_column(column)} {column.type.compile(dialect)}"
            connection.exec_driver_sql(f"ALTER TABLE {quoting.format_table(table)} ADD COLUMN {definition}")
    unique: list[Sequence[str | None]] = [found.get_pk_constraint(table.name, table.schema)["constrained_columns"]]
    unique += [rule["column_names"] for rule in found.get_unique_constraints(table.name, table.schema)]
    unique += [index["column_names"] for index in found.get_indexes(table.name, table.schema) if index["unique"]]
    if not any(set(names) == set(key) for names in unique):
        digest = hashlib.sha256(repr([table.name, key]).encode()).hexdigest()[:12]
        index = sa.Index(f"scraper_key_{digest}", *(table.c[part] for part in key), unique=True)
        index.create(connection, checkfirst=True)


def _row(columns: Sequence[Field], record: Record, key: Sequence[str]) -> dict[str, Any]:
    row = {column.name: column.of(record) if column.many else typed(column, column.of(record)) for column in columns}
    if missing := [name for name in key if row[name] is None]:
        raise ValueError(f"a record has no {missing[0]}, which is part of `key`; make that field required")
    return row


@contextmanager
def _translate_errors(spool: Spool, table: Destination) -> Iterator[None]:
    try:
        yield
    except (sa.exc.SQLAlchemyError, OSError, ValueError) as error:
        cause = str(getattr(error, "orig", None) or error).strip().partition("\n")[0].rstrip(".")
        raise MachineError(scrub(f"Cannot write {table.label}: {cause}.", spool.target.secrets)) from None
