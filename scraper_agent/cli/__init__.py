"""The `scrape` command.

It only parses arguments and prints results. Each command imports the packages that do its work when it runs.
"""

from __future__ import annotations

import io
import os
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

import click

from scraper_agent.cli.running import summarise_usage_error
from scraper_agent.cli.scrape import scrape
from scraper_agent.cli.signals import Stopped, on_stop, stop_now
from scraper_agent.errors import InvalidTarget, ScraperError
from scraper_agent.printable import printable

__all__ = ["main"]


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Runs the command line, and exits with the code of its outcome."""
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()  # a daemon may have closed them
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a page's text may not fit the locale's encoding
    with on_stop(stop_now):
        code = _run_command(list(sys.argv[1:] if arguments is None else arguments))
    _flush_streams()
    sys.exit(code)


def _run_command(arguments: list[str]) -> int:
    """Runs the command line, prints any error, and returns the exit code."""
    try:
        return int(scrape.main(arguments, prog_name="scrape", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        return _print_error(error.format_message(), 2, prefix="")
    except click.UsageError as error:
        summarise_usage_error(arguments, error.format_message())
        command = error.ctx.command_path if error.ctx else "scrape"
        return _print_error(f"{error.format_message()}\nSee `{command} --help`.", 2)
    except Stopped as stopped:
        return _print_error(str(stopped), stopped.exit_code, prefix="scrape: ")
    except ScraperError as error:
        from scraper_agent.store import Busy

        return _print_error(str(error), 2 if isinstance(error, InvalidTarget) else 5 if isinstance(error, Busy) else 1)
    except OSError as error:
        return _print_error(str(error), 1)
    except Exception:  # a bug; caught so that the traceback, which may quote a page, is escaped
        return _print_error(
            f"scraper-agent failed unexpectedly. Please report this as a bug.\n{traceback.format_exc()}", 1
        )


def _print_error(message: str, code: int, prefix: str = "Error: ") -> int:
    with suppress(OSError):
        click.echo(prefix + printable(message), err=True)
    return code


def _flush_streams() -> None:
    """Flushes both streams, and discards what cannot be written.

    Otherwise a closed pipe would make Python print an error at exit and change the exit code.
    """
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
