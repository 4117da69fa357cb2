from datetime import UTC, datetime, timedelta

import pytest

from scraper_agent.fleet.timetable import describe_schedule, first_run, next_run
from scraper_agent.target.timing import Schedule


def schedule(text):
    return Schedule.model_validate(text).model_dump()


def ticks(text, start, count):
    now, found = datetime.fromisoformat(start).replace(tzinfo=UTC), []
    for _ in range(count):
        now = next_run(schedule(f"TZ=Europe/Berlin {text}"), now)
        found.append(f"{now:%d %H:%M}")
    return found


@pytest.mark.parametrize(
    ("line", "start", "expected"),
    [
        ("0 6 * * *", "2026-03-27T12:00", ["28 05:00", "29 04:00"]),
        ("30 2 * * *", "2026-10-24T12:00", ["25 00:30", "26 01:30"]),  # 02:30 comes twice
        ("30 2 * * *", "2026-10-25T01:10", ["26 01:30"]),  # asked during the repeated hour
        ("30 2 * * *", "2026-03-28T12:00", ["29 01:30", "30 00:30"]),  # 02:30 never comes
        ("30 2,3 * * *", "2026-03-28T12:00", ["29 01:30", "30 00:30"]),
        ("0 * * * *", "2026-10-24T23:30", ["25 00:00", "25 01:00", "25 02:00", "25 03:00"]),
        ("*/30 * * * *", "2026-03-29T00:10", ["29 00:30", "29 01:00", "29 01:30"]),
        ("@daily", "2026-10-24T12:00", ["24 22:00", "25 23:00"]),
    ],
)
def test_cron_through_clock_changes(line, start, expected):
    assert ticks(line, start, len(expected)) == expected


def test_an_interval_starts_at_once_keeps_its_rhythm_and_collapses_what_it_missed():
    every, now, interval = schedule("every 7m"), datetime(2026, 1, 1, tzinfo=UTC), timedelta(minutes=7)
    assert first_run(every, now) == now < first_run(schedule("0 6 * * *"), now)
    assert next_run(every, now + timedelta(seconds=3), now) == now + interval
    assert next_run(every, now, now - timedelta(days=3)) == now + interval
    assert (describe_schedule(every), first_run(None, now)) == ("every 7m", None)
