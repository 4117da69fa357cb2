"""The file formats that records are written in."""

from __future__ import annotations

import csv
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from io import StringIO
from typing import Any

from scraper_agent.deliver.parquet import parquet
from scraper_agent.target.shape import Field

LineSource = Callable[[], Iterable[bytes]]
"""Gives the records afresh on each call, each as a line of JSON that ends in a newline."""
Writer = Callable[[LineSource, Sequence[Field]], Iterable[bytes]]
"""Gives a file's bytes, piece by piece, from the records and the columns. `column.of(record)` reads a parsed record."""
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def _json_lines(lines: LineSource, columns: Sequence[Field]) -> Iterable[bytes]:
    return lines()


def _json(lines: LineSource, columns: Sequence[Field]) -> Iterator[bytes]:
    yield b"["
    for index, line in enumerate(lines()):
        yield (b",\n" if index else b"\n") + line[:-1]
    yield b"\n]\n"


def _csv(lines: LineSource, columns: Sequence[Field]) -> Iterator[bytes]:
    buffer = StringIO()
    writer = csv.writer(buffer)

    def row(values: Iterable[Any]) -> bytes:
        buffer.seek(0)
        buffer.truncate()
        writer.writerow(map(_cell, values))
        return buffer.getvalue().encode(errors="replace")

    yield row(column.name for column in columns)
    for record in map(json.loads, lines()):
        yield row(column.of(record) for column in columns)


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    bare = value.lstrip("'")  # text that already looks escaped is escaped too, so that a reader can undo it
    is_formula = bare.startswith(("\t", "\r")) or bare.lstrip().startswith(_FORMULA_STARTS)
    return f"'{value}" if is_formula else value


FORMATS: dict[str, Writer] = {
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".json": _json,
    ".csv": _csv,
    ".parquet": lambda lines, columns: parquet(lambda: map(json.loads, lines()), columns),
}
