"""Standard output, and the place of the rejects file."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from scraper_agent.errors import MachineError


def rejects_path(paths: Sequence[Path]) -> Path | None:
    """The file for rejected records, beside the first output. If None, store `spool.rejects` with the run."""
    return paths[0].with_suffix(".rejects.jsonl") if paths else None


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
