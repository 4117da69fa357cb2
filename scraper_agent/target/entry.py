"""Values that remember where they were written, so that a message can point at them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from scraper_agent.errors import InvalidTarget
from scraper_agent.target.addresses import may_hold_secret

KeyPath = Sequence[str | int]
MAX_DEPTH = 64
NAMED_BY_USERS = ("examples", "schema", "selectors", "properties", "items", "checks")
"""The keys under which a key is a field's name, whatever it looks like."""
PRIVATE_KEYS = "login headers cookies steps proxy browser notify output url urls sitemap model allow_hosts".split()  # noqa: SIM905
"""The keys whose values may be or hold a secret, so that no message quotes them."""


@dataclass(frozen=True)
class Entry:
    """A value from a target file, with the file and line where it was written."""

    value: Any
    """A scalar, a list of entries, or a dict of entries."""
    file: Path | None = None
    line: int = 0
    spelling: str | None = None
    """A number, boolean or null as it was typed, so that a text field gets `1.10` and not `1.1`."""

    @classmethod
    def of(cls, value: Any, depth: int = 0) -> Entry:
        """Wraps values that come from Python rather than from a file."""
        if depth > MAX_DEPTH:
            raise InvalidTarget(f"The target is nested more than {MAX_DEPTH} levels deep, or contains itself.")
        if isinstance(value, Mapping):
            return cls({str(key): cls.of(item, depth + 1) for key, item in value.items()})
        if isinstance(value, list | tuple):
            return cls([cls.of(item, depth + 1) for item in value])
        if isinstance(value, date):
            return cls(value.isoformat())
        return cls(value if value is None or isinstance(value, str | int | float) else str(value))

    def plain(self) -> Any:
        """The value as ordinary dicts, lists and scalars."""
        if isinstance(self.value, dict):
            return {key: entry.plain() for key, entry in self.value.items()}
        if isinstance(self.value, list):
            return [entry.plain() for entry in self.value]
        return self.value

    def at(self, path: KeyPath) -> Entry:
        """The entry at a path, or the nearest one that encloses it."""
        entry = self
        for step in path:
            items = entry.value
            if step in (items if isinstance(items, dict) else range(len(items)) if isinstance(items, list) else ()):
                entry = items[step]
            elif step != 0:  # item 0 of a lone value, written in place of a list, is that value
                break
        return entry

    def is_stray_secret(self, path: KeyPath) -> bool:
        """Whether the last key may be a part of a secret: `{password: a,b}` has a key `b`, with no value."""
        if len(path) < 2 or path[0] not in PRIVATE_KEYS or not isinstance(siblings := self.at(path[:-1]).value, dict):
            return False
        if path[-1] not in siblings or path[-1] in ("username", "password"):
            return False
        return siblings[path[-1]].value is None or (path[0] in ("login", "headers") and ":" in str(path[-1]))

    def error_at(self, path: KeyPath, message: str) -> str:
        """An error message of one line, which names the file, the line and the key at `path`."""
        entry = self.at(path)
        path = path[:-1] if self.is_stray_secret(path) else path
        path = ["…" if path[0] not in NAMED_BY_USERS and may_hold_secret(str(step)) else step for step in path]
        key = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")
        return error_at(entry.file, entry.line, f"{key}: {message}" if key else message)


def error_at(file: Path | None, line: int, message: str) -> str:
    place = f"{file}:{line}: " if file and line else f"{file}: " if file else ""
    text = place + message + ("" if message.endswith((".", "?")) else ".")
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def suggestion(word: str, known: Iterable[str]) -> str:
    """A hint for an unknown word: "Did you mean ...?" if a known word is close, or else a list of them all."""
    names = {name.lower(): name for name in known}
    if nearest := get_close_matches(word.lower(), names, n=1):
        return f"Did you mean {names[nearest[0]]!r}?"
    return f"Choose from: {', '.join(names.values())}."
