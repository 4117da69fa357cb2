"""Rate limits that several runs share for a host. A worker of `scrape serve` sets `PACE`; a single run has none."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from contextvars import ContextVar

Pace = Callable[[str, float, int], AbstractAsyncContextManager[None]]

PACE: ContextVar[Pace | None] = ContextVar("pace", default=None)


def shared_turn(host: str, delay: float, concurrency: int) -> AbstractAsyncContextManager[None]:
    """Waits until a page may be opened on the host, and counts it as open."""
    pace = PACE.get()
    return pace(host, delay, concurrency) if pace else nullcontext()
