"""Builds the table of features: `python -m benchmarks.ranker.choices REDESIGNS PAGESETS`.

A choice is one field, or one list, on one page, with the options that a search proposes for it. The table has numbers
only: each option's features, and whether it is right.
"""

from __future__ import annotations

import argparse
import gc
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.corpus import Corpus
from benchmarks.offline import Job
from benchmarks.ranker.pairs import (
    Page,
    Pair,
    bare_layouts,
    labelled_sites,
    real_redesigns,
    seeded_pages,
    small_pages,
    two_sites,
    written_redesigns,
)
from benchmarks.ranker.table import RIGHT, ROUGH, WRONG, TableChoice, TableOption, write_table
from scraper_agent.induce.features import WEIGHTS
from scraper_agent.induce.lists import SAMPLE, ListingAttempt, try_listings
from scraper_agent.induce.rating import LocationGroup
from scraper_agent.induce.record import assign_record
from scraper_agent.induce.search_spec import FieldSpec, SearchSpec, search_spec_for
from scraper_agent.page.words import plain
from scraper_agent.verify.profile.appearance import spread_out

Grade = Callable[[Any, Any, dict[str, Any]], str]
Truth = Sequence[dict[str, list[Any]]]


def choices_of(folder: Path, pair: Pair) -> list[TableChoice]:
    grade, job = Corpus(folder).grade_value, Job(pair.target)
    found = []
    if pair.unaided:
        found += _choices(pair, pair.taught, search_spec_for(job.target), job, grade)
    if pair.later and job.run(pair.taught.snapshot()).status == "learned":
        spec = search_spec_for(job.target, job.template, job.profile)
        found += [choice for page in pair.later for choice in _choices(pair, page, spec, job, grade)]
    gc.collect()
    return found


def _choices(pair: Pair, page: Page, spec: SearchSpec, job: Job, grade: Grade) -> Iterator[TableChoice]:
    snapshot, rules = page.snapshot(), job.target.shape.record_schema["properties"]

    def fields(options: dict[FieldSpec, list[LocationGroup]], truth: Truth) -> Iterator[TableChoice]:
        judged = {}
        for wanted, rated in options.items():
            accepted = [record.get(wanted.field.path[0], []) for record in truth]
            is_fitted = bool(rated) and rated[0].weights is WEIGHTS and len(wanted.field.path) == 1
            if is_fitted and (any(accepted) or pair.source != "pagesets"):
                rule = rules[wanted.field.path[0]]
                judged[any(accepted), wanted] = {one: _verdict(one, wanted, accepted, rule, grade) for one in rated}
        # No field can take what is right for another, as all are assigned together.
        taken = {one.texts[0] for verdicts in judged.values() for one, verdict in verdicts.items() if verdict == RIGHT}
        for (is_there, _), verdicts in judged.items():
            free = {one: verdict for one, verdict in verdicts.items() if verdict == RIGHT or one.texts[0] not in taken}
            yield TableChoice(pair.site, pair.source, is_there, _marked(list(free), list(free.values())))

    if not job.target.shape.many:
        yield from fields(assign_record(snapshot, spec, spec.flat).options, page.records) if page.records else ()
        return
    attempts, listed = try_listings(snapshot, spec), []
    truth = spread_out(page.records, SAMPLE)
    for attempt in attempts:
        is_as_long = len(attempt.listing.scopes) == len(page.records)
        own = list(fields(attempt.found.options, truth)) if is_as_long else []
        is_right = 2 * sum(any(one.verdict == RIGHT for one in choice.options) for choice in own) > len(own)
        yield from own if is_right and not any(one.verdict == RIGHT for one in listed) else ()
        listed.append(TableOption(_list_features(attempt), RIGHT if is_right else _overlap(attempt, page.records)))
    if page.records:
        yield TableChoice(pair.site, pair.source, True, with_overlaps(listed))


def _marked(rated: list[LocationGroup], verdicts: list[int]) -> list[TableOption]:
    """An option that is a piece of a right one, or holds it, is ROUGH."""
    texts = [plain(option.texts[0][:50]) for option in rated]
    right = [text for text, verdict in zip(texts, verdicts, strict=True) if verdict == RIGHT and text][:3]
    return [
        TableOption(option.signals, max(verdict, ROUGH * any(text and (text in one or one in text) for one in right)))
        for option, verdict, text in zip(rated, verdicts, texts, strict=True)
    ]


def _verdict(option: LocationGroup, wanted: FieldSpec, accepted: list[list[Any]], rule: Any, grade: Grade) -> int:
    grades = []
    for values, allowed in zip(option.location.values, accepted, strict=True):
        value = values if wanted.field.many else values[0] if values else None
        value = bool(value) if wanted.field.kind == "boolean" else value
        verdicts = {grade(value, one, rule) for one in allowed} if value not in (None, []) else set()
        is_part = wanted.field.kind == "text" and any(_shares_text(value, one) for one in allowed if value)
        is_right = "right" in verdicts or (not any(allowed) and not value)
        grades.append(RIGHT if is_right else ROUGH if "rough" in verdicts or is_part else WRONG)
    return RIGHT if set(grades) == {RIGHT} else ROUGH if 2 * grades.count(WRONG) < len(grades) else WRONG


def _shares_text(value: Any, wanted: Any) -> bool:
    mine, theirs = ([plain(str(item)) for item in (one if isinstance(one, list) else [one])] for one in (value, wanted))
    return any(a[:30] in b or b[:30] in a for a in mine[:5] for b in theirs if min(len(a), len(b)) > 3)


def _overlap(attempt: ListingAttempt, truth: Truth) -> int:
    """ROUGH for another cut of the right list, and WRONG for another list."""
    shown = plain(" ".join(node.text for scope in attempt.listing.scopes for node in scope.nodes))
    texts = [next((plain(v[0])[:30] for v in record.values() if isinstance(v[0], str)), "\0") for record in truth]
    return ROUGH if any(text in shown for text in texts) else WRONG


def with_overlaps(lists: list[TableOption]) -> list[TableOption]:
    """A list must be another cut of the right one if the two hold more than the whole page between them."""
    shares = [one.signals.get("share of page", 0.0) ** 2 for one in lists]
    right = max((share for one, share in zip(lists, shares, strict=True) if one.verdict == RIGHT), default=0.0)
    return [
        one._replace(verdict=max(one.verdict, ROUGH * (share + right > 1.1)))
        for one, share in zip(lists, shares, strict=True)
    ]


def _list_features(attempt: ListingAttempt) -> dict[str, float]:
    """A list scores for itself, and for the mean of its fields."""
    features = Counter[str]()
    winners = attempt.found.winners
    for wanted, won in winners.items():
        for name, strength in (won.signals if won else {"missing field": float(wanted.field.required)}).items():
            features[name] += strength / len(winners)
    return {**features, **attempt.listing.signals}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("redesigns", type=Path)
    parser.add_argument("pagesets", type=Path)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    pairs = [*real_redesigns(options.redesigns), *two_sites(options.redesigns), *labelled_sites(options.pagesets)]
    pairs += [*written_redesigns(), *seeded_pages(), *bare_layouts(), *small_pages()]
    with ProcessPoolExecutor(options.jobs, initializer=gc.disable) as pool:
        write_table([one for found in pool.map(partial(choices_of, options.redesigns), pairs) for one in found])


if __name__ == "__main__":
    main()
