"""Seeded page changes whose truth is known.

`python -m benchmarks.mutations [COUNT] [FIRST_SEED] [--groups redesign content meaning ordinary] [--jobs N]`
"""

from __future__ import annotations

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

from benchmarks.offline import Job
from fixtures_sites.mutator import Case, content_change, meaning_change, ordinary_change, redesign

GENERATORS: dict[str, Callable[[int], Case]] = {
    "redesign": redesign,
    "content": content_change,
    "meaning": meaning_change,
    "ordinary": ordinary_change,
}
WANTED = {
    "repairable": ("ok", "healed"),
    "data gone": ("escalated",),
    "content only": ("ok",),
    "meaning": ("right", "escalated"),
    "ordinary": ("right",),
}
RENAMED = {
    "meaning": {"ok": "right", "healed": "right"},
    "ordinary": {"ok": "right", "healed": "right", "escalated": "false alarm"},
}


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


def _measure(generator_and_seed: tuple[str, int]) -> tuple[str, str, str, str]:
    """The case's group and kind, the verdict, and an account of it."""
    generator, seed = generator_and_seed
    case = GENERATORS[generator](seed)
    verdict, why = verdict_on(case)
    groups = {"redesign": "repairable" if case.repairable else "data gone", "content": "content only"}
    group, account = groups.get(generator, generator), f"{seed} {case.layouts} {case.mutations}: {why[-200:]}"
    return group, case.kind, RENAMED.get(group, {}).get(verdict, verdict), account


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=1000)
    parser.add_argument("first", type=int, nargs="?", default=0)
    parser.add_argument("--groups", nargs="+", choices=list(GENERATORS), default=list(GENERATORS))
    parser.add_argument("--jobs", type=int, default=2, help="how many processes to use")
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")
    seeds = range(options.first, options.first + options.count)
    tally: dict[str, dict[str, Counter[str]]] = {group: defaultdict(Counter) for group in WANTED}
    with ProcessPoolExecutor(options.jobs) as pool:
        cases = [(generator, seed) for generator in GENERATORS if generator in options.groups for seed in seeds]
        for group, kind, verdict, account in pool.map(_measure, cases, chunksize=10):
            tally[group][kind][verdict] += 1
            if verdict not in WANTED[group]:
                print(f"{group}, {verdict}: {account}", flush=True)
    for group, kinds in tally.items():
        if kinds:
            _report(f"{group:13}", sum(kinds.values(), Counter()))
        if group in RENAMED:
            for kind, verdicts in sorted(kinds.items()):
                _report(f"  {kind:18}", verdicts)


def _report(name: str, verdicts: Counter[str]) -> None:
    print(f"{name} of {verdicts.total():4}: {dict(verdicts.most_common())}")


if __name__ == "__main__":
    main()
