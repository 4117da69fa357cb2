"""The part of the page that each record occupies."""

from __future__ import annotations

from typing import NamedTuple

from scraper_agent.extract.locate import find
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.table import Grid, grid_around, heading_key, is_row, is_table
from scraper_agent.plan import RecordRule


class Scope(NamedTuple):
    """The elements that one record is read from."""

    nodes: tuple[Node, ...]
    """One element, a run of siblings, or the cells of a column."""
    source: str = "page"
    layout: str = "elements"
    """A record rule's layout, or `page` when the whole page is the record."""

    def contains(self, node: Node) -> bool:
        if self.layout == "columns":
            return any(part.contains(node) for part in self.nodes)
        return self.nodes[0].index <= node.index < self.nodes[-1].end

    def cell(self, snapshot: Snapshot, header: str) -> Node | None:
        """This record's table cell under, or beside, a header."""
        if self.layout == "columns":
            return next((cell for cell in self.nodes if heading_key(row_title(cell)) == heading_key(header)), None)
        row = self.row
        grid = grid_around(snapshot, row) if row else None
        return grid.cell(row, header, snapshot.language) if row and grid else None

    @property
    def row(self) -> Node | None:
        first = self.nodes[0]
        return first if is_row(first) else next(filter(is_row, first.children), None) if first.tag == "tbody" else None


def whole_page(snapshot: Snapshot) -> Scope:
    return Scope((snapshot.page.root,), layout="page")


def record_scopes(snapshot: Snapshot, rule: RecordRule) -> list[Scope]:
    scopes = scopes_of(snapshot, find(snapshot, rule, hidden=rule.hidden), rule.source, rule.layout)
    return [scope for scope in scopes if first_text(scope.nodes[0]) not in rule.skip] if rule.skip else scopes


def first_text(node: Node) -> str:
    return next((text for part in node.walk() if not part.hidden and (text := part.own_text)), "")


def scopes_of(snapshot: Snapshot, matches: list[Node], source: str, layout: str) -> list[Scope]:
    if layout == "columns":
        grids = [grid_around(snapshot, table) for table in matches if is_table(table)]
        return [Scope(cells, source, layout) for grid in grids if grid for cells in _columns(grid)]
    matches = [node for node in matches if not _is_non_data_row(snapshot, node)]
    if layout == "runs":
        return [Scope(run, source, layout) for run in _runs(matches)]
    return [Scope((node,), source) for node in matches]


def row_title(cell: Node) -> str:
    """What names a cell in a table whose records are columns. The empty corner is called "heading"."""
    row = next(filter(is_row, cell.ancestors()), cell)
    return (row.children[0].text if row.children else "") or "heading"


def _is_non_data_row(snapshot: Snapshot, node: Node) -> bool:
    """Whether the node is a table row that holds headers or a group's title."""
    grid = grid_around(snapshot, node) if is_row(node) else None
    return grid is not None and node in grid.cells and not grid.is_data(node)


def _runs(starts: list[Node]) -> list[tuple[Node, ...]]:
    """Each start element, with its following siblings up to the next start."""
    starting = set(starts)
    runs: list[list[Node]] = []
    for parent in dict.fromkeys(start.parent for start in starts if start.parent):
        parent_runs: list[list[Node]] = []
        for child in parent.children:
            if child in starting:
                parent_runs.append([child])
            elif parent_runs:
                parent_runs[-1].append(child)
        runs += parent_runs
    # Nothing ends the last run, so it takes no more than the others do.
    longest = max(map(len, runs[:-1]), default=None)
    return sorted((tuple(run[:longest]) for run in runs), key=lambda run: run[0].index)


def _columns(grid: Grid) -> list[tuple[Node, ...]]:
    rows = [cells for row, cells in grid.cells.items() if not grid.is_banner(row) and not row.hidden]
    columns = (
        tuple(cell for cells in rows for cell in cells[place : place + 1] if cell and not cell.hidden)
        for place in range(1, grid.width)
    )
    return [column for column in columns if column]
