"""Locations for a list's field whose value is a piece of a text or an attribute, or a word that stands for it.

They are proposed from examples, or from what the field held before. With neither, every figure would be a candidate.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from statistics import median
from typing import Any

from rapidfuzz.distance import Levenshtein

from scraper_agent.extract.cuts import cut_texts
from scraper_agent.extract.fields import found_texts, read_texts
from scraper_agent.extract.records import is_numeric
from scraper_agent.extract.scopes import Scope
from scraper_agent.extract.values.booleans import find_boolean
from scraper_agent.induce.columns import Column, Columns
from scraper_agent.induce.cuts import item_cuts
from scraper_agent.induce.examples import LAYOUT_ATTRIBUTES
from scraper_agent.induce.generality import generality
from scraper_agent.induce.locations import ValueLocation, typed
from scraper_agent.induce.search_spec import FieldSpec
from scraper_agent.induce.signals.naming import naming
from scraper_agent.induce.token_cuts import TOKEN, Span, cuts_at, places
from scraper_agent.induce.word_maps import RATING_CODE, can_be_mapped, counted_on, explains, rating_maps, word_map
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import is_state, node_words, plain, words
from scraper_agent.plan import Cut, FieldRule
from scraper_agent.target.shape import Field
from scraper_agent.verify.checks.examples import EXACT, fit
from scraper_agent.verify.profile.appearance import Found, spread_out

JUDGED = 150
"""The records on which a cut is judged."""
NEAR_BEST = 0.1
"""Places whose generality is this close to the best go on to be rated."""
WORD = Field(("word",), "text")


@dataclass(eq=False)
class Reading:
    """A column, read in one way and not yet cut."""

    snapshot: Snapshot
    field: Field
    column: Column
    read: str
    records: Sequence[Scope]
    """All of the list's, of which the column has a sample."""

    @cached_property
    def raw(self) -> list[Found]:
        numeric = is_numeric(self.field)
        return [
            [(node, text) for node in nodes for text in read_texts(node, self.read, numeric)]
            for nodes in self.column.nodes
        ]

    @cached_property
    def rule(self) -> FieldRule:
        return self.column.rules(self.read, None, 1)[0]

    @cached_property
    def all_texts(self) -> list[str]:
        rule, numeric = self.rule, is_numeric(self.field)
        found = [found_texts(self.snapshot, rule, scope, False, numeric) for scope in spread_out(self.records, JUDGED)]
        return [text for pairs in (found if any(found) else self.raw) for _, text in pairs[:1]]

    def found(self, cut: Cut | None, record: int) -> Found:
        return [(node, one) for node, text in self.raw[record] for one in cut_texts([text], cut, self.field.many)]

    def location(self, cut: Cut | None) -> ValueLocation:
        return self.column.location(self.read, cut, [self.found(cut, record) for record in range(len(self.raw))])

    def gives(self, cut: Cut | None, record: int, example: Any) -> bool:
        return fit(self.snapshot, self.field, self.found(cut, record), example) >= EXACT

    def shown(self, examples: dict[int, Any]) -> dict[int, Any]:
        """The examples in whose records it finds a text."""
        return {record: value for record, value in examples.items() if self.raw[record]}

    def best_cut(self, text: str, span: Span, cuts: Sequence[Cut]) -> tuple[float, Cut]:
        """The most general of the cuts that take the value at `span`, with its generality."""
        texts, numeric = self.all_texts, is_numeric(self.field)
        score, _, cut = max(
            (generality(cut, texts, text, span, numeric=numeric), -rank, cut) for rank, cut in enumerate(cuts)
        )
        return score * len(texts) / min(JUDGED, len(self.records)), cut


def readings(columns: Columns, field: Field, records: Sequence[Scope]) -> list[Reading]:
    """Every column's text, and each of its attributes."""
    found = []
    for column in columns.of_kind(field.many):
        ends = spread_out([nodes[0] for nodes in column.nodes if nodes], 3)
        reads = dict.fromkeys(read for node in ends for read in _reads(node))
        found += [Reading(columns.snapshot, field, column, read, records) for read in reads]
    return found


def example_pieces(wanted: FieldSpec, sources: Sequence[Reading], examples: dict[int, Any]) -> list[ValueLocation]:
    """The places that give the examples as runs of tokens, each with the cut that holds best in the other records."""
    if wanted.field.many:
        return [location for reading in sources for location in _items(reading, examples)]
    if wanted.field.kind == "boolean":
        return [location for reading in sources if reading.read == "@class" for location in _truth_classes(reading)]
    scored = [found for reading in sources for found in _scored(wanted, reading, examples)]
    most = max((found.examples for found in scored), default=0)
    scored = [found for found in scored if found.examples == most]
    best = max((found.score for found in scored), default=0.0)
    scored = [found for found in scored if found.score >= best - NEAR_BEST]
    scored = [found for found in scored if found.is_named] or scored
    # Of the places that give the same texts, the most general and then the shortest stands for all.
    scored.sort(
        key=lambda found: (-found.score, found.location.rule.read != "text", found.length, found.location.price)
    )
    distinct: list[ValueLocation] = []
    for found in scored:
        if not any(_adds_nothing(found.location, kept) for kept in distinct):
            distinct.append(found.location)
    return distinct


def example_words(
    wanted: FieldSpec, sources: Sequence[Reading], examples: dict[int, Any], *, scales: bool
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
            among_figures = is_numeric(wanted.field) and is_word and _are_figures(texts, meanings)
            series = counted_on(meanings) if is_numeric(wanted.field) else ()
            if (
                series
                or among_figures
                or (scales and len(odd) == len(shown) and explains(wanted.field, meanings, texts))
            ):
                yield reading.location((cut or Cut()).model_copy(update={"map": series or meanings}))


def stand_in_words(wanted: FieldSpec, sources: Sequence[Reading], examples: dict[int, Any]) -> Iterator[ValueLocation]:
    """For records that lack the element with the figure: a word that they show instead, mapped to the example."""
    for reading in sources if is_numeric(wanted.field) and can_be_mapped(wanted.field) else ():
        shown = [(*reading.raw[record][0], value) for record, value in reading.shown(examples).items()]
        pairs = [(text, value) for node, text, value in shown if _is_one_text(node)]
        if reading.read == "text" and not reading.rule.heading and (meanings := word_map(wanted.field, pairs)):
            yield reading.location(Cut(map=meanings))


def remembered_pieces(wanted: FieldSpec, sources: Sequence[Reading]) -> Iterator[ValueLocation]:
    """For a repair: the old cut wherever it still cuts, and new cuts that give mostly the values from before."""
    assert wanted.rule is not None and wanted.rule.cut is not None
    old, field = wanted.rule.cut, wanted.field
    for reading in sources:
        if not any(reading.raw):
            continue
        if reading.read == wanted.rule.read:
            location = reading.location(old)
            if _covers(location, wanted) and typed(reading.snapshot, field, location):
                yield location
                continue
        for cut, is_named in () if field.many else _recalled_cuts(wanted, reading, old):
            location = reading.location(cut)
            if not _covers(location, wanted) or not typed(reading.snapshot, field, location):
                continue
            if is_named or old.map or _recalls(wanted, reading, cut):
                yield location


def is_piece(wanted: FieldSpec) -> bool:
    """Whether the field was read in a way that only this module proposes."""
    cut = wanted.rule.cut if wanted.rule else None
    return cut is not None and bool(cut.regex or cut.map)


@dataclass
class _Scored:
    location: ValueLocation
    examples: int
    """How many it gives."""
    score: float
    is_named: bool
    """Whether the words beside the value say the field's name."""
    length: int


def _reads(node: Node) -> Iterator[str]:
    if node.content and node.end - node.index <= 60 and not (node.children and node.children[0].tag == "item"):
        yield "text"
    yield from (f"@{name}" for name in node.attrs if node.tag != "item" and name not in LAYOUT_ATTRIBUTES)


def _scored(wanted: FieldSpec, reading: Reading, examples: dict[int, Any]) -> Iterator[_Scored]:
    shown = reading.shown(examples)
    if not shown:
        return
    record, value = next(iter(shown.items()))
    node, text = reading.raw[record][0]
    for span in places(reading.snapshot, wanted.field, text, value):
        is_whole = span == (0, len(text))
        cuts: list[Cut | None] = [None] if is_whole else list(cuts_at(wanted.field, text, span))
        cuts = [cut for cut in cuts if all(reading.gives(cut, *example) for example in shown.items())]
        if not cuts or (wanted.field.kind == "link" and reading.read == "@href" and is_whole):
            continue
        score, cut = (1.0, None) if is_whole else reading.best_cut(text, span, list(filter(None, cuts)))
        location = reading.location(cut)
        score = sum(map(bool, location.found)) / len(location.found) if is_whole else score
        is_named = _is_named(wanted, text, span)
        # A figure that every record has in its markup, as in `col-4`, is layout unless something names it.
        is_constant = len(set(location.texts)) == 1 and (len(location.texts) > 2 or span[1] - span[0] < 3)
        if is_constant and reading.read != "text" and not is_named and not naming(wanted, node_words(node)):
            continue
        yield _Scored(location, len(shown), score, is_named and not is_constant, len(text))


def _is_named(wanted: FieldSpec, text: str, span: Span) -> bool:
    """Whether the word beside a value says the field's name."""
    before, after = text[: span[0]], text[span[1] :]
    found = re.search(r"([^\W\d_]+)(?:\s*[:：=]\s*|[-_/]+)$", before) or re.match(r"\s*([^\W\d_]+)", after)
    return found is not None and naming(wanted, words(found[1])) >= 0.55


def _adds_nothing(location: ValueLocation, other: ValueLocation) -> bool:
    pairs = zip(location.found, other.found, strict=True)
    return all(not mine or (bool(theirs) and mine[0][1] == theirs[0][1]) for mine, theirs in pairs)


def _items(reading: Reading, examples: dict[int, Any]) -> Iterator[ValueLocation]:
    """For an array: its items in one text, as in "Tags: oak, ash", or one in each element, as in "oak (12)"."""
    shown = {record: value for record, value in reading.shown(examples).items() if isinstance(value, list)}
    if not shown:
        return
    record = max(shown, key=lambda record: len(shown[record]))
    text, items = reading.raw[record][0][1], shown[record]
    spans = places(reading.snapshot, reading.field, text, items[0])
    if not spans:
        return
    cuts = [*item_cuts(text, list(map(str, items)), reading.all_texts), *cuts_at(reading.field, text, spans[0])]
    fitting = (cut for cut in cuts if all(reading.gives(cut, *example) for example in shown.items()))
    locations = list(map(reading.location, fitting))
    if locations:
        yield max(locations, key=lambda location: sum(map(bool, location.found)))


def _drawn_ratings(reading: Reading, examples: dict[int, Any]) -> Iterator[ValueLocation]:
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


def _truth_classes(reading: Reading) -> Iterator[ValueLocation]:
    """The classes that say yes or no, such as `instock` and `sold-out`, wherever among the others they stand."""
    names = sorted(
        {name for text in reading.all_texts for name in text.split() if len(name) > 3 and not is_state(name)}
    )
    truths = {name: truth for name in names if (truth := find_boolean(name)) is not None}
    if len(set(truths.values())) == 2:
        yield reading.location(Cut(regex=rf"(?<!\S)({'|'.join(map(re.escape, truths))})(?!\S)"))


def _word_cuts(reading: Reading, record: int) -> Iterator[Cut | None]:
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


def _covers(location: ValueLocation, wanted: FieldSpec) -> bool:
    return any(location.found) and (
        not wanted.field.required or sum(map(bool, location.found)) >= 0.4 * len(location.found)
    )


def _recalls(wanted: FieldSpec, reading: Reading, cut: Cut | None) -> bool:
    """Whether a cut gives mostly the values from before. Short ones recur by chance, so their order counts too."""
    found = [[(reading.column.first, one)] for text in reading.all_texts for one in cut_texts([text], cut, False)]
    location = ValueLocation(reading.rule, found)
    if not found or not typed(reading.snapshot, wanted.field, location):
        return False
    before, now = [str(one) for one in wanted.values], [str(one) for values in location.values for one in values]
    now = now[: len(before)]
    if median(map(len, before)) > 3:
        return len({*now} & {*before}) >= 0.6 * len({*now})
    return len(now) > 2 and Levenshtein.normalized_similarity(before, now) >= 0.7


def _recalled_cuts(wanted: FieldSpec, reading: Reading, old: Cut) -> Iterator[tuple[Cut | None, bool]]:
    """Cuts that take an old value or a mapped word out of one of the first texts, and whether a word names each."""
    field = WORD if old.map else wanted.field
    known = [text for text, _ in old.map] or list(dict.fromkeys(wanted.values))
    seen: set[Cut | None] = set()
    for text in [pairs[0][1] for pairs in reading.raw if pairs and len(pairs[0][1]) < 300][:3]:
        likely = (value for value in known if plain(str(value).removesuffix(".0")) in plain(text))
        for span in (span for value in islice(likely, 6) for span in places(reading.snapshot, field, text, value)):
            cuts = list(cuts_at(field, text, span))
            cut = reading.best_cut(text, span, cuts)[1] if cuts else None
            cut = (cut or Cut()).model_copy(update={"map": old.map}) if old.map else cut
            if (cuts or span == (0, len(text))) and cut not in seen:
                seen.add(cut)
                yield cut, _is_named(wanted, text, span)
