"""How a caller wants a run carried out. What to scrape is in the target."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from scraper_agent.crawl.progress import Progress
from scraper_agent.target.shape import Record

if TYPE_CHECKING:
    from scraper_agent.fetch.chromium.browser import Browser
    from scraper_agent.store import Store


@dataclass(frozen=True)
class RunOptions:
    state: str | Path | None = None
    """A folder or a database URL. The default is `.scrape` beside the target file."""
    output: Path | None = None
    """Replaces the target's outputs."""
    summary: Path | None = None
    """Written on every exit."""
    dry_run: bool = False
    """Stores nothing and writes no output."""
    stream: TextIO | None = None
    """Takes the verified records as JSON Lines when there is no output, or in a dry run."""
    collect: Callable[[Record], None] | None = None
    """Called with each record, in order, once the whole run has verified."""
    progress: Callable[[Progress], None] | None = None
    model: str | None = None
    """The model's name, in place of the target's and of SCRAPER_MODEL."""
    browser: Browser | None = None
    """A warm browser to use, and leave open, in place of starting one."""
    store: Store | None = None
    """The state, already open, and to be left so."""
    run_id: str | None = None
    """Makes the run repeatable: once it has finished, doing it again only returns its summary. An attempt that is
    interrupted, or loses the database, is not recorded as its end."""
