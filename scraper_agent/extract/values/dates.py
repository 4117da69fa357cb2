"""Finding the dates in a text, in any of their spellings."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from scraper_agent.extract.values.calendars import ORDERS, Order, month_number, weekday_number
from scraper_agent.extract.values.clocks import without_clock
from scraper_agent.extract.values.text import ADDRESS, SUPERSCRIPT_MARK, fold_case, normalise
from scraper_agent.lazy_regex import lazy_regex

LONGEST = 160
LONGEST_PARTIAL = 60
"""For a text whose date is relative, or has no year."""
LEAP_YEAR = "2000"
"""Stands in for a year that is not written."""

_DIGIT = lazy_regex(r"\d")
_MAYBE_DATE = lazy_regex(r"\d{4}|\d[-./]\w+[-./]\d\d|[令平]")
_COMPACT = lazy_regex(r"^((?:19|20)\d\d)(\d\d)(\d\d)(?:t?(\d\d)(\d\d)(\d\d)|$)")
_ERA = lazy_regex(r"(令和|平成) ?(\d\d?|元)(?= ?年)")
_YEAR = r"(?P<year>(?:1[5-9]|2[01])\d\d)(?!\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|o|°)?"
_NAME = r"(?P<name>[^\W\d_][^\s\d.,/-]{1,14})"
_SPELLINGS = [
    lazy_regex(pattern)
    for pattern in (
        rf"(?<!\d){_YEAR}(?P<gap>[-/.]) ?(?P<month>\d\d?)(?P=gap) ?(?P<day>\d\d?)(?!\d)",
        rf"(?<!\d){_YEAR} ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日일号]?",
        rf"(?<![\d:]){_DAY}[ ./-]{{0,2}}(?:(?:de|of|day of) )?{_NAME}[ .,/-]{{0,3}}(?:del? )?{_YEAR}",
        rf"(?<!\w){_NAME}[ ./-]{{0,2}}{_DAY}[ ,./-]{{1,3}}{_YEAR}",
        rf"(?<!\d){_YEAR}[ .,/-]{{1,2}}{_NAME}[ ./-]{{1,2}}{_DAY}(?![\d:])",
        rf"(?<!\d){_DAY}[-/]{_NAME}[-/](?P<year>\d\d)(?!\d)",
        rf"(?<!\w){_NAME} {_DAY}(?= \d\d:\d\d:\d\d (?:[a-z]{{3,4}} |[+-]\d{{4}} )?{_YEAR})",
    )
]
_NUMERIC = lazy_regex(r"(?<![\w./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?((?:1[5-9]|2[01])\d\d|\d\d)(?![-/.]?\d)")
_YEARLESS = [
    lazy_regex(pattern)
    for pattern in (
        r"(?<!\d)(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日일号]",
        rf"(?<![\w:.,/-]){_DAY}[ ./-]{{0,2}}(?:(?:de|of) )?{_NAME}",
        rf"(?<!\w){_NAME}[ ./-]{{0,2}}{_DAY}(?![\w:])",
    )
]
_YEARLESS_NUMERIC = lazy_regex(r"(?<![\w:.,/-])(\d\d?)(?:\. ?(\d\d?)\.|/(\d\d?))(?![\w/])")
_RANGE_START = lazy_regex(
    r"(?<![\d:.])\d\d?(?:st|nd|rd|th|\.)?(?: ([^\W\d]+)\.?)? ?(?:[-–—&]|to|and|bis|au|al) ?$",
)


@dataclass(frozen=True)
class FoundDates:
    """The dates in a text."""

    unambiguous: frozenset[date]
    """The dates that can be read in only one way."""
    numeric: tuple[dict[Order, date], ...]
    """For each date like 03/04/2026, the day that it means in each possible order."""
    dotted: bool
    """Whether the numeric dates are written with dots, in which case the month never comes first."""
    rest: str
    """The text without the dates."""
    yearless: bool = False
    """Whether the year is not written, and the dates are in `LEAP_YEAR`."""
    weekday: int | None = None
    """The weekday that is written with a date that has no year."""


def find_dates(raw: str, language: str | None) -> FoundDates | None:
    if len(raw) > LONGEST or not _MAYBE_DATE.search(raw) or ADDRESS.match(raw):
        return None
    return _parse_dates(raw, language)


def find_yearless(raw: str, language: str | None) -> FoundDates | None:
    """A day and a month, in a short text that has no other figures but a time of day."""
    return _parse_yearless(raw, language) if len(raw) <= LONGEST_PARTIAL and _DIGIT.search(raw) else None


def date_text(raw: str) -> str:
    return fold_case(normalise(raw.replace(SUPERSCRIPT_MARK, "")))


@lru_cache(maxsize=16384)
def _parse_dates(raw: str, language: str | None) -> FoundDates | None:
    text = _COMPACT.sub(
        lambda at: f"{at[1]}-{at[2]}-{at[3]} " + ":".join(filter(None, at.groups()[3:])), date_text(raw)
    )
    text = _ERA.sub(lambda era: str((2018 if era[1] == "令和" else 1988) + int(era[2].replace("元", "1"))), text)
    unambiguous: set[date] = set()
    for spelling in _SPELLINGS:
        for found in reversed(list(spelling.finditer(text))):
            parts = found.groupdict()
            month = int(parts["month"]) if "month" in parts else month_number(parts["name"], language)
            if month and (day := _day(parts["year"], month, parts["day"])):
                if _ends_range(text[: found.start()], language):
                    unambiguous.add(date.min)  # stands for the range's first day, which is not spelled out
                unambiguous.add(day)
                text = f"{text[: found.start()]}|{text[found.end() :]}"
    numeric = [(found[2], readings) for found in _NUMERIC.finditer(text) if (readings := _orders(found))]
    if not unambiguous and not numeric:
        return None
    dotted = all(gap == "." for gap, _ in numeric)
    return FoundDates(
        frozenset(unambiguous), tuple(readings for _, readings in numeric), dotted, _NUMERIC.sub("|", text)
    )


@lru_cache(maxsize=16384)
def _parse_yearless(raw: str, language: str | None) -> FoundDates | None:
    text = date_text(raw)
    for found in (found for spelling in (*_YEARLESS, _YEARLESS_NUMERIC) for found in spelling.finditer(text)):
        rest = f"{text[: found.start()]}|{text[found.end() :]}"
        if _DIGIT.search(without_clock(rest)) or rest.count(" ") > 6:
            continue
        weekday = _weekday(rest, language)
        if parts := found.groupdict():
            month = int(parts["month"]) if "month" in parts else month_number(parts["name"], language)
            if month and (day := _day(LEAP_YEAR, month, parts["day"])):
                return FoundDates(frozenset({day}), (), False, rest, True, weekday)
        elif found[2] or len(found[0]) == 5 or weekday is not None:  # 4/5 alone is more often a rating
            first, second = found[1], found[2] or found[3]
            days = _day(LEAP_YEAR, int(second), first), *[_day(LEAP_YEAR, int(first), second)] * 2
            if readings := {order: day for order, day in zip(ORDERS, days, strict=True) if day}:
                return FoundDates(frozenset(), (readings,), bool(found[2]), rest, True, weekday)
    return None


def _weekday(rest: str, language: str | None) -> int | None:
    """Names of one or two letters are also other words, so they count only first in the text."""
    words = re.findall(r"[^\s\d.,:|()]+", rest)
    days = {weekday_number(word, language) for place, word in enumerate(words) if len(word) > 2 or not place} - {None}
    return days.pop() if len(days) == 1 else None


def _ends_range(before: str, language: str | None) -> bool:
    """Whether the text before a date is like "3-" or "28 April to"."""
    start = _RANGE_START.search(before)
    if start is None:
        return False
    if start[1]:
        return month_number(start[1], language) is not None
    lead = before[: start.start()].split()
    return not start[0].endswith("- ") or not lead or month_number(lead[-1].rstrip("."), language) is not None


def _orders(found: re.Match[str]) -> dict[Order, date]:
    first, gap, second, last = found.groups()
    if gap == "." and len(last) == 2 and len(first + second) < 4:
        return {}  # more likely a version number
    days = (
        _day(last, int(second), first),
        _day(last, int(first), second),
        _day(first, int(second), last) if len(first) == len(last) else None,
    )
    return {order: day for order, day in zip(ORDERS, days, strict=True) if day}


def _day(year: str, month: int, day: str) -> date | None:
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900  # the POSIX rule
    try:
        return date(century + int(year), month, int(day))
    except ValueError:
        return None
