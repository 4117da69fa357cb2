"""Locations for a list's field whose value is a piece of a text or an attribute.

They are proposed only from examples. Without one, every figure would be a candidate.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from scraper_agent.extract.values.booleans import find_boolean
from scraper_agent.induce.column_readings import ColumnReading, is_named_by
from scraper_agent.induce.cuts import item_cuts
from scraper_agent.induce.locations import ValueLocation
from scraper_agent.induce.search_spec import FieldSpec
from scraper_agent.induce.signals.naming import naming
from scraper_agent.induce.token_cuts import cuts_at, places
from scraper_agent.page.words import is_state, node_words
from scraper_agent.plan import Cut

NEAR_BEST = 0.1
"""Places whose generality is this close to the best go on to be rated."""


def example_pieces(
    wanted: FieldSpec, sources: Sequence[ColumnReading], examples: dict[int, Any]
) -> list[ValueLocation]:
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


@dataclass
class _Scored:
    location: ValueLocation
    examples: int
    """How many it gives."""
    score: float
    is_named: bool
    """Whether the words beside the value say the field's name."""
    length: int


def _scored(wanted: FieldSpec, reading: ColumnReading, examples: dict[int, Any]) -> Iterator[_Scored]:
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
        is_named = is_named_by(wanted, text, span)
        # A figure that every record has in its markup, as in `col-4`, is layout unless something names it.
        is_constant = len(set(location.texts)) == 1 and (len(location.texts) > 2 or span[1] - span[0] < 3)
        if is_constant and reading.read != "text" and not is_named and not naming(wanted, node_words(node)):
            continue
        yield _Scored(location, len(shown), score, is_named and not is_constant, len(text))


def _adds_nothing(location: ValueLocation, other: ValueLocation) -> bool:
    pairs = zip(location.found, other.found, strict=True)
    return all(not mine or (bool(theirs) and mine[0][1] == theirs[0][1]) for mine, theirs in pairs)


def _items(reading: ColumnReading, examples: dict[int, Any]) -> Iterator[ValueLocation]:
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


def _truth_classes(reading: ColumnReading) -> Iterator[ValueLocation]:
    """The classes that say yes or no, such as `instock` and `sold-out`, wherever among the others they stand."""
    names = sorted(
        {name for text in reading.all_texts for name in text.split() if len(name) > 3 and not is_state(name)}
    )
    truths = {name: truth for name in names if (truth := find_boolean(name)) is not None}
    if len(set(truths.values())) == 2:
        yield reading.location(Cut(regex=rf"(?<!\S)({'|'.join(map(re.escape, truths))})(?!\S)"))
