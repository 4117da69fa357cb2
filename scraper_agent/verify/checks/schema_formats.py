"""Checking the formats that jsonschema silently skips unless optional packages are installed."""

from __future__ import annotations

import re
from datetime import datetime, time
from functools import cache

from jsonschema import FormatChecker

DATE_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)")
SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:")


@cache
def format_checker() -> FormatChecker:
    checker = FormatChecker()
    checker.checks("date-time", raises=ValueError)(_is_date_time)
    checker.checks("time", raises=ValueError)(_is_time)
    for name in ("uri", "iri"):
        checker.checks(name)(_is_address)
        checker.checks(f"{name}-reference")(_is_reference)
    return checker


def _is_date_time(value: object) -> bool:
    return not isinstance(value, str) or bool(DATE_TIME.fullmatch(value) and datetime.fromisoformat(value))


def _is_time(value: object) -> bool:
    """As Pydantic means it. RFC 3339 also wants seconds and an offset, which no timetable prints."""
    return not isinstance(value, str) or bool(":" in value and time.fromisoformat(value))


def _is_address(value: object) -> bool:
    return not isinstance(value, str) or bool(SCHEME.match(value) and _is_reference(value))


def _is_reference(value: object) -> bool:
    return not isinstance(value, str) or not re.search(r"\s", value)
