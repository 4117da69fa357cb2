"""Cuts that take any run of tokens out of a text, anchored by the words around it.

A token is a figure, a word or one other sign. Figures in an anchor stand for any figure, because they vary.
"""

from __future__ import annotations

import re
import unicodedata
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
GROUPED_FIGURE = rf"(?<![\d.,])\d{{1,3}}(?: \d{{3}})+(?:[.,]\d+)?(?!\d)|{FIGURE}"
"""A figure that may have spaces between its thousands."""
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
"""Scripts that put no spaces between words. Each of their letters is a token."""
TOKEN = re.compile(rf"{FIGURE}|[^\W\d_{UNSPACED}]+|\S")
ADDRESS = r"[^\s'\"()]+"
"""An address within a script or a style, as in `open('/item/7')` and `url(/7.jpg)`."""
CURRENCY_SIGN = r"\p{Lu}{0,3}\p{Sc}"
BINDING = tuple(":：=_-#")
"""Signs that tie a figure to the word before it, as in `Beds: 3`, `stars-4` and `/item/17`."""
MOST_TOKENS = {"number": 3, "integer": 3, "date": 11, "datetime": 18, "boolean": 1, "link": 1}
"""In a value of each kind. A number may have spaces between its thousands."""
LONGEST_TEXT = 2000
ANCHOR_TOKENS = 4
MOST_PLACES = 3

Span = tuple[int, int]


def token_cuts(snapshot: Snapshot, field: Field, text: str, example: Any) -> Iterator[Cut]:
    """Regex cuts that give the example from this text. Each must still be tried on other records or pages."""
    for span in places(snapshot, field, text, example):
        yield from cuts_at(field, text, span)


def places(snapshot: Snapshot, field: Field, text: str, example: Any) -> list[Span]:
    """The first few places where the text spells the example, in whole tokens."""
    return list(islice(_places(snapshot, field, text, example), MOST_PLACES)) if len(text) <= LONGEST_TEXT else []


def cuts_at(field: Field, text: str, span: Span) -> Iterator[Cut]:
    """Regex cuts that give this part of the text, the most general first. None if it is the whole text."""
    start, end = _with_currency(text, span) if is_numeric(field) else span
    before, value, after = text[:start], text[start:end], text[end:]
    if before.strip() or after.strip():
        if field.kind == "link":
            patterns: Iterator[str] = (f"{left}({ADDRESS})" for left in _anchors(before, backwards=True))
        else:
            patterns = (_number_patterns if is_numeric(field) else _text_patterns)(before, value, after)
        cuts = (Cut(regex=pattern) for pattern in dict.fromkeys(patterns))
        yield from (cut for cut in cuts if cut_texts([text], cut, many=False) == [value])


def is_bound_to_left(before: str) -> bool:
    """Whether what says the meaning of a figure stands before it, and not after it as a unit does."""
    if before.endswith("/"):  # a folder's name recurs, but a slug does not
        return re.search(r"(?:^|/)[^\W\d_]+/$", before) is not None
    return before.rstrip().endswith(BINDING) and not before.endswith(" - ")


def stem(word: str) -> str:
    """A word without the letters that change with the count, as in "1 review" and "2 reviews"."""
    return word[: max(3, len(word) - 2)]


def _places(snapshot: Snapshot, field: Field, text: str, example: Any) -> Iterator[Span]:
    tokens = [found.span() for found in re.finditer(ADDRESS if field.kind == "link" else TOKEN, text)]
    if field.kind == "text":
        starts, ends = {start for start, _ in tokens}, {end for _, end in tokens}
        spelling = r"\s*".join(map(re.escape, str(example).split()))
        spans = (found.span() for found in re.finditer(spelling, text, re.I))
        yield from ((start, end) for start, end in spans if start in starts and end in ends and start < end)
        return

    def spells(start: int, end: int) -> bool:
        return same_value(
            text[start:end],
            example,
            field.kind,
            language=snapshot.language,
            base_url=snapshot.url,
            now=snapshot.taken_at,
            timezone=field.timezone,
        )

    taken: list[Span] = []
    for length in range(1, MOST_TOKENS.get(field.kind, 0) + 1):
        for (start, _), (_, end) in zip(tokens, tokens[length - 1 :], strict=False):
            if not any(start < after and before < end for before, after in taken) and spells(start, end):
                wider = _with_year(text, start, end) if field.kind in ("date", "datetime") else ()
                taken.append(next((span for span in wider if spells(*span)), (start, end)))
                yield taken[-1]


def _with_year(text: str, start: int, end: int) -> Iterator[Span]:
    """A date may be read without its year, but the next record's may be in another."""
    if not re.search(r"\d{4}", text[start:end]):
        if after := re.match(r"\D{1,5}\d{4}(?!\d)", text[end:]):
            yield start, end + after.end()
        if before := re.search(r"(?<!\d)\d{4}\D{1,2}$", text[:start]):
            yield before.start(), end


def _with_currency(text: str, span: Span) -> Span:
    """An amount keeps its sign, so that "£1.2m" is read in millions and a change of currency is noticed."""
    before, after = text[: span[0]].rstrip(), text[span[1] :].lstrip()
    if _is_currency_sign(before[-1:]) and not before[:-1].rstrip()[-1:].isdigit():
        return len(before) - 1, span[1]
    return (span[0], len(text) - len(after) + 1) if _is_currency_sign(after[:1]) else span


def _number_patterns(before: str, value: str, after: str) -> Iterator[str]:
    """By the words on the side that names the figure, then by the other side, then by both, then by position."""
    body = f"({_number_class(before, value, after)})"
    lefts, rights = _anchors(before, backwards=True), _anchors(after, backwards=False, stemmed=True)
    by_left = [left + body for left in lefts if left != "^"]
    by_right = [body + right for right in rights if right != "$"]
    yield from by_left + by_right if is_bound_to_left(before) else by_right + by_left
    yield from (left + body + right for left in lefts for right in rights)
    yield from (rf"^\D*?{body}", rf"{body}\D*$")


def _number_class(before: str, value: str, after: str) -> str:
    """The next record's figure may have a sign, thousands or a "k", unless this one shows that they are not its own."""
    if before.endswith(("-", "_", "/")) and re.fullmatch(FIGURE, value):
        # `stars-4-5` must not be read as 4.
        return r"\d+(?:[.,_-]\d\b|[.,]\d+)*" if before[-1] != "/" and not re.match(r"[_-]\d", after) else FIGURE
    sign = "" if before.endswith(("-", "−")) else r"(?:(?<!\w)[-−])?"
    figure = FIGURE if before.rstrip()[-1:].isdigit() or after.lstrip()[:1].isdigit() else f"(?:{GROUPED_FIGURE})"
    word = re.search(r"\d( [^\W\d_]+)", value)
    scale = f"(?:{word[1]})?" if word else "" if after[:1].isalpha() else r"(?:\p{L}{1,3}\b)?"
    if _is_currency_sign(value[0]):
        return rf"{sign}\p{{Sc}} ?-?{figure}{scale}"
    return sign + figure + scale + r" ?\p{Sc}" * _is_currency_sign(value[-1])


def _text_patterns(before: str, value: str, after: str) -> Iterator[str]:
    """All that lies between two anchors, then one figure, code, word or sign beside one anchor."""
    if _is_currency_sign(value) and (after.lstrip()[:1].isdigit() or before.rstrip()[-1:].isdigit()):
        sign = rf"{CURRENCY_SIGN}|\b[A-Z]{{3}}(?!\p{{L}})"
        yield from (rf"({one})\s*\d|\d\s*({one})" for one in (CURRENCY_SIGN, sign, r"\p{Sc}"))
        return
    lefts, rights = _anchors(before, backwards=True), _anchors(after, backwards=False)
    yield from (f"{left}(.+?){right}" for left in lefts for right in rights)
    yield from (f"{left}(.+?)(?:{right}|$)" for left in lefts for right in rights if left != "^" and right != "$")
    classes = (r"\d+", r"[^\W\d_]+", r"[^\w\s]+", r"[^\W_]+", r"[\w-]+", r"\S+")
    for body in [one for one in classes if re.fullmatch(one, value)]:
        yield from (f"{left}({body})" for left in lefts)
        yield from (f"({body}){right}" for right in rights)
    if (shape := _shape(value)) is not None:
        yield from (f"({shape}){right}" for right in rights if right != "$")
        yield from (f"{left}({shape})" for left in lefts if left != "^")
        yield f"({shape})"


def _shape(value: str) -> str | None:
    """A pattern for values with the same run of figures, words and signs, if this is a date, a code or the like."""
    tokens = re.findall(r"\d+|[^\W\d_]+|.", value)
    if not 1 < len(tokens) <= 2 * MOST_TOKENS["date"] or not any(map(str.isdigit, tokens)):
        return None
    return "".join(r"\d+" if one.isdigit() else r"\p{L}+" if one.isalpha() else re.escape(one) for one in tokens)


def _is_currency_sign(text: str) -> bool:
    return 0 < len(text) <= 4 and unicodedata.category(text[-1]) == "Sc"


def _anchors(context: str, *, backwards: bool, stemmed: bool = False) -> list[str]:
    """Patterns for what stands on one side of a value: the tokens up to the nearest word, and the nearest token."""
    tokens = TOKEN.findall(context)
    if not tokens:
        return ["^" if backwards else "$"]
    near = (tokens[::-1] if backwards else tokens)[:ANCHOR_TOKENS]
    to_word = next((count for count, token in enumerate(near, 1) if token.isalpha()), len(near))
    # "Elm-Ash - Leeds" is not split at its first dash, nor "Byron by Lee" inside its first word.
    gap = r"\s+" if (context[-1] if backwards else context[0]).isspace() and not stemmed else r"\s*"
    anchors = []
    for count in dict.fromkeys([to_word, 1]):
        parts = [_token_pattern(token, backwards, stemmed) for token in near[:count]]
        anchors.append(r"\s*".join(parts[::-1]) + gap if backwards else gap + r"\s*".join(parts))
    return anchors


def _token_pattern(token: str, backwards: bool, stemmed: bool) -> str:
    if token[0].isdigit():
        return FIGURE
    if not token.isalpha() or re.match(f"[{UNSPACED}]", token):
        return re.escape(token)
    if backwards:
        return rf"(?<!\p{{L}}){token}"
    return stem(token) if stemmed and len(token) > 2 else rf"{token}(?!\p{{L}})"
