"""The locations that compete for a list's field. A whole element is preferred to a piece, and a piece to a map."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any

from scraper_agent.extract.records import is_numeric
from scraper_agent.extract.scopes import Scope
from scraper_agent.induce.column_readings import readings
from scraper_agent.induce.columns import Columns
from scraper_agent.induce.locations import ValueLocation
from scraper_agent.induce.mapped_columns import example_words
from scraper_agent.induce.pieces import example_pieces
from scraper_agent.induce.prose_locations import prose_in_records
from scraper_agent.induce.remembered_pieces import is_piece, remembered_pieces
from scraper_agent.induce.search_spec import FieldSpec
from scraper_agent.page.currencies import SIGNS
from scraper_agent.page.words import signature
from scraper_agent.verify.checks.displaced_values import is_positional
from scraper_agent.verify.checks.examples import CLOSE, EXACT, VERBATIM, fit

UNIT_AFTER = re.compile(r"\d\s*([^\W\d_]{3})")
"""The start of the word after a figure."""
Graded = list[tuple[list[float], ValueLocation]]
"""Locations, each with how well it fits each example."""


def list_locations(
    columns: Columns, wanted: FieldSpec, records: Sequence[Scope], examples: dict[int, Any], least: float
) -> list[ValueLocation]:
    """With examples, those that match the most and contradict none. One in an odd row may be left to a fallback.

    `columns` are those of a sample of `records`, and `examples` go by their number in that sample.
    """
    field = wanted.field
    plain = list(columns.locations(wanted, least, examples))
    if field.is_prose and (prose := prose_in_records(columns.snapshot, columns.scopes, plain, examples)):
        return prose
    if not examples:
        return plain + (list(remembered_pieces(wanted, readings(columns, field, records))) if is_piece(wanted) else [])

    def graded(locations: Iterable[ValueLocation]) -> Graded:
        return [
            ([fit(columns.snapshot, field, location.found[n], value) for n, value in examples.items()], location)
            for location in locations
        ]

    whole = graded(plain)
    agreeing = _agreeing(whole, examples)
    shows_no_split = field.many and all(not isinstance(value, list) or len(value) == 1 for value in examples.values())
    if not shows_no_split and _gives_all([pair for pair in agreeing if _is_convincing(wanted, pair[1])], examples):
        return _without_guessed_cuts(_best(agreeing)) if is_numeric(field) and not field.many else _best(agreeing)
    sources = readings(columns, field, records)
    pieces = _agreeing(graded(example_pieces(wanted, sources, examples)), examples)
    if any(min(grades) >= EXACT for grades, _ in pieces):
        agreeing = [pair for pair in agreeing if not _is_fragile(wanted, pair[1])]
    agreeing += pieces
    if not _gives_all([pair for pair in agreeing if not _is_constant(pair[1])], examples, EXACT):
        # A column that shows some of the examples and not others points to a slip in typing, not to a scale of words.
        is_slip = field.kind != "boolean" and any(
            max(grades) >= EXACT and location.rule.read == "text" and not _is_constant(location)
            for grades, location in whole
        )
        agreeing += _agreeing(graded(example_words(wanted, sources, examples, scales=not is_slip)), examples)
    return _finest(_best(agreeing)) if shows_no_split else _best(agreeing)


def _agreeing(graded: Graded, examples: dict[int, Any]) -> Graded:
    return [
        (grades, location)
        for grades, location in graded
        if any(grades)
        and all(grade >= CLOSE or not location.found[n] for grade, n in zip(grades, examples, strict=True))
    ]


def _best(graded: Graded) -> list[ValueLocation]:
    best = max((sum(grades) for grades, _ in graded), default=0)
    return [location for grades, location in graded if sum(grades) == best]


def _without_guessed_cuts(locations: list[ValueLocation]) -> list[ValueLocation]:
    """Where a whole element gives the examples, a cut of it would only pick a figure out of "$35 to $45", unasked."""
    wholes = [one for one in locations if one.rule.cut is None and one.rule.read == "text" and not one.rule.containing]

    def is_cut_of(location: ValueLocation, whole: ValueLocation) -> bool:
        pairs = zip(location.found, whole.found, strict=True)
        return all(theirs and mine[0][0].contains(theirs[0][0]) for mine, theirs in pairs if mine)

    def is_guess(location: ValueLocation) -> bool:
        splits = location.rule.read == "text" and location.rule.cut is not None and not location.rule.cut.map
        return splits and any(is_cut_of(location, whole) for whole in wholes)

    return [location for location in locations if not is_guess(location)]


def _finest(locations: list[ValueLocation]) -> list[ValueLocation]:
    """An array's example of one item fits "the first item" and "all as one text" too. The other records tell."""

    def items(location: ValueLocation) -> int:
        cut = location.rule.cut
        splits_words = cut is not None and any(map(str.isalpha, cut.separator or ""))
        is_mixed = any(len({(node.parent, signature(node)) for node, _ in found}) > 1 for found in location.found)
        # Elements show the items better than the punctuation inside them does.
        splits_elements = any(1 < len({node for node, _ in found}) < len(found) for found in location.found)
        return 0 if splits_words or is_mixed or splits_elements else len(location.texts)

    most = max(map(items, locations), default=0)
    return [location for location in locations if items(location) == most]


def _gives_all(graded: Graded, examples: dict[int, Any], least: float = VERBATIM) -> bool:
    return all(any(grades[number] >= least for grades, _ in graded) for number in range(len(examples)))


def _is_convincing(wanted: FieldSpec, location: ValueLocation) -> bool:
    """Whether a location that matches an example is unlikely to do so by chance, or to miss the next record."""
    return not _is_fragile(wanted, location) and not (wanted.field.kind != "text" and _is_constant(location))


def _is_fragile(wanted: FieldSpec, location: ValueLocation) -> bool:
    """Whether it takes the nth word, trims words that other records lack, or takes figures of several things."""
    cut = location.rule.cut
    if is_numeric(wanted.field) and is_positional(location.rule):
        units = {found[1].casefold() for text in location.texts if (found := UNIT_AFTER.search(text))}
        if len(units) > 1:
            return True
    if cut is None or location.rule.read == "lines":
        return False
    if is_numeric(wanted.field) and re.search(rf"[^\W\d_]|[{SIGNS}]", f"{cut.separator or ''}{cut.prefix}{cut.suffix}"):
        return True  # where the word is missing, this would read whatever figure is there
    marks = [mark for mark in (cut.prefix, cut.suffix) if location.rule.read == "text"]
    return cut.separator == " " or not all(mark in node.text for node in location.nodes for mark in marks)


def _is_constant(location: ValueLocation) -> bool:
    return location.rule.read != "exists" and len(location.texts) > 2 and len(set(location.texts)) == 1
