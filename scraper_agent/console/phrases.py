"""Wording that the pages and `scrape status` share."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from scraper_agent.console.overview import TargetStatus
from scraper_agent.printable import counted

UNITS = (("day", 86_400, 2), ("h", 3_600, 1), ("min", 60, 1), ("s", 1, 2))
"""Each with its length, and the fewest that it is used for."""
NAMED_AFTER_SECONDS = 12 * 3_600
STATE_NAMES = {"approval": "needs approval", "broken": "broken file", "invalid": "broken file", "gone": "file gone"}


def headline(attention_count: int) -> str:
    return (
        f"{counted(attention_count, 'target')} need{'s' * (attention_count == 1)} you"
        if attention_count
        else "Nothing needs you"
    )


def relative(time: datetime | None) -> str:
    """As in "3 min ago" or "in 2 h", or for a time further ahead, "Sat 2 Jan, 06:00 UTC"."""
    if time is None:
        return ""
    seconds = (time - datetime.now(UTC)).total_seconds()
    if seconds > NAMED_AFTER_SECONDS:
        utc = time.astimezone(UTC)
        return f"{utc:%a} {utc.day} {utc:%b, %H:%M} UTC"
    for unit, length, fewest in UNITS:
        if (number := int(abs(seconds) + 0.5) // length) >= fewest:
            span = counted(number, unit) if unit == "day" else f"{number} {unit}"
            return f"in {span}" if seconds > 0 else f"{span} ago"
    return "just now"


def state_name(state: str) -> str:
    return STATE_NAMES.get(state, state)


def run_state(summary: Mapping[str, Any]) -> str:
    """A run's status, or `approval` if it left a repair to approve, so that it reads as its target did."""
    return "approval" if (summary.get("failure") or {}).get("kind") in ("doubt", "approval") else summary["status"]


def next_step(target: TargetStatus) -> str:
    """The text of the "Next run" column, such as "running", "paused" or "in 3 min"."""
    if target.activity != "idle":
        return target.activity
    if target.paused:
        return "paused"
    if target.next_run_at:
        return relative(target.next_run_at) if target.next_run_at > datetime.now(UTC) else "due"
    return "not served" if not target.served else "once fixed" if target.state == "broken" else "no schedule"
