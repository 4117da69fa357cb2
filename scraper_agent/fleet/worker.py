"""One `scrape serve` process: its start-up, its periodic tasks and its graceful shutdown."""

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
from scraper_agent.fleet.folder import FolderWatcher
from scraper_agent.fleet.maintenance import Maintenance
from scraper_agent.fleet.run_executor import RunExecutor
from scraper_agent.runner.options import RunOptions
from scraper_agent.store import Busy, Store
from scraper_agent.store.locks import file_lock

HANDING_BACK_SECONDS = 20
STALL_SECONDS = 120


@dataclass(frozen=True)
class WorkerOptions:
    """The settings of a worker, from the options of `scrape serve`."""

    folder: Path
    state: str | Path
    jobs: int
    takeover_seconds: float
    drain_seconds: float
    keep_days: float
    model: str | None = None


class Worker:
    """One `scrape serve` process. `with Worker(...)` opens the state, and `with worker.working()` takes runs."""

    def __init__(self, options: WorkerOptions) -> None:
        self._options = options
        machine = socket.gethostname().encode("ascii", "replace").decode()[:40]  # it must fit application_name
        self.name = f"{machine}-{os.getpid()}-{secrets.token_hex(3)}"
        self._stopping, self._stopped = threading.Event(), threading.Event()
        self._last_responsive = time.monotonic()
        self._closing = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.store = stack.enter_context(Store(self._options.state, client=self.name))
            if self.store.location.file:
                try:
                    stack.enter_context(file_lock(self.store.location.folder / "locks" / "serve", "serve"))
                except Busy:
                    raise MachineError(
                        f"Another `scrape serve` is using {self.store.label}. SQLite takes one worker: "
                        "for more, give them all the same --state postgresql://USER@HOST/DATABASE."
                    ) from None
            self.fleet = Fleet(self.store, self._options.folder, self._worker_problem)
            self._closing = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    @contextmanager
    def working(self) -> Iterator[None]:
        """Takes runs until the block ends, and then drains: runs in progress finish or are handed back."""
        options, store = self._options, self.store
        folder = FolderWatcher(options.folder, store, self._stopping)
        executor = RunExecutor(
            store, folder, self.name, RunOptions(state=options.state, store=store, model=options.model)
        )
        engine = Engine(store.location, self.name, options.jobs, executor.perform)
        maintenance = Maintenance(
            store, engine, self.fleet, self.name, options.takeover_seconds, timedelta(days=options.keep_days)
        )
        self._closing.callback(self._sign_off)
        maintenance.beat()
        heartbeat_seconds = options.takeover_seconds / 8
        self._repeat(maintenance.beat, heartbeat_seconds, self._stopped)
        engine.start()

        def activity() -> None:
            if executor.responds(1):
                self._last_responsive = time.monotonic()
            executor.turns.release()

        periodic = [
            (folder.sync, 1),
            (maintenance.tick, 0.25),
            (maintenance.take_over, heartbeat_seconds),
            (activity, 2),
            (maintenance.follow_clock, 2),
        ]
        periodic += [
            (maintenance.reconcile, options.takeover_seconds),
            (maintenance.resend, 60),
            (maintenance.prune, 600),
        ]
        for task, seconds in periodic:
            self._repeat(task, seconds, self._stopping)
        try:
            yield
        finally:
            self._drain(engine, executor)

    def _worker_problem(self) -> str | None:
        if self._stopping.is_set():
            return "draining"
        return "the runs have stalled" if time.monotonic() - self._last_responsive > STALL_SECONDS else None

    def _drain(self, engine: Engine, executor: RunExecutor) -> None:
        self._stopping.set()
        seconds = self._options.drain_seconds
        logger.info("Draining: runs that have not ended in {:g} s will be handed back", seconds)
        deadline = threading.Timer(seconds, executor.interrupt)
        deadline.start()
        engine.stop(seconds + HANDING_BACK_SECONDS)
        deadline.cancel()
        executor.interrupt()
        executor.close()

    def _sign_off(self) -> None:
        """Expires this worker's row but keeps it, so that the next worker cleans up whatever this one left."""
        self._stopped.set()
        with suppress(MachineError):
            self.store.workers.beat(self.name, 0)

    def _repeat(self, task: Callable[[], None], seconds: float, until: threading.Event) -> None:
        """Calls `task` every `seconds`, on a thread of its own, until the event is set."""

        def repeat() -> None:
            last_error = None
            while not until.is_set():
                started = time.thread_time()
                try:
                    task()
                    last_error = None
                except Exception as error:  # the thread must survive, to run the task next time
                    cause = str(error) if isinstance(error, ScraperError) else f"{type(error).__name__} in {name}"
                    if cause != last_error and not until.is_set():
                        logger.warning("{}", cause)
                    last_error = cause
                # However large the fleet, wait long enough to leave most of the CPU to the runs.
                until.wait(max(seconds, min(10, (time.thread_time() - started) * 10)))

        name = task.__name__
        threading.Thread(target=repeat, name=name, daemon=True).start()
