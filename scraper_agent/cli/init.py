"""`scrape init`."""

from __future__ import annotations

import re
import sys
from contextlib import nullcontext, suppress
from datetime import UTC, datetime
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Any

import click

from scraper_agent.cli.options import root_option
from scraper_agent.cli.progress import progress_display
from scraper_agent.cli.signals import run_stoppably
from scraper_agent.cli.terminal import say, say_table
from scraper_agent.deliver.staging import replace_file
from scraper_agent.errors import InvalidTarget
from scraper_agent.init.target_file import SCHEMA_FILE, name_for
from scraper_agent.printable import as_text, counted, printable
from scraper_agent.target.addresses import typed_url

if TYPE_CHECKING:
    from scraper_agent.init.draft import DraftTarget

ROWS_SHOWN = 10
CELL_SHOWN = 48
NAMED = re.compile(r"([^\W\d][\w -]{0,40})=(.+)", re.S)


@click.command()
@click.argument("url")
@click.argument("file", required=False, type=click.Path(dir_okay=False, allow_dash=True, readable=False))
@click.option("--target", type=click.Path(dir_okay=False), metavar="FILE", help="The same as giving FILE.")
@click.option(
    "--goal",
    default="",
    metavar="TEXT",
    help="What you are after. It chooses lists, tabs and fields.",
)
@click.option(
    "--example",
    "examples",
    multiple=True,
    metavar="NAME=VALUE",
    help="A value as it is on the page. Repeat it for each field. Text with no name only points at a list.",
)
@click.option("--many/--one", default=None, help="Whether the page is a list or one record. Default: as it seems.")
@click.option("--model", metavar="NAME", help="A model to call on when the built-in search is stuck or in doubt.")
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
def init(url: str, file: str | None, target: str | None, examples: tuple[str, ...], force: bool, **options: Any) -> int:
    """Write a target file for a page, and preview its records.

    The file is written only once a run of it has given verified records. FILE is named after the address by
    default, and - prints it instead.
    """
    from scraper_agent.init.draft import InitFailed, InitOptions, draft_target

    url = _address(url)
    path = Path(file or target or root_option("target") or f"{name_for(url)}.yaml")
    printing = str(path) == "-"
    if not printing and not force and (path.exists() or path.is_symlink()):
        raise _exists(path)
    records, showing = _examples(examples)
    init_options = InitOptions(
        url, name_for(url) if printing else path.stem, examples=records, showing=showing, **options
    )
    try:
        with progress_display() if sys.stderr.isatty() else nullcontext() as progress:
            draft = run_stoppably(draft_target(init_options, progress))
    except InitFailed as failure:
        click.echo(f"No file was written. {printable(str(failure))}", err=True)
        return failure.exit_code
    if printing:
        click.echo(draft.text.encode(), nl=False)
        return 0
    _write(path, draft.text, force)
    _preview(draft)
    say(f"\nWrote {path}. Run it with:\n\n  scrape --target {quote(str(path))}", bold=True)
    return 0


def _address(url: str) -> str:
    try:
        return typed_url(url)
    except ValueError as error:
        raise click.UsageError(f"URL {error}.") from None


def _examples(given: tuple[str, ...]) -> tuple[list[dict[str, Any]], tuple[str, ...]]:
    """Splits the `--example` values into records and unnamed texts. A repeated name starts the next record."""
    records: list[dict[str, Any]] = []
    showing: list[str] = []
    current: dict[str, Any] | None = None
    for text in map(str.strip, given):
        if text.startswith("{"):
            records.append(_mapping(text))
            current = None
        elif named := NAMED.fullmatch(text):
            name = named[1].strip()
            if current is None or name in current:
                records.append(current := {})
            current[name] = _scalar(name, named[2].strip())
        elif text:
            showing.append(text)
    if records and showing:
        raise click.UsageError(f"--example {showing[0]!r} needs a name, as the others have: NAME=VALUE.")
    return records, tuple(showing)


def _mapping(text: str) -> dict[str, Any]:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    def converted(name: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: converted(key, item) for key, item in value.items()}
        return [converted(name, item) for item in value] if isinstance(value, list) else _scalar(name, value)

    with suppress(YAMLError):
        if isinstance(record := YAML(typ="base").load(text), dict) and all(isinstance(key, str) for key in record):
            return dict(converted("", record))
    raise click.UsageError(f"--example {text!r} is not a record. Write it as '{{name: Starter, price: 29}}'.")


def _scalar(name: str, text: str) -> Any:
    """Converts numbers, prices, `true` and `false`. A date stays text, since only the page knows its order."""
    from scraper_agent.init.discovery.kinds import is_money, typed

    if text in ("true", "false"):
        return text == "true"
    if is_money([text]) or re.fullmatch(r"-?[\d.,]+", text):
        kind, values = typed(name.lower(), [text], "en" if re.fullmatch(r"-?[\d.]+", text) else None, datetime.now(UTC))
        return values[text] if kind == "number" else text
    return text


def _exists(path: Path) -> InvalidTarget:
    return InvalidTarget(f"{path} exists already. Name another file after the address, or replace it with --force.")


def _write(path: Path, text: str, force: bool) -> None:
    """Writes the target file, and beside it the JSON Schema that its first line names, unless that exists."""
    from scraper_agent.deliver.json_schemas import generated

    if not force and path.exists():  # it may have been made while the page was read
        raise _exists(path)
    replace_file(path, text.encode())
    with suppress(OSError), path.with_name(SCHEMA_FILE).open("x", encoding="utf-8") as schema:
        schema.write(generated()[SCHEMA_FILE])


def _preview(draft: DraftTarget) -> None:
    records, fields = draft.records, draft.fields
    if len(records) == 1:
        say_table(["Field", "Value"], [(name, _truncated(records[0].get(name), 2 * CELL_SHOWN)) for name in fields])
        return
    rows = [[_truncated(record.get(name), CELL_SHOWN) for name in fields] for record in records[:ROWS_SHOWN]]
    say_table(fields, rows, wrap=False)
    say(
        f"\n{counted(len(records), 'record')}{f', of which {len(rows)} are shown' if len(rows) < len(records) else ''}."
    )


def _truncated(value: Any, most: int) -> str | None:
    text = "; ".join(map(as_text, value)) if isinstance(value, list) else as_text(value)
    if len(text) <= most:
        return text or None
    return "…" + text[1 - most :] if text.startswith(("http://", "https://")) else text[: most - 1] + "…"
