"""A worker's periodic tasks. There is no leader, so each task is safe for several workers to run at once."""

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
from scraper_agent.fleet.run_executor import LONGEST_RETRY
from scraper_agent.fleet.timetable import latest_next_run, next_run
from scraper_agent.printable import counted
from scraper_agent.store import Busy, Store
from scraper_agent.store.roster import RosterEntry

BATCH = 200
WORKFLOWS_KEPT = timedelta(minutes=10)
ABANDONED = "The run was given up: its worker died, or could not go on, every time that it was tried."


@dataclass
class Maintenance:
    """The heartbeat, scheduling, takeover of dead workers' runs, resending of alerts and pruning."""

    store: Store
    engine: Engine
    fleet: Fleet
    worker: str
    takeover_seconds: float
    keep: timedelta
    _connected_since: float | None = field(default=None, init=False)

    def beat(self) -> None:
        """Records this worker's heartbeat."""
        try:
            self.store.workers.beat(self.worker, self.takeover_seconds)
        except MachineError:
            self._connected_since = None
            raise
        self._connected_since = self._connected_since or time.monotonic()

    def take_over(self) -> None:
        """Requeues the runs of dead workers.

        After a database outage every worker looks dead, so this first gives the others time to send a heartbeat.
        """
        alone, since = self.store.location.file is not None, self._connected_since
        if not alone and (since is None or time.monotonic() - since < self.takeover_seconds / 2):
            return
        for peer in self.store.workers.all():
            if peer.name != self.worker and (alone or not peer.alive):
                self.store.workers.disconnect(peer.name)
                self._recover(peer.name)
                self.store.workers.remove(peer.name)

    def tick(self) -> None:
        """Creates a run for each target whose scheduled time has come, and enqueues the runs that are due."""
        roster, now = self.store.roster, self.store.roster.now()
        if scheduled_by := roster.scheduled_by(now, BATCH):
            with self.store.transaction():
                for entry in sorted(
                    scheduled_by, key=lambda entry: entry.listing.name
                ):  # a fixed order avoids deadlocks
                    roster.tick(entry, new_run_id(), next_run(entry.listing.schedule, now, entry.next_run))
        if queued := [entry for entry in roster.due(roster.now(), BATCH) if self.engine.enqueue(entry)]:
            with self.store.transaction():
                for entry in sorted(queued, key=lambda entry: entry.listing.name):
                    roster.queued(entry)
            self.engine.wake()

    def follow_clock(self) -> None:
        """Brings forward whatever would wait too long, because the clock has gone back."""
        roster = self.store.roster
        entries, now, latest = roster.all(), roster.now(), dict[str, datetime]()
        for entry in entries:
            if entry.next_run and (schedule := entry.listing.schedule):
                if (same := repr(schedule)) not in latest:
                    latest[same] = latest_next_run(schedule, now)
                if entry.next_run > latest[same]:
                    roster.reschedule(entry, next_run(schedule, now))
        roster.release_waits(now + 2 * timedelta(seconds=LONGEST_RETRY))
        self.store.workers.follow_clock()

    def reconcile(self) -> None:
        """Marks as failed the runs that the engine has given up, and requeues those held by an unknown worker."""
        entries, holders = self.store.roster.under_way(), self.engine.holders()
        known = {worker.name for worker in self.store.workers.all()}
        for unknown_worker in set(filter(None, holders.values())) - known:
            self._recover(unknown_worker)
        for entry in entries:
            if workflow_id(entry) not in holders:
                self._give_up(entry)

    def resend(self) -> None:
        """Sends the alerts that have not been delivered yet."""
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

    def _give_up(self, entry: RosterEntry) -> None:
        name, stats = entry.listing.name, RunStats(entry.listing.name)
        stats.run_id = entry.run_id or stats.run_id
        summary = stats.failed("error", "error", ABANDONED)
        with self.store.transaction():
            if not self.store.roster.finish(entry) or self.store.runs.get(summary.run_id):
                return
            self.store.runs.save(name, summary.run_id, summary.model_dump(mode="json"), verified=False)
            with suppress(InvalidTarget):
                Alerts(self.store, self.fleet.load(name)).note(summary)
        logger.error("{} error: {}", name, ABANDONED)
