"""`scrape --target FILE`, and the group that holds the other commands."""

from __future__ import annotations

import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from scraper_agent.cli.logs import start_log
from scraper_agent.cli.options import state_option
from scraper_agent.cli.running import run_target

COMMANDS = {
    "approve": "plans",
    "check": "checks",
    "completion": "editors",
    "doctor": "checks",
    "explain": "runs",
    "export": "export",
    "forget": "serve",
    "history": "runs",
    "init": "init",
    "lessons": "lessons",
    "pause": "serve",
    "login": "login",
    "mcp": "assistants",
    "plan": "plans",
    "rename": "rename",
    "reproduce": "runs",
    "resume": "serve",
    "schema": "editors",
    "serve": "serve",
    "status": "status",
}
"""The module of this package that defines each command, under the command's own name."""

# Click checks nothing about paths: the run does, so that a mistake still gives a summary.
FILE = click.Path(readable=False, path_type=Path)
RUN_ONLY = ("output", "summary", "model", "dry_run")
EXIT_CODES = """\b
Exit codes:
  0  learned, ok or healed: verified records were published
  1  error: our fault or the machine's
  2  invalid: a mistake in the target file or the command
  3  escalated: a person is needed, and a report was written
  4  unavailable: the site was down through every retry
  5  busy: another run holds this target"""


class LazyCommands(click.Group):
    """A group that imports a command's module only when it is needed, and gives hints for common mistakes."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"{__package__}.{COMMANDS[cmd_name]}"), cmd_name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            if "://" in args[0]:
                ctx.fail("To scrape an address, write a target file for it with `scrape init URL`.")
            if args[0] in ("run", "help"):
                ctx.fail("To run a target, write `scrape --target FILE`.")
            if {".", "/"} & set(args[0]):
                ctx.fail(f"To run {args[0]}, put --target before its name.")
            if not args[0].startswith("-"):
                raise click.exceptions.NoSuchCommand(args[0], possibilities=COMMANDS, ctx=ctx)
        return super().resolve_command(ctx, args)


@click.group(
    cls=LazyCommands,
    invoke_without_command=True,
    no_args_is_help=True,
    epilog=EXIT_CODES,
    options_metavar="--target FILE [OPTIONS]",
    subcommand_metavar="| COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option("--target", type=click.Path(readable=False), metavar="FILE", help="The target file to run.")
@state_option
@click.option("--output", type=FILE, metavar="FILE", help="Write the records here, in place of `output`.")
@click.option("--summary", type=FILE, metavar="FILE", help="Write a JSON summary, however the run ends.")
@click.option("--model", metavar="NAME", help="A model to call on when the built-in repairs are stuck or in doubt.")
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
    start_log("DEBUG" if verbose else "WARNING" if quiet else "INFO", as_json=log_format == "json")
    return run_target(target, run, live=sys.stderr.isatty() and log_format == "text" and not quiet)
