"""One `scrape serve` process: its start, its chores on their threads, and its draining."""

from __future__ import annotations

import os
import secrets
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Self

from loguru import logger

from scraper_agent.errors import MachineError, ScraperError
from scraper_agent.fleet.control import Fleet
from scraper_agent.fleet.engine import Engine
from scraper_agent.fleet.folder import Folder
from scraper_agent.fleet.maintenance import Maintenance
from scraper_agent.fleet.run_executor import RunExecutor
from scraper_agent.runner.options import RunOptions
from scraper_agent.store import Busy, Store
from scraper_agent.store.locks import file_lock

HANDING_BACK_SECONDS = 20
STALL_SECONDS = 120


@dataclass(frozen=True)
class WorkerOptions:
    folder: Path
    state: str | Path
    jobs: int
    takeover_seconds: float
    drain_seconds: float
    keep_days: float
    model: str | None = None


class Worker:
    """Entering opens the state, and `working` takes runs."""

    def __init__(self, terms: WorkerOptions) -> None:
        self._terms = terms
        machine = socket.gethostname().encode("ascii", "replace").decode()[:40]  # it must fit application_name
        self.name = f"{machine}-{os.getpid()}-{secrets.token_hex(3)}"
        self._stopping, self._stopped = threading.Event(), threading.Event()
        self._last_pulse = time.monotonic()
        self._closing = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.store = stack.enter_context(Store(self._terms.state, client=self.name))
            if self.store.location.file:
                try:
                    stack.enter_context(file_lock(self.store.location.folder / "locks" / "serve", "serve"))
                except Busy:
                    raise MachineError(
                        f"Another `scrape serve` is using {self.store.label}. SQLite takes one worker: "
                        "for more, give them all the same --state postgresql://USER@HOST/DATABASE."
                    ) from None
            self.fleet = Fleet(self.store, self._terms.folder, self._ailment)
            self._closing = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    @contextmanager
    def working(self) -> Iterator[None]:
        """Leaving drains."""
        terms, store = self._terms, self.store
        folder = Folder(terms.folder, store, self._stopping)
        shift = RunExecutor(store, folder, self.name, RunOptions(state=terms.state, store=store, model=terms.model))
        engine = Engine(store.location, self.name, terms.jobs, shift.perform)
        chores = Maintenance(
            store, engine, self.fleet, self.name, terms.takeover_seconds, timedelta(days=terms.keep_days)
        )
        self._closing.callback(self._sign_off)
        chores.beat()
        beats = terms.takeover_seconds / 8
        self._repeat(chores.beat, beats, self._stopped)
        engine.start()

        def activity() -> None:
            if shift.responds(1):
                self._last_pulse = time.monotonic()
            shift.turns.release()

        rounds = [(folder.sync, 1), (chores.tick, 0.25), (chores.take_over, beats), (activity, 2)]
        rounds += [(chores.reconcile, terms.takeover_seconds), (chores.resend, 60), (chores.prune, 600)]
        for chore, seconds in rounds:
            self._repeat(chore, seconds, self._stopping)
        try:
            yield
        finally:
            self._drain(engine, shift)

    def _ailment(self) -> str | None:
        if self._stopping.is_set():
            return "draining"
        return "the runs have stalled" if time.monotonic() - self._last_pulse > STALL_SECONDS else None

    def _drain(self, engine: Engine, shift: RunExecutor) -> None:
        self._stopping.set()
        seconds = self._terms.drain_seconds
        logger.info("Draining: runs that have not ended in {:g} s will be handed back", seconds)
        deadline = threading.Timer(seconds, shift.interrupt)
        deadline.start()
        engine.stop(seconds + HANDING_BACK_SECONDS)
        deadline.cancel()
        shift.interrupt()
        shift.close()

    def _sign_off(self) -> None:
        """The row stays, expired, so that the next worker clears whatever we may have left."""
        self._stopped.set()
        with suppress(MachineError):
            self.store.workers.beat(self.name, 0)

    def _repeat(self, chore: Callable[[], None], seconds: float, until: threading.Event) -> None:
        def repeat() -> None:
            complaint = None
            while not until.is_set():
                started = time.thread_time()
                try:
                    chore()
                    complaint = None
                except Exception as error:  # a chore's boundary: it is tried again
                    cause = str(error) if isinstance(error, ScraperError) else f"{type(error).__name__} in {name}"
                    if cause != complaint and not until.is_set():
                        logger.warning("{}", cause)
                    complaint = cause
                # However large the fleet, a chore leaves most of the processor to the runs.
                until.wait(max(seconds, min(10, (time.thread_time() - started) * 10)))

        name = chore.__name__
        threading.Thread(target=repeat, name=name, daemon=True).start()
