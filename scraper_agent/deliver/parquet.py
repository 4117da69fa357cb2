"""Parquet, typed by the schema and written a group of rows at a time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from tempfile import TemporaryFile
from typing import Any

from scraper_agent.deliver.columns import batches, typed
from scraper_agent.target.shape import Field, Record

ROW_GROUP = 10_000


def parquet(records: Iterable[Record], columns: Sequence[Field]) -> Iterator[bytes]:
    import pyarrow
    from pyarrow.parquet import ParquetWriter

    schema = pyarrow.schema([(column.name, _arrow_type(column)) for column in columns])
    with TemporaryFile() as file:
        with ParquetWriter(file, schema) as writer:
            for batch in batches(records, ROW_GROUP):
                values = {column.name: [typed(column, column.of(record)) for record in batch] for column in columns}
                writer.write_table(pyarrow.table(values, schema=schema))
        file.seek(0)
        yield from iter(lambda: file.read(1 << 20), b"")


def _arrow_type(column: Field) -> Any:
    """A column's Arrow type. A date-time stays ISO text, since a timestamp needs an offset that a page may lack."""
    import pyarrow

    if column.kind == "object":
        item = pyarrow.struct([(member.name, _arrow_type(member)) for member in column.members])
    else:
        names = {"number": "float64", "integer": "int64", "boolean": "bool", "date": "date32"}
        item = pyarrow.type_for_alias(names.get(column.kind, "string"))
    return pyarrow.list_(item) if column.many else item
