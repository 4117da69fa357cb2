"""`scrape export`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, TextIO, cast

import click

from scraper_agent.cli.options import TargetArgs, with_target_args
from scraper_agent.cli.terminal import SafeStream

if TYPE_CHECKING:
    from scraper_agent.deliver.export import ExportFormat

FORMAT_NAMES = ("csv", "xlsx", "jsonl")


@click.command()
@with_target_args
@click.option(
    "--format",
    "given_format",
    type=click.Choice(FORMAT_NAMES, case_sensitive=False),
    help="Default: the suffix of --output, or else jsonl.",
)
@click.option(
    "--output",
    type=click.Path(readable=False, path_type=Path),
    metavar="FILE",
    help="The file to replace. Default: standard output.",
)
def export(args: TargetArgs, given_format: str | None, output: Path | None) -> None:
    """Write all of the last verified records, without visiting the site."""
    file_format, is_terminal = _chosen_format(given_format, output), sys.stdout.isatty()
    if file_format == "xlsx" and output is None and is_terminal:
        raise click.UsageError("A terminal cannot show a workbook. Add --output FILE.xlsx.")
    from scraper_agent.cli.lookup import open_for_reading, target_if_loadable
    from scraper_agent.deliver.export import export_records
    from scraper_agent.deliver.outputs import print_lines
    from scraper_agent.deliver.staging import write_file

    with open_for_reading(args) as (store, name):
        pieces = export_records(store, name, file_format, target_if_loadable(args, store, name))
    if output is not None:
        write_file(output, pieces)
    elif is_terminal:
        print_lines((piece.replace(b"\r\n", b"\n") for piece in pieces), cast("TextIO", SafeStream(sys.stdout)))
    else:
        print_lines(pieces, sys.stdout)


def _chosen_format(given: str | None, output: Path | None) -> ExportFormat:
    suffix = output.suffix.lower().removeprefix(".") if output else None
    if given and suffix in FORMAT_NAMES and suffix != given:
        raise click.UsageError(f"--format {given} does not fit the name {output}. Change one of them.")
    if not given and output and suffix not in FORMAT_NAMES:
        raise click.UsageError(f"{output} names no format. End it with .csv, .xlsx or .jsonl, or add --format.")
    return cast("ExportFormat", given or suffix or "jsonl")
