"""What each language calls its months and its recent days, from dateparser's tables.

dateparser itself reads only relative phrases here. On whole texts it is a thousand times slower than these look-ups,
and it fills in what a text does not say.
"""

from __future__ import annotations

import re
from collections import defaultdict
from datetime import datetime
from functools import cache, lru_cache
from importlib import import_module
from typing import Any, Literal

from scraper_agent.extract.values.text import folded, split_language

Order = Literal["DMY", "MDY", "YMD"]
ORDERS: tuple[Order, ...] = ("DMY", "MDY", "YMD")

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_ENGLISH = {name[:length]: number for number, name in enumerate(_MONTHS, 1) for length in (3, 9)} | {"sept": 9}
# Many pages declare no language or the wrong one. No full month name has two meanings among these.
_WIDESPREAD = ("de", "fr", "es", "it", "pt", "nl", "sv", "da", "pl", "ru", "tr")
_RENAMED = {"no": "nb", "iw": "he", "in": "id"}
_AMOUNT = r"(\d++[.,]?\d*+)"
_LABEL = r"(?:[^:\d]{1,30}: ?|(?:last )?(?:posted|published|updated|added|filed|listed|modified|edited) )?"


def month_number(word: str, language: str | None) -> int | None:
    return _ENGLISH.get(word) or _month_names(_tongue(language)).get(word)


def order_of(language: str | None) -> Order | None:
    """The order of day and month in a language. English has one only together with a region."""
    tongue, region = _tongue(language), split_language(language)[1]
    if (tongue == "en" and region in ("", "CA", "ZA")) or (tongue, region) == ("es", "US"):
        return None
    if tongue == "en":
        return "MDY" if region in ("US", "PH", "PR") else "DMY"
    table = _table(tongue)
    order = table.get("locale_specific", {}).get(f"{tongue}-{region}", {}).get("date_order", table.get("date_order"))
    return order if order in ORDERS else None


def relative_phrases(text: str, language: str | None) -> list[str]:
    """Phrases such as "3 days ago". A word such as "today" counts only alone, or with a label or a time."""
    counted, named = _relative_patterns(_tongue(language))
    if alone := named.fullmatch(text):
        return [alone[1]]
    return counted.findall(re.sub(r"\b(?:an?|one) (?=\w+ ago\b)", "1 ", text))


@lru_cache(maxsize=1024)
def relative_moment(phrase: str, language: str | None, now: datetime) -> datetime | None:
    """When a relative phrase was, on the clock of `now`."""
    from dateparser.date import DateDataParser

    tongue = _tongue(language)
    settings = {"RELATIVE_BASE": now.replace(tzinfo=None), "PARSERS": ["relative-time"], "TIMEZONE": "UTC"}
    parser = DateDataParser(languages=[tongue, "en"] if _table(tongue) else ["en"], settings=settings)
    moment: datetime | None = parser.get_date_data(phrase).date_obj
    return moment and moment.replace(tzinfo=now.tzinfo, microsecond=0)


@lru_cache(maxsize=256)
def _tongue(language: str | None) -> str:
    tongue = split_language(language)[0]
    return _RENAMED.get(tongue, tongue) if re.fullmatch("[a-z]{2,3}", tongue) else ""


@cache
def _table(tongue: str) -> dict[str, Any]:
    try:
        return dict(import_module(f"dateparser.data.date_translation_data.{tongue}").info) if tongue else {}
    except ModuleNotFoundError:
        return {}


@cache
def _month_names(tongue: str) -> dict[str, int]:
    names: dict[str, int] = {}
    for source in (*_WIDESPREAD, tongue):
        table = _table(source)
        for kind in (table, *table.get("locale_specific", {}).values()):
            for number, month in enumerate(_MONTHS, 1):
                spellings = (folded(name).rstrip(".") for name in kind.get(month, ()))
                names |= {name: number for name in spellings if source == tongue or len(name) > 3 or number == 5}
    return names


@cache
def _relative_patterns(tongue: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    endings: dict[str, set[str]] = defaultdict(set, {"": {r"\+? ?(?:hrs|mins|secs|wks) ago"}})
    words = {"just now"}
    for table in (_table("en"), _table(tongue)):
        for patterns in table.get("relative-type-regex", {}).values():
            for before, amount, after in (pattern.partition(_AMOUNT) for pattern in patterns):
                if amount and "(" not in before + after:
                    endings[before].add(after)
        for meaning, names in table.get("relative-type", {}).items():
            if re.fullmatch(r"\d day ago|in \d day", meaning):
                words.update(re.escape(folded(name)) for name in names)
    counted = "|".join(
        rf"{before}\d{{1,3}}(?:{'|'.join(sorted(after, key=len, reverse=True))})" for before, after in endings.items()
    )
    clock = r"(?:,? ?(?:\w{1,3} ){0,2}\d\d?(?:[:.h]\d\d| ?[ap]\.?m).{0,12})?"
    return (
        re.compile(rf"(?<![a-z\d.,])(?:{counted})(?![a-z])"),
        re.compile(rf"{_LABEL}({'|'.join(sorted(words))}){clock}"),
    )
