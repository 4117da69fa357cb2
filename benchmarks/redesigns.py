"""Learning, repair and refusal on real redesigns, offline: `python -m benchmarks.redesigns CORPUS`."""

from __future__ import annotations

import argparse
import asyncio
import copy
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from random import Random
from statistics import median

from benchmarks.corpus import Corpus, is_held_out, is_shop, site_of
from benchmarks.cutting import without
from benchmarks.offline import Job, Outcome
from scraper_agent.extract.records import extract
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.target.shape import Field

REDESIGNS = ("news", "shops")
Result = tuple[str, str, str, float]
"""The measure, the verdict, why, and the seconds that a repair took to find."""


def measure(options: argparse.Namespace, name: str) -> list[Result]:
    corpus = Corpus(options.corpus)
    case = corpus.case(name)
    old, new = ("after", "before") if options.backwards else ("before", "after")

    def judged(what: str, outcome: Outcome, version: str) -> Result:
        verdict = "escalated" if outcome.status == "escalated" else corpus.grade(outcome.records, case, version)
        return what, verdict, outcome.why(), outcome.seconds if what in REDESIGNS else 0.0

    job = Job(corpus.target(case, old))
    results = [judged("learned", job.run(corpus.snapshot(name, old)), old)]
    what = "steady" if name.startswith("steady-") else REDESIGNS[is_shop(name)]
    if job.template is None:
        return [*results, (what, "skipped", "", 0.0)]
    results.append(judged(what, copy.copy(job).run(corpus.snapshot(name, new)), new))
    return results + (cut_out(corpus, name, job, old) + cut_out(corpus, name, job, new) if options.cut else [])


def cut_page(corpus: Corpus, name: str, version: str) -> tuple[Snapshot, list[Field]]:
    """A page without its list, or without one required field, drawn by the case's name. And the fields cut out."""
    case, snapshot, records = corpus.case(name), corpus.snapshot(name, version), []
    finder = Job(corpus.target(case, version))
    shape = finder.target.shape
    required = [field for field in shape.fields if field.required]
    fields = required if shape.many else [Random(name + version).choice(required)]
    if shape.many:
        finder.run(snapshot)
        if finder.template and finder.template.records.source == "page":
            records = [node for row in extract(shape, finder.template, snapshot).rows for node in row.nodes]
    cuts = [(field, field.of(record)) for field in fields for record in case[version] if field.kind != "integer"]
    return without(snapshot, cuts, records), fields


def cut_out(corpus: Corpus, name: str, job: Job, version: str) -> list[Result]:
    case, many = corpus.case(name), job.target.shape.many
    snapshot, fields = cut_page(corpus, name, version)
    outcome = copy.copy(job).run(snapshot)
    if outcome.records and corpus.grade(outcome.records, case, version) == "right":
        return []  # the page gives the value in yet another way, so it was not cut out
    published = [{field.name: field.of(record) for field in fields} for record in outcome.records[:2]]
    verdict = "escalated" if outcome.status == "escalated" else "wrong"
    return [("cut list" if many else "cut field", verdict, f"{version} {published}", 0.0)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("names", nargs="*", help="only the cases whose name starts with one of these")
    parser.add_argument("--cut", action="store_true", help="also cut the data out of the pages")
    parser.add_argument("--backwards", action="store_true", help="learn on the new page, and heal onto the old")
    parser.add_argument("--held-out", action="store_true", help="include the sites that tuning must not see")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    corpus = Corpus(options.corpus)
    asyncio.run(corpus.capture())
    names = [
        n
        for n in corpus.names
        if n.startswith(tuple(options.names) or "") and options.held_out >= is_held_out(site_of(n))
    ]
    tally: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    times = []
    with ProcessPoolExecutor(options.jobs) as pool:
        for name, results in zip(names, pool.map(partial(measure, options), names), strict=True):
            for what, verdict, why, seconds in results:
                tally["held out" if is_held_out(site_of(name)) else "tuning", what][verdict] += 1
                times += [seconds] * bool(seconds)
                if verdict != ("escalated" if what.startswith("cut") else "right") and not is_held_out(site_of(name)):
                    print(f"{name:34} {what:10} {verdict:10} {why[-260:]}", flush=True)
    for (part, what), verdicts in sorted(tally.items()):
        print(f"{part:9} {what:10} of {verdicts.total():3}: {dict(verdicts.most_common())}")
    if times:
        print(f"seconds to find a repair: median {median(times):.2f}, worst {max(times):.2f}")


if __name__ == "__main__":
    main()
