"""`scrape --target FILE`, and the group that holds the other commands."""

from __future__ import annotations

import sys
from contextlib import nullcontext, suppress
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO, cast

import click
from click.core import ParameterSource

from scraper_agent.cli.checks import check, doctor
from scraper_agent.cli.options import state_option
from scraper_agent.cli.plans import approve, plan
from scraper_agent.cli.runs import explain, history, reproduce
from scraper_agent.cli.terminal import SafeStream
from scraper_agent.deliver.printable import counted, one_line
from scraper_agent.errors import ScraperError

if TYPE_CHECKING:
    from scraper_agent.deliver.summary import Summary

# Click checks nothing about paths: the run does, so that a mistake still gives a summary.
FILE = click.Path(readable=False, path_type=Path)
RUN_ONLY = ("output", "summary", "dry_run")
EXIT_CODES = """\b
Exit codes:
  0  learned, ok or healed: verified records were published
  1  error: our fault or the machine's
  2  invalid: a mistake in the target file or the command
  3  escalated: a person is needed, and a report was written
  4  unavailable: the site was down through every retry
  5  busy: another run holds this target"""


class Commands(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self.commands and not ctx.resilient_parsing and {".", "/"} & set(args[0]):
            wanted = "a target file" if "://" in args[0] else args[0]
            ctx.fail(f"To run {wanted}, put --target before its name.")
        return super().resolve_command(ctx, args)


@click.group(
    cls=Commands,
    commands=[approve, check, doctor, explain, history, plan, reproduce],
    invoke_without_command=True,
    no_args_is_help=True,
    epilog=EXIT_CODES,
    options_metavar="--target FILE [OPTIONS]",
    subcommand_metavar="| COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option("--target", type=click.Path(readable=False), metavar="FILE", help="The target file to run.")
@state_option
@click.option("--output", type=FILE, metavar="FILE", help="Write a .jsonl, .json or .csv file, in place of `output`.")
@click.option("--summary", type=FILE, metavar="FILE", help="Write a JSON summary, however the run ends.")
@click.option("--dry-run", is_flag=True, help="Print the records and store nothing.")
@click.option("--log-format", type=click.Choice(["text", "json"]), default="text", help="Of the log on standard error.")
@click.option("-q", "--quiet", is_flag=True, help="Log only warnings and errors.")
@click.option("-v", "--verbose", is_flag=True, help="Log each page and each step too.")
@click.version_option(package_name="scraper-agent", message="%(package)s %(version)s")
@click.pass_context
def scrape(
    context: click.Context, /, target: str | None, log_format: str, quiet: bool, verbose: bool, **run: Any
) -> int:
    """Scrape a target, verify its records, and heal when its site changes.

    Records go to the target's outputs, or else to standard output as JSON Lines. Nothing is published unless the
    whole run verified.
    """
    if context.invoked_subcommand:
        for name in RUN_ONLY:
            if context.get_parameter_source(name) == ParameterSource.COMMANDLINE:
                context.fail(f"--{name.replace('_', '-')} is for a run, not for `{context.invoked_subcommand}`.")
        return 0
    if not target:
        context.fail("Name the target file to run, with --target FILE.")
    from scraper_agent.cli.logs import start_log

    start_log("DEBUG" if verbose else "WARNING" if quiet else "INFO", as_json=log_format == "json")
    summary = _run(target, run, live=sys.stderr.isatty() and log_format == "text" and not quiet)
    _announce(summary, dry_run=run["dry_run"])
    return summary.exit_code


def _run(target: str, options: dict[str, Any], *, live: bool) -> Summary:
    from scraper_agent.cli.progress import progress_display
    from scraper_agent.cli.signals import run_stoppably
    from scraper_agent.runner.entry import execute
    from scraper_agent.runner.options import Options

    stream = cast("TextIO", SafeStream(sys.stdout)) if sys.stdout.isatty() else sys.stdout
    with progress_display() if live else nullcontext() as progress:
        return run_stoppably(execute(target, Options(**options, stream=stream, progress=progress)))


def _announce(summary: Summary, *, dry_run: bool) -> None:
    from loguru import logger

    log = logger.bind(target=summary.target, run_id=summary.run_id, status=summary.status)
    if summary.failure is None:
        kept = "dry run, nothing stored" if dry_run else f"plan {summary.plan_version}"
        facts = [counted(summary.records, "record"), kept, summary.trials and counted(summary.trials, "trial")]
        told = ", ".join(map(str, filter(None, facts)))
        log.bind(records=summary.records).success(f"{summary.target} {summary.status}: {told}, {summary.seconds:.1f} s")
    elif summary.status == "invalid":
        log.bind(kind="invalid").error("{}", summary.failure.message)
    else:
        log = log.bind(kind=summary.failure.kind)
        log.error("{} {}: {}", summary.target, summary.status, one_line(summary.failure.message))
    if summary.report:
        log.bind(report=summary.report).error("What to do next is in {}", summary.report)
    if dry_run and summary.failure and summary.failure.kind in ("doubt", "approval"):
        log.warning("A dry run stores no proposal. Run it without --dry-run before `scrape approve`.")


def summarise_misuse(arguments: list[str], message: str) -> None:
    """A scheduler that asked for a summary gets one, even when the rest of its command could not be parsed."""
    words = [part for word in arguments for part in (word.split("=", 1) if word.startswith("--") else [word])]
    given = dict(pairwise(words))
    if given.get("--summary", "-").startswith("-"):
        return
    from scraper_agent.deliver.staging import replace_file
    from scraper_agent.runner.ledger import Ledger

    summary = Ledger(Path(given.get("--target", "target")).stem).failed("invalid", "invalid", message)
    with suppress(ScraperError):  # the first mistake is the one to tell
        replace_file(Path(given["--summary"]), summary.model_dump_json(indent=2).encode() + b"\n")
