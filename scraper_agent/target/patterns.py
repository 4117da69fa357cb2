"""The regular expressions in a JSON Schema, which are ECMAScript's."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache


@lru_cache(maxsize=1024)
def searcher(pattern: str) -> Callable[[str], object]:
    """A function that gives a match if the pattern is found in a text, or else None. Raises ValueError.

    A pattern that is not valid in ECMAScript's Unicode mode, such as `(?i)a`, is read as Python's.
    """
    from regress import Regex, RegressError

    with suppress(RegressError, UnicodeError):
        return Regex(pattern, "u").find
    with suppress(re.error, OverflowError, RecursionError):
        return re.compile(pattern).search
    try:
        return Regex(re.sub(r"\\(?=[ !\"#%&',:;<=>@_`~-])(.)|\\.", _without_needless_escape, pattern), "u").find
    except (RegressError, UnicodeError) as error:
        raise ValueError(f"is not a valid regex: {error}") from None


def _without_needless_escape(escape: re.Match[str]) -> str:
    """Unicode mode refuses the likes of `\\-`, which many schemas have."""
    return f"\\x{ord(escape[1]):02x}" if escape[1] else escape[0]
