"""Learning from examples which words stand for which values, as "Free" does for 0 and the class `Three` for 3."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from scraper_agent.extract.records import BLANKS, is_numeric
from scraper_agent.extract.values.likeness import example_numbers
from scraper_agent.page.words import plain
from scraper_agent.target.shape import Field

WordMap = tuple[tuple[str, str], ...]
LONGEST_WORDS = 40
NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten",
    "null eins zwei drei vier fünf sechs sieben acht neun zehn",
    "zéro un deux trois quatre cinq six sept huit neuf dix",
    "cero uno dos tres cuatro cinco seis siete ocho nueve diez",
)
"""Where the examples' words are in one of these series, the rest of it needs no example."""


def can_be_mapped(field: Field) -> bool:
    """Free text is never mapped, as a slip in typing it would then pass for a meaning."""
    return not field.many and (is_numeric(field) or field.kind == "boolean" or bool(field.choices))


def word_map(field: Field, pairs: Sequence[tuple[str, Any]]) -> WordMap:
    """Each text with its example's value. Empty if a text has a figure, or would have two meanings."""
    meanings: dict[str, tuple[str, str]] = {}
    for text, example in pairs:
        meaning = _spelled(field, example)
        if meaning is None or len(text) > LONGEST_WORDS or any(map(str.isdigit, text)):
            return ()
        if meanings.setdefault(text.casefold(), (text, meaning))[1] != meaning:
            return ()
    return tuple(meanings.values())


def counted_on(shown: WordMap) -> WordMap:
    """The series of number words that the map is a part of, if there is one."""
    for series in NUMBER_WORDS:
        whole = {word: str(number) for number, word in enumerate(series.split())}
        if shown and all(whole.get(text.casefold()) == meaning for text, meaning in shown):
            return tuple(whole.items())
    return ()


def explains(shown: WordMap, texts: Sequence[str]) -> bool:
    """Whether a column of words is a scale that the examples spell out. Any column would fit one example."""
    known = {text.casefold() for text, _ in shown}
    return (
        len({meaning for _, meaning in shown}) > 1
        and len(texts) >= len(known) + 2
        and all(text.casefold() in known or (plain(text) and plain(text) in BLANKS) for text in texts)
    )


def _spelled(field: Field, example: Any) -> str | None:
    if not is_numeric(field):
        return example if isinstance(example, str) else json.dumps(example)
    numbers = example_numbers(example)
    return f"{numbers.pop():f}".rstrip("0").rstrip(".") if len(numbers) == 1 else None
