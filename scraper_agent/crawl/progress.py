"""How far a run has got, for whoever is watching it."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from loguru import logger

from scraper_agent.printable import counted

Phase = Literal["learning", "reading", "healing", "publishing"]

LOG_SECONDS = 30.0
FEWEST_PAGES, LATEST_PAGES = 8, 200
"""How many pages an estimate needs, and how many it goes by."""


@dataclass(frozen=True)
class Progress:
    """Passed to the caller's callback whenever the run moves on."""

    phase: Phase
    detail: str
    """An address, or the correction being tried. It may hold text from a page."""
    pages_done: int
    pages: int
    records: int
    seconds_left: float | None = None
    """None while it cannot be estimated."""

    def __str__(self) -> str:
        left = "" if self.seconds_left is None else f", about {duration(self.seconds_left)} left"
        return f"{self.pages_done:,}/{self.pages:,} pages, {counted(self.records, 'record')}{left}"


class TimeEstimate:
    """Estimates the time left from the latest pages, so that a slow start or a repair soon stops counting."""

    def __init__(self) -> None:
        self._times: deque[float] = deque(maxlen=LATEST_PAGES)

    def note_page(self, now: float) -> None:
        self._times.append(now)

    def seconds_for(self, pages: int) -> float | None:
        times = self._times
        return pages * (times[-1] - times[0]) / (len(times) - 1) if len(times) >= FEWEST_PAGES else None


class ProgressLog:
    """Logs a long run's progress now and then, and warns once if the run will not finish in time."""

    def __init__(self, run_seconds: float, warn: Callable[[str], None], now: float) -> None:
        self._run_seconds, self._warn = run_seconds, warn
        self._started = self._logged = now
        self._has_warned = False

    def note(self, progress: Progress, now: float) -> None:
        if now - self._logged < LOG_SECONDS:
            return
        self._logged, left = now, progress.seconds_left
        facts = {"pages_done": progress.pages_done, "pages": progress.pages, "seconds_left": left and round(left)}
        logger.bind(**facts).info("Read {}", progress)
        if left and not self._has_warned and (needed := now - self._started + left) > self._run_seconds:
            self._has_warned = True
            limit = f"limits.run_seconds is {self._run_seconds:,.0f}"
            self._warn(f"At this pace the run takes about {needed:,.0f} s, but {limit}. Raise it, or split the target.")


def duration(seconds: float) -> str:
    """Such as "40 s", "12 min" or "2 h 5 min"."""
    if seconds < 90:
        return f"{math.ceil(seconds)} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
