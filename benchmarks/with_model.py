"""A real model on the real redesigns that escalate without one: `python -m benchmarks.with_model CORPUS MODEL`.

The pages are saved snapshots, so the model can pick among readings but has nothing to click.
"""

from __future__ import annotations

import argparse
import asyncio
import random
import time
from collections import Counter
from pathlib import Path

from benchmarks.corpus import Corpus
from benchmarks.offline import Job
from scraper_agent.deliver.stats import ModelUsage, RunStats
from scraper_agent.heal.assembly import model_session_for
from scraper_agent.heal.model.judge import ModelJudge
from scraper_agent.heal.policy import Observation
from scraper_agent.heal.task import RepairTask
from scraper_agent.verify.task import PageTask

PATIENT = {"model": {"timeout": 900}, "limits": {"seconds": 2700}}


async def measure(corpus: Corpus, name: str, model: str) -> tuple[str, ModelUsage] | None:
    """None for a case that needs no model."""
    case = corpus.case(name)
    job, after = Job(corpus.target(case, "before") | PATIENT), corpus.snapshot(name, "after")
    job.run(corpus.snapshot(name, "before"))
    if job.template is None or (alone := job.run(after)).status != "escalated" or alone.search is None:
        return None
    stats, url = RunStats(name), job.target.urls[0]
    usage = stats.usage
    task = RepairTask.of(PageTask(job.target, url, url, job.template, job.profile))
    settled = await ModelJudge(model_session_for(job.target, stats, model)).settle(
        task, Observation(after, alone.search)
    )
    if settled is None:
        return "escalated, no pick" if usage.calls else "escalated, nothing to ask", usage
    grade = corpus.grade(settled.extraction.records, case, "after")
    return f"{'published' if settled.accepted else 'proposed for approval'}, {grade}", usage


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("model")
    parser.add_argument("--sample", type=int, default=10, help="how many escalated cases, in a seeded order")
    options = parser.parse_args()
    corpus, tally = Corpus(options.corpus), Counter[str]()
    asyncio.run(corpus.capture())
    names = [name for name in corpus.names if not name.startswith("steady-")]
    for name in random.Random(0).sample(names, len(names)):
        started = time.monotonic()
        if tally.total() < options.sample and (result := asyncio.run(measure(corpus, name, options.model))):
            verdict, usage = result
            tally[verdict] += 1
            seconds = time.monotonic() - started
            print(f"{name:32} {verdict:34} {usage.calls} calls, {usage.tokens} tokens, {seconds:.0f} s", flush=True)
    print(dict(tally.most_common()))


if __name__ == "__main__":
    main()
