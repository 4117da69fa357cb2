"""Executes a worker's runs. Each arrives on a thread of the engine, and runs on one shared event loop."""

from __future__ import annotations

import asyncio
import contextvars
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TypeVar

from loguru import logger
from tenacity import Retrying, retry_if_exception_type, stop_never, wait_fixed

from scraper_agent.deliver.summary import Summary
from scraper_agent.errors import InvalidTarget
from scraper_agent.fetch.pacing import PACE
from scraper_agent.fleet import metrics
from scraper_agent.fleet.browsers import SharedBrowser
from scraper_agent.fleet.folder import FolderWatcher, listing_of
from scraper_agent.fleet.pace import HostSlots
from scraper_agent.fleet.timetable import next_run
from scraper_agent.printable import counted, one_line
from scraper_agent.runner.entry import execute_with_error
from scraper_agent.runner.options import RunOptions
from scraper_agent.store import Store, Unreachable
from scraper_agent.store.roster import RosterEntry
from scraper_agent.target.load import load_target
from scraper_agent.target.model import Target

T = TypeVar("T")

LONGEST_RETRY = 30
MOST_UNREADABLE = 3
CLOSING_SECONDS = 25


class RunExecutor:
    """Runs the targets that the engine gives this worker, and records each outcome in the roster."""

    def __init__(self, store: Store, folder: FolderWatcher, worker: str, options: RunOptions) -> None:
        self._store, self._folder, self._worker, self._options = store, folder, worker, options
        self.turns = HostSlots(store, worker)
        self._browsers = SharedBrowser()
        self._tasks: set[asyncio.Task[object]] = set()
        self._interrupted = threading.Event()
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="runs", daemon=True).start()

    def perform(self, name: str, run_id: str, attempt: int) -> None:
        """Executes one run. It blocks until the run has ended, or has been handed back to be tried again."""
        roster = self._store.roster
        entry = self._persist(partial(roster.begin, name, run_id, attempt, self._worker))
        if entry is None:
            return
        now = self._persist(roster.now)
        if entry.next_run and entry.next_run <= now and not entry.paused:  # ticks that came while it waited
            self._persist(partial(roster.reschedule, entry, next_run(entry.listing.schedule, now)))
        if self._try_run(entry):
            self._persist(partial(roster.finish, entry))
        else:
            wait = timedelta(seconds=0 if self._interrupted.is_set() else min(2 ** min(attempt, 10), LONGEST_RETRY))
            self._persist(lambda: roster.hand_back(entry, roster.now() + wait))

    def interrupt(self) -> None:
        """Stops the runs in progress, which are handed back."""
        self._interrupted.set()
        self._loop.call_soon_threadsafe(lambda: [task.cancel() for task in self._tasks])

    def responds(self, seconds: float) -> bool:
        """Whether the event loop answers within `seconds`."""
        answered = threading.Event()
        self._loop.call_soon_threadsafe(answered.set)
        return answered.wait(seconds)

    def close(self) -> None:
        with suppress(TimeoutError):
            asyncio.run_coroutine_threadsafe(self._browsers.close(), self._loop).result(CLOSING_SECONDS)

    def _try_run(self, entry: RosterEntry) -> bool:
        """Runs the target. False if the run should be tried again."""
        if (target := self._target(entry)) is None:
            # `FolderWatcher` reports the broken file. Try again, as it may be half written, or valid on another worker.
            return entry.attempt >= MOST_UNREADABLE
        # An empty context keeps the engine's context variables out of the run and its threads.
        running = contextvars.Context().run(asyncio.run_coroutine_threadsafe, self._run(target, entry), self._loop)
        if (summary := running.result()) is None:
            logger.info("{} will be tried again", target.name)
            return False
        metrics.count(summary)
        _log_outcome(summary)
        return True

    def _target(self, entry: RosterEntry) -> Target | None:
        file = Path(entry.listing.file).name
        try:
            target = load_target(self._folder.path / file)
        except InvalidTarget as error:
            logger.warning("{} did not run: {}", entry.listing.name, error)
            self._folder.reread(file)
            return None
        if listing_of(target, file) != entry.listing:
            self._folder.reread(file)
        return target if target.name == entry.listing.name else None

    async def _run(self, target: Target, entry: RosterEntry) -> Summary | None:
        """The run's summary, or None if it should be tried again."""
        if self._interrupted.is_set():
            return None
        PACE.set(self.turns.for_run())
        async with self._browsers.lend() as browser:
            options = replace(self._options, browser=browser, run_id=entry.run_id)
            task = asyncio.create_task(execute_with_error(target, options))
            self._tasks.add(task)
            try:
                if self._interrupted.is_set():
                    task.cancel()
                summary, error = await task
            except asyncio.CancelledError:
                return None
            finally:
                self._tasks.discard(task)
        return None if summary.status == "busy" or isinstance(error, Unreachable) else summary

    def _persist(self, write: Callable[[], T]) -> T:
        """Calls `write`, and tries again every second for as long as the database is unreachable."""
        return Retrying(retry=retry_if_exception_type(Unreachable), wait=wait_fixed(1), stop=stop_never)(write)


def _log_outcome(summary: Summary) -> None:
    log = logger.bind(target=summary.target, run_id=summary.run_id, status=summary.status)
    if summary.failure:
        log.error("{} {}: {}", summary.target, summary.status, one_line(summary.failure.message))
    else:
        facts = f"{counted(summary.records, 'record')}, plan {summary.plan_version}, {summary.seconds:.1f} s"
        log.bind(records=summary.records).success("{} {}: {}", summary.target, summary.status, facts)
