"""Running a target from Python."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from scraper_agent.deliver.summary import Result
from scraper_agent.runner.entry import execute_with_error
from scraper_agent.runner.options import RunOptions
from scraper_agent.target.shape import Record

__all__ = ["Result", "arun", "run"]


async def arun(
    target: str | Path | Mapping[str, Any],
    *,
    state: str | Path | None = None,
    output: str | Path | None = None,
    model: str | None = None,
    dry_run: bool = False,
) -> Result:
    """Runs a target, given as a file's path or as a mapping of its keys. The options are those of `scrape`.

    Raises InvalidTarget or MachineError. Every other outcome is a Result: see its `status`.
    """
    records: list[Record] = []
    file = Path(output) if output else None
    options = RunOptions(state=state, output=file, model=model, dry_run=dry_run, collect=records.append)
    summary, error = await execute_with_error(target, options)
    if error is not None:
        raise error
    return Result(**{**dict(summary), "records": []}).model_copy(update={"records": records})


def run(
    target: str | Path | Mapping[str, Any],
    *,
    state: str | Path | None = None,
    output: str | Path | None = None,
    model: str | None = None,
    dry_run: bool = False,
) -> Result:
    """The blocking form of `arun`. It also works where an event loop is running, as in a notebook."""
    running = arun(target, state=state, output=output, model=model, dry_run=dry_run)
    if not _loop_is_running():
        return asyncio.run(running)
    loop = asyncio.new_event_loop()
    task = loop.create_task(running)
    try:
        with ThreadPoolExecutor(1) as thread:
            try:
                return thread.submit(loop.run_until_complete, task).result()
            finally:
                loop.call_soon_threadsafe(task.cancel)  # so that an interrupt stops the run, and its browser
    finally:
        loop.close()


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
