"""Whether a page's text could be a user's example, however either is spelled."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any
from urllib.parse import unquote, urlsplit

from scraper_agent.extract.values.booleans import find_boolean
from scraper_agent.extract.values.calendars import ORDERS
from scraper_agent.extract.values.dates import find_dates, find_yearless
from scraper_agent.extract.values.links import read_link
from scraper_agent.extract.values.moments import DateContext, interval_in, lacks_direction, lacks_year, read_moment
from scraper_agent.extract.values.numbers import FoundNumber, find_number
from scraper_agent.extract.values.text import SUPERSCRIPT_MARK, Unreadable, fold_case
from scraper_agent.extract.values.years import Period
from scraper_agent.extract.values.zones import TARGET_ZONE, is_at, zones_named
from scraper_agent.page.node import squeeze
from scraper_agent.plan import Notation
from scraper_agent.target.shape import Kind

# Between digits, punctuation matters: 1.5 is not 15. Combining marks are letters in many scripts, so they stay.
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[\W_]+(?=\d)")
_NOISE = re.compile(r"[^\w\0\u0300-\u036f\u0900-\u0eff]+|_")
_ABSOLUTE = re.compile(r"\s*(?:[a-z][a-z0-9+.-]*:|//)", re.I)
EXAMPLE_AGE = timedelta(hours=1)
"""How long before the run a user may have worked out what "5 min" stood for."""


def same_value(
    raw: str,
    example: Any,
    kind: Kind,
    *,
    language: str | None,
    base_url: str,
    now: datetime,
    timezone: str | None = None,
) -> bool:
    """Whether `raw` is `example` in some notation. A date with no year is the example in any year."""
    if example is None or kind == "object":
        return False
    if kind in ("number", "integer"):
        number = find_number(raw)
        if isinstance(number, str):
            return False
        wanted = example_numbers(example)
        return any(number.may_be(value, wanted, whole=kind == "integer") for value in number.readings.values())
    if kind == "boolean":
        truth = find_boolean(raw)
        return truth is not None and truth == find_boolean(str(example))
    if kind in ("date", "datetime"):
        context, timed = DateContext(now, zones_named([TARGET_ZONE], timezone)), kind == "datetime"
        for moment in example_moments(example, language, context, timed):
            periods = (Period(moment.year, moment.month),)
            readings = _moments(raw, language, replace(context, periods=periods), timed)
            if any(is_same_moment(raw, seen, moment, language, timezone, timed) for seen in readings):
                return True
        return False
    return _same_link(raw, str(example), base_url) if kind == "link" else _same_text(raw, str(example))


def example_numbers(example: Any) -> set[float]:
    """The numbers that an example may mean: it may be text, copied from the page."""
    if isinstance(example, int | float | Decimal):
        return {float(example)}
    number = find_number(str(example))
    return set(map(float, number.readings.values())) if isinstance(number, FoundNumber) else set()


def example_days(example: Any, language: str | None) -> set[date]:
    """The days that an example may mean, unless it is relative."""
    dates = find_dates(str(example), language)
    return {*dates.unambiguous, *(day for days in dates.numeric for day in days.values())} if dates else set()


def example_moments(example: Any, language: str | None, context: DateContext, timed: bool) -> list[datetime]:
    """The moments that an example may mean. One that was copied without a year or a direction means none."""
    text = str(example)
    is_partial = lacks_year(text, language) or lacks_direction(text, language)
    return [] if is_partial else _moments(text, language, context, timed)


def is_same_moment(
    raw: str, seen: datetime, wanted: datetime, language: str | None, timezone: str | None, timed: bool
) -> bool:
    """Whether `seen`, a reading of `raw`, is what an example gives, as nearly as `raw` can say."""
    if not timed:
        return seen.date() == wanted.date()
    if seen.tzinfo and (interval := interval_in(raw, language)):
        return abs(seen - wanted.replace(tzinfo=wanted.tzinfo or seen.tzinfo)) <= interval.precision + EXAMPLE_AGE
    if not wanted.second:
        seen = seen.replace(second=0)
    if seen.tzinfo and wanted.tzinfo:
        return seen == wanted
    if timezone and wanted.tzinfo and is_at(seen, timezone, wanted):
        return True
    return seen.replace(tzinfo=None) == wanted.replace(tzinfo=None)


@lru_cache(maxsize=256)
def _notation(order: Any, direction: Any, language: str | None) -> Notation:
    return Notation(date_order=order, direction=direction, language=language, year="heading")


def _moments(raw: str, language: str | None, context: DateContext, timed: bool) -> list[datetime]:
    dates, moments = find_dates(raw, language) or find_yearless(raw, language), []
    for order in ORDERS if dates and dates.numeric else (None,):
        for direction in ("past", "future") if not dates and lacks_direction(raw, language) else (None,):
            try:
                moment = read_moment(raw, _notation(order, direction, language), context, timed=timed)
            except Unreadable:
                continue
            moments.append(moment.replace(microsecond=0))
    return moments


def _same_text(raw: str, example: str) -> bool:
    if len(raw) > 3 * len(example) + 40:
        return False
    letters = _letters(example)
    return _letters(raw) == letters if letters else raw.replace(SUPERSCRIPT_MARK, "").split() == example.split()


@lru_cache(maxsize=32768)
def _letters(text: str) -> str:
    return _NOISE.sub("", _BETWEEN_DIGITS.sub("\0", fold_case(text.replace(SUPERSCRIPT_MARK, ""))))


def _same_link(raw: str, example: str, base_url: str) -> bool:
    wanted = _address(example, base_url)
    if wanted is None:
        return False
    last_segment = wanted[1].partition("?")[0].rpartition("/")[2]
    if last_segment not in squeeze(unquote(raw.replace(SUPERSCRIPT_MARK, ""))) and not raw.lstrip(
        " " + SUPERSCRIPT_MARK
    ).startswith(("?", "#", ".")):
        return False
    seen = _address(raw, base_url)
    if seen is None or seen[1] != wanted[1] or (wanted[2] and seen[2] != wanted[2]):
        return False
    # A saved or mirrored page is served from another host than the one that its examples were copied from.
    return seen[0] == wanted[0] or not (_ABSOLUTE.match(raw) and _ABSOLUTE.match(example))


@lru_cache(maxsize=8192)
def _address(text: str, base_url: str) -> tuple[str, str, str] | None:
    """A link's host, its path with its query, and its fragment."""
    try:
        parts = urlsplit(read_link(text, base_url))
    except (Unreadable, ValueError):
        return None
    query = f"?{parts.query}" if parts.query else ""
    return parts.netloc.removeprefix("www."), squeeze(unquote(parts.path.rstrip("/") + query)), parts.fragment
