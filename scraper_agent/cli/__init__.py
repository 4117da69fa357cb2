"""The `scrape` command. It parses, calls the layers below and prints; the commands import those only when they run."""

from __future__ import annotations

import io
import os
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

import click

from scraper_agent.cli.running import summarise_misuse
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
        code = _outcome(list(sys.argv[1:] if arguments is None else arguments))
    _flush_or_forget()
    sys.exit(code)


def _outcome(arguments: list[str]) -> int:
    try:
        return int(scrape.main(arguments, prog_name="scrape", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        return _complain(error.format_message(), 2, prefix="")
    except click.UsageError as error:
        summarise_misuse(arguments, error.format_message())
        command = error.ctx.command_path if error.ctx else "scrape"
        return _complain(f"{error.format_message()}\nSee `{command} --help`.", 2)
    except Stopped as stopped:
        return _complain(str(stopped), stopped.exit_code, prefix="scrape: ")
    except ScraperError as error:
        from scraper_agent.store import Busy

        return _complain(str(error), 2 if isinstance(error, InvalidTarget) else 5 if isinstance(error, Busy) else 1)
    except OSError as error:
        return _complain(str(error), 1)
    except Exception:  # the command's boundary: a bug of ours, whose trace may quote a page
        return _complain(
            f"scraper-agent failed unexpectedly. Please report this as a bug.\n{traceback.format_exc()}", 1
        )


def _complain(message: str, code: int, prefix: str = "Error: ") -> int:
    with suppress(OSError):
        click.echo(prefix + printable(message), err=True)
    return code


def _flush_or_forget() -> None:
    """Python would otherwise complain, and change the exit code, over what it could not write to a closed pipe."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
