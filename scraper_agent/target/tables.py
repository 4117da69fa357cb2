"""Reads a list or a table of addresses or variables, as people save them from editors and spreadsheets."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from io import StringIO
from pathlib import Path

from scraper_agent.errors import InvalidTarget
from scraper_agent.printable import excerpt
from scraper_agent.target.addresses import checked_url
from scraper_agent.target.document import decoded
from scraper_agent.target.entry import error_at

DELIMITERS = "\t;,|"
MAX_BYTES = 64 * 1024 * 1024

_ADDRESS = re.compile(r"(?:\w+://|www\.|[\w.-]+\.[a-z]{2,}(?::\d+)?/)\S", re.IGNORECASE)
"""The start of a cell that is meant as an address. One that lacks its scheme must not pass for a title."""
_ADDRESS_HEADER = re.compile(r"(?:(?:product|page|item|web)_?)?(?:url|uri|link|address|href)(?:e?s)?")
_SPACE = " \t\r\n\xa0\u200b\ufeff"


@dataclass(frozen=True)
class _Row:
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def read_addresses(path: Path) -> list[str]:
    """The addresses in the file, in order. Raises OSError, or InvalidTarget with the line."""
    text = _text(path)
    header, rows = _address_table(text, path)
    column = _address_column(header, rows, path)
    addresses = []
    for row in rows:
        if not (cell := row.cell(column)) or (header and row.cells == header.cells):
            continue
        _check_width(row, header, path)
        if len(re.findall(r"(?:^|[\s,;|])https?://", cell)) > 1:
            raise InvalidTarget(error_at(path, row.line, "holds several addresses. Put each on a line of its own"))
        if re.search(r"\s[#(-]|\t", cell):
            raise InvalidTarget(error_at(path, row.line, "has text after the address. Give it a line or a column"))
        try:
            addresses.append(checked_url(cell))
        except ValueError as error:
            problem = f"{excerpt(cell)!r} {error}" if _ADDRESS.match(cell) else f"{excerpt(cell)!r} is not an address"
            raise InvalidTarget(error_at(path, row.line, problem)) from None
    return addresses


def read_variables(path: Path, needed: Collection[str]) -> list[dict[str, str]]:
    """The rows under the header that names the `needed` variables. Raises OSError, or InvalidTarget with the line."""
    text, wanted = _text(path), {_variable(name): name for name in needed}
    tables = [_rows(text, delimiter, path) for delimiter in DELIMITERS]
    headed = [
        rows[index:]
        for rows in tables
        for index, row in enumerate(rows[:50])
        if wanted.keys() <= set(map(_variable, row.cells))
    ]
    if not headed:
        names = " and ".join(f"`{name}`" for name in needed)
        line = next((row.line for row in tables[0]), 0)
        raise InvalidTarget(error_at(path, line, f"no header names {names}. Put that above the values"))
    header, *rows = max(headed, key=lambda table: len(table[0].cells))
    if len(header.cells) == 1:
        rows = [row for row in _lines(text) if row.line > header.line]
    names_by_column = [wanted.get(name, name) for name in map(_variable, header.cells)]
    if twice := next((name for name in needed if names_by_column.count(name) > 1), None):
        raise InvalidTarget(error_at(path, header.line, f"two columns are named {twice!r}. Rename one"))
    found = []
    for row in (row for row in rows if row.cells != header.cells):
        _check_width(row, header, path)
        values = {name: row.cell(at).replace("\xa0", " ") for at, name in enumerate(names_by_column) if name}
        if empty := next((name for name in needed if not values[name]), None):
            raise InvalidTarget(error_at(path, row.line, f"has no value for {empty!r}. Fill it in, or delete the row"))
        found.append(values)
    if not found:
        raise InvalidTarget(error_at(path, header.line, "has no values under this header"))
    return found


def _text(path: Path) -> str:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InvalidTarget(error_at(path, 0, f"the file is larger than the limit of {MAX_BYTES >> 20} MiB"))
    if data.startswith(b"PK\x03\x04"):
        raise InvalidTarget(error_at(path, 0, "this is a workbook. Save its sheet as CSV"))
    return re.sub(r"\r\n?", "\n", decoded(data, path))


def _rows(text: str, delimiter: str, path: Path) -> list[_Row]:
    """The rows that are not blank, each with the line on which it starts."""
    reader = csv.reader(StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            if any(trimmed := [cell.strip(_SPACE) for cell in cells]):
                rows.append(_Row(line, trimmed))
            line = reader.line_num + 1
    except csv.Error:
        raise InvalidTarget(error_at(path, line, "is too long for a row. Close the quote that opens here")) from None
    return rows


def _lines(text: str) -> list[_Row]:
    """The file as one column, so that a comma in a value is not taken for a separator."""
    lines = (line.strip(_SPACE) for line in text.split("\n"))
    cells = (line[1:-1].replace('""', '"').strip(_SPACE) if re.fullmatch('".*"', line) else line for line in lines)
    return [_Row(number, [cell]) for number, cell in enumerate(cells, 1) if cell.strip(DELIMITERS)]


def _address_table(text: str, path: Path) -> tuple[_Row | None, list[_Row]]:
    """The header and the rows below it, under the separator that makes the most regular table, or under none."""
    is_list = path.suffix.lower() == ".txt"
    single = _split([row for row in _lines(text) if not row.cells[0].startswith("#")])
    if single[0] and single[1] and _ADDRESS_HEADER.fullmatch(_variable(single[0].cells[0])):
        is_list = not single[0].cells[0].endswith(tuple(DELIMITERS))
        if is_list:
            return single
    best, best_score = single, 0.0
    for delimiter in DELIMITERS:
        header, rows = _split([row for row in _rows(text, delimiter, path) if not _is_comment(row)])
        widths = Counter(len(row.cells) for row in rows)
        if header and len(header.cells) > 1 and any(width > 1 for width in widths):
            is_named = any(_ADDRESS_HEADER.fullmatch(_variable(cell)) for cell in header.cells)
            score = 1 + widths[len(header.cells)] / len(rows) if is_named or not (is_list and single[1]) else 0
        else:
            is_regular = len(widths) == 1 and 1 not in widths
            header, score = None, float(is_regular and (delimiter == "\t" or not (is_list and single[1])))
        if score > best_score:
            best, best_score = (header, rows), score
    if not best[1]:
        line = next((row.line for row in _lines(text)), 0)
        raise InvalidTarget(error_at(path, line, "has no column of addresses. Each must start with https://"))
    if best is single and not is_list:  # rows of unequal width: only a header can say where the address ends
        for row in (row for row in single[1] if re.search("[,;]", row.cells[0]) and f'"{row.cells[0]}"' not in text):
            raise InvalidTarget(error_at(path, row.line, "may hold one cell or several. Add a header, such as `url`"))
    return best


def _is_comment(row: _Row) -> bool:
    return bool(re.match(r"#\s*\w", row.cells[0])) and not any(row.cells[1:])


def _split(rows: list[_Row]) -> tuple[_Row | None, list[_Row]]:
    """The header, if there is one, and the rows from the first address on."""
    start = next((index for index, row in enumerate(rows) if any(map(_ADDRESS.match, row.cells))), len(rows))
    named = [row for row in rows[:start] if any(_ADDRESS_HEADER.fullmatch(_variable(cell)) for cell in row.cells)]
    return (named[-1] if named else rows[start - 1] if start else None), rows[start:]


def _address_column(header: _Row | None, rows: Sequence[_Row], path: Path) -> int:
    columns = sorted({column for row in rows for column, cell in enumerate(row.cells) if _ADDRESS.match(cell)})
    names = {column: _variable(header.cell(column)) if header else "" for column in columns}
    plainly = [column for column in columns if names[column] == "url"]
    chosen = plainly or [column for column in columns if _ADDRESS_HEADER.fullmatch(names[column])] or columns
    if len(chosen) > 1:
        listed = " and ".join(str(column + 1) for column in chosen)
        line = (header or rows[0]).line
        raise InvalidTarget(error_at(path, line, f"columns {listed} hold addresses. Name the one to read `url`"))
    return chosen[0]


def _check_width(row: _Row, header: _Row | None, path: Path) -> None:
    if header and any(row.cells[len(header.cells) :]):
        message = "has more cells than the header. Put quotes around a value that holds the separator"
        raise InvalidTarget(error_at(path, row.line, message))


def _variable(header: str) -> str:
    """A column's name as a variable's: `Store name` is `store_name`."""
    return re.sub(r"\W+", "_", header.casefold()).strip("_")
