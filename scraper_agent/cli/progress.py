"""One live line on a terminal, that says what the run is doing."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from scraper_agent.crawl.progress import Progress
from scraper_agent.printable import one_line


@contextmanager
def progress_display() -> Iterator[Callable[[Progress], None]]:
    """Shows the line, and yields the callback that updates it. The line is erased before any record is printed."""
    from rich.console import Console
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.table import Table
    from rich.text import Text

    spinner = Spinner("dots", style="cyan")
    console = Console(stderr=True, soft_wrap=True)

    def line(phase: str, detail: str = "") -> Table:
        row = Table.grid(padding=(0, 1))
        row.add_column(width=1)
        row.add_column(no_wrap=True, overflow="ellipsis", max_width=max(console.width - 3, 1))
        row.add_row(spinner, Text.assemble((phase, "bold"), " ", (one_line(detail), "dim")))
        return row

    with Live(line("Starting"), console=console, transient=True, redirect_stdout=False, refresh_per_second=8) as live:

        def show(progress: Progress) -> None:
            if progress.phase == "publishing":
                live.stop()
                return
            done = f"{progress} · "
            live.update(line(progress.phase.capitalize(), (done if progress.pages > 1 else "") + progress.detail))

        yield show
