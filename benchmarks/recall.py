"""How often the right candidate for a field is proposed at all when learning: `python -m benchmarks.recall CORPUS`.

A field counts if any location that the search proposes gives its expected values, whether or not that location wins.
In a list it must do so in every record of the sample in which it finds anything, and the records that it misses must
be given by other locations, as a plan's fallbacks would.
"""

from __future__ import annotations

import argparse
import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.corpus import Corpus, is_held_out, site_of
from scraper_agent.induce.columns import Columns
from scraper_agent.induce.example_locations import example_locations
from scraper_agent.induce.list_locations import list_locations
from scraper_agent.induce.listings import Listing, shortlist
from scraper_agent.induce.lists import sample_of
from scraper_agent.induce.locations import ValueLocation, typed
from scraper_agent.induce.search_spec import FieldSpec, SearchSpec, search_spec_for
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.target.load import target_from
from scraper_agent.target.shape import Record
from scraper_agent.verify.checks.examples import CLOSE, fit, is_given

IsRight = Callable[[FieldSpec, ValueLocation, int, Any], bool]
"""Whether a location gives a value in the record with that number."""
Result = tuple[str, str, bool]
"""The page's shape, a field's name, and whether its right candidate was proposed."""


def measure(options: argparse.Namespace, name: str) -> list[Result]:
    corpus = Corpus(options.corpus)
    case, version = corpus.case(name), "after" if options.backwards else "before"
    target, snapshot = target_from(corpus.target(case, version)), corpus.snapshot(name, version)
    spec = search_spec_for(target, examples=target.examples)

    def is_right(wanted: FieldSpec, location: ValueLocation, record: int, value: Any) -> bool:
        field, found = wanted.field, location.found[record]
        if field.kind != "text":
            return fit(snapshot, field, found, value) >= CLOSE and typed(snapshot, field, location) is not None
        texts = [text for _, text in found]
        return bool(texts) and corpus.grade_value(texts if field.many else texts[0], value, {}) == "right"

    fields = [wanted for wanted in spec.flat if any(is_given(wanted.field.of(one)) for one in case[version])]
    if target.shape.many:
        each = (set(in_list(snapshot, spec, one, case[version], is_right)) for one in shortlist(snapshot, spec))
        proposed: set[FieldSpec] = set()
        for found in each:
            if (proposed := max(proposed, found, key=len)) >= set(fields):
                break
    else:
        proposed = {wanted for wanted in fields if in_record(snapshot, wanted, case[version][0], is_right)}
    return [("lists" if target.shape.many else "records", one.field.name, one in proposed) for one in fields]


def in_record(snapshot: Snapshot, wanted: FieldSpec, record: Record, is_right: IsRight) -> bool:
    value = wanted.field.of(record)
    return any(is_right(wanted, location, 0, value) for location in example_locations(snapshot, wanted, value))


def in_list(
    snapshot: Snapshot, spec: SearchSpec, listing: Listing, expected: list[Record], is_right: IsRight
) -> Iterator[FieldSpec]:
    """The fields that are proposed for this listing. One that lacks a tenth of the records has none."""
    if len(listing.scopes) < 0.9 * len(expected):
        return
    sample, examples = sample_of(spec, listing)
    columns = Columns(snapshot, sample)
    for wanted, given in examples.items():
        values = [value for record in expected if is_given(value := wanted.field.of(record))]
        covered: set[int] = set()
        # The listing may hold adverts and the like, which are left out later.
        spare = max(0, len(listing.scopes) - len(expected))
        for location in list_locations(columns, wanted, listing.scopes, given, 0.0):
            filled = [number for number, found in enumerate(location.found) if found]
            right = {number for number in filled if any(is_right(wanted, location, number, one) for one in values)}
            covered |= right if len(filled) - len(right) <= spare else set()
        lacking = len(listing.scopes) - len(values)
        if len(covered) >= max(1, len(sample) - max(0, lacking)):
            yield wanted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("names", nargs="*", help="only the cases whose name starts with one of these")
    parser.add_argument("--backwards", action="store_true", help="learn on the new pages")
    parser.add_argument("--held-out", action="store_true", help="include the sites that tuning must not see")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    corpus = Corpus(options.corpus)
    asyncio.run(corpus.capture())
    names = [
        name
        for name in corpus.names
        if name.startswith(tuple(options.names) or "") and options.held_out >= is_held_out(site_of(name))
    ]
    tally: dict[tuple[str, str], Counter[bool]] = defaultdict(Counter)
    with ProcessPoolExecutor(options.jobs) as pool:
        for name, results in zip(names, pool.map(partial(measure, options), names), strict=True):
            for shape, field, proposed in results:
                tally["held out" if is_held_out(site_of(name)) else "tuning", shape][proposed] += 1
                if not proposed and not is_held_out(site_of(name)):
                    print(f"{name:42} {field} is not proposed", flush=True)
    for (part, shape), counts in sorted(tally.items()):
        print(f"{part:9} {shape:8} {counts[True]} of {counts.total()} fields: {counts[True] / counts.total():.1%}")


if __name__ == "__main__":
    main()
