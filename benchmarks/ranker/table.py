"""The table of features that the ranker is fitted on. It holds numbers only, so it needs none of the pages."""

from __future__ import annotations

import csv
import gzip
import io
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from scraper_agent.induce.features import FEATURES

FILE = Path(__file__).with_name("features.csv.gz")
WRONG, ROUGH, RIGHT = 0, 1, 2
"""ROUGH is the right place, read untidily. It is not right, but it would be gone if the data were."""
SOURCES = ("redesigns", "pagesets", "mutator", "written")
"""Those before the mutator are real pages."""
COLUMNS = ("choice", "site", "source", "is_there", "verdict")
MOST_OPTIONS = 16


class TableOption(NamedTuple):
    """One place for a field, or one list."""

    signals: Mapping[str, float]
    verdict: int


class TableChoice(NamedTuple):
    """One field, or one list, on one page, with the options that a search proposes for it."""

    site: str
    source: str
    is_there: bool
    options: list[TableOption]


def write_table(choices: Iterable[TableChoice]) -> None:
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    table.writerow([*COLUMNS, *FEATURES])
    for number, choice in enumerate(choices):
        about = [number, zlib.crc32(choice.site.encode()) % 9973, SOURCES.index(choice.source), int(choice.is_there)]
        for place, (signals, verdict) in enumerate(choice.options):
            if place < MOST_OPTIONS or verdict == RIGHT:
                sums = (sum(signals.get(name, 0) for name in names) for names in FEATURES.values())
                table.writerow([*about, verdict, *(f"{round(value, 2):g}" for value in sums)])
    FILE.write_bytes(gzip.compress(text.getvalue().encode(), mtime=0))
