"""Records as an XLSX workbook, in which text is never a formula and no number loses a digit."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import partial
from tempfile import TemporaryFile
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell

from scraper_agent.errors import InvalidTarget
from scraper_agent.printable import as_text
from scraper_agent.target.shape import Field, Record

MOST_ROWS, LONGEST_TEXT, MOST_DIGITS, FIRST_YEAR = 1_048_576, 32_767, 15, 1900
"""Excel's limits."""
OTHER_FORMATS = "Export as csv or jsonl instead."
# XML cannot hold these characters, so the format writes them as `_x001B_`. Text that looks like that is escaped too.
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def workbook(records: Iterable[Record], columns: Sequence[Field]) -> Iterator[bytes]:
    """One sheet with a header. Raises InvalidTarget, before it gives any bytes, if the records do not fit."""
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Records")
    sheet.freeze_panes = "A2"
    new_cell = partial(WriteOnlyCell, sheet)
    with TemporaryFile() as file:
        try:
            sheet.append([_text_cell(new_cell, column.name, "A field's name") for column in columns])
            for number, record in enumerate(records, 1):
                if number >= MOST_ROWS:
                    raise InvalidTarget(f"A sheet holds at most {MOST_ROWS - 1:,} records. {OTHER_FORMATS}")
                sheet.append([_cell(new_cell, column, column.of(record), number) for column in columns])
        finally:
            book.save(file)  # this also removes the sheet's temporary file
        file.seek(0)
        yield from iter(partial(file.read, 1 << 16), b"")


def _cell(new_cell: Callable[[Any], Any], column: Field, value: Any, number: int) -> Any:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int | float) and abs(value) < 10**MOST_DIGITS and float(f"{value:.{MOST_DIGITS}g}") == value:
        cell = new_cell(value)
        if isinstance(value, int):
            cell.number_format = "0"  # the default format shows 12 digits or more with an exponent
        return cell
    if column.kind == "date" and isinstance(value, str):
        with suppress(ValueError):
            if (day := date.fromisoformat(value)).year >= FIRST_YEAR:
                return day
    return _text_cell(new_cell, as_text(value), f"{column.name} in record {number:,}")


def _text_cell(new_cell: Callable[[Any], Any], text: str, place: str) -> Any:
    text = _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if (length := len(text.encode("utf-16-le")) // 2) > LONGEST_TEXT:
        raise InvalidTarget(f"{place} has {length:,} characters, but a cell holds {LONGEST_TEXT:,}. {OTHER_FORMATS}")
    cell = new_cell(text)
    cell.data_type, cell.quotePrefix = "s", True  # the prefix keeps it text when someone edits the cell
    return cell
