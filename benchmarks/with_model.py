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
from scraper_agent.deliver.usage import Account
from scraper_agent.heal.healer import counsel_for
from scraper_agent.heal.model.judge import Arbiter
from scraper_agent.heal.policy import Look
from scraper_agent.heal.task import Quest

PATIENT = {"model": {"timeout": 900}, "limits": {"seconds": 2700}}


async def measure(corpus: Corpus, name: str, model: str) -> tuple[str, Account] | None:
    """None for a case that needs no model."""
    case = corpus.case(name)
    job, after = Job(corpus.target(case, "before") | PATIENT), corpus.snapshot(name, "after")
    job.run(corpus.snapshot(name, "before"))
    if job.template is None or (alone := job.run(after)).status != "escalated" or alone.search is None:
        return None
    account, url = Account(), job.target.urls[0]
    quest = Quest(job.target, url, url, job.template, job.profile)
    settled = await Arbiter(counsel_for(job.target, account, model)).settle(quest, Look(after, alone.search))
    if settled is None:
        return "escalated, no pick" if account.calls else "escalated, nothing to ask", account
    grade = corpus.grade(settled.extraction.records, case, "after")
    return f"{'published' if settled.trusted else 'proposed for approval'}, {grade}", account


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
            verdict, account = result
            tally[verdict] += 1
            seconds = time.monotonic() - started
            print(f"{name:32} {verdict:34} {account.calls} calls, {account.tokens} tokens, {seconds:.0f} s", flush=True)
    print(dict(tally.most_common()))


if __name__ == "__main__":
    main()
