"""Starting a run from the command line, and saying how it ended."""

from __future__ import annotations

import atexit
import gc
import os
import sys
from contextlib import nullcontext, suppress
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TextIO, cast

from loguru import logger

from scraper_agent.cli.progress import progress_display
from scraper_agent.cli.signals import Stopped, on_stop, run_stoppably
from scraper_agent.cli.terminal import SafeStream
from scraper_agent.deliver.staging import replace_file
from scraper_agent.errors import ScraperError
from scraper_agent.printable import counted, one_line, printable

if TYPE_CHECKING:
    from scraper_agent.deliver.summary import Summary


def run_target(target: str, options: dict[str, Any], *, live: bool) -> int:
    """Runs the target and returns the exit code. `live` shows the progress line."""
    try:
        summary = _run(target, options, live)
    except Stopped as stopped:
        logger.bind(status="error").error("The run was {}.", stopped)
        return stopped.exit_code
    _log_outcome(summary, dry_run=options["dry_run"])
    return summary.exit_code


def summarise_usage_error(arguments: list[str], message: str) -> None:
    """Writes the `--summary` file after a usage error, since a scheduler that asked for one expects it."""
    words = [part for word in arguments for part in (word.split("=", 1) if word.startswith("--") else [word])]
    given = dict(pairwise(words))
    if not given.get("--summary", "-").startswith("-"):
        _summarise_unstarted(given.get("--target", "target"), Path(given["--summary"]), "invalid", message)


def _run(target: str, options: dict[str, Any], live: bool) -> Summary:
    # The imports take a while, and a signal that cut one short would leave no way to write the summary.
    received: list[int] = []
    gc.disable()
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # looking for them reads every installed package
    with on_stop(received.append):
        from scraper_agent.runner.entry import execute
        from scraper_agent.runner.options import RunOptions
    atexit.register(gc.freeze)
    if received:
        if options["summary"]:
            _summarise_unstarted(target, options["summary"], "error", "The run was interrupted.")
        raise Stopped(received[0])
    stream = cast("TextIO", SafeStream(sys.stdout)) if sys.stdout.isatty() else sys.stdout
    with progress_display() if live else nullcontext() as progress:
        return run_stoppably(
            execute(
                target, RunOptions(**options, stream=stream, progress=progress, on_loaded=_reduce_garbage_collection)
            )
        )


def _reduce_garbage_collection() -> None:
    """Makes garbage collection rare. Modules and pages have so many objects that it would take a fifth of a run.

    Full collections are not much rarer, as each page that one has yet to free holds the parser's large tree.
    """
    gc.freeze()
    gc.set_threshold(20_000, 1, 2)
    gc.enable()


def _summarise_unstarted(target: str, path: Path, status: Literal["invalid", "error"], message: str) -> None:
    from scraper_agent.deliver.stats import RunStats

    summary = RunStats(printable(Path(target).stem)).failed(status, status, printable(message))
    with suppress(ScraperError):  # the original error is the one to report
        replace_file(path, summary.model_dump_json(indent=2).encode() + b"\n")


def _log_outcome(summary: Summary, *, dry_run: bool) -> None:
    log = logger.bind(target=summary.target, run_id=summary.run_id, status=summary.status)
    failure = summary.failure
    if failure is None:
        facts = [counted(summary.records, "record"), "nothing stored" if dry_run else f"plan {summary.plan_version}"]
        facts += [counted(summary.trials, "trial")] if summary.trials else []
        facts += [f"{counted(summary.unchanged_pages, 'page')} unchanged"] if summary.unchanged_pages else []
        facts += [f"{counted(len(summary.held), 'page')} held"] if summary.held else []
        log = log.bind(records=summary.records)
        log.success("{} {}: {}, {:.1f} s", summary.target, summary.status, ", ".join(facts), summary.seconds)
        if summary.report:
            log.bind(report=summary.report).warning("What to do about the held pages is in {}", summary.report)
        return
    log = log.bind(kind=failure.kind)
    if summary.status == "invalid":  # it names its file, and has a line for each mistake
        log.error("{}", failure.message)
    else:
        log.error("{} {}: {}", summary.target, summary.status, one_line(failure.message))
    if summary.report:
        log.bind(report=summary.report).error("What to do next is in {}", summary.report)
    if dry_run and failure.kind in ("doubt", "approval"):
        log.warning("A dry run stores no proposal. Run it without --dry-run before `scrape approve`.")
