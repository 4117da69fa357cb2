"""The entry point of a run. It turns every outcome, including an exception, into a summary."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

from loguru import logger

from scraper_agent.crawl.helper import helper_for
from scraper_agent.deliver.staging import replace_file
from scraper_agent.deliver.stats import RunStats
from scraper_agent.deliver.summary import Summary
from scraper_agent.errors import InvalidTarget, MachineError, ScraperError
from scraper_agent.runner.errors import INTERRUPTED, summary_of, user_error
from scraper_agent.runner.options import RunOptions
from scraper_agent.target.load import load_target, target_from
from scraper_agent.target.model import Target

TargetSource = str | Path | Mapping[str, Any] | Target


async def execute(source: TargetSource, options: RunOptions) -> Summary:
    """Runs a target, and returns its summary. An invalid target or an error also gives a summary."""
    return (await execute_with_error(source, options))[0]


async def execute_with_error(source: TargetSource, options: RunOptions) -> tuple[Summary, ScraperError | None]:
    """The summary, and for `invalid` and `error` the exception behind it."""
    stats = RunStats(Path(source).stem if isinstance(source, str | Path) else "target")
    stats.run_id = options.run_id or stats.run_id
    error: ScraperError | None = None
    try:
        summary = await _run(source, options, stats)
    except (asyncio.CancelledError, KeyboardInterrupt):
        _write(stats.failed("error", "error", INTERRUPTED), options)
        raise
    except Exception as raised:  # the run's boundary
        error = user_error(raised, stats)
        summary = summary_of(error, stats)
    try:
        _write(summary, options)
    except MachineError as unwritten:
        ending = f"{summary.status}: {summary.failure.message}" if summary.failure else f"{summary.status}."
        return stats.failed("error", "error", f"{unwritten} The run itself ended as {ending}"), unwritten
    return summary, error


async def _run(source: TargetSource, options: RunOptions, stats: RunStats) -> Summary:
    try:
        target = source if isinstance(source, Target) else _load(source)
    except InvalidTarget as error:
        if isinstance(source, str | Path) and not options.dry_run:
            _record_invalid(Path(source), options, stats, error)
        raise
    stats.set_target(target)
    for warning in target.warnings:
        stats.warn(warning)
    # It starts up while this process imports the rest. Runs that share a browser share the cores too.
    async with nullcontext() if options.browser else helper_for(target) as helper:
        from scraper_agent.runner.job import run_job  # a mistake in the target is reported before the slow imports

        options.on_loaded()
        with logger.contextualize(target=target.name, run_id=stats.run_id):
            return await run_job(target, options, stats, helper)


def _load(source: str | Path | Mapping[str, Any]) -> Target:
    return target_from(source) if isinstance(source, Mapping) else load_target(source)


def _record_invalid(file: Path, options: RunOptions, stats: RunStats, error: InvalidTarget) -> None:
    """Adds the run to the history of the target that this file was, if any, so that `scrape status` shows it."""
    state = options.state or file.parent / ".scrape"
    if "://" not in str(state) and not Path(state).exists():
        return
    from scraper_agent.store import Store

    with suppress(ScraperError):  # the mistake in the file is the one to report
        with Store(state, read_only=True) as seen:
            names = [name for name, known in seen.targets().items() if known == file.resolve()]
        if names:
            stats.name = names[0]
            with Store(state) as store:
                stats.plan_version = store.plans.latest_version(stats.name)
                summary = summary_of(error, stats).model_dump(mode="json")
                store.runs.save(stats.name, stats.run_id, summary, verified=False)


def _write(summary: Summary, options: RunOptions) -> None:
    if options.summary:
        replace_file(options.summary, summary.model_dump_json(indent=2).encode() + b"\n")
