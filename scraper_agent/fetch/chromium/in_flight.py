"""A request that a page has in flight, and whether the page is waiting for it."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass

from scraper_agent.page.telemetry import SentRequest

UNREAD_TIMEOUT = 1.0
"""Seconds without new data after which an uncacheable reply is taken to be one that the page does not read."""
CONTENT_RESOURCES = frozenset({"document", "fetch", "xhr", "script", "stylesheet"})
"""The kinds of request that can change what a page shows."""


@dataclass
class Request:
    """A request that the page has in flight."""

    url: str
    method: str
    resource: str
    top: bool
    """Whether it loads the top document."""
    frame: str
    started: float
    repeat: bool
    """Whether it looks like polling: the same request has been answered several times."""
    sent: SentRequest | None = None
    status: int | None = None
    media_type: str = ""
    charset: str = ""
    may_be_cut: bool = False
    """Whether a reply that was cut off would seem to have finished."""
    is_compressed: bool = False
    size: int = 0
    unread_since: float = math.inf
    """When an uncacheable reply last received data. Chromium never finishes one that the page does not read."""

    @property
    def awaited(self) -> bool:
        """Whether the page seems to be waiting for this."""
        return not self.repeat and time.monotonic() - self.unread_since < UNREAD_TIMEOUT
