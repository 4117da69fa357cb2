"""Regular expressions that come from a target or a plan. They run with a time limit."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import islice
from typing import Any

from scraper_agent.errors import InvalidTarget
from scraper_agent.printable import excerpt

REGEX_SECONDS = 1.0
"""The longest that one regex may take on one text."""
MOST_REPEATS = 100_000
"""The most that counts such as `{500}` may multiply to. Compiling takes memory in proportion."""

_COUNTS_AND_GROUPS = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{(\d+)(?:,\d*)?\}|.", re.S)


def checked_regex(pattern: str) -> str:
    """The pattern, if it compiles. Raises ValueError with the fix."""
    import regex

    if "\b" in pattern:
        raise ValueError(r"holds a backspace, which is what `\b` means between double quotes. Use single quotes")
    if _repeats(pattern) > MOST_REPEATS:
        raise ValueError(f"`{excerpt(pattern)}` repeats something over {MOST_REPEATS:,} times. Use `+` or `*`")
    try:
        _compiled(pattern)
    except (regex.error, ValueError, KeyError, OverflowError, RecursionError) as error:
        raise ValueError(f"`{excerpt(pattern)}` is not a valid regular expression: {error}") from None
    return pattern


def find_all(pattern: str, text: str, most: int | None = None) -> list[Any]:
    """The pattern's match objects. Raises InvalidTarget if it backtracks without end."""
    try:
        return list(islice(_compiled(pattern).finditer(text, timeout=REGEX_SECONDS), most))
    except TimeoutError:
        raise InvalidTarget(
            f"The regex `{pattern}` took over {REGEX_SECONDS:g} s on a text of {len(text):,} characters, and was "
            "stopped. Simplify it: nested repeats such as `(a+)+` are the usual cause."
        ) from None


@lru_cache(maxsize=1024)
def _compiled(pattern: str) -> Any:
    import regex  # unlike `re`, it can be given a time limit

    return regex.compile(pattern)


def _repeats(pattern: str) -> int:
    """The pattern's length, with each counted repeat written out."""
    groups, last = [0], 0
    for token in _COUNTS_AND_GROUPS.finditer(pattern):
        if token[0] == "(":
            groups.append(0)
        elif token[1]:
            groups[-1] += last * max(0, int(token[1][:9]) - 1)
        else:
            last = groups.pop() if token[0] == ")" and len(groups) > 1 else 1
            groups[-1] += last
    return sum(groups)
