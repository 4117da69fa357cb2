"""When a schedule next fires."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

from scraper_agent.target.cron import ticks

ScheduleSettings = Mapping[str, Any]
"""A target's `schedule`, as the roster holds it."""
CLOCK_NOISE, SMALL_STEP_BACK = timedelta(seconds=2), timedelta(hours=3)


def first_run(schedule: ScheduleSettings | None, now: datetime) -> datetime | None:
    """When a newly served target first runs: at once for an interval, and at the next tick for a cron line."""
    return now if schedule and schedule["every"] else next_run(schedule, now)


def next_run(schedule: ScheduleSettings | None, now: datetime, last: datetime | None = None) -> datetime | None:
    """The first tick after `now`. An interval counts from `last`, or from `now` if `last` is half an interval old."""
    if schedule is None:
        return None
    if not schedule["every"]:
        return _next_cron(schedule["cron"], ZoneInfo(schedule["timezone"]), now)
    interval = timedelta(seconds=schedule["every"])
    return (last if last and timedelta() <= now - last < interval / 2 else now) + interval


def latest_next_run(schedule: ScheduleSettings, now: datetime) -> datetime:
    """The latest that the next run can be due, unless the clock has gone back since it was set.

    As in cron, a small step back does not repeat a run at a fixed time.
    """
    is_fixed = not schedule["every"] and not schedule["cron"].split()[1].startswith("*")
    latest = next_run(schedule, now + (SMALL_STEP_BACK if is_fixed else CLOCK_NOISE))
    assert latest is not None
    return latest


def describe_schedule(schedule: ScheduleSettings | None) -> str | None:
    if schedule is None:
        return None
    if not (seconds := schedule["every"]):
        return f"{schedule['cron']} ({schedule['timezone']})"
    size, unit = next(((n, u) for n, u in ((86_400, "d"), (3600, "h"), (60, "m")) if seconds % n == 0), (1, "s"))
    return f"every {seconds / size:g}{unit}"


def schedule_in_words(schedule: ScheduleSettings | None) -> str | None:
    """As in "Every 15 minutes" or "At 06:00, Monday through Friday (UTC)"."""
    if schedule is None:
        return None
    if not (seconds := schedule["every"]):
        return _cron_in_words(schedule["cron"], schedule["timezone"])
    units = ((86_400, "day"), (3600, "hour"), (60, "minute"))
    size, unit = next(((size, unit) for size, unit in units if seconds % size == 0), (1, "second"))
    return f"Every {unit}" if seconds == size else f"Every {seconds / size:g} {unit}s"


@cache
def _cron_in_words(line: str, zone: str) -> str:
    from cron_descriptor import FormatError, Options, get_description

    try:
        words = get_description(line, Options(use_24hour_time_format=True, locale_code="en_US"))
    except FormatError:
        words = line
    _, hour, *days = line.split()
    daily = " every day" if hour.isdecimal() and days == ["*"] * 3 else ""
    return words if [hour, *days] == ["*"] * 4 else f"{words}{daily} ({zone})"


def _next_cron(line: str, zone: ZoneInfo, now: datetime) -> datetime:
    """The next tick of a cron line.

    Clock changes are treated as cron treats them: a fixed time runs once, and an hourly line follows real time.
    """
    if line.split()[1] in ("*", "*/1", "0-23"):
        return ticks(line, now.astimezone(zone)).get_next(datetime).astimezone(UTC)
    wall_clock = ticks(line, now.astimezone(zone).replace(tzinfo=None))
    while True:
        # A repeated time is taken as its first occurrence, and a skipped one as the same distance past the change.
        tick = wall_clock.get_next(datetime).replace(tzinfo=zone, fold=0).astimezone(UTC)
        if tick > now:
            return tick
