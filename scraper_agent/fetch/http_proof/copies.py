"""Finding copies of a page's values in its scripts and replies. A script may show the copy in place of the value."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from scraper_agent.extract.result import Extraction
from scraper_agent.fetch.http_proof.code import digest
from scraper_agent.target.shape import Record

KEY_BEFORE = re.compile(r"""([\w$-]+)\\?["']?\s*[:=]\s*\\?["']?[^\w\s]?$""")
GOES_ON = re.compile(r"\w|[.,]\d")
MOST_PLACES = 20
ROWS_STUDIED = 5


def copies_in_texts(extraction: Extraction, texts: Sequence[str]) -> set[int]:
    """Fingerprints of the keys under which a text repeats a field's value, for every record that has one."""
    shared: dict[str, set[tuple[str, str]]] = {}
    joined, ends = "\n".join(texts), list(accumulate(len(text) + 1 for text in texts))
    for row in extraction.rows if joined.strip() else ():
        for name, sources in row.sources.items():
            if shared.get(name, True) and (sources[0].tree == "page" or len(extraction.rows) == 1):
                found = _keys_of(row.record.get(name), joined)
                places = {(_name_of(texts[bisect_right(ends, place)]), key) for place, key in found}
                shared[name] = shared.get(name, places) & places
    return {digest(name, place) for name, places in shared.items() for place in places}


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


def _spellings(value: object) -> set[str]:
    if isinstance(value, str):
        return {value, json.dumps(value)[1:-1]} if 2 < len(value) < 200 else set()
    if isinstance(value, bool) or not isinstance(value, int | float):
        return set()
    return {str(value), str(float(value)), f"{value:.2f}", f"{value:.2f}".replace(".", ","), str(round(100 * value))}


def _name_of(text: str) -> str:
    """A script's or a reply's first word, which tells it from the others."""
    word = re.search(r"[a-zA-Z_.]{7,}|$", text[:80])
    return word[0] if word else ""
