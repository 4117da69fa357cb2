"""Locations for a list's field whose values are words or codes that the examples give a meaning."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from scraper_agent.extract.cuts import cut_texts
from scraper_agent.extract.records import is_numeric
from scraper_agent.induce.column_readings import WORD, ColumnReading
from scraper_agent.induce.generality import generality
from scraper_agent.induce.locations import ValueLocation
from scraper_agent.induce.search_spec import FieldSpec
from scraper_agent.induce.token_cuts import TOKEN, cuts_at
from scraper_agent.induce.word_maps import RATING_CODE, can_be_mapped, counted_on, explains, rating_maps, word_map
from scraper_agent.page.node import Node
from scraper_agent.page.words import plain
from scraper_agent.plan import Cut


def example_words(
    wanted: FieldSpec, sources: Sequence[ColumnReading], examples: dict[int, Any], *, scales: bool
) -> Iterator[ValueLocation]:
    """The places that give the examples once their words are mapped to values.

    A column of figures may hold a word here and there. A column of words must be number words or, with `scales`, be
    spelled out in full by the examples.
    """
    for reading in sources if can_be_mapped(wanted.field) else ():
        if is_numeric(wanted.field) and reading.read in ("@class", "@style", "@src"):
            yield from _drawn_ratings(reading, examples)
        shown = {} if reading.rule.heading else reading.shown(examples)
        odd = {record: value for record, value in shown.items() if not reading.gives(None, record, value)}
        for cut in _word_cuts(reading, min(odd)) if odd else ():
            found = [(reading.found(cut, record), value) for record, value in odd.items()]
            meanings = word_map(wanted.field, [(pairs[0][1], value) for pairs, value in found if pairs])
            if not meanings or not all(pairs for pairs, _ in found):
                continue
            texts = [piece for text in reading.all_texts for piece in cut_texts([text], cut, False)]
            is_word = reading.read == "text" and all(_is_one_text(pairs[0][0]) for pairs, _ in found)
            # Unless another example shows that these figures are the field, a word can only stand for zero.
            is_vouched = len(odd) < len(shown) or all(meaning == "0" for _, meaning in meanings)
            among_figures = is_numeric(wanted.field) and is_word and is_vouched and _are_figures(texts, meanings)
            series = counted_on(meanings, reading.snapshot.language) if is_numeric(wanted.field) else ()
            if (
                series
                or among_figures
                or (scales and len(odd) == len(shown) and explains(wanted.field, meanings, texts))
            ):
                yield reading.location((cut or Cut()).model_copy(update={"map": series or meanings}))


def stand_in_words(
    wanted: FieldSpec, sources: Sequence[ColumnReading], examples: dict[int, Any]
) -> Iterator[ValueLocation]:
    """For records that lack the element with the figure: a word that they show instead, mapped to the example."""
    for reading in sources if is_numeric(wanted.field) and can_be_mapped(wanted.field) else ():
        shown = [(*reading.raw[record][0], value) for record, value in reading.shown(examples).items()]
        pairs = [(text, value) for node, text, value in shown if _is_one_text(node)]
        if reading.read == "text" and not reading.rule.heading and (meanings := word_map(wanted.field, pairs)):
            yield reading.location(Cut(map=meanings))


def _drawn_ratings(reading: ColumnReading, examples: dict[int, Any]) -> Iterator[ValueLocation]:
    """Stars that are drawn from a code, such as `stars-45`, `stars-4-5` or `width: 90%` for 4.5."""
    shown = reading.shown(examples)
    text = reading.raw[min(shown)][0][1] if shown else ""
    for code in islice(RATING_CODE.finditer(text), 4):
        word = re.search(r"[^\W\d_]+[\W_]{0,3}$", text[: code.start()])
        if word is None:
            continue
        cut = Cut(regex=f"{re.escape(word[0])}({RATING_CODE.pattern})")
        codes = [one for text in reading.all_texts for one in cut_texts([text], cut, False)]
        for meanings in rating_maps(codes):
            mapped = cut.model_copy(update={"map": meanings})
            if all(reading.gives(mapped, *example) for example in shown.items()):
                yield reading.location(mapped)


def _word_cuts(reading: ColumnReading, record: int) -> Iterator[Cut | None]:
    """The whole text or, in an attribute, each word that not every record has."""
    text = reading.raw[record][0][1]
    if reading.read != "@class":
        yield None
        return
    others = [set(TOKEN.findall(pairs[0][1])) for pairs in reading.raw if pairs]
    varying = (one for one in TOKEN.finditer(text) if one[0].isalpha() and not all(one[0] in of for of in others))
    for token in islice(varying, 4):
        if token[0] == text:
            yield None
        elif cuts := list(cuts_at(WORD, text, token.span())):
            single = [cut for cut in cuts if ".+?" not in (cut.regex or "")] or cuts
            texts = reading.all_texts
            yield max(single, key=lambda cut: generality(cut, texts, text, token.span(), numeric=False))


def _is_one_text(node: Node) -> bool:
    return sum(bool(part.own_text) for part in node.walk() if not part.hidden and not part.struck) == 1


def _are_figures(texts: Sequence[str], meanings: Sequence[tuple[str, str]]) -> bool:
    mapped = {plain(text) for text, _ in meanings}
    others = [text for text in texts if plain(text) not in mapped]
    return bool(others) and sum(len(re.findall(r"\d[\d.,' ]*", text)) == 1 for text in others) > 0.6 * len(others)
