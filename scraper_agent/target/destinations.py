"""Where records go: files, tables and standard output."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, model_validator

from scraper_agent.target.addresses import may_hold_secret
from scraper_agent.target.sections import Section

FILE_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".parquet")
SUGGESTED_SUFFIXES = [suffix for suffix in FILE_SUFFIXES if suffix != ".ndjson"]
"""The ones that messages name. `.ndjson` is another name for `.jsonl`."""
SQLITE_SUFFIXES = (".db", ".sqlite", ".sqlite3")
SQLITE = "sqlite:///"


def _checked_path(path: str) -> str:
    if "://" in path or "\0" in path:
        raise ValueError("must be the path of a file, sqlite:///FILE or postgresql://USER@HOST/DATABASE")
    shown = "it" if may_hold_secret(path) else repr(path)
    if Path(path).suffix.lower() not in FILE_SUFFIXES:
        raise ValueError(f"{shown} names no known format. End it with {', '.join(SUGGESTED_SUFFIXES)} or .db")
    if {"{", "}"} & set(path.replace("{date}", "").replace("{run_id}", "")):
        raise ValueError(f"{shown} has an unknown placeholder. Use {{date}} or {{run_id}}")
    return path


def _checked_database(url: str) -> str:
    if "://" not in url and url.lower().endswith(SQLITE_SUFFIXES):
        url = SQLITE + url
    if not re.fullmatch(
        r"sqlite:///(?!:memory:)[^\0]+|postgres(?:ql)?(?:\+\w+)?://[^\s\[\]]*(?:\[[\da-f:]+\]\S*)?", url
    ):
        raise ValueError("must be sqlite:///FILE or postgresql://USER@HOST/DATABASE, with any password percent-encoded")
    return url


def _checked_table(name: str) -> str:
    if (
        not name.isprintable()
        or name.count(".") > 1
        or not all(0 < len(part.encode()) < 64 for part in name.split("."))
    ):
        raise ValueError("must be a table's name of up to 63 bytes, or schema.table")
    return name


def default_table(target_name: str) -> str:
    return re.sub(r"\W+", "_", target_name).lower().encode()[:63].decode(errors="ignore")


class Destination(Section):
    """A file to replace, or a table to update by `key`. With neither, standard output."""

    path: Annotated[str, AfterValidator(_checked_path)] | None = None
    """A .jsonl, .json, .csv or .parquet file. The path may hold {date} and {run_id}."""
    database: Annotated[str, AfterValidator(_checked_database)] | None = Field(default=None, repr=False)
    """sqlite:///FILE or postgresql://USER@HOST/DATABASE."""
    table: Annotated[str, AfterValidator(_checked_table)] | None = None
    """The table in `database`. Default: the target's name."""
    changes_only: bool = False
    """Gives only what was added, changed or removed since the last verified run, each marked by `_change`."""
    with_previous: bool = False
    """Adds `_previous` to each changed record: the old values of the fields that changed. Needs `changes_only`."""

    @model_validator(mode="before")
    @classmethod
    def _expand_shorthand(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if re.match("(sqlite|postgres)[^/]*://", value) or value.lower().endswith(SQLITE_SUFFIXES):
            return {"database": _checked_database(value)}
        return {"path": _checked_path(value)}

    @model_validator(mode="after")
    def _one_place(self) -> Destination:
        if self.database and self.path:
            raise ValueError("has both `path` and `database`. Make them two entries of a list")
        if self.table and not self.database:
            raise ValueError("`table` needs `database`, such as sqlite:///out/records.db")
        if self.database and self.changes_only:
            raise ValueError("`changes_only` is for files and standard output. A table is always updated by `key`")
        if self.with_previous and not self.changes_only:
            raise ValueError("`with_previous` is for a change feed. Add `changes_only: true`")
        return self

    @property
    def label(self) -> str:
        """For messages. It holds no password."""
        if self.database:
            place = re.sub(r"(?<=://)[^/].*@|\?.*", "", self.database).removeprefix(SQLITE)
            return f"the table {self.table} in {place}"
        return (self.path or "standard output") + " (changes only)" * self.changes_only
