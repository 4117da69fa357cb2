"""A target's last verified records, from the state, as a file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal

from scraper_agent.deliver.columns import columns_of
from scraper_agent.deliver.formats import FORMATS
from scraper_agent.deliver.last_records import LastRecords
from scraper_agent.deliver.spool import json_line
from scraper_agent.errors import InvalidTarget
from scraper_agent.store import Store
from scraper_agent.target.model import Target
from scraper_agent.target.shape import Field, Record

ExportFormat = Literal["csv", "xlsx", "jsonl"]


def export_records(store: Store, name: str, file_format: ExportFormat, target: Target | None = None) -> Iterable[bytes]:
    """The file, piece by piece. The store may be closed before the pieces are read. Raises InvalidTarget.

    The records of held pages come last, with their last verified values. `target` gives the columns their order and
    types. Without it they come from the records alone.
    """
    last = LastRecords(store, name)
    if not last.exist:
        is_old = bool(store.runs.last_good_files(name))
        why = "last ran under a version that kept no records" if is_old else "has no verified run"
        raise InvalidTarget(f"{name!r} {why} in the state {store.label}. Run it, or check --state.")

    def lines() -> Iterable[bytes]:
        return (json_line(one.record) for one in last)

    if file_format == "jsonl":
        return lines()
    columns = columns_with_extras(columns_of(target) if target else [], (one.record for one in last))
    if file_format == "csv":
        return FORMATS[".csv"](lines, columns)
    from scraper_agent.deliver.workbook import workbook

    return workbook((one.record for one in last), columns)


def columns_with_extras(declared: list[Field], records: Iterable[Record]) -> list[Field]:
    """The declared columns, and then any others that the records have, as when the target was edited after the run."""
    columns = {column.path: column for column in declared}
    for record in records:
        for path in _paths(record):
            if path not in columns:
                columns[path] = Field(path)
    return list(columns.values())


def _paths(record: Record) -> Iterator[tuple[str, ...]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from ((name, *path) for path in _paths(value))
        else:
            yield (name,)
