"""Taking a value out of a longer text, as a `Cut` says."""

from __future__ import annotations

import re

from scraper_agent.plan import Cut
from scraper_agent.target.old_scraper import map_key
from scraper_agent.target.regexes import find_all

LAST_TWO_NAMES = re.compile(r"(\S+(?: \S+){1,2}) (?:and|&|und|et|y|e|en|och|og) ([^\Wa-z]\S*(?: \S+){1,2})")
"""The end of a list of names, such as "Ann Lee and Bo Chen"."""


def cut_texts(texts: list[str], cut: Cut | None, many: bool) -> list[str]:
    """The pieces that a cut keeps: all of them for an array, otherwise at most one."""
    if cut is None:
        return texts if many else texts[:1]
    if cut.regex is not None:
        texts = [found for text in texts for found in _matches(cut.regex, text, many)]
    pieces = _pieces(texts, cut, many) if texts else []
    if cut.cents:
        pieces = [f"{piece[:-2] or 0}.{piece[-2:]:0>2}" for piece in pieces if piece.isdigit()]
    if cut.around:
        pieces = [piece.join(cut.around) for piece in pieces]
    if not cut.map:
        return pieces
    meanings = {map_key(text): meaning for text, meaning in cut.map}
    return [meaning for piece in pieces if (meaning := meanings.get(map_key(piece), piece))]


def _matches(pattern: str, text: str, many: bool) -> list[str]:
    found = find_all(pattern, text, None if many else 1)
    pieces = (next(filter(None, match.groups() or [match[0]]), "").strip() for match in found)
    return list(filter(None, pieces))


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
