"""Publishes a verified run's records, to files or to a stream."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TextIO

from scraper_agent.deliver.columns import columns_of
from scraper_agent.deliver.formats import FORMATS
from scraper_agent.deliver.spool import Spool
from scraper_agent.deliver.staging import Staging
from scraper_agent.errors import InvalidTarget, MachineError


def output_paths(outputs: Sequence[str | Path], run_id: str, started_at: datetime) -> list[Path]:
    """Fills in `{run_id}` and `{date}` (in UTC). Raises InvalidTarget for an unknown format, so call it early."""
    date = started_at.astimezone(UTC).date().isoformat()
    paths = [Path(str(output).replace("{date}", date).replace("{run_id}", run_id)).absolute() for output in outputs]
    for path in paths:
        if path.suffix.lower() not in FORMATS:
            raise InvalidTarget(f"The output {path} names no known format. End it with .jsonl, .json or .csv.")
    return paths


def rejects_path(paths: Sequence[Path]) -> Path | None:
    """Where set-aside records go: beside the first output. With no output, keep `spool.rejects` with the run."""
    return paths[0].with_suffix(".rejects.jsonl") if paths else None


@contextmanager
def staged(spool: Spool, paths: Sequence[Path]) -> Iterator[None]:
    """Writes every output beside its file, runs the block, then swaps them all in.

    If a write or the block fails, no file changes. Store the run in the block, so that a failure of either leaves
    neither. Raises MachineError for a full disk or a read-only folder.
    """
    with Staging() as staging:
        for path in paths:
            staging.write(path, FORMATS[path.suffix.lower()](spool.lines, columns_of(spool.target)))
        if rejects := rejects_path(paths):
            if spool.rejects:
                staging.write(rejects, spool.rejects)
            elif rejects.is_file():
                staging.remove(rejects)  # it would be taken for this run's
        yield
        staging.swap()


def print_records(spool: Spool, stream: TextIO) -> None:
    print_lines(spool.lines, stream)


def print_lines(lines: Iterable[bytes], stream: TextIO) -> None:
    """Writes JSON Lines, as UTF-8 whatever the locale. Raises MachineError if the reader has gone."""
    try:
        stream.flush()
        if binary := getattr(stream, "buffer", None):
            binary.writelines(lines)
        else:
            stream.writelines(line.decode() for line in lines)
        stream.flush()
    except OSError as error:
        # What is still buffered would fail again, with a traceback, when Python exits.
        with suppress(OSError), Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        cause = "the program that was reading it has closed the pipe" if isinstance(error, BrokenPipeError) else None
        raise MachineError(f"Cannot write the records to standard output: {cause or error.strerror}.") from None
