"""Judging a cut that fits the examples by what it takes from the other records.

In "3 beds, 2 baths" the first figure and the figure before "beds" are the same. The record "1 bath" tells them apart:
there the first figure stands before another word.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from scraper_agent.induce.token_cuts import TOKEN, Span, is_bound_to_left
from scraper_agent.plan import Cut

STEM = 3
"""Words that begin with this many of the same letters count as one word."""


class Sides(NamedTuple):
    """The tokens on each side of a value. Any figure is "0", and the edge of the text is empty."""

    left: str
    right: str


def generality(cut: Cut, texts: Sequence[str], example: str, span: Span, *, numeric: bool) -> float:
    """At most 1, when the cut finds a value in every text, among the same words as the example has at `span`."""
    found = [(text, place) for text in texts if (place := _span(text, cut))]
    if numeric:
        left = is_bound_to_left(example[: span[0]])
        name = _name(example, span, left)
        is_fixed = bool(name) and _recurs(name, texts)
        names = (_name(text, place, left) for text, place in found)
        return sum(-1 if is_fixed and other not in (name, "") else 1 for other in names) / len(texts)
    shown = _sides(example, span)
    fixed = [not token.isalpha() or _recurs(token, texts) for token in shown]
    total = 0.0
    for text, place in found:
        sides = zip(_sides(text, place), shown, fixed, strict=True)
        others = [token for token, expected, is_fixed in sides if is_fixed and token != expected]
        # A word in the place of the expected token may be the rest of the value.
        total += -0.5 if any(map(str.isalpha, others)) else 0.75 if others else 1.0
    return total / len(texts)


def _span(text: str, cut: Cut) -> Span | None:
    """Where a cut's regex finds its value."""
    import regex

    match = regex.search(cut.regex or "", text)
    return match.span(match.lastindex or 0) if match else None


def _name(text: str, span: Span, left: bool) -> str:
    """The word or sign that says what a figure is: the last word before it, or what comes right after it."""
    found = re.search(r"([^\W\d_]+)[\W_]*$", text[: span[0]]) if left else None
    found = found if left else re.match(r"\s*([^\W\d_]+|[%°])", text[span[1] :])
    return _key(TOKEN.findall(found[1])[-1 if left else 0]) if found else ""


def _sides(text: str, span: Span) -> Sides:
    before, after = TOKEN.findall(text[: span[0]]), TOKEN.findall(text[span[1] :])
    return Sides(_key(before[-1]) if before else "", _key(after[0]) if after else "")


def _key(token: str) -> str:
    return "0" if token[0].isdigit() else token.casefold()[:STEM]


def _recurs(key: str, texts: Sequence[str]) -> bool:
    return sum(key in map(_key, TOKEN.findall(text)) for text in texts) >= max(2, len(texts) / 4)
