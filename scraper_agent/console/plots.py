"""A target's recent runs, laid out as bars and as a grid of field coverage, and a record's numbers as lines."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from scraper_agent.console.target_detail import RunView
from scraper_agent.target.shape import Field, Record

FEWEST_SLOTS = 12


@dataclass(frozen=True)
class Bar:
    """One run's bar. Lengths are percentages of the plot, so that it fits any width without stretching its text."""

    run: RunView
    left: float
    width: float
    height: float


@dataclass(frozen=True)
class Plot:
    """The chart of a target's recent runs."""

    top: int
    """The number of records at the top of the axis."""
    bars: list[Bar]
    """Oldest first."""
    coverage: dict[str, float | None]
    """For each field in any of the runs: the share of records that had it in the last verified run."""


def plot_of(runs: list[RunView]) -> Plot:
    """Lays out `runs`, which are given newest first."""
    top = _round_up(max((run.summary["records"] for run in runs), default=0))
    slot = 100 / max(FEWEST_SLOTS, len(runs))
    bars = [
        Bar(
            run,
            round(100 - (place + 0.9) * slot, 2),
            round(0.8 * slot, 2),
            round(100 * run.summary["records"] / top, 2),
        )
        for place, run in enumerate(runs)
    ]
    latest = next((run.coverage for run in runs if run.coverage), {})
    return Plot(top, bars[::-1], {name: latest.get(name) for run in runs for name in run.coverage})


@dataclass(frozen=True)
class HistoryLine:
    """One number's history. Positions are percentages, from the top left."""

    field: str
    low: float
    high: float
    points: list[tuple[float, float, datetime, float]]
    """Each with its time and its value."""


def lines_of(fields: Sequence[Field], history: Sequence[tuple[datetime, Record]]) -> list[HistoryLine]:
    """A line for each field that holds numbers. `history` is given oldest first."""
    start, lines = history[0][0], []
    span = (history[-1][0] - start).total_seconds()
    for field in fields:
        known = [(time, value) for time, record in history if type(value := field.of(record)) in (int, float)]
        if known:
            low, high = min(value for _, value in known), max(value for _, value in known)
            xs = (100 * (time - start).total_seconds() / span if span > 0 else 100 for time, _ in known)
            ys = (100 * (high - value) / (high - low) if high > low else 50 for _, value in known)
            points = [(round(x, 2), round(y, 2), *one) for x, y, one in zip(xs, ys, known, strict=True)]
            lines.append(HistoryLine(field.name, low, high, points))
    return lines


def _round_up(count: int) -> int:
    """Rounds up to an even, round number, so that the middle of the axis is a whole number too."""
    step = max(2, 10 ** int(math.log10(max(count, 1))) // 5)
    return max(1, math.ceil(count / step)) * step
