"""The boundary of a run: whatever happens inside, a summary comes out."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from loguru import logger

from scraper_agent.deliver.staging import replace_file
from scraper_agent.deliver.stats import Ledger
from scraper_agent.deliver.summary import Summary
from scraper_agent.errors import MachineError, ScraperError
from scraper_agent.redactor import Censor
from scraper_agent.runner.errors import INTERRUPTED, explained, summary_of
from scraper_agent.runner.options import Options
from scraper_agent.target.load import load_target, target_from
from scraper_agent.target.model import Target

Source = str | Path | Mapping[str, Any] | Target


async def execute(source: Source, options: Options) -> Summary:
    """Runs a target. An invalid target or an error is a summary like any other."""
    return (await carry_out(source, options))[0]


async def carry_out(source: Source, options: Options) -> tuple[Summary, ScraperError | None]:
    """The summary, and for `invalid` and `error` the exception behind it."""
    ledger = Ledger(Path(source).stem if isinstance(source, str | Path) else "target")
    ledger.run_id = options.run_id or ledger.run_id
    error: ScraperError | None = None
    try:
        summary = await _run(source, options, ledger)
    except (asyncio.CancelledError, KeyboardInterrupt):
        _write(ledger.failed("error", "error", INTERRUPTED), options)
        raise
    except Exception as raised:  # the run's boundary
        error = explained(raised, ledger)
        summary = summary_of(error, ledger)
    try:
        _write(summary, options)
    except MachineError as unwritten:
        ending = f"{summary.status}: {summary.failure.message}" if summary.failure else f"{summary.status}."
        return ledger.failed("error", "error", f"{unwritten} The run itself ended as {ending}"), unwritten
    return summary, error


async def _run(source: Source, options: Options, ledger: Ledger) -> Summary:
    target = source if isinstance(source, Target) else _load(source)
    ledger.name, ledger.censor = target.name, Censor(target.redact, target.secrets)
    from scraper_agent.runner.job import run_job  # a mistake in the target is reported before the slow imports

    with logger.contextualize(target=target.name, run_id=ledger.run_id):
        return await run_job(target, options, ledger)


def _load(source: str | Path | Mapping[str, Any]) -> Target:
    return target_from(source) if isinstance(source, Mapping) else load_target(source)


def _write(summary: Summary, options: Options) -> None:
    if options.summary:
        replace_file(options.summary, summary.model_dump_json(indent=2).encode() + b"\n")
