"""What all value parsers share: the `Unreadable` error, and text normalisation."""

from __future__ import annotations

import re
import unicodedata

from scraper_agent.errors import ScraperError
from scraper_agent.page.node import squeeze

SUPERSCRIPT_MARK = "\u2063"
"""Stands before a superscript, so that `19<sup>95</sup>` is not taken for 1995."""

ADDRESS = re.compile(r"(?:https?://|www\.|/[/\w]|\?\w+=)\S*$")
"""A link. Its digits are neither a number nor a date."""

_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # full-width forms
_PLAIN |= {zero + digit: ord("0") + digit for zero in (0x660, 0x6F0, 0x966, 0x9E6, 0xE50) for digit in range(10)}
_PLAIN |= {ord(odd): ord(usual) for odd, usual in zip("−‐‑’‘ʼ´٫٬", "---''''.'", strict=True)}


class Unreadable(ScraperError):
    """A text does not hold exactly one value of the wanted kind."""

    def __init__(self, raw: str, reason: str) -> None:
        super().__init__(raw, reason)
        self.raw, self.reason = raw, reason

    def __str__(self) -> str:
        shown = squeeze(self.raw.replace(SUPERSCRIPT_MARK, ""))
        return f'"{shown if len(shown) <= 60 else shown[:59] + "…"}" {self.reason}'


def normalise(text: str) -> str:
    """Text with single spaces, and with ASCII digits, minus signs and apostrophes."""
    return squeeze(text if text.isascii() else text.translate(_PLAIN))


def fold_case(text: str) -> str:
    """Text in which case and compatibility forms no longer differ."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold()


def split_language(language: str | None) -> tuple[str, str]:
    """A language tag's language and region: `zh_Hant_tw` gives `zh` and `TW`."""
    first, *rest = (language or "").strip().replace("_", "-").split("-")
    return first.lower(), next((part.upper() for part in rest if len(part) == 2), "")
