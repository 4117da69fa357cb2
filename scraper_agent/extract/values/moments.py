"""Reading a text as a date or a date-time.

A date is the day as written, whatever its zone. A date-time must have an offset to be valid, so one that names no
zone is put in the page's zone, or else gets `+00:00`, and one that names no time is at midnight.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timezone
from functools import lru_cache
from zoneinfo import ZoneInfo

from scraper_agent.extract.values.calendars import Order, order_of, relative_moment, relative_phrases
from scraper_agent.extract.values.clocks import abbreviations, read_clock
from scraper_agent.extract.values.dates import LONGEST_PARTIAL, date_text, find_dates, find_yearless
from scraper_agent.extract.values.short_dates import Interval, find_interval
from scraper_agent.extract.values.text import Unreadable
from scraper_agent.extract.values.years import Period, with_year
from scraper_agent.extract.values.zones import in_zone
from scraper_agent.lazy_regex import lazy_regex
from scraper_agent.plan import Notation

_DIGIT = lazy_regex(r"\d")
_RFC_3339 = lazy_regex(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)", re.A)
_EPOCH = lazy_regex(r"(1\d{9}|2[01]\d{8})(?:\d{3}|\.\d+)?")


@dataclass(frozen=True)
class DateContext:
    """What a date needs that its text may leave out."""

    now: datetime
    zones: Sequence[ZoneInfo] = ()
    """Those that the page's clocks may be in."""
    periods: Sequence[Period] = ()
    """Those that the heading above it names."""

    @property
    def local_now(self) -> datetime:
        """With a fixed offset, so that "3 hours ago" is three hours also on the night when the clocks change."""
        offset = self.now.astimezone(self.zones[0]).utcoffset() if self.zones else None
        return self.now if offset is None else self.now.astimezone(timezone(offset))


def read_date(raw: str, notation: Notation, context: DateContext) -> str:
    return read_moment(raw, notation, context, timed=False).date().isoformat()


def read_datetime(raw: str, notation: Notation, context: DateContext) -> str:
    moment = read_moment(raw, notation, context)
    if _RFC_3339.fullmatch(raw):
        return raw
    return (moment if moment.tzinfo else in_zone(raw, moment, context.zones)).isoformat()


def read_moment(raw: str, notation: Notation, context: DateContext, *, timed: bool = True) -> datetime:
    """The date and time in a text, with a zone only if the text implies one."""
    if epoch := _EPOCH.fullmatch(raw.strip()):
        return datetime.fromtimestamp(int(epoch[1]), UTC)
    dates = find_dates(raw, notation.language) or find_yearless(raw, notation.language)
    if dates is None:
        return _relative(raw, notation, context, timed)
    days = dates.unambiguous | {_choose(raw, readings, dates.dotted, notation) for readings in dates.numeric}
    if len(days) > 1:
        raise Unreadable(raw, "holds several dates")
    (day,) = days
    if dates.yearless:
        day = with_year(raw, day, dates.weekday, notation.year, context.local_now.date(), context.periods)
    clock = _clock(raw, dates.rest, notation, context) if timed else None
    return datetime.combine(day, clock or time())


def interval_in(raw: str, language: str | None) -> Interval | None:
    return find_interval(date_text(raw), language) if len(raw) <= LONGEST_PARTIAL and _DIGIT.search(raw) else None


def lacks_year(raw: str, language: str | None) -> bool:
    return find_dates(raw, language) is None and find_yearless(raw, language) is not None


def lacks_direction(raw: str, language: str | None) -> bool:
    """Whether it is like "2d", which may be past, to come, or no date at all."""
    return (interval := interval_in(raw, language)) is not None and interval.direction is None


def _clock(raw: str, text: str, notation: Notation, context: DateContext) -> time | None:
    local = abbreviations(context.zones[0], context.now.year) if len(context.zones) == 1 else {}
    return read_clock(raw, text, notation.language, local)


def _relative(raw: str, notation: Notation, context: DateContext, timed: bool) -> datetime:
    if len(raw) > LONGEST_PARTIAL:
        raise Unreadable(raw, "is not a date")
    language = notation.language
    text, phrases = _phrases(raw, language)
    interval = interval_in(raw, language)
    if interval and (interval.direction or not phrases):
        if (direction := interval.direction or notation.direction) is None:
            raise Unreadable(raw, "could be past, to come, or a length of time; an example would settle it")
        text, phrases, language = "", [interval.phrase(direction)], "en"
    if len(phrases) > 1:
        raise Unreadable(raw, "holds several dates")
    moment = relative_moment(phrases[0], language, context.local_now) if phrases else None
    if moment is None:
        raise Unreadable(raw, "is not a date with a day, a month and a year")
    if timed and (clock := _clock(raw, text.replace(phrases[0], "|"), notation, context)):
        return datetime.combine(moment.date(), clock)
    return moment.astimezone(context.zones[0]) if context.zones and timed else moment


@lru_cache(maxsize=16384)
def _phrases(raw: str, language: str | None) -> tuple[str, list[str]]:
    text = date_text(raw)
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
