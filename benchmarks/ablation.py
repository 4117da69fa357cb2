"""What reflection and memory are worth: `python -m benchmarks.ablation RESULTS.jsonl`. It resumes where it stopped.

Every arm has the same actions, checks and limits. They differ in what chooses the next action.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import os
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from loguru import logger

from benchmarks.ablation_report import ARMS, plot, tables
from benchmarks.baselines import Cycling, Retrying
from benchmarks.corpus import Corpus
from benchmarks.episodes import FAMILIES, Episode, real_cases, real_episode, seeded_episode
from scraper_agent.crawl.replay import Replay
from scraper_agent.deliver.stats import RunStats
from scraper_agent.fetch import waiting
from scraper_agent.fetch.chromium.browser import Browser
from scraper_agent.fetch.errors import FetchError
from scraper_agent.fetch.fetcher import Fetcher
from scraper_agent.heal.assembly import build_loop
from scraper_agent.heal.loop import ReflexionLoop
from scraper_agent.heal.task import RepairTask
from scraper_agent.induce.profile_builder import build_profile
from scraper_agent.store import Store
from scraper_agent.target.load import target_from
from scraper_agent.trial import Trial
from scraper_agent.verify.task import PageTask, TabHints

REAL = "real redesign"
Row = dict[str, Any]
Start = Callable[[], AbstractContextManager[Episode]]


async def play(browser: Browser, episode: Episode, model: str | None = None) -> AsyncIterator[Row]:
    """One row for each arm. The arm with memory is a second target, run after the arm with reflection."""
    with tempfile.TemporaryDirectory() as state, Store(f"{state}/a") as store, Store(f"{state}/b") as no_lessons:
        target = target_from({**episode.target, "name": "first"})
        fetcher, stats, url = Fetcher(target, browser), RunStats(target.name), target.urls[0]
        task = RepairTask.of(PageTask(target, url, url, hints=TabHints(goal=target.goal)))
        learned = await ReflexionLoop(fetcher).initial_trial(task)
        if not learned.accepted:  # no arm has a plan to repair
            for arm in ARMS[: None if model else -1]:
                yield {"solvable": True, "tokens": 0} | _outcome(arm, [learned], [0, 0], episode)
            return
        best = learned.reading
        profile = build_profile(target, best.template, learned.page, best.extraction, None)
        task = replace(task, template=best.template, profile=profile, last_good=learned.page)
        episode.change()
        failed = await Replay(fetcher, task.request, task, learned.plan, [profile]).run()
        arms = [
            (Retrying(fetcher), target),
            (Retrying(fetcher, tells_error=True), target),
            (Cycling(fetcher), target),
            (build_loop(fetcher, store, stats), target),
            (build_loop(fetcher, store, stats), target.model_copy(update={"name": "second"})),
            *([(build_loop(fetcher, no_lessons, stats, model), target)] if model else []),
        ]
        for arm, (loop, its_target) in zip(ARMS[1:], arms, strict=False):
            trials, times = await _heal(loop, replace(task, target=its_target), failed)
            row = {"solvable": episode.is_solvable, "tokens": stats.usage.tokens}
            if arm == ARMS[1]:  # one attempt is a plain retry, stopped after its first trial
                yield row | _outcome(ARMS[0], trials[:2], times, episode)
            yield row | _outcome(arm, trials, times, episode)


async def _heal(loop: ReflexionLoop, task: RepairTask, failed: Trial) -> tuple[list[Trial], list[float]]:
    """The trials, and when each began and the last ended."""
    trials, times = [failed], [time.monotonic()]
    if not failed.accepted:
        with suppress(FetchError):  # a run would escalate
            await loop.run(task, trials, lambda _: times.append(time.monotonic()))
    if loop.memory:
        loop.memory.confirm()
    return trials, [*times, time.monotonic()]


def _outcome(arm: str, trials: list[Trial], times: list[float], episode: Episode) -> Row:
    last = trials[-1]
    routes = [tuple(str(turn.action) for turn in trial.turns) for trial in trials[1:] if not trial.accepted]
    return {
        "arm": arm,
        "outcome": episode.grade(last.reading.extraction.records) if last.accepted else "escalated",
        "trials": len(trials) - 1,
        "steps": sum(len(trial.turns) for trial in trials[1:]),
        "repeats": len(routes) - len(set(routes)),
        "seconds": round(times[len(trials)] - times[0], 2),
    }


async def measure(results: Path, episodes: dict[tuple[str, int | str], Start], at_once: int, model: str | None) -> None:
    done = {(row["family"], row["seed"]) for row in _read(results)}
    queue = (key for key in episodes if key not in done)

    async def work(browser: Browser) -> None:
        for family, seed in queue:
            with episodes[family, seed]() as episode:
                rows = [{"family": family, "seed": seed} | row async for row in play(browser, episode, model)]
            with results.open("a", encoding="utf-8") as file:
                file.writelines(json.dumps(row) + "\n" for row in rows)

    async with Browser() as browser:
        await asyncio.gather(*(work(browser) for _ in range(at_once)))


def _episodes(options: argparse.Namespace) -> dict[tuple[str, int | str], Start]:
    if options.real:
        corpus = Corpus(options.real)
        return {(REAL, name): partial(real_episode, corpus, name) for name in real_cases(corpus, options.sample)}
    families = options.family or FAMILIES
    return {(one, seed): partial(seeded_episode, one, seed) for seed in range(options.seeds) for one in families}


def _read(results: Path) -> list[Row]:
    return [json.loads(line) for line in results.read_text(encoding="utf-8").splitlines()] if results.exists() else []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--seeds", type=int, default=9, help="episodes in each family")
    parser.add_argument("--family", action="append", choices=FAMILIES, help="only this family")
    parser.add_argument("--real", type=Path, metavar="CORPUS", help="real redesigns in place of seeded episodes")
    parser.add_argument("--sample", type=int, default=12, help="how many real redesigns")
    parser.add_argument("--model", help="add an arm with this model")
    parser.add_argument("--at-once", type=int, default=3, help="episodes that share the browser")
    parser.add_argument("--plot", type=Path, metavar="FILE.svg")
    options = parser.parse_args()
    logger.remove()
    os.environ.pop("SCRAPER_MODEL", None)  # it would give every arm a model
    waiting.SETTLE_TIMEOUT = 1.5  # an eighth and a fifth of the product's, to keep episodes short
    waiting.LONG_SETTLE_TIMEOUT = 6.0
    asyncio.run(measure(options.results, _episodes(options), options.at_once, options.model))
    print(tables(rows := _read(options.results)))
    if options.plot:
        plot(rows, options.plot)


if __name__ == "__main__":
    main()
