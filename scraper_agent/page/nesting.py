"""Detecting extremely deep markup before parsing it, which takes quadratic time and cannot be interrupted."""

from __future__ import annotations

import re

EXTREME_DEPTH = 10_000
"""Far past the limit on nesting, as the depth is only estimated. The parser needs under a second for this depth."""
LOOK_BACK = 50
"""How many of the innermost open tags are searched for the one that a tag closes."""

_TAG = re.compile(r"<script\b.*?(?:</script|\Z)|<(/?)([a-z][^\s/<>]*)", re.I | re.S)
VOID_TAGS = frozenset("area base br col embed frame hr img input link meta param source track wbr".split())  # noqa: SIM905
_ENDED_BY_THE_NEXT = frozenset({"a", "dd", "dt", "li", "option", "p", "td", "th", "tr"})


def is_too_deep(markup: str) -> bool:
    if markup.count("<") - markup.count("</") <= EXTREME_DEPTH:
        return False
    unclosed: list[str] = []
    for tag in _TAG.finditer(markup):
        closes, name = tag[1], (tag[2] or "script").lower()
        if (closes or name in _ENDED_BY_THE_NEXT) and name in unclosed[-LOOK_BACK:]:
            while unclosed.pop() != name:
                pass
        if closes == "" and name not in VOID_TAGS and not _closes_itself(markup, tag.end(), unclosed):
            unclosed.append(name)
            if len(unclosed) > EXTREME_DEPTH:
                return True
    return False


def _closes_itself(markup: str, start: int, unclosed: list[str]) -> bool:
    """Whether the tag is self-closing, as `<path />` is inside an `svg`."""
    return "svg" in unclosed[-LOOK_BACK:] and markup[markup.find(">", start, start + 10_000) - 1] == "/"
