"""Writes the log to standard error, as text or JSON. The run has already removed secrets from its messages."""

from __future__ import annotations

import json
import logging
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

import click
from loguru import logger

from scraper_agent.cli.terminal import colour_wanted
from scraper_agent.printable import printable

if TYPE_CHECKING:
    from loguru import Message, Record

LEVEL_COLOURS = {"DEBUG": "bright_black", "SUCCESS": "green", "WARNING": "yellow", "ERROR": "red", "CRITICAL": "red"}


class _LibraryLogHandler(logging.Handler):
    """Forwards the first line of each `logging` record from a library to our debug log.

    Without it, `logging` would print whole tracebacks, which may contain URLs.
    """

    def emit(self, record: logging.LogRecord) -> None:
        logger.debug("{}: {}", record.name, record.getMessage().partition("\n")[0])


def start_log(level: str, *, as_json: bool) -> None:
    terminal = sys.stderr.isatty()

    def write(message: Message) -> None:
        line = _json(message.record) if as_json else _text(message.record, terminal)
        with suppress(OSError):  # a closed log pipe must not stop the run
            # Looked up each time: the progress display swaps the stream, to print above itself.
            sys.stderr.write(line + "\n")
            sys.stderr.flush()

    logger.remove()
    logger.add(write, level=level, format="{message}", backtrace=False, diagnose=False)
    logger.enable("scraper_agent")
    logging.basicConfig(handlers=[_LibraryLogHandler()], level=logging.WARNING)
    logging.captureWarnings(True)


def _json(record: Record) -> str:
    entry = {"time": record["time"].isoformat(), "level": record["level"].name.lower(), "message": record["message"]}
    context = {key: value for key, value in record["extra"].items() if key not in entry}
    return printable(json.dumps(entry | context, ensure_ascii=False, default=str))


def _text(record: Record, terminal: bool) -> str:
    time = f"{record['time']:%H:%M:%S}" if terminal else f"{record['time']:%Y-%m-%d %H:%M:%S}"
    level = f"{record['level'].name.lower():<7}"
    # Further lines are indented, so that a page cannot forge an entry.
    text = printable(record["message"]).replace("\n", "\n" + " " * (len(time) + len(level) + 2))
    if terminal and colour_wanted():
        time, level = (
            click.style(time, dim=True),
            click.style(level, fg=LEVEL_COLOURS.get(record["level"].name, "blue")),
        )
    return f"{time} {level} {text}"
