"""A worker's runs: each is handed over by a thread of the engine, and carried out on one shared event loop."""

from __future__ import annotations

import asyncio
import contextvars
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import TypeVar

from loguru import logger

from scraper_agent.deliver.summary import Summary
from scraper_agent.errors import InvalidTarget
from scraper_agent.fetch.pacing import PACE
from scraper_agent.fleet import metrics
from scraper_agent.fleet.browsers import Browsers
from scraper_agent.fleet.folder import Folder, listing_of
from scraper_agent.fleet.pace import Turns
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
    def __init__(self, store: Store, folder: Folder, worker: str, options: RunOptions) -> None:
        self._store, self._folder, self._worker, self._options = store, folder, worker, options
        self.turns = Turns(store, worker)
        self._browsers = Browsers()
        self._tasks: set[asyncio.Task[object]] = set()
        self._over = threading.Event()
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="runs", daemon=True).start()

    def perform(self, name: str, run_id: str, attempt: int) -> None:
        """Blocks until the run has ended or has been handed back."""
        roster = self._store.roster
        post = self._persist(partial(roster.begin, name, run_id, attempt, self._worker))
        if post is None:
            return
        now = datetime.now(UTC)
        if post.next_run and post.next_run <= now and not post.paused:  # ticks that came while it waited
            self._persist(partial(roster.postpone, post, next_run(post.listing.schedule, now)))
        if self._ended(post):
            self._persist(partial(roster.finish, post))
        else:
            wait = timedelta(seconds=0 if self._over.is_set() else min(2 ** min(attempt, 10), LONGEST_RETRY))
            self._persist(partial(roster.hand_back, post, datetime.now(UTC) + wait))

    def interrupt(self) -> None:
        """Stops the runs in progress, which are handed back."""
        self._over.set()
        self._loop.call_soon_threadsafe(lambda: [task.cancel() for task in self._tasks])

    def responds(self, seconds: float) -> bool:
        answered = threading.Event()
        self._loop.call_soon_threadsafe(answered.set)
        return answered.wait(seconds)

    def close(self) -> None:
        with suppress(TimeoutError):
            asyncio.run_coroutine_threadsafe(self._browsers.close(), self._loop).result(CLOSING_SECONDS)

    def _ended(self, post: RosterEntry) -> bool:
        if (target := self._target(post)) is None:
            # The scan reports a broken file. Another worker's copy may be sound, or ours may be only half written.
            return post.attempt >= MOST_UNREADABLE
        # In a context of its own, so that the engine's does not follow the run into its threads.
        running = contextvars.Context().run(asyncio.run_coroutine_threadsafe, self._run(target, post), self._loop)
        if (summary := running.result()) is None:
            logger.info("{} will be tried again", target.name)
            return False
        metrics.count(summary)
        _announce(summary)
        return True

    def _target(self, post: RosterEntry) -> Target | None:
        file = Path(post.listing.file).name
        try:
            target = load_target(self._folder.path / file)
        except InvalidTarget as error:
            logger.warning("{} did not run: {}", post.listing.name, error)
            self._folder.reread(file)
            return None
        if listing_of(target, file) != post.listing:
            self._folder.reread(file)
        return target if target.name == post.listing.name else None

    async def _run(self, target: Target, post: RosterEntry) -> Summary | None:
        """None if the run is still to be done."""
        if self._over.is_set():
            return None
        PACE.set(self.turns.for_run())
        async with self._browsers.lend() as browser:
            options = replace(self._options, browser=browser, run_id=post.run_id)
            task = asyncio.create_task(execute_with_error(target, options))
            self._tasks.add(task)
            try:
                if self._over.is_set():
                    task.cancel()
                summary, error = await task
            except asyncio.CancelledError:
                return None
            finally:
                self._tasks.discard(task)
        return None if summary.status == "busy" or isinstance(error, Unreachable) else summary

    def _persist(self, write: Callable[[], T]) -> T:
        while True:
            try:
                return write()
            except Unreachable:
                time.sleep(1)


def _announce(summary: Summary) -> None:
    log = logger.bind(target=summary.target, run_id=summary.run_id, status=summary.status)
    if summary.failure:
        log.error("{} {}: {}", summary.target, summary.status, one_line(summary.failure.message))
    else:
        facts = f"{counted(summary.records, 'record')}, plan {summary.plan_version}, {summary.seconds:.1f} s"
        log.bind(records=summary.records).success("{} {}: {}", summary.target, summary.status, facts)
