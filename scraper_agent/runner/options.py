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
    """The settings of one run that do not come from the target file."""

    state: str | Path | None = None
    """A folder or a database URL. The default is `.scrape` beside the target file."""
    output: Path | None = None
    """Replaces the target's outputs."""
    summary: Path | None = None
    """The file for the summary, which is written however the run ends."""
    dry_run: bool = False
    """Stores nothing and writes no output."""
    stream: TextIO | None = None
    """Receives the verified records as JSON Lines when there is no output, or in a dry run."""
    collect: Callable[[Record], None] | None = None
    """Called with each record, in order, once the whole run has verified."""
    progress: Callable[[Progress], None] | None = None
    on_loaded: Callable[[], None] = lambda: None
    """Called once the target has loaded, and the modules that run it."""
    model: str | None = None
    """The model's name, in place of the target's and of SCRAPER_MODEL."""
    browser: Browser | None = None
    """A running browser to use instead of starting one. It is left open."""
    store: Store | None = None
    """An open store to use instead of opening `state`. It is left open."""
    run_id: str | None = None
    """Makes the run safe to repeat: once a run with this id has finished, another only returns its summary.

    An attempt that is interrupted, or loses the database, does not count as finished.
    """
