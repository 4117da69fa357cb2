"""`scrape --target FILE`, and the group that holds the other commands."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from scraper_agent.cli.checks import check, doctor
from scraper_agent.cli.options import state_option
from scraper_agent.cli.plans import approve, plan
from scraper_agent.cli.running import run_target
from scraper_agent.cli.runs import explain, history, reproduce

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
    return run_target(target, run, live=sys.stderr.isatty() and log_format == "text" and not quiet)
