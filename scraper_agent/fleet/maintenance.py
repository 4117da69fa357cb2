"""What every worker does besides its runs. None is the leader: each chore is safe when several do it at once."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from loguru import logger

from scraper_agent.deliver.alerts import OUTBOX, Alerts
from scraper_agent.deliver.stats import RunStats, new_run_id
from scraper_agent.errors import InvalidTarget, MachineError
from scraper_agent.fleet.control import Fleet
from scraper_agent.fleet.engine import Engine, workflow_id
from scraper_agent.fleet.metrics import TAKEOVERS
from scraper_agent.fleet.timetable import next_run
from scraper_agent.printable import counted
from scraper_agent.store import Busy, Store
from scraper_agent.store.roster import RosterEntry

BATCH = 200
WORKFLOWS_KEPT = timedelta(minutes=10)
ABANDONED = "The run was given up: its worker died, or could not go on, every time that it was tried."


@dataclass
class Maintenance:
    store: Store
    engine: Engine
    fleet: Fleet
    worker: str
    takeover_seconds: float
    keep: timedelta
    _connected_since: float | None = field(default=None, init=False)

    def beat(self) -> None:
        try:
            self.store.workers.beat(self.worker, self.takeover_seconds)
        except MachineError:
            self._connected_since = None
            raise
        self._connected_since = self._connected_since or time.monotonic()

    def take_over(self) -> None:
        """After an outage of the database everyone looks dead, so peers get time to be heard from first."""
        alone, since = self.store.location.file is not None, self._connected_since
        if not alone and (since is None or time.monotonic() - since < self.takeover_seconds / 2):
            return
        for peer in self.store.workers.all():
            if peer.name != self.worker and (alone or not peer.alive):
                self.store.workers.disconnect(peer.name)
                self._recover(peer.name)
                self.store.workers.remove(peer.name)

    def tick(self) -> None:
        """Gives each target whose time has come a run, and puts the runs that wait in the queue."""
        roster, now = self.store.roster, datetime.now(UTC)
        if ripe := roster.ripe(now, BATCH):
            with self.store.transaction():
                for post in sorted(ripe, key=lambda post: post.listing.name):  # one order of locks for all workers
                    roster.tick(post, new_run_id(), next_run(post.listing.schedule, now, post.next_run))
        if queued := [post for post in roster.due(datetime.now(UTC), BATCH) if self.engine.enqueue(post)]:
            with self.store.transaction():
                for post in sorted(queued, key=lambda post: post.listing.name):
                    roster.queued(post)
            self.engine.wake()

    def reconcile(self) -> None:
        """Ends runs that the engine has given up, and frees those held by a worker that nobody knows."""
        posts, holders = self.store.roster.under_way(), self.engine.holders()
        known = {worker.name for worker in self.store.workers.all()}
        for stranger in set(filter(None, holders.values())) - known:
            self._recover(stranger)
        for post in posts:
            if workflow_id(post) not in holders:
                self._give_up(post)

    def resend(self) -> None:
        for name in {note.owner for note in self.store.notes.list(OUTBOX)}:
            with suppress(Busy, InvalidTarget):
                alerts = Alerts(self.store, self.fleet.load(name))
                with self.store.lock(name):
                    alerts.send()

    def prune(self) -> None:
        now = datetime.now(UTC)
        self.engine.prune(now - WORKFLOWS_KEPT)
        self.store.runs.expire(now - self.keep)
        self.store.runs.sweep(now - WORKFLOWS_KEPT)
        self.store.workers.prune_hosts()

    def _recover(self, worker: str) -> None:
        if count := self.engine.recover(worker):
            TAKEOVERS.inc(count)
            logger.warning("The worker {} has gone; taking over {}", worker, counted(count, "run"))

    def _give_up(self, post: RosterEntry) -> None:
        name, stats = post.listing.name, RunStats(post.listing.name)
        stats.run_id = post.run_id or stats.run_id
        summary = stats.failed("error", "error", ABANDONED)
        with self.store.transaction():
            if not self.store.roster.finish(post) or self.store.runs.get(summary.run_id):
                return
            self.store.runs.save(name, summary.run_id, summary.model_dump(mode="json"), verified=False)
            with suppress(InvalidTarget):
                Alerts(self.store, self.fleet.load(name)).note(summary)
        logger.error("{} error: {}", name, ABANDONED)
