"""What reflection and memory are worth: `python -m benchmarks.ablation RESULTS.jsonl`. It resumes where it stopped.

Every arm has the same actor, built-in policy, evaluator and limits. They differ in what a trial is told.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import tempfile
import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from loguru import logger

from benchmarks.ablation_report import ARMS, plot, tables
from benchmarks.episodes import FAMILIES, SCHEMA, episode
from fixtures_sites import serve
from scraper_agent.crawl.replay import Replay
from scraper_agent.deliver.stats import RunStats
from scraper_agent.fetch import waiting
from scraper_agent.fetch.chromium.browser import Browser
from scraper_agent.fetch.fetcher import Fetcher
from scraper_agent.heal.assembly import build_loop
from scraper_agent.heal.give_up import describe_failure
from scraper_agent.heal.loop import ReflexionLoop
from scraper_agent.heal.task import RepairTask
from scraper_agent.induce.profile_builder import build_profile
from scraper_agent.reflection import Correction, Reflection
from scraper_agent.store import Store
from scraper_agent.target.load import target_from
from scraper_agent.trial import Trial
from scraper_agent.verify.task import PageTask, TabHints

GOAL = "Every product with its price"
AGAIN = Correction(kind="relocate", instruction="Try again.")
Row = dict[str, Any]


@dataclass(frozen=True)
class Unreflective(ReflexionLoop):
    """Each trial starts afresh, and is told nothing or only the last error."""

    tells_error: bool = False

    async def reflect(self, task: RepairTask, trials: Sequence[Trial]) -> Reflection:
        error = describe_failure(trials[-1]) if self.tells_error else ""
        return Reflection(observation=error, cause="", correction=AGAIN, validation="", scope="target")

    async def attempt(self, task: RepairTask, trial: Trial, earlier: Sequence[Trial]) -> None:
        await super().attempt(task, trial, ())


async def play(browser: Browser, family: str, seed: int) -> AsyncIterator[Row]:
    """One row for each arm. The arm with memory is a second target, run after the arm with reflection."""
    with serve(episode(family, seed)) as server, tempfile.TemporaryDirectory() as state, Store(state) as store:
        keys = {"url": server.url, "goal": GOAL, "schema": SCHEMA, "examples": server.records[:2]}
        target = target_from({**keys, "name": "first"})
        fetcher, stats = Fetcher(target, browser), RunStats(target.name)
        task = RepairTask.of(PageTask(target, server.url, server.url, hints=TabHints(goal=GOAL)))
        learned = await ReflexionLoop(fetcher).initial_trial(task)
        assert learned.accepted, f"{family} {seed} was not learned"
        best = learned.best
        profile = build_profile(target, best.template, learned.snapshot, best.extraction, None)
        task = replace(task, template=best.template, profile=profile)
        server.switch("changed")
        failed = await Replay(fetcher, task.request, task, learned.plan, [profile]).run()
        arms = [
            (Unreflective(fetcher), target),
            (Unreflective(fetcher, tells_error=True), target),
            (build_loop(fetcher, store, stats), target),
            (build_loop(fetcher, store, stats), target.model_copy(update={"name": "second"})),
        ]
        for arm, (loop, its_target) in zip(ARMS[1:], arms, strict=True):
            trials, times = await _heal(loop, replace(task, target=its_target), failed)
            row = {"family": family, "seed": seed, "solvable": bool(server.records), "tokens": stats.usage.tokens}
            if arm == ARMS[1]:  # one attempt is a plain retry, stopped after its first trial
                yield row | _outcome(ARMS[0], trials[:2], times, server.records)
            yield row | _outcome(arm, trials, times, server.records)


async def _heal(loop: ReflexionLoop, task: RepairTask, failed: Trial) -> tuple[list[Trial], list[float]]:
    """The trials, and when each began and the last ended."""
    trials, times = [failed], [time.monotonic()]
    if not failed.accepted:
        await loop.run(task, trials, lambda _: times.append(time.monotonic()))
    if loop.memory:
        loop.memory.confirm()
    return trials, [*times, time.monotonic()]


def _outcome(arm: str, trials: list[Trial], times: list[float], truth: list[Row]) -> Row:
    last = trials[-1]
    routes = [tuple(str(turn.action) for turn in trial.turns) for trial in trials[1:] if not trial.accepted]
    return {
        "arm": arm,
        "outcome": "escalated" if not last.accepted else "right" if last.best.extraction.records == truth else "wrong",
        "trials": len(trials) - 1,
        "steps": sum(len(trial.turns) for trial in trials[1:]),
        "repeats": len(routes) - len(set(routes)),
        "seconds": round(times[len(trials)] - times[0], 2),
    }


async def measure(results: Path, seeds: int, at_once: int) -> None:
    done = {(row["family"], row["seed"]) for row in _read(results)}
    queue = iter([(family, seed) for seed in range(seeds) for family in FAMILIES if (family, seed) not in done])

    async def work(browser: Browser) -> None:
        for family, seed in queue:
            rows = [row async for row in play(browser, family, seed)]
            with results.open("a", encoding="utf-8") as file:
                file.writelines(json.dumps(row) + "\n" for row in rows)

    async with Browser() as browser:
        await asyncio.gather(*(work(browser) for _ in range(at_once)))


def _read(results: Path) -> list[Row]:
    return [json.loads(line) for line in results.read_text(encoding="utf-8").splitlines()] if results.exists() else []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--seeds", type=int, default=9, help="episodes in each family")
    parser.add_argument("--at-once", type=int, default=3, help="episodes that share the browser")
    parser.add_argument("--plot", type=Path, metavar="FILE.svg")
    options = parser.parse_args()
    logger.remove()
    waiting.SETTLE_TIMEOUT, waiting.LONG_SETTLE_TIMEOUT = (
        1.5,
        6.0,
    )  # an eighth and a fifth of the product's, to keep episodes short
    asyncio.run(measure(options.results, options.seeds, options.at_once))
    print(tables(rows := _read(options.results)))
    if options.plot:
        plot(rows, options.plot)


if __name__ == "__main__":
    main()
