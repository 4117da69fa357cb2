"""Learning on labelled real pages, several for each site, offline: `python -m benchmarks.pagesets CORPUS [TASK...]`.

The folder holds `score.py`, whose cases and grading are used as they are, and `pages/KIND/labels.json`. The pages
belong to their publishers, so they are not in this repository.
"""

from __future__ import annotations

import argparse
import asyncio
import gzip
import json
import runpy
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from publicsuffixlist import PublicSuffixList

from benchmarks.corpus import ADDRESS, cached_snapshot, capture, is_held_out
from benchmarks.offline import Job
from scraper_agent.page.snapshot import Snapshot

TASKS = ("sibling", "unaided", "absent", "redesign")
SUFFIXES = PublicSuffixList()
Page = dict[str, Any]
Result = tuple[str, str, str]
"""The task, the verdict, and an account of it."""


@dataclass(frozen=True)
class Case:
    """A page to learn from, unless the task is `unaided`, and the pages to read after it."""

    task: str
    kind: str
    fields: dict[str, Any]
    taught: Page | None
    then: list[Page]
    sites: frozenset[str]

    @property
    def is_held_out(self) -> bool:
        return any(map(is_held_out, self.sites))

    def target(self) -> dict[str, Any]:
        schema = {"type": "object", "required": list(self.fields), "properties": self.fields}
        examples = [{name: self.taught["values"][name][0] for name in self.fields}] if self.taught else []
        return {"url": ADDRESS, "schema": schema, "examples": examples}

    def snapshot(self, page: Page) -> Snapshot:
        return cached_snapshot(_key(self.kind, page))


@cache
def scorer(corpus: Path) -> dict[str, Any]:
    return runpy.run_path(str(corpus / "score.py"))


def cases(corpus: Path, siblings: int = 4) -> list[Case]:
    """All of them. Their snapshots are taken if they are not yet in the cache."""
    found, pages = [], {}
    for labels in sorted(corpus.glob("pages/*/labels.json")):
        folder, listed = labels.parent, json.loads(labels.read_text(encoding="utf-8"))["sites"]
        sites = {page["file"]: _site(name) for name, its_pages in listed.items() for page in its_pages}
        for case in scorer(corpus)["cases_of"](folder, siblings):
            own = list(filter(None, [case.taught, *case.then]))
            names = frozenset(sites[page["file"]] for page in own)
            found.append(Case(case.task, folder.name, case.fields, case.taught, case.then, names))
            pages |= {_key(folder.name, page): partial(served, corpus, folder / page["file"]) for page in own}
    asyncio.run(capture(scorer(corpus)["serve"], pages))
    return found


def measure(corpus: Path, case: Case) -> list[Result]:
    job, results = Job(case.target()), []
    for page in filter(None, [case.taught, *case.then]):
        task = "learned" if page is case.taught else case.task
        if case.taught and task != "learned" and job.template is None:
            results.append((task, "skipped", f"{case.kind}/{page['file']}"))
            continue
        outcome = job.run(case.snapshot(page))
        verdict = grade_record(corpus, case, outcome.records[0], page) if outcome.records else "escalated"
        wanted = {name: page["values"].get(name) for name in case.fields}
        results.append((task, verdict, f"{case.kind}/{page['file']} {outcome.records} for {wanted}: {outcome.why()}"))
    return results[1:] if case.taught and case.task != "sibling" else results


def grade_record(corpus: Path, case: Case, record: dict[str, Any], page: Page) -> str:
    grade = scorer(corpus)["grade_value"]
    grades = (
        max((grade(record.get(name), wanted, rule) for wanted in page["values"].get(name, [])), default=0)
        for name, rule in case.fields.items()
    )
    return scorer(corpus)["VERDICTS"][min(grades)]


def _site(name: str) -> str:
    """`ebay.co.uk` and `ebay.fr` are one site."""
    return (SUFFIXES.privatesuffix(name) or name).partition(".")[0]


def _key(kind: str, page: Page) -> str:
    return f"{kind}-{page['file'].replace('/', '-')}"


def served(corpus: Path, file: Path) -> bytes:
    return scorer(corpus)["OUTWARD"].sub(b"", gzip.decompress(file.read_bytes()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("tasks", nargs="*", help=f"any of {', '.join(TASKS)}; all by default")
    parser.add_argument("--site", action="append", help="only the cases of this site")
    parser.add_argument("--siblings", type=int, default=4, help="further pages of each site")
    parser.add_argument("--held-out", action="store_true", help="include the sites set aside, as totals only")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    chosen = [
        case
        for case in cases(options.corpus, options.siblings)
        if case.task in (options.tasks or TASKS) and options.held_out >= case.is_held_out
        if not options.site or case.sites.intersection(options.site)
    ]
    tally: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    with ProcessPoolExecutor(options.jobs) as pool:
        for case, results in zip(chosen, pool.map(partial(measure, options.corpus), chosen), strict=True):
            for task, verdict, account in results:
                tally["held out" if case.is_held_out else "tuning", task][verdict] += 1
                if verdict != ("escalated" if task == "absent" else "right") and not case.is_held_out:
                    print(f"{task:9} {verdict:10} {account[:700]}", flush=True)
    for (part, task), verdicts in sorted(tally.items()):
        print(f"{part:9} {task:9} of {verdicts.total():3}: {dict(verdicts.most_common())}")


if __name__ == "__main__":
    main()
