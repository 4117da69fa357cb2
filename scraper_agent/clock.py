"""Judging a stored time, which may lie in the future if the clock has since gone back."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta


def is_recent(moment: datetime, lifetime: timedelta) -> bool:
    """Whether less than `lifetime` has passed. A time in the future is of unknown age, so it is not recent."""
    return timedelta(0) <= datetime.now(UTC) - moment < lifetime
