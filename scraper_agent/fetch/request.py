"""A request for one page: its address, and how to open it."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from scraper_agent.fetch.tab import Tab
from scraper_agent.fetch.triage import triage
from scraper_agent.page.snapshot import Snapshot

Transport = Literal[
    "browser",  # a new browser context, with images and fonts
    "pooled",  # a browser tab that is used again, for pages that should be healthy
]


@dataclass(frozen=True)
class PageRequest:
    """A page for `Fetcher.open` to open."""

    address: str
    transport: Transport = "browser"
    """Under `fetch: http` it is always plain HTTP."""
    linked: bool = False
    """Whether one of the target's own pages led here. It then gets that page's cookies, and skips `steps`."""
    prepare: Callable[[Tab], Awaitable[None]] | None = None
    """What to do once the address is open, to reach a page of a list that has no address of its own."""
    ignore_failed_requests: bool = False
    """Set when the page's failed requests are known not to be the reason why the plan finds no data."""
    conditions: Mapping[str, str] | None = None
    """The headers of a conditional request, which raises NotModified on a 304. Only plain HTTP sends them."""

    def raise_for_errors(self, snapshot: Snapshot, *, has_data: bool) -> None:
        """Raises the FetchError that `triage` finds in the page, if there is one."""
        error = triage(snapshot, has_data=has_data)
        if error and not (error.request and self.ignore_failed_requests):
            raise error
