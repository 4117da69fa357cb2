"""Ctrl-C and SIGTERM: the first stops the work cleanly, the second at once."""

from __future__ import annotations

import asyncio
import os
import signal
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Stopped(BaseException):
    """A signal ended the command. Like KeyboardInterrupt, it passes through `except Exception`."""

    def __init__(self, number: int) -> None:
        super().__init__(f"stopped by {'Ctrl-C' if number == signal.SIGINT else signal.Signals(number).name}")
        self.exit_code = 128 + number


@contextmanager
def on_stop(handler: Callable[[int], None]) -> Iterator[None]:
    """Calls `handler` on Ctrl-C or SIGTERM. A signal that is already ignored, as in a background job, stays ignored."""
    handled = [number for number in STOP_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    previous = {number: signal.signal(number, lambda number, _: handler(number)) for number in handled}
    try:
        yield
    finally:
        for number, earlier in previous.items():
            signal.signal(number, earlier)


def stop_now(number: int) -> None:
    raise Stopped(number)


def run_stoppably(work: Coroutine[Any, Any, T]) -> T:
    """Runs the work to its end. A signal cancels it, so that it closes its browser, and then raises Stopped."""
    received: list[int] = []
    with asyncio.Runner() as runner:
        loop = runner.get_loop()
        task = loop.create_task(work)

        def cancel(number: int) -> None:
            if received:
                os._exit(128 + number)  # the browser exits with its parent
            received.append(number)
            loop.call_soon_threadsafe(task.cancel)

        try:
            with on_stop(cancel):
                return loop.run_until_complete(task)
        except asyncio.CancelledError:
            if not received:
                raise
            raise Stopped(received[0]) from None
