"""The times that a cron line names. croniter finds them, corrected where it differs from Vixie cron."""

from __future__ import annotations

import random
import re
from datetime import datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from croniter import croniter

_RANGE = re.compile(r"\b(\w+)-(\w+)(?:/\d+)?")
_RANDOM = re.compile(r"\bR(?:\((\d+)-(\d+)\))?(?:/(\d+))?(?!\w)", re.I)
_RANDOM_RANGES = ((0, 59), (0, 23), (1, 28), (1, 12), (0, 6))
"""What a bare `R` stands for in each field. Every month has those days."""
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_NUMBERS = {name: str(number) for names in (enumerate(_MONTHS, 1), enumerate(_WEEKDAYS)) for number, name in names}


def ticks(line: str, after: datetime) -> croniter:
    """The line's times. If its day or its weekday starts with `*`, both must match; otherwise either may."""
    from croniter import croniter

    return croniter(_RANGE.sub(_single_value, line), after, implement_cron_bug=True)


def with_random_values_drawn(line: str, seed: str) -> str:
    """The line with a value in place of each `R`. The same seed always draws the same."""
    draw = random.Random(seed).random  # its only method whose results no release of Python may change

    def drawn(field: str, usual: tuple[int, int]) -> str:
        def value(found: re.Match[str]) -> str:
            low, high = (int(found[1]), int(found[2])) if found[1] else usual
            first = low + int(draw() * min(high - low + 1, int(found[3] or high + 1)))
            return f"{first}-{high}/{found[3]}" if found[3] else str(first)

        return _RANDOM.sub(value, field)

    return " ".join(map(drawn, line.split(), _RANDOM_RANGES))


def _single_value(span: re.Match[str]) -> str:
    """croniter takes a range of one value, such as 5-5, for all values."""
    first, last = (_NUMBERS.get(end.lower(), end).lstrip("0") for end in span.groups())
    return span[1] if first == last else span[0]
