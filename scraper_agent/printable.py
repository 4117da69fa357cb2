"""Formats text and values for people, and makes text from pages safe to print."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

# C0 and C1 controls except tab and newline, characters that reorder text, and surrogates, which cannot be encoded.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text with terminal control characters replaced by JSON-style escapes, so that JSON stays valid."""
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def one_line(text: str) -> str:
    """The text made printable and joined into one line, so that it cannot forge lines of a log or a table."""
    return " ".join(printable(text).split())


def as_text(value: Any) -> str:
    """A record's value as text: a string as it is, None as "", and anything else as JSON."""
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def counted(number: int, noun: str) -> str:
    """A number with its noun, as in "1 record" or "1,200 records"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def format_time(time: datetime | str) -> str:
    """A time in the form "2026-01-31 09:30:00 UTC"."""
    parsed = datetime.fromisoformat(time) if isinstance(time, str) else time
    return f"{parsed.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"


def excerpt(text: str, length: int = 60) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def sentences(facts: Iterable[str]) -> str:
    """Joins facts into sentences, without repeats.

    A fact that does not start with a capital, such as one that starts with a field name, follows a semicolon.
    """
    text = ""
    for fact in dict.fromkeys(fact.rstrip(".") for fact in facts):
        text += ("" if not text else ". " if fact[:1].isupper() else "; ") + fact
    return text and f"{text}."
