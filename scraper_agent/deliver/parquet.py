"""Parquet, typed by the schema and written a group of rows at a time."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from tempfile import TemporaryFile
from typing import Any

from scraper_agent.deliver.columns import CHANGE, PREVIOUS, batches, is_long_number, is_whole
from scraper_agent.target.shape import Field, Record

ROW_GROUP = 10_000


class _Misfit(ValueError):
    """A column's type would change a value."""


def parquet(records: Callable[[], Iterable[Record]], columns: Sequence[Field]) -> Iterator[bytes]:
    """Raises ValueError if a value would change."""
    import pyarrow
    from pyarrow.parquet import ParquetWriter

    columns = _widened(columns, records)
    if PREVIOUS not in (column.name for column in columns) and any(_old_values(columns, one) for one in records()):
        columns.append(Field((PREVIOUS,)))
    schema = pyarrow.schema([(column.name, _arrow_type(column)) for column in columns])
    with TemporaryFile() as file:
        with ParquetWriter(file, schema) as writer:
            for batch in batches(records(), ROW_GROUP):
                writer.write_table(pyarrow.Table.from_pylist([_row(columns, record) for record in batch], schema))
        file.seek(0)
        yield from iter(lambda: file.read(1 << 20), b"")


def _widened(columns: Sequence[Field], records: Callable[[], Iterable[Record]]) -> list[Field]:
    """The columns, with an integer in place of each number that has a value too long for a double."""
    long = {
        path for record in records() if record.get(CHANGE) != "removed" for path in _long_numbers(columns, record, ())
    }

    def widen(column: Field, above: tuple[str, ...]) -> Field:
        path = (*above, column.name)
        members = tuple(widen(member, path) for member in column.members)
        return replace(column, members=members, kind="integer" if path in long else column.kind)

    return [widen(column, ()) for column in columns]


def _long_numbers(columns: Sequence[Field], record: Record, above: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    for column in (one for one in columns if one.kind in ("number", "object")):
        value = column.of(record)
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict):
                yield from _long_numbers(column.members, item, (*above, column.name))
            elif is_long_number(item):
                yield *above, column.name


def _row(columns: Sequence[Field], record: Record) -> dict[str, Any]:
    old = _old_values(columns, record)
    if old or isinstance(record.get(PREVIOUS), dict):
        record = record | {PREVIOUS: json.dumps(old or record[PREVIOUS], ensure_ascii=False)}
    return {column.name: None if column.name in old else _typed(column, column.of(record)) for column in columns}


def _old_values(columns: Sequence[Field], record: Record) -> Record:
    """The values of a removed record that no longer fit their columns, since the schema has changed."""
    misfits = {}
    for column in columns if record.get(CHANGE) == "removed" else ():
        try:
            _typed(column, column.of(record))
        except _Misfit:
            misfits[column.name] = column.of(record)
    return misfits


def _typed(column: Field, value: Any) -> Any:
    if value is None or not column.many:
        return _single(column, value)
    if not isinstance(value, list):
        raise _Misfit(f"{column.name} is not a list")
    return [_single(column, item) for item in value]


def _single(column: Field, value: Any) -> Any:
    match column.kind, value:
        case (_, None) | ("boolean", bool()) | ("text" | "link" | "datetime", str()):
            return value
        case "text", _ if column.choices:  # an `enum` may mix numbers with text
            return json.dumps(value)
        case "object", dict():
            return {member.name: _typed(member, member.of(value)) for member in column.members}
        case "integer", _ if is_whole(value):
            return int(value)
        case "number", _ if type(value) in (int, float) and not is_long_number(value):
            return float(value)
        case "date", str():
            with suppress(ValueError):
                return date.fromisoformat(value)
    raise _Misfit(f"{column.name} has the value {value!r}, which is no 64-bit {column.kind}; give it the type string")


def _arrow_type(column: Field) -> Any:
    """A column's Arrow type. A date-time stays ISO text, since a timestamp needs an offset that a page may lack."""
    import pyarrow

    if column.kind == "object":
        item = pyarrow.struct([(member.name, _arrow_type(member)) for member in column.members])
    else:
        names = {"number": "float64", "integer": "int64", "boolean": "bool", "date": "date32"}
        item = pyarrow.type_for_alias(names.get(column.kind, "string"))
    return pyarrow.list_(item) if column.many else item
