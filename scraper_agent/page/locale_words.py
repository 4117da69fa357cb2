"""The words for units and for dates in a page's language and in English, from CLDR."""

from __future__ import annotations

import re
from functools import cache
from typing import TYPE_CHECKING
from unicodedata import category

if TYPE_CHECKING:
    from babel import Locale

UNITS = (
    *("duration-hour", "duration-day", "duration-night", "duration-week", "duration-month", "duration-year"),
    *("mass-kilogram", "mass-gram", "mass-pound", "mass-ounce", "volume-liter", "volume-milliliter"),
    *("length-meter", "length-kilometer", "length-mile", "area-square-meter", "area-square-foot"),
)
MARKS = "".join(mark for mark in map(chr, range(0x300, 0x1200)) if category(mark)[0] == "M")
"""The vowel signs and accents of Indic, Thai, Arabic and other scripts, which Python does not count as letters."""


def letters(without: str = "") -> str:
    """A regex for one word. `without` is a range of characters that are no part of words."""
    return rf"[^\W\d_{without}]+(?:[{MARKS}]+[^\W\d_{without}]*)*"


LETTERS = re.compile(rf"[\u3400-\u9fff]|{letters()}[²³]?")


@cache
def unit_words(language: str | None) -> frozenset[str]:
    """In lower case, such as `kg`, `monat` and `週`."""
    from babel.units import UnknownUnitError, format_unit

    texts = []
    for locale in _locales(language):
        for unit in UNITS:
            try:
                texts += [format_unit(n, unit, length, locale=locale) for n in (1, 5) for length in ("long", "short")]
            except UnknownUnitError:
                continue
    return frozenset(LETTERS.findall(" ".join(texts).casefold()))


@cache
def calendar_words(language: str | None) -> frozenset[str]:
    """The names of months and weekdays, in lower case."""
    tables = (table for locale in _locales(language) for table in (locale.months, locale.days))
    widths = (
        table[use][width] for table in tables for use in ("format", "stand-alone") for width in ("wide", "abbreviated")
    )
    return frozenset(LETTERS.findall(" ".join(name for names in widths for name in names.values()).casefold()))


def _locales(language: str | None) -> list[Locale]:
    from babel import Locale, localedata

    own = (language or "").partition("-")[0].lower()
    return [Locale.parse(name) for name in {"en", own} if name.isalpha() and localedata.exists(name)]
