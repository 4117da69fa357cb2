"""Month names and relative dates in each language, from dateparser's tables.

dateparser itself is used only to parse relative phrases. On whole texts it is a thousand times slower than these
look-ups, and it invents the parts of a date that a text leaves out.
"""

from __future__ import annotations

import re
from collections import defaultdict
from datetime import datetime
from functools import cache, lru_cache
from importlib import import_module
from typing import Any, Literal

from scraper_agent.extract.values.text import fold_case, split_language

Order = Literal["DMY", "MDY", "YMD"]
ORDERS: tuple[Order, ...] = ("DMY", "MDY", "YMD")
Direction = Literal["past", "future"]

_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_ENGLISH = {name[:length]: number for number, name in enumerate(_MONTHS, 1) for length in (3, 9)} | {"sept": 9}
# Many pages declare no language or the wrong one. No full month name has two meanings among these.
_FALLBACK_LANGUAGES = ("de", "fr", "es", "it", "pt", "nl", "sv", "da", "pl", "ru", "tr")
_RENAMED = {"no": "nb", "iw": "he", "in": "id"}
_AMOUNT = r"(\d++[.,]?\d*+)"
_LABEL = r"(?:[^:\d]{1,30}: ?|(?:last )?(?:posted|published|updated|added|filed|listed|modified|edited) )?"


def month_number(word: str, language: str | None) -> int | None:
    return _ENGLISH.get(word) or _month_names(_language_code(language)).get(word)


def weekday_number(word: str, language: str | None) -> int | None:
    """From 0 for Monday."""
    return _weekday_names(_language_code(language)).get(word)


def language_table(language: str | None) -> dict[str, Any]:
    """dateparser's words for a language. Empty if it has none."""
    return _table(_language_code(language))


def order_of(language: str | None) -> Order | None:
    """The order of day and month in a language. English has one only together with a region."""
    language_code, region = _language_code(language), split_language(language)[1]
    if (language_code == "en" and region in ("", "CA", "ZA")) or (language_code, region) == ("es", "US"):
        return None
    if language_code == "en":
        return "MDY" if region in ("US", "PH", "PR") else "DMY"
    table = _table(language_code)
    order = (
        table.get("locale_specific", {}).get(f"{language_code}-{region}", {}).get("date_order", table.get("date_order"))
    )
    return order if order in ORDERS else None


def relative_phrases(text: str, language: str | None) -> list[str]:
    """Phrases such as "3 days ago". A word such as "today" counts only alone, or with a label or a time."""
    counted, named = _relative_patterns(_language_code(language))
    if alone := named.fullmatch(text):
        return [alone[1]]
    return counted.findall(re.sub(r"\b(?:an?|one) (?=\w+ ago\b)", "1 ", text))


def relative_moment(phrase: str, language: str | None, now: datetime) -> datetime | None:
    """The time that a phrase such as "3 days ago" refers to, in the time zone of `now`."""
    # The cache goes by the clock, because one instant is equal to itself in every zone.
    moment = _relative_clock(phrase, language, now.replace(tzinfo=None))
    return moment and moment.replace(tzinfo=now.tzinfo, microsecond=0)


@lru_cache(maxsize=1024)
def _relative_clock(phrase: str, language: str | None, now: datetime) -> datetime | None:
    from dateparser.date import DateDataParser

    language_code = _language_code(language)
    settings = {"RELATIVE_BASE": now, "PARSERS": ["relative-time"], "TIMEZONE": "UTC"}
    parser = DateDataParser(languages=[language_code, "en"] if _table(language_code) else ["en"], settings=settings)
    moment: datetime | None = parser.get_date_data(phrase).date_obj
    return moment


@lru_cache(maxsize=256)
def _language_code(language: str | None) -> str:
    language_code = split_language(language)[0]
    return _RENAMED.get(language_code, language_code) if re.fullmatch("[a-z]{2,3}", language_code) else ""


@cache
def _table(language_code: str) -> dict[str, Any]:
    try:
        return (
            dict(import_module(f"dateparser.data.date_translation_data.{language_code}").info) if language_code else {}
        )
    except ModuleNotFoundError:
        return {}


@cache
def _month_names(language_code: str) -> dict[str, int]:
    names: dict[str, int] = {}
    for source in (*_FALLBACK_LANGUAGES, language_code):
        table = _table(source)
        for kind in (table, *table.get("locale_specific", {}).values()):
            for number, month in enumerate(_MONTHS, 1):
                spellings = (fold_case(name).rstrip(".") for name in kind.get(month, ()))
                names |= {name: number for name in spellings if source == language_code or len(name) > 3 or number == 5}
    return names


@cache
def _weekday_names(language_code: str) -> dict[str, int]:
    return {
        fold_case(name).rstrip("."): number
        for table in (_table("en"), _table(language_code))
        for number, weekday in enumerate(_WEEKDAYS)
        for name in table.get(weekday, ())
    }


@cache
def _relative_patterns(language_code: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Two patterns: for phrases with a number, such as "3 days ago", and for words such as "yesterday"."""
    endings: dict[str, set[str]] = defaultdict(set, {"": {r"\+? ?(?:hrs|mins|secs|wks) ago"}})
    words = {"just now"}
    for table in (_table("en"), _table(language_code)):
        for patterns in table.get("relative-type-regex", {}).values():
            for before, amount, after in (pattern.partition(_AMOUNT) for pattern in patterns):
                if amount and "(" not in before + after:
                    endings[before].add(after)
        for meaning, names in table.get("relative-type", {}).items():
            if re.fullmatch(r"\d day ago|in \d day", meaning):
                words.update(re.escape(fold_case(name)) for name in names)
    counted = "|".join(
        rf"{before}\d{{1,3}}(?:{'|'.join(sorted(after, key=len, reverse=True))})" for before, after in endings.items()
    )
    clock = r"(?:,? ?(?:\w{1,3} ){0,2}\d\d?(?:[:.h]\d\d| ?[ap]\.?m).{0,12})?"
    return (
        re.compile(rf"(?<![a-z\d.,])(?:{counted})(?![a-z])"),
        re.compile(rf"{_LABEL}({'|'.join(sorted(words))}){clock}"),
    )
