"""A model on the real pages that escalate without one: `python -m benchmarks.with_model REDESIGNS PAGESETS MODEL`.

The pages are saved snapshots, so the model can read but has nothing to click. Pages with the data cut out must still
escalate. Pages whose currency has changed are left out, as no model may overrule that.
"""

from __future__ import annotations

import argparse
import asyncio
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from statistics import median
from typing import Any, NamedTuple

from benchmarks import pagesets
from benchmarks.corpus import Corpus, is_held_out, site_of
from benchmarks.offline import Job, Outcome
from benchmarks.redesigns import cut_page
from scraper_agent.deliver.stats import RunStats
from scraper_agent.heal.assembly import model_session_for
from scraper_agent.heal.model.judge import ModelJudge
from scraper_agent.heal.policy import Observation
from scraper_agent.heal.task import RepairTask
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.verify.task import PageTask

GROUPS = ("real", "two sites", "cut out")


@dataclass(frozen=True)
class ModelCase:
    """A page to learn from, and a later one."""

    name: str
    group: str
    is_held_out: bool
    target: dict[str, Any]
    before: Callable[[], Snapshot]
    after: Callable[[], Snapshot]
    grade: Callable[[list[dict[str, Any]]], str]


def cases(redesigns: Path, sets: Path, cut: int) -> Iterator[ModelCase]:
    corpus = Corpus(redesigns)
    asyncio.run(corpus.capture())
    cut_names = Random(0).sample(corpus.names, cut)
    for name in corpus.names:
        target, is_aside = corpus.target(corpus.case(name), "before"), is_held_out(site_of(name))
        before, after = (partial(_page, redesigns, name, version) for version in ("before", "after"))
        yield ModelCase(name, "real", is_aside, target, before, after, partial(_grade, redesigns, name))
        if name in cut_names:
            without = partial(_cut, redesigns, name)
            yield ModelCase(
                f"{name}-cut", "cut out", is_aside, target, before, without, partial(_grade, redesigns, name)
            )
    for case in pagesets.cases(sets):
        if case.taught and case.task in ("redesign", "absent"):
            page, group = case.then[0], "two sites" if case.task == "redesign" else "cut out"
            before, after = partial(case.snapshot, case.taught), partial(case.snapshot, page)
            grade = partial(_grade_one, sets, case, page)
            yield ModelCase(
                f"{case.taught['file']}>{page['file']}", group, case.is_held_out, case.target(), before, after, grade
            )


class Escalated(NamedTuple):
    """A case that has been learned, and whose later page escalates without a model."""

    case: ModelCase
    job: Job
    before: Snapshot
    after: Snapshot
    alone: Outcome


def measure(model: str, window: int | None, case: ModelCase) -> tuple[str, int, str] | None:
    """None for a case that needs no model."""
    return ask(model, found) if (found := escalated(case, window)) else None


def escalated(case: ModelCase, window: int | None = None) -> Escalated | None:
    patient = {"model": {"timeout": 900, "context_tokens": window}, "limits": {"seconds": 2700}}
    job, before, after = Job(case.target | patient), case.before(), case.after()
    job.run(before)
    if job.template is None or (alone := job.run(after)).status != "escalated" or alone.search is None:
        return None
    is_other_currency = any(doubt.kind == "new_currency" for one in alone.search.candidates[:1] for doubt in one.doubts)
    return None if is_other_currency else Escalated(case, job, before, after, alone)


def ask(model: str, found: Escalated) -> tuple[str, int, str]:
    """The verdict, the requests and an account."""
    case, job, before, after, alone = found
    assert alone.search is not None
    stats, url = RunStats(case.name), job.target.urls[0]
    task = RepairTask.of(PageTask(job.target, url, url, job.template, job.profile))
    session = model_session_for(job.target, stats, model)
    read = asyncio.run(ModelJudge(session, lambda: before).settle(task, Observation(after, alone.search)))
    if session.is_down or read.candidate is None:
        verdict = "no reply" if session.is_down else "absent" if read.absent else "escalated"
        return verdict, stats.usage.calls, f"{read.absent} {stats.summary('escalated').warnings} {alone.why()}"
    records = read.candidate.extraction.records
    verdict = f"{'published' if read.candidate.accepted else 'proposed'} {case.grade(records)}"
    return verdict, stats.usage.calls, f"{list(map(str, read.candidate.doubts))} {records[:1]}"


def _page(folder: Path, name: str, version: str) -> Snapshot:
    return Corpus(folder).snapshot(name, version)


def _cut(folder: Path, name: str) -> Snapshot:
    return cut_page(Corpus(folder), name, "after")[0]


def _grade(folder: Path, name: str, records: list[dict[str, Any]]) -> str:
    corpus = Corpus(folder)
    return corpus.grade(records, corpus.case(name), "after")


def _grade_one(folder: Path, case: pagesets.Case, page: pagesets.Page, records: list[dict[str, Any]]) -> str:
    return pagesets.grade_record(folder, case, records[0], page)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("redesigns", type=Path)
    parser.add_argument("pagesets", type=Path)
    parser.add_argument("model")
    parser.add_argument("--held-out", action="store_true", help="only the sites set aside, as totals")
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=GROUPS)
    parser.add_argument("--cut", type=int, default=40, help="how many cases, of all sites, get their data cut out")
    parser.add_argument("--context-tokens", type=int, help="the model's window")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    found = cases(options.redesigns, options.pagesets, options.cut)
    chosen = [case for case in found if case.is_held_out == options.held_out and case.group in options.groups]
    tally, requests = defaultdict[str, Counter[str]](Counter), []
    with ProcessPoolExecutor(options.jobs) as pool:
        for case, result in zip(
            chosen, pool.map(partial(measure, options.model, options.context_tokens), chosen), strict=True
        ):
            if result is not None:
                verdict, calls, account = result
                tally[case.group][verdict] += 1
                requests += [calls] * (verdict == "published right")
                if not case.is_held_out:
                    print(f"{case.name:40} {verdict:18} {calls} {account[:300]}", flush=True)
    for group, verdicts in tally.items():
        print(f"{group:10} of {verdicts.total():3}: {dict(verdicts.most_common())}")
    if requests:
        print(f"requests for a rescue: median {median(requests):g}, most {max(requests)}")


if __name__ == "__main__":
    main()
