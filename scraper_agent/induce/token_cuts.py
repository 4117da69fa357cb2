"""Cuts that take any run of tokens out of a text, anchored by the words around it.

A token is a figure, a word or one other sign. Figures in an anchor stand for any figure, because they vary.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from scraper_agent.extract.cuts import cut_texts
from scraper_agent.extract.records import is_numeric
from scraper_agent.extract.values.likeness import same_value
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Cut
from scraper_agent.target.shape import Field

FIGURE = r"\d+(?:[.,'’]\d+)*"
TOKEN = re.compile(rf"{FIGURE}|[^\W\d_]+|\S")
MOST_TOKENS = {"number": 3, "integer": 3, "date": 8, "datetime": 14, "boolean": 1}
"""In a value of each kind. A number may have spaces between its thousands."""
LONGEST_TEXT = 2000
ANCHOR_TOKENS = 4
MOST_PLACES = 3

Span = tuple[int, int]


def token_cuts(snapshot: Snapshot, field: Field, text: str, example: Any) -> Iterator[Cut]:
    """Regex cuts that give the example from this text. Each must still be tried on other records or pages."""
    if len(text) > LONGEST_TEXT:
        return
    for start, end in islice(_places(snapshot, field, text, example), MOST_PLACES):
        if text[:start].strip() or text[end:].strip():
            cuts = (Cut(regex=pattern) for pattern in dict.fromkeys(_patterns(field, text, start, end)))
            yield from (cut for cut in cuts if cut_texts([text], cut, many=False) == [text[start:end]])


def _places(snapshot: Snapshot, field: Field, text: str, example: Any) -> Iterator[Span]:
    """Where the text spells the example, in whole tokens."""
    tokens = [found.span() for found in TOKEN.finditer(text)]
    if field.kind == "text":
        starts, ends = {start for start, _ in tokens}, {end for _, end in tokens}
        spelling = r"\s*".join(map(re.escape, str(example).split()))
        spans = (found.span() for found in re.finditer(spelling, text, re.I))
        yield from ((start, end) for start, end in spans if start in starts and end in ends)
        return
    taken: list[Span] = []
    for length in range(1, MOST_TOKENS.get(field.kind, 0) + 1):
        for (start, _), (_, end) in zip(tokens, tokens[length - 1 :], strict=False):
            if not any(start < after and before < end for before, after in taken) and same_value(
                text[start:end],
                example,
                field.kind,
                language=snapshot.language,
                base_url=snapshot.url,
                now=snapshot.taken_at,
            ):
                taken.append((start, end))
                yield start, end


def _patterns(field: Field, text: str, start: int, end: int) -> Iterator[str]:
    """The most general first: by what follows, by what comes before, then by position."""
    before, value, after = text[:start], text[start:end], text[end:]
    lefts, rights = _anchors(before, backwards=True), _anchors(after, backwards=False)
    if (body := _token_class(field, value)) is not None:
        yield from (f"({body}){right}" for right in rights if right != "$")
        yield from (f"{left}({body})" for left in lefts if left != "^")
        yield from (f"{left}({body}){right}" for left in lefts for right in rights)
        if is_numeric(field):
            yield from (rf"^\D*({body})", rf"({body})\D*$")
    if not is_numeric(field):
        yield from (f"{left}(.+?){right}" for left in lefts for right in rights)


def _token_class(field: Field, value: str) -> str | None:
    """A pattern for values like this one, if it is a figure, a code, a word or a sign."""
    if is_numeric(field):
        return r"\d+(?:[.,'’ ]\d+)*" if " " in value else f"-?{FIGURE}" if value.startswith("-") else FIGURE
    classes = (r"\d+", r"[^\W\d_]+", r"[^\w\s]+", r"[^\W_]+", r"[\w-]+")
    return next((one for one in classes if re.fullmatch(one, value)), None)


def _anchors(context: str, *, backwards: bool) -> list[str]:
    """Patterns for what stands on one side of a value: its nearest token, and the tokens up to the nearest word."""
    tokens = TOKEN.findall(context)
    if not tokens:
        return ["^" if backwards else "$"]
    near = (tokens[::-1] if backwards else tokens)[:ANCHOR_TOKENS]
    to_word = next((count for count, token in enumerate(near, 1) if token.isalpha()), len(near))
    anchors = []
    for count in dict.fromkeys([to_word, 1]):
        parts = [FIGURE if token[0].isdigit() else re.escape(token) for token in near[:count]]
        anchors.append(r"\s*".join([*parts[::-1], ""] if backwards else ["", *parts]))
    return anchors
