"""Printing for commands. Control characters are escaped, so that a page's text cannot control the terminal."""

from __future__ import annotations

import io
import json
import os
import shutil
import sys
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

import click

from scraper_agent.printable import one_line, printable

STATUS_COLOURS = {
    "learned": "green",
    "ok": "green",
    "healed": "cyan",
    "escalated": "red",
    "error": "red",
    "invalid": "red",
    "unavailable": "yellow",
    "busy": "yellow",
    "needs approval": "yellow",
    "broken file": "red",
    "file gone": "red",
}
UNLIMITED = 10_000


class SafeStream(io.TextIOBase):
    """A stream for JSON on a terminal. It escapes the control characters that JSON allows unescaped."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(printable(text))
        return len(text)

    def flush(self) -> None:
        self._stream.flush()


def colour_wanted() -> bool:
    return not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def say(text: str = "", colour: str | None = None, *, bold: bool = False) -> None:
    """Prints to standard output."""
    click.echo(click.style(printable(text), fg=colour, bold=bold or None) if colour_wanted() else printable(text))


def say_json(value: Any) -> None:
    click.echo(printable(json.dumps(value, indent=2, ensure_ascii=False)))


def say_diff(lines: Iterable[str]) -> None:
    for line in lines:
        say(one_line(line), "red" if line.startswith("-") else "green")


def say_table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], *, status: int | None = None, wrap: bool = True
) -> None:
    """Prints a table, with column number `status` coloured.

    On a terminal, cells are wrapped or cut to fit. In a pipe, each row is one line.
    """
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, show_header=any(headers), header_style="bold")
    for header in headers:
        table.add_column(Text(one_line(header)), overflow="fold" if wrap else "ellipsis")
    for row in rows:
        cells = ["-" if cell is None else one_line(str(cell)) for cell in row]
        styles = [STATUS_COLOURS.get(cell, "") if column == status else "" for column, cell in enumerate(cells)]
        table.add_row(*(Text(cell, style, no_wrap=not wrap) for cell, style in zip(cells, styles, strict=True)))
    console = Console(width=shutil.get_terminal_size().columns if sys.stdout.isatty() else UNLIMITED)
    with console.capture() as drawn:
        console.print(table)
    for line in drawn.get().splitlines():
        click.echo(line.rstrip())
