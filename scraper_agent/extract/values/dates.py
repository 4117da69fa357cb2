"""Dates and date-times.

A date is the day as written, whatever its zone. A date-time must have an offset to be valid, so one that names no
zone keeps its clock time and gets `+00:00`, and one that names no time is at midnight. A date with no year is refused.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from functools import lru_cache

from scraper_agent.extract.values.calendars import (
    ORDERS,
    Order,
    month_number,
    order_of,
    relative_moment,
    relative_phrases,
)
from scraper_agent.extract.values.clocks import read_clock
from scraper_agent.extract.values.text import ADDRESS, SUPERSCRIPT_MARK, Unreadable, fold_case, normalise
from scraper_agent.plan import Notation

LONGEST = 160
LONGEST_RELATIVE = 60

_DIGIT = re.compile(r"\d")
_MAYBE_DATE = re.compile(r"\d{4}|\d[-./]\w+[-./]\d\d|[令平]")
_RFC_3339 = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)", re.A)
_EPOCH = re.compile(r"(1\d{9}|2[01]\d{8})(?:\d{3}|\.\d+)?")
_COMPACT = re.compile(r"^((?:19|20)\d\d)(\d\d)(\d\d)(?:t?(\d\d)(\d\d)(\d\d)|$)")
_ERA = re.compile(r"(令和|平成) ?(\d\d?|元)(?= ?年)")
_YEAR = r"(?P<year>(?:1[5-9]|2[01])\d\d)(?!\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|o|°)?"
_NAME = r"(?P<name>[^\W\d_][^\s\d.,/-]{1,14})"
_SPELLINGS = [
    re.compile(pattern)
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
_NUMERIC = re.compile(r"(?<![\w./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?((?:1[5-9]|2[01])\d\d|\d\d)(?![-/.]?\d)")
_RANGE_START = re.compile(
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


def read_date(raw: str, notation: Notation, now: datetime) -> str:
    return _moment(raw, notation, now, timed=False).date().isoformat()


def read_datetime(raw: str, notation: Notation, now: datetime) -> str:
    moment = read_moment(raw, notation, now)
    if _RFC_3339.fullmatch(raw):
        return raw
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).isoformat()


def read_moment(raw: str, notation: Notation, now: datetime) -> datetime:
    """The date and time in a text, with a zone only if the text implies one."""
    return _moment(raw, notation, now, timed=True)


def find_dates(raw: str, language: str | None) -> FoundDates | None:
    if len(raw) > LONGEST or not _MAYBE_DATE.search(raw) or ADDRESS.match(raw):
        return None
    return _parse_dates(raw, language)


def _moment(raw: str, notation: Notation, now: datetime, *, timed: bool) -> datetime:
    if epoch := _EPOCH.fullmatch(raw.strip()):
        return datetime.fromtimestamp(int(epoch[1]), UTC)
    dates = find_dates(raw, notation.language)
    if dates is None:
        return _relative(raw, notation.language, now, timed)
    days = dates.unambiguous | {_choose(raw, readings, dates.dotted, notation) for readings in dates.numeric}
    if len(days) > 1:
        raise Unreadable(raw, "holds several dates")
    clock = read_clock(raw, dates.rest, notation.language) if timed else None
    return datetime.combine(next(iter(days)), clock or time())


def _relative(raw: str, language: str | None, now: datetime, timed: bool) -> datetime:
    if len(raw) > LONGEST_RELATIVE:
        raise Unreadable(raw, "is not a date")
    text, phrases = _phrases(raw, language)
    if len(phrases) > 1:
        raise Unreadable(raw, "holds several dates")
    moment = relative_moment(phrases[0], language, now) if phrases else None
    if moment is None:
        raise Unreadable(raw, "is not a date with a day, a month and a year")
    clock = read_clock(raw, text.replace(phrases[0], "|"), language) if timed else None
    return moment if clock is None else datetime.combine(moment.date(), clock)


@lru_cache(maxsize=16384)
def _phrases(raw: str, language: str | None) -> tuple[str, list[str]]:
    text = _normalised(raw)
    possible = _DIGIT.search(text) or text.endswith(" ago") or text.count(" ") < 4
    return text, list(dict.fromkeys(relative_phrases(text, language))) if possible else []


def _choose(raw: str, readings: dict[Order, date], dotted: bool, notation: Notation) -> date:
    if notation.date_order:
        if notation.date_order not in readings:
            raise Unreadable(raw, f"is not a date in the order {notation.date_order}, as this site's were")
        return readings[notation.date_order]
    usual = order_of(notation.language)
    if usual in readings:
        return readings[usual]
    if dotted and "DMY" in readings:
        return readings["DMY"]
    # A two-digit year comes first only where the language or an example says so.
    days = {day for order, day in readings.items() if order != "YMD"} or set(readings.values())
    if len(days) > 1:
        either = " or ".join(sorted(day.isoformat() for day in days))
        raise Unreadable(raw, f"could be {either}; an example with such a date would settle it")
    return days.pop()


def _normalised(raw: str) -> str:
    return fold_case(normalise(raw.replace(SUPERSCRIPT_MARK, "")))


@lru_cache(maxsize=16384)
def _parse_dates(raw: str, language: str | None) -> FoundDates | None:
    text = _COMPACT.sub(
        lambda at: f"{at[1]}-{at[2]}-{at[3]} " + ":".join(filter(None, at.groups()[3:])), _normalised(raw)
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
