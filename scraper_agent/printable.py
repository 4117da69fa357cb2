"""Text from pages, made safe to show to a person."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

# C0 and C1 controls but for tab and newline, marks that reorder text, and surrogates, which cannot be encoded.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text with each character that could steer a terminal spelt out as JSON would, so JSON stays valid."""
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def one_line(text: str) -> str:
    """Printable, and unable to pass for further lines of a log or a table."""
    return " ".join(printable(text).split())


def spelt(value: Any) -> str:
    """A record's value as a person would write it. An absent one is empty."""
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def moment(time: datetime | str) -> str:
    """To the second, in UTC."""
    parsed = datetime.fromisoformat(time) if isinstance(time, str) else time
    return f"{parsed.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"


def excerpt(text: str, length: int = 60) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def sentences(facts: Iterable[str]) -> str:
    """Each fact once. One that opens with a field's name or a selector cannot open a sentence, so it joins the last."""
    text = ""
    for fact in dict.fromkeys(fact.rstrip(".") for fact in facts):
        text += ("" if not text else ". " if fact[:1].isupper() else "; ") + fact
    return text and f"{text}."
