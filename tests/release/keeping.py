"""A small state, made by real runs of the local sites, for later releases to open."""

import gzip
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import scraper_agent
from fixtures_sites import serve

STATES = Path(__file__).with_name("states")
FOLDER = "/targets"
"""Stands for the folder in which the runs took place."""

STORIES = {
    "pricing": ("", [("original", "learned"), ("consent", "healed"), ("consent", "ok"), ("hopeless", "escalated")]),
    "product": ("heal: approve\n", [("original", "learned"), ("redesigned", "escalated")]),
    "rates": ("output: {path: changes.jsonl, changes_only: true}\n", [("original", "learned"), ("original", "ok")]),
}
"""For each site: more keys for its target, and the versions that it goes through, with the status of each run."""


def keep(destination):
    """Writes the target files and state.db.gz. Reports and snapshots are in the database."""
    with TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        for name in STORIES:
            _tell(name, folder)
        with closing(sqlite3.connect(folder / ".scrape/state.db", isolation_level=None)) as database:
            _replace(database, str(folder), FOLDER)
            database.execute("VACUUM INTO ?", [str(folder / "packed.db")])
        shutil.rmtree(destination, ignore_errors=True)
        destination.mkdir(parents=True)
        (destination / "state.db.gz").write_bytes(gzip.compress((folder / "packed.db").read_bytes(), mtime=0))
        for target in folder.glob("*.yaml"):
            shutil.copy(target, destination)


def unpack(kept, folder):
    """As a user's folder of targets would be, with its state beside them."""
    (folder / ".scrape").mkdir(parents=True)
    (folder / ".scrape/state.db").write_bytes(gzip.decompress((kept / "state.db.gz").read_bytes()))
    for target in kept.glob("*.yaml"):
        shutil.copy(target, folder)


def point(target, site):
    """The site has another port each time."""
    target.write_text(re.sub(r"http://127\.0\.0\.1:\d+", site.origin, target.read_text("utf-8")), "utf-8")


def cells(database):
    """Every text and blob, with its table, column and row."""
    for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
        rows = database.execute(f'SELECT rowid, * FROM "{table}"')
        columns = [column[0] for column in rows.description[1:]]
        for row, *values in rows.fetchall():
            named = zip(columns, values, strict=True)
            yield from ((table, column, row, value) for column, value in named if isinstance(value, str | bytes))


def _tell(name, folder):
    more, story = STORIES[name]
    with serve(name) as site:
        target = site.write_target(folder, more)
        for version, status in story:
            site.switch(version)
            result = scraper_agent.run(target)
            assert result.status == status, (name, version, result)


def _replace(database, old, new):
    for table, column, row, value in cells(database):
        moved = value.replace(old, new) if isinstance(value, str) else value.replace(old.encode(), new.encode())
        if moved != value:
            database.execute(f'UPDATE "{table}" SET "{column}" = ? WHERE rowid = ?', [moved, row])
