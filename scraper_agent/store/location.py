"""Where a state is: its database, and the local folder for its locks and reports."""

from __future__ import annotations

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from scraper_agent.errors import InvalidTarget
from scraper_agent.target.model import Target

DATABASE_FILE = "state.db"


def state_for(target: Target, state: str | Path | None = None) -> str | Path:
    """The state that the user named, or else `.scrape` beside the target file."""
    return state or (target.path.parent if target.path else Path.cwd()) / ".scrape"


@dataclass(frozen=True)
class Location:
    """A state's database URL and local folder."""

    url: sa.URL
    file: Path | None
    """The SQLite file; None for PostgreSQL."""
    folder: Path
    label: str
    """For messages. It holds no password."""

    @classmethod
    def of(cls, state: str | Path) -> Location:
        if "://" not in str(state):
            return cls._sqlite(Path(state).expanduser().absolute() / DATABASE_FILE)
        try:
            url = sa.make_url(str(state))
        except (sa.exc.ArgumentError, ValueError):
            url = sa.URL.create("unreadable")
        if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
            return cls._sqlite(Path(str(url.database)).absolute())
        if url.get_backend_name() not in ("postgres", "postgresql"):
            raise InvalidTarget("--state must be a folder, sqlite:///FILE or postgresql://USER@HOST/DATABASE.")
        label = url.set(query={}).render_as_string(hide_password=True)
        driver = url.drivername if "+" in url.drivername else "postgresql+psycopg"
        return cls(url.set(drivername=driver), None, cache_folder() / file_name(label), label)

    @classmethod
    def _sqlite(cls, file: Path) -> Location:
        folder = file.parent if file.name == DATABASE_FILE else file.with_name(f"{file.name}.files")
        return cls(sa.URL.create("sqlite", database=str(file)), file, folder, str(file))


def file_name(text: str) -> str:
    """A name for one file or folder that is safe on every system, and differs for texts that differ only in case."""
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:10]
    return f"{re.sub(r'[^A-Za-z0-9_]+', '-', text).strip('-')[:40] or 'target'}-{digest}"


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "scraper-agent")  # noqa: PTH111
