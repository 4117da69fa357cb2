"""What all value parsers share: the `Unreadable` error, and text normalisation."""

from __future__ import annotations

import unicodedata

from scraper_agent.errors import ScraperError
from scraper_agent.lazy_regex import lazy_regex
from scraper_agent.page.node import squeeze

SUPERSCRIPT_MARK = "\u2063"
"""Stands before a superscript, so that `19<sup>95</sup>` is not taken for 1995."""

ADDRESS = lazy_regex(r"(?:https?://|www\.|/[/\w]|\?\w+=)\S*$")
"""A link. Its digits are neither a number nor a date."""

_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # full-width forms
_PLAIN |= {ord(odd): ord(usual) for odd, usual in zip("−‐‑’‘ʼ´٫٬", "---''''.'", strict=True)}
_PLAIN |= {0xFFE0: ord("¢"), 0xFFE1: ord("£"), 0xFFE5: ord("¥"), 0xFFE6: ord("₩")}
_DIRECTION_MARKS = lazy_regex("[\u061c\u202a-\u202e\u2066-\u2069]")
_OTHER_GROUP_MARK = lazy_regex(r"(?<=\d)[،⹁](?=\d{3})")
_OTHER_DIGIT = lazy_regex(r"[^\D0-9]")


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
    if not text.isascii():
        text = _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), _DIRECTION_MARKS.sub("", text.translate(_PLAIN)))
        text = _OTHER_GROUP_MARK.sub(",", text)
    return squeeze(text)


def fold_case(text: str) -> str:
    """Text in which case and compatibility forms no longer differ."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold()


def split_language(language: str | None) -> tuple[str, str]:
    """A language tag's language and region: `zh_Hant_tw` gives `zh` and `TW`."""
    first, *rest = (language or "").strip().replace("_", "-").split("-")
    return first.lower(), next((part.upper() for part in rest if len(part) == 2), "")
