"""The file formats that records are written in."""

from __future__ import annotations

import csv
import json
from collections.abc import Callable, Iterable, Iterator
from io import StringIO
from typing import Any

from scraper_agent.deliver.spool import Spool
from scraper_agent.target.shape import Field

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def _json_lines(spool: Spool) -> Iterable[bytes]:
    return spool.lines


def _json(spool: Spool) -> Iterator[bytes]:
    yield b"["
    for index, line in enumerate(spool.lines):
        yield (b",\n" if index else b"\n") + line[:-1]
    yield b"\n]\n"


def _csv(spool: Spool) -> Iterator[bytes]:
    """Columns come from the schema, so they are the same on every run. A nested member is `parent.member`."""
    notes = [Field((f"_{note}",)) for note in dict.fromkeys(spool.target.annotate)]
    columns = [*spool.target.shape.fields, *notes]
    buffer = StringIO()
    writer = csv.writer(buffer)

    def row(values: Iterable[Any]) -> bytes:
        buffer.seek(0)
        buffer.truncate()
        writer.writerow(map(_cell, values))
        return buffer.getvalue().encode(errors="replace")

    yield row(column.name for column in columns)
    for record in spool:
        yield row(column.of(record) for column in columns)


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    is_formula = value.startswith(("\t", "\r")) or value.lstrip().startswith(_FORMULA_STARTS)
    return f"'{value}" if is_formula else value


FORMATS: dict[str, Callable[[Spool], Iterable[bytes]]] = {
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".json": _json,
    ".csv": _csv,
}
