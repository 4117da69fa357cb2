"""Regular expressions that are compiled on first use. Compiling all of them took a tenth of a short run."""

from __future__ import annotations

import re
from typing import Any, cast


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(re.compile(self.pattern, self._flags), name))
        return found


def lazy_regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Use it through its methods. The functions of `re` do not take it."""
    return cast("re.Pattern[str]", _LazyPattern(pattern, flags))
