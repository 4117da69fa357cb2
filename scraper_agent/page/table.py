"""Tables read as grids: spans are filled in, and columns are known by their headers."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property, lru_cache

from scraper_agent.page.currencies import SIGNS
from scraper_agent.page.locale_words import LETTERS, calendar_words
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot, per_snapshot
from scraper_agent.page.words import plain

TABLE_ROLES = ("table", "grid", "treegrid")
CELL_ROLES = ("cell", "gridcell", "columnheader", "rowheader")
MAX_COLUMNS = 200


def is_table(node: Node) -> bool:
    return node.tag == "table" or node.attrs.get("role") in TABLE_ROLES


def is_row(node: Node) -> bool:
    return node.tag == "tr" or node.attrs.get("role") == "row"


def is_cell(node: Node) -> bool:
    return node.tag in ("td", "th") or node.attrs.get("role") in CELL_ROLES


def heading_key(text: str) -> str:
    """A header or label without what varies harmlessly, such as case, colons and sort arrows."""
    return plain(text) + "".join(re.findall(f"[{SIGNS}%#]", text))


@lru_cache(maxsize=256)
def _undated_key(header: str, language: str | None) -> str:
    """The key of a header without its date. Empty unless it has a figure, and the name of a month or a day."""
    if not any(map(str.isdigit, header)):
        return ""
    rest = LETTERS.sub(lambda word: "" if word[0].casefold() in calendar_words(language) else word[0], header)
    return heading_key(re.sub(r"\d", "", rest)) if rest != header else ""


def grid_around(snapshot: Snapshot, node: Node) -> Grid | None:
    """The grid of the nearest table that is or holds `node`."""
    table = node if is_table(node) else next(filter(is_table, node.ancestors()), None)
    return None if table is None else _grid(snapshot, table)


@per_snapshot
def _grid(_: Snapshot, table: Node) -> Grid:
    return Grid(table)


class Grid:
    """A table's cells by row and column, and its headers."""

    def __init__(self, table: Node) -> None:
        self.table = table
        self.cells: dict[Node, list[Node | None]] = {}
        """Each row's cells by column. A spanning cell stands in every place that it covers."""
        carried: dict[int, tuple[Node, int]] = {}
        section = None
        for row in _rows_or_cells(table, rows=True):
            if row.parent is not section:
                section, carried = row.parent, {}
            self.cells[row], carried = _lay_out(row, carried)
        self.width = max(map(len, self.cells.values()), default=0)

    def cell(self, row: Node, header: str, language: str | None = None) -> Node | None:
        """A header that names a month also finds the only one that differs from it in nothing but its date."""
        cells, column = self.cells.get(row, []), self._columns.get(heading_key(header))
        if column is None and (undated := _undated_key(header, language)):
            like = [place for place, other in enumerate(self.headers) if _undated_key(other, language) == undated]
            column = like[0] if len(like) == 1 else None
        return cells[column] if column is not None and column < len(cells) and not self.is_banner(row) else None

    def header_of(self, cell: Node) -> str:
        cells = self.cells.get(next(filter(is_row, cell.ancestors()), cell), [])
        return self.headers[cells.index(cell)] if cell in cells and self.headers else ""

    def is_banner(self, row: Node) -> bool:
        """Whether a row is one cell across the table, such as the title of a group."""
        cells = self.cells[row]
        return self.width > 1 and len(cells) > 1 and len(set(cells)) == 1

    def is_data(self, row: Node) -> bool:
        return row not in self.header_rows and not self.is_banner(row)

    @cached_property
    def headers(self) -> list[str]:
        """A name for each column, or nothing. A name that repeats is qualified by the headers above it."""
        if not self._top_rows:
            return []
        stacks = [
            list(dict.fromkeys(_title(cell) for cell in self._column(self._top_rows, column) if _title(cell)))
            for column in range(self.width)
        ]
        repeats = Counter(stack[-1] for stack in stacks if stack)
        return [stack[-1] if stack and repeats[stack[-1]] == 1 else " / ".join(stack) for stack in stacks]

    @cached_property
    def header_rows(self) -> set[Node]:
        """The rows of headers, and any later row that repeats them."""
        if not self._top_rows:
            return set()
        last = self.cells[self._top_rows[-1]]
        return {*self._top_rows, *(row for row, cells in self.cells.items() if _same_texts(cells, last))}

    @cached_property
    def _columns(self) -> dict[str, int]:
        keys = [heading_key(header) for header in self.headers]
        return {key: column for column, key in enumerate(keys) if key and keys.count(key) == 1}

    @cached_property
    def _top_rows(self) -> list[Node]:
        rows = [row for row, cells in self.cells.items() if len(cells) > 1 and not self.is_banner(row)]
        rows = [row for row in rows if row.text or any(map(_title, row.children))]
        marked = next((count for count, row in enumerate(rows) if not self._is_marked_header(row)), len(rows))
        if marked:
            return rows[:marked] if marked < len(rows) or marked < 3 else rows[:1]
        return rows[:1] if len(rows) > 1 and self._reads_as_header(rows[0], rows[1:9]) else []

    def _is_marked_header(self, row: Node) -> bool:
        filled = [cell for cell in self.cells[row] if cell and _title(cell)]
        heads = all(cell.tag == "th" or cell.attrs.get("role") == "columnheader" for cell in filled)
        return (row.parent is not None and row.parent.tag == "thead") or (heads and len(filled) > 1)

    def _reads_as_header(self, first: Node, others: list[Node]) -> bool:
        """Whether a row of plain cells differs from the rows below as headers do."""
        cells = [cell for cell in self.cells[first] if cell and cell.text]
        if len(cells) < 2 or any(len(cell.text) > 60 for cell in cells):
            return False
        if _is_emphasised(first, cells) and not _is_emphasised(others[0], others[0].children):
            return True
        if any(_has_digits(cell) for cell in cells):
            return False
        below = [self._column(others, self.cells[first].index(cell)) for cell in cells]
        return self.width > 2 and any(len(column) > 1 and all(map(_has_digits, column)) for column in below)

    def _column(self, rows: list[Node], column: int) -> list[Node]:
        return [cell for row in rows for cell in self.cells[row][column : column + 1] if cell]


def _rows_or_cells(container: Node, rows: bool) -> list[Node]:
    """A table's own rows or a row's own cells, not those of tables inside."""
    found, stack = [], list(reversed(container.children))
    while stack:
        node = stack.pop()
        if is_row(node) if rows else is_cell(node):
            found.append(node)
        elif not is_table(node):
            stack.extend(reversed(node.children))
    return found


def _lay_out(row: Node, carried: dict[int, tuple[Node, int]]) -> tuple[list[Node | None], dict[int, tuple[Node, int]]]:
    placed = dict(carried)
    column = 0
    for cell in _rows_or_cells(row, rows=False):
        while column in placed:
            column += 1
        for _ in range(min(_span(cell, "colspan") or 1, MAX_COLUMNS - column)):
            placed[column] = (cell, _span(cell, "rowspan") or 65534)  # 0 runs to the end of the section
            column += 1
    cells = [placed[place][0] if place in placed else None for place in range(max(placed, default=-1) + 1)]
    return cells, {place: (cell, left - 1) for place, (cell, left) in placed.items() if left > 1}


def _span(cell: Node, name: str) -> int:
    digits = re.match(r"\s*([0-9]{1,5})", cell.attrs[name]) if name in cell.attrs else None
    return int(digits[1]) if digits else 1


def _title(cell: Node) -> str:
    return cell.text or cell.attrs.get("aria-label") or cell.attrs.get("title") or ""


def _same_texts(cells: list[Node | None], others: list[Node | None]) -> bool:
    return len(cells) == len(others) and all(a and b and a.text == b.text for a, b in zip(cells, others, strict=True))


def _has_digits(cell: Node) -> bool:
    return any(map(str.isdigit, cell.text))


def _is_emphasised(row: Node, cells: list[Node]) -> bool:
    named = any(re.search(r"head|hdr", node.attrs.get("class", ""), re.I) for node in (row, *cells[:1]))
    return named or all(any(node.tag in ("b", "strong") for node in cell.walk()) for cell in cells if cell.text)
