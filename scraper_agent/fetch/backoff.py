"""Retrying after a transient error, with exponential backoff, jitter and Retry-After."""

from __future__ import annotations

import asyncio
import random
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import partial
from typing import TypeVar

from loguru import logger
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_after_attempt

from scraper_agent.fetch.errors import Transient

T = TypeVar("T")

FIRST_WAIT = 1.0
GROWTH = 3
LONGEST_WAIT = 60.0
LONGEST_RETRY_AFTER = 600.0


def parse_retry_after(value: str | None, now: datetime | None = None) -> float | None:
    """The seconds that a Retry-After header asks for, whether it gives a number or a date."""
    text = (value or "").strip()
    if text.isascii() and text.replace(".", "", 1).isdigit():
        return float(text)
    try:
        moment = parsedate_to_datetime(text)
    except (ValueError, OverflowError):
        return None
    return max(0.0, (moment.replace(tzinfo=moment.tzinfo or UTC) - (now or datetime.now(UTC))).total_seconds())


async def with_backoff(
    attempt: Callable[[], Awaitable[T]],
    attempts: int = 4,
    *,
    patience: float = LONGEST_RETRY_AFTER,
    first_wait: float | None = None,
    log: Callable[[str], None] = logger.warning,
    sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
) -> T:
    """Runs `attempt`, and retries it on `Transient`. When the attempts run out, the last error is raised.

    If the site asks for a wait longer than `patience` seconds, the error is raised at once, rather than retrying early.
    """

    def worth_retrying(error: BaseException) -> bool:
        return isinstance(error, Transient) and (error.retry_after or 0) <= patience

    retrying = AsyncRetrying(
        retry=retry_if_exception(worth_retrying),
        stop=stop_after_attempt(attempts),
        wait=partial(_wait, FIRST_WAIT if first_wait is None else first_wait),
        sleep=sleep,
        before_sleep=lambda state: log(f"{_error(state).message}; trying again in {state.upcoming_sleep:.0f} s"),
        reraise=True,
    )

    async def call() -> T:  # tenacity awaits coroutine functions only, and `attempt` may be a lambda
        return await attempt()

    return await retrying(call)


def _error(state: RetryCallState) -> Transient:
    error = state.outcome.exception() if state.outcome else None
    assert isinstance(error, Transient)
    return error


def _wait(first_wait: float, state: RetryCallState) -> float:
    usual: float = min(LONGEST_WAIT, first_wait * GROWTH ** min(state.attempt_number - 1, 10))
    return max(usual * random.uniform(0.75, 1.25), (_error(state).retry_after or 0) + random.uniform(0, 0.25))
