"""Seeded redesigns and content changes whose truth is known: `python -m benchmarks.mutations [COUNT] [FIRST_SEED]`."""

from __future__ import annotations

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from benchmarks.offline import Job
from fixtures_sites.mutator import Case, content_change, redesign


def verdict_on(case: Case) -> tuple[str, str]:
    """`ok`, `healed`, `escalated`, `wrong` or `not learned`, and why."""
    job = Job(case.target)
    first = job.run(case.before.html)
    if first.records != case.before.records:
        return "not learned" if first.status == "escalated" else "wrong", f"learning: {first.why()}"
    second = job.run(case.after.html)
    if second.status != "escalated" and (not case.repairable or second.records != case.after.records):
        return "wrong", second.why()
    return second.status, second.why()


def _measure(kind_and_seed: tuple[str, int]) -> tuple[str, str, str]:
    kind, seed = kind_and_seed
    case = content_change(seed) if kind == "content only" else redesign(seed)
    verdict, why = verdict_on(case)
    group = kind if kind == "content only" else "repairable" if case.repairable else "data gone"
    return group, verdict, f"{seed} {case.layouts} {case.mutations}: {why[-200:]}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=1000)
    parser.add_argument("first", type=int, nargs="?", default=0)
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    wanted = {"repairable": ("ok", "healed"), "data gone": ("escalated",), "content only": ("ok",)}
    tally: dict[str, Counter[str]] = {group: Counter() for group in wanted}
    with ProcessPoolExecutor(2) as pool:
        cases = [(kind, seed) for kind in ("redesign", "content only") for seed in seeds]
        for group, verdict, account in pool.map(_measure, cases, chunksize=10):
            tally[group][verdict] += 1
            if verdict not in wanted[group]:
                print(f"{group}, {verdict}: {account}", flush=True)
    for group, verdicts in tally.items():
        print(f"{group:13} of {verdicts.total():4}: {dict(verdicts.most_common())}")


if __name__ == "__main__":
    main()
