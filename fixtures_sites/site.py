"""A site as data: its versions, what each serves, and what a run should make of it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

ORIGIN = "http://127.0.0.1:8000"
"""Stands for the server's real origin in pages, records and target files."""
OTHER_ORIGIN = "http://localhost:8000"
"""The same server under a name that browsers take for another site."""

OK = ("ok",)
HEALED = ("healed",)
RESTYLED = ("healed", "ok")
"""For a change that a durable plan may survive."""
ESCALATED = ("escalated",)
UNAVAILABLE = ("unavailable",)

Record = dict[str, Any]


@dataclass(frozen=True)
class Reply:
    body: str = ""
    status: int = 200
    content_type: str = "text/html; charset=utf-8"
    headers: dict[str, str] = field(default_factory=dict)
    encoding: str = "utf-8"


@dataclass(frozen=True)
class Version:
    page: Reply
    """The answer at the site's path."""
    records: list[Record]
    """The truth. Empty where nothing may be published."""
    outcomes: tuple[str, ...]
    """The right statuses for a run that learned the original version, the usual one first."""
    routes: dict[str, Reply] = field(default_factory=dict)
    """The answers at other paths."""
    clicks: tuple[str, ...] = ()
    """What a person would press to see the records."""
    answer: Callable[[str, dict[str, str]], Reply | None] | None = None
    """Asked first, with the path and query, and the headers."""


@dataclass(frozen=True)
class Site:
    name: str
    path: str
    target: str
    """The text of its target file."""
    versions: dict[str, Version]
    """Starts with "original"."""
