"""Locations, in a repair, for a list's field that was read by a regex or a map."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import median

from rapidfuzz.distance import Levenshtein

from scraper_agent.extract.cuts import cut_texts
from scraper_agent.induce.column_readings import WORD, ColumnReading, is_named_by
from scraper_agent.induce.locations import ValueLocation, typed
from scraper_agent.induce.search_spec import FieldSpec
from scraper_agent.induce.token_cuts import cuts_at, places
from scraper_agent.page.words import plain
from scraper_agent.plan import Cut


def is_piece(wanted: FieldSpec) -> bool:
    """Whether the field was read in a way that only this module proposes."""
    cut = wanted.rule.cut if wanted.rule else None
    return cut is not None and bool(cut.regex or cut.map)


def remembered_pieces(wanted: FieldSpec, sources: Sequence[ColumnReading]) -> Iterator[ValueLocation]:
    """For a repair: the old cut wherever it still cuts, and new cuts that give mostly the values from before."""
    assert wanted.rule is not None and wanted.rule.cut is not None
    old, field = wanted.rule.cut, wanted.field
    maps_words = bool(old.map) and not any(text[:1].isdigit() for text, _ in old.map)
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
            if is_named or maps_words or _recalls(wanted, reading, cut):
                yield location


def _covers(location: ValueLocation, wanted: FieldSpec) -> bool:
    return any(location.found) and (
        not wanted.field.required or sum(map(bool, location.found)) >= 0.4 * len(location.found)
    )


def _recalls(wanted: FieldSpec, reading: ColumnReading, cut: Cut | None) -> bool:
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


def _recalled_cuts(wanted: FieldSpec, reading: ColumnReading, old: Cut) -> Iterator[tuple[Cut | None, bool]]:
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
                yield cut, is_named_by(wanted, text, span)
