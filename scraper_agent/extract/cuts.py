"""Taking a value out of a longer text, as a `Cut` says."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import islice
from typing import Any

from scraper_agent.errors import InvalidTarget
from scraper_agent.plan import Cut
from scraper_agent.printable import excerpt

LAST_TWO_NAMES = re.compile(r"(\S+(?: \S+){1,2}) (?:and|&|und|et|y|e|en|och|og) ([^\Wa-z]\S*(?: \S+){1,2})")
"""The end of a list of names, such as "Ann Lee and Bo Chen"."""
REGEX_SECONDS = 1.0
"""The longest that one regex may take on one text."""


def cut_texts(texts: list[str], cut: Cut | None, many: bool) -> list[str]:
    """The pieces that a cut keeps: all of them for an array, otherwise at most one."""
    if cut is None:
        return texts if many else texts[:1]
    if cut.regex is not None:
        texts = [found for text in texts for found in _matches(cut.regex, text, many)]
    pieces = _pieces(texts, cut, many) if texts else []
    if not cut.map:
        return pieces
    meanings = {_key(text): meaning for text, meaning in cut.map}
    return [meanings.get(_key(piece), piece) for piece in pieces]


def _matches(pattern: str, text: str, many: bool) -> list[str]:
    """Raises InvalidTarget if the regex backtracks without end."""
    compiled = _compiled(pattern)
    try:
        found = list(islice(compiled.finditer(text, timeout=REGEX_SECONDS), None if many else 1))
    except TimeoutError:
        raise InvalidTarget(
            f"The regex `{pattern}` took over {REGEX_SECONDS:g} s on the text {excerpt(text)!r}, and was stopped. "
            "Simplify it: nested repeats such as `(a+)+` are the usual cause."
        ) from None
    pieces = (next(filter(None, match.groups() or [match[0]]), "").strip() for match in found)
    return list(filter(None, pieces))


@lru_cache(maxsize=1024)
def _compiled(pattern: str) -> Any:
    import regex  # unlike `re`, it can be given a time limit

    return regex.compile(pattern)


def _key(text: str) -> str:
    return "".join(text.casefold().split())


def _pieces(texts: list[str], cut: Cut, many: bool) -> list[str]:
    if many:
        texts = [_trim(text, cut) for text in texts]
        pieces = [piece.strip() for text in texts for piece in (text.split(cut.separator) if cut.separator else [text])]
        if cut.separator == "," and (last := LAST_TWO_NAMES.fullmatch(pieces[-1])):
            pieces[-1:] = last.groups()
        return [piece for piece in pieces if piece]
    pieces = texts[0].split(cut.separator) if cut.separator else texts
    if cut.rest:
        kept = pieces[cut.piece :] if cut.piece >= 0 else pieces[: cut.piece]
    else:
        kept = pieces[cut.piece : cut.piece + 1 or None] if cut.piece >= 0 or len(pieces) > 1 else []
    text = _trim((cut.separator or " ").join(kept).strip(), cut)
    return [text] if text else []


def _trim(text: str, cut: Cut) -> str:
    return text.removeprefix(cut.prefix).removesuffix(cut.suffix).strip()
