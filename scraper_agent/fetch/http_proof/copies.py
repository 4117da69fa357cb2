"""Finding copies of a page's values in its scripts and replies. A script may show the copy in place of the value."""

from __future__ import annotations

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, takewhile

from scraper_agent.extract.result import Extraction
from scraper_agent.fetch.http_proof.code import digest
from scraper_agent.target.shape import Record

AFTER_KEY = r"""\\?["']?\s*[:=]\s*\\?["']?"""
KEY_BEFORE = re.compile(rf"([\w$-]+){AFTER_KEY}[^\w\s]?$")
LONGEST_VALUE = 200
GOES_ON = re.compile(r"\w|[.,]\d")
MOST_PLACES = 20
ROWS_STUDIED = 5


def copies_in_texts(extraction: Extraction, texts: Sequence[str]) -> set[int]:
    """Fingerprints of the keys under which a text repeats a field's value, for every record that has one."""
    joined, ends = "\n".join(texts), list(accumulate(len(text) + 1 for text in texts))
    found = set()
    for name, sources in extraction.rows[0].sources.items() if extraction.rows and joined.strip() else ():
        if sources[0].tree == "page" or len(extraction.rows) == 1:
            first, *others = (row.record.get(name) for row in extraction.rows if name in row.sources)
            places = {(bisect_right(ends, place), key) for place, key in _keys_of(first, joined)}
            found |= {digest(name, _name_of(texts[at]), key) for at, key in places if _has_all(texts[at], key, others)}
    return found


def holds_a_field(reply: str, records: Sequence[Record], *, figures_only: bool) -> bool:
    """Whether a reply has the values of some field. One of a few characters is in most replies, and does not count."""
    for name in records[0] if records else ():
        values = [record[name] for record in records[:ROWS_STUDIED] if record.get(name) is not None]
        is_telling = len("".join(map(str, values))) > 2 and not (figures_only and isinstance(values[0], str))
        if is_telling and all(any(_keys_of(value, reply)) for value in values):
            return True
    return False


def _keys_of(value: object, text: str) -> Iterator[tuple[int, str]]:
    """Each place where the text gives the value under a key, with that key."""
    for spelling in _spellings(value):
        place, size = -1, len(spelling)
        for _ in range(MOST_PLACES):
            if (place := text.find(spelling, place + 1)) < 0:
                break
            is_whole = not text[place - 1].isalnum() and not GOES_ON.match(text, place + size)
            if is_whole and (key := KEY_BEFORE.search(text, max(0, place - 40), place)):
                yield place, key[1]


def _has_all(text: str, key: str, values: Sequence[object]) -> bool:
    """Whether each of the values stands under the key somewhere in the text."""
    starts = (found.end() for found in re.finditer(re.escape(key) + AFTER_KEY, text)) if values else ()
    tails = sorted(
        text[start + sign : start + LONGEST_VALUE + 3]
        for start in starts
        for sign in (0, not text[start : start + 1].isalnum())
    )

    def has(spelling: str) -> bool:
        begun = takewhile(
            lambda tail: tail.startswith(spelling),
            map(tails.__getitem__, range(bisect_left(tails, spelling), len(tails))),
        )
        return any(not GOES_ON.match(tail, len(spelling)) for tail in begun)

    return all(any(map(has, spellings)) for spellings in map(_spellings, values) if spellings)


def _spellings(value: object) -> set[str]:
    if isinstance(value, str):
        return {value, json.dumps(value)[1:-1]} if 2 < len(value) < LONGEST_VALUE else set()
    if isinstance(value, bool) or not isinstance(value, int | float):
        return set()
    return {str(value), str(float(value)), f"{value:.2f}", f"{value:.2f}".replace(".", ","), str(round(100 * value))}


def _name_of(text: str) -> str:
    """A script's or a reply's first word, which tells it from the others."""
    word = re.search(r"[a-zA-Z_.]{7,}|$", text[:80])
    return word[0] if word else ""
