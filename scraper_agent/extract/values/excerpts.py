"""Whether a long text has the excerpt that a user gave as its example, in plain words or in Markdown."""

from __future__ import annotations

import re
from functools import lru_cache

from rapidfuzz import fuzz

from scraper_agent.page.words import plain

GAP = re.compile(r"\.{3,}|…")
LONG_PIECE = 60
"""A piece with this many letters may have slips."""


def has_excerpt(text: str, example: str) -> bool:
    """Whether the example's words are in the text, in order. An ellipsis stands for any words."""
    letters = plain(text)
    return any(_has_in_order(letters, pieces) for pieces in excerpt_readings(example))


@lru_cache(maxsize=64)
def excerpt_readings(example: str) -> tuple[tuple[str, ...], ...]:
    """The example's pieces between ellipses, as `plain` text: once as it is typed, and once read as Markdown."""
    texts = [example, _without_markup(example)] if re.search(r"[\[&`]|^\s*\d+[.)] ", example, re.M) else [example]
    readings = (tuple(filter(None, map(plain, GAP.split(text)))) for text in texts)
    return tuple(dict.fromkeys(filter(None, readings)))


def _without_markup(markdown: str) -> str:
    from markdown_it import MarkdownIt  # only learning needs it

    blocks = MarkdownIt("commonmark", {"html": False}).parse(markdown)
    tokens = (token for block in blocks for token in block.children or [block])
    return " ".join(token.content for token in tokens if token.type != "image")


def _has_in_order(letters: str, pieces: tuple[str, ...]) -> bool:
    start = 0
    for piece in pieces:
        if (found := letters.find(piece, start)) >= 0:
            start = found + len(piece)
            continue
        may_have_slips = len(piece) >= LONG_PIECE and len(letters) - start >= 0.95 * len(piece)
        near = fuzz.partial_ratio_alignment(piece, letters[start:], score_cutoff=95) if may_have_slips else None
        if near is None:
            return False
        start += near.dest_end
    return True
