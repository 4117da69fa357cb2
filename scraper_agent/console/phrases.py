"""Wording that the pages and `scrape status` share."""

from __future__ import annotations

from datetime import UTC, datetime

from scraper_agent.console.overview import TargetStatus
from scraper_agent.printable import counted

UNITS = (("day", 86_400), ("h", 3_600), ("min", 60), ("s", 1))


def headline(attention_count: int) -> str:
    return (
        f"{counted(attention_count, 'target')} need{'s' * (attention_count == 1)} you"
        if attention_count
        else "Nothing needs you"
    )


def relative(time: datetime | None) -> str:
    """As in "3 min ago" or "in 2 days"."""
    if time is None:
        return ""
    seconds = (time - datetime.now(UTC)).total_seconds()
    for unit, length in UNITS:
        if (number := int(abs(seconds) + 0.5) // length) and abs(seconds) >= 2:
            span = counted(number, unit) if unit == "day" else f"{number} {unit}"
            return f"in {span}" if seconds > 0 else f"{span} ago"
    return "just now"


def next_step(target: TargetStatus) -> str:
    """The text of the "Next run" column, such as "running", "paused" or "in 3 min"."""
    if target.activity != "idle":
        return target.activity
    if target.paused:
        return "paused"
    if target.next_run_at:
        return relative(target.next_run_at) if target.next_run_at > datetime.now(UTC) else "due"
    return "not served" if not target.served else "once fixed" if target.state == "broken" else "no schedule"
