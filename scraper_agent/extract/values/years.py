"""Finding the year of a date that is written without one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from scraper_agent.extract.values.text import Unreadable
from scraper_agent.plan import YearSource

WINDOWS: dict[YearSource, tuple[int, int]] = {
    "weekday": (-730, 730),  # a date falls on the same weekday again after five years at the earliest
    "past": (-330, 2),
    "future": (-14, 300),
    "near": (-64, 34),  # where `past` and `future` do not give different years
    "around": (-150, 150),
}
"""How many days from today a date may be, under each rule."""


@dataclass(frozen=True)
class Period:
    """A year or a month that a heading names."""

    year: int
    month: int | None = None


def with_year(
    raw: str, day: date, weekday: int | None, source: YearSource | None, today: date, periods: Sequence[Period]
) -> date:
    """`day` in the one year that the rule allows, and in which it falls on `weekday` if there is one."""
    if source is None or (source == "weekday" and weekday is None):
        raise Unreadable(raw, "has no year; an example with such a date would settle it")
    if source == "heading":
        days = {one for period in periods for one in _within(day, period)}
        reason = "has no year, and no heading above it gives one that fits"
    else:
        earliest, latest = WINDOWS[source]
        days = {one for one in _around(day, today.year, 2) if earliest <= (one - today).days <= latest}
        reason = "has no year, and is too far from today to tell which; an example with such a date may settle it"
    fitting = [one for one in days if weekday in (None, one.weekday())]
    if len(fitting) != 1:
        raise Unreadable(raw, "has no year, and its weekday does not fit" if days and not fitting else reason)
    return fitting[0]


def _within(day: date, period: Period) -> list[date]:
    """A month's list may run into the month before or after it, as a calendar's weeks do."""
    if period.month is None:
        return _around(day, period.year, 0)
    months = 12 * period.year + period.month
    return [one for one in _around(day, period.year, 1) if abs(12 * one.year + one.month - months) <= 1]


def _around(day: date, year: int, reach: int) -> list[date]:
    days = []
    for other in range(year - reach, year + reach + 1):
        try:
            days.append(day.replace(year=other))
        except ValueError:
            continue  # 29 February
    return days
