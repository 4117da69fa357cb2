"""Redesigns and silent changes that a model wrote and labelled: `python -m benchmarks.written [SET...]`.

The model had not seen the product. The ranker is fitted on `fitted`. Only the totals of `unseen` are read.
"""

from __future__ import annotations

import argparse
import gzip
import json
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.offline import Job
from scraper_agent.page.words import plain

FOLDER = Path(__file__).with_name("written_pages")
SETS = ("fitted", "unseen", "silent")
Case = dict[str, Any]
Records = list[dict[str, Any]]


def cases(name: str) -> list[Case]:
    """Each has a `before` and an `after` page with their records. `after_records` is None if the data is gone."""
    return list(map(json.loads, gzip.decompress((FOLDER / f"{name}.jsonl.gz").read_bytes()).splitlines()))


def target_of(case: Case, version: str) -> dict[str, Any]:
    examples = case[f"{version}_records"][:3]
    return {"url": case["url"], "goal": case["goal"], "schema": case["schema"], "examples": examples}


def measure(case: Case) -> tuple[str, str, str]:
    """What the later page calls for, the verdict, and why."""
    wanted, job = case["after_records"], Job(target_of(case, "before"))
    kind = case["name"].partition("-")[0] if case["name"][0].isalpha() else "redesign" if wanted else "data gone"
    outcome = job.run(case["before"])
    if not _are_same(outcome.records, case["before_records"]):
        return kind, "learned wrong" if outcome.records else "not learned", outcome.why()
    outcome = job.run(case["after"])
    verdict = "escalated" if not outcome.records else "right" if _are_same(outcome.records, wanted or []) else "wrong"
    return kind, verdict, outcome.why()


def _are_same(read: Records, wanted: Records) -> bool:
    """Texts may differ in case, spacing and punctuation."""

    def bare(record: dict[str, Any]) -> dict[str, Any]:
        return {name: plain(one) if isinstance(one, str) else one for name, one in record.items() if one is not None}

    return len(read) == len(wanted) and all(bare(one) in map(bare, read) for one in wanted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", help=f"any of {', '.join(SETS)}; all by default")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    tally: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    with ProcessPoolExecutor(options.jobs) as pool:
        for name in options.sets or SETS:
            for case, (kind, verdict, why) in zip(own := cases(name), pool.map(measure, own), strict=True):
                tally[name, kind][verdict] += 1
                is_wanted = verdict == "right" or (verdict == "escalated" and kind in ("trust", "data gone"))
                if name != "unseen" and not is_wanted:
                    print(f"{case['name']:40} {verdict:14} {why[-200:]}", flush=True)
    for (name, kind), verdicts in sorted(tally.items()):
        print(f"{name:7} {kind:10} of {verdicts.total():3}: {dict(verdicts.most_common())}")


if __name__ == "__main__":
    main()
