"""Learning from examples which words stand for which values, as "Free" does for 0 and the class `Three` for 3."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from scraper_agent.extract.records import BLANKS, is_numeric
from scraper_agent.extract.values.likeness import example_numbers
from scraper_agent.extract.values.number_words import number_words
from scraper_agent.page.words import plain
from scraper_agent.target.shape import Field

WordMap = tuple[tuple[str, str], ...]
LONGEST_WORDS = 40
LONGEST_SCALE = 10
"""Words stand for grades or counts up to this. A larger figure that is not on the page is a slip in typing."""
RATING_CODE = re.compile(r"\d+(?:[._-]\d\b)?%?")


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


def counted_on(shown: WordMap, language: str | None) -> WordMap:
    """The series of number words that the map is a part of, if there is one."""
    for whole in map(number_words, ("en", language)):
        if shown and all(whole.get(text.casefold()) == meaning for text, meaning in shown):
            return tuple(whole.items())
    return ()


def rating_maps(codes: Sequence[str]) -> Iterator[WordMap]:
    """The ways of writing 0 to 5 stars that account for every code: in tenths, with a dash, or as a percentage.

    A map has every tenth, as a code that it lacked would be read as the figure that it spells.
    """
    tenths = range(51)
    spellings = [
        [(f"{n:02}", n) for n in tenths] + [("0", 0)],
        [(f"{2 * n}%", n) for n in tenths],
        *([(f"{n // 10}{dash}{n % 10}", n) for n in tenths] + [(str(n), 10 * n) for n in range(6)] for dash in "-_"),
    ]
    for pairs in spellings if len(set(codes)) > 2 else ():
        if set(codes) <= {code for code, _ in pairs}:
            yield tuple((code, f"{n / 10:g}") for code, n in pairs)


def explains(field: Field, shown: WordMap, texts: Sequence[str]) -> bool:
    """Whether a column of words is a scale that the examples spell out. Any column would fit one example."""
    known = {text.casefold() for text, _ in shown}
    meanings = {meaning for _, meaning in shown}
    return (
        len(meanings) > 1
        and (not is_numeric(field) or all(meaning.isdigit() and int(meaning) <= LONGEST_SCALE for meaning in meanings))
        and len(texts) >= len(known) + 2
        and all(text.casefold() in known or (plain(text) and plain(text) in BLANKS) for text in texts)
    )


def _spelled(field: Field, example: Any) -> str | None:
    if not is_numeric(field):
        return example if isinstance(example, str) else json.dumps(example)
    numbers = example_numbers(example)
    return f"{numbers.pop():f}".rstrip("0").rstrip(".") if len(numbers) == 1 else None
