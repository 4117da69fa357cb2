"""The durable queue. This is the only module that knows DBOS."""

from __future__ import annotations

import logging
from collections.abc import Callable
from datetime import datetime

import sqlalchemy as sa
from dbos import DBOS, DBOSPortableJSONSerializer, SetEnqueueOptions, SetWorkflowID
from dbos import error as errors

from scraper_agent.errors import MachineError
from scraper_agent.store.location import Location
from scraper_agent.store.roster import RosterEntry

QUEUE = "runs"
WORKFLOW_VERSION = "1"
"""Workers take only workflows of their own version. Raise it if `run`'s arguments or steps ever change."""
MOST_TAKEOVERS = 5
"""A run is given up once this many workers have died during it, since it may be what kills them."""
RUNS_PER_HOST = 4
BATCH = 500

Perform = Callable[[str, str, int], None]


def workflow_id(entry: RosterEntry) -> str:
    return f"{entry.run_id}.{entry.attempt}"


class Engine:
    """The queue of runs. Create only one in a process.

    `perform(name, run_id, attempt)` is called in a thread, at least once for each enqueued run.
    """

    def __init__(self, location: Location, worker: str, jobs: int, perform: Perform) -> None:
        self._location, self._worker, self._jobs = location, worker, jobs

        # It has no steps: the run keeps its own checkpoints, in the store, and is safe to repeat.
        @DBOS.workflow(name="run", max_recovery_attempts=MOST_TAKEOVERS)
        def run(name: str, run_id: str, attempt: int) -> None:
            try:
                perform(name, run_id, attempt)
            finally:
                DBOS.wake_queue(QUEUE)

        self._run = run

    def start(self) -> None:
        # With a handler of its own, DBOS adds none, and its lines go where those of other libraries do.
        logging.getLogger("dbos").addHandler(logging.NullHandler())
        try:
            DBOS(
                config={
                    "name": "scraper-agent",
                    "system_database_url": self._url().render_as_string(hide_password=False),
                    "dbos_system_schema": "scrape_engine",
                    "executor_id": self._worker,
                    "application_version": WORKFLOW_VERSION,
                    "serializer": DBOSPortableJSONSerializer(),
                    "db_engine_kwargs": {"connect_args": {"application_name": self._worker, "connect_timeout": 10}},
                    "sys_db_pool_size": 8,
                    "use_listen_notify": False,
                    "log_level": "WARNING",
                }
            )
            DBOS.launch()
            DBOS.register_queue(
                QUEUE,
                worker_concurrency=self._jobs,
                partition_concurrency=RUNS_PER_HOST,
                polling_interval_sec=0.5,
                on_conflict="always_update",
            )
        except (errors.DBOSException, sa.exc.SQLAlchemyError) as error:
            DBOS.destroy()
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            secret = self._location.url.password
            cause = cause.replace(secret, "***") if secret else cause
            raise MachineError(f"Cannot start the queue in {self._location.label}: {cause}") from None

    def stop(self, seconds: float) -> None:
        """Stops taking runs, and waits about `seconds` for those in progress."""
        DBOS.destroy(workflow_completion_timeout_sec=int(seconds) + 1)

    def enqueue(self, entry: RosterEntry) -> bool:
        """Queues the entry's run; repeating it is harmless. False while the target's previous workflow is ending."""
        listing = entry.listing
        options = SetEnqueueOptions(deduplication_id=listing.name, queue_partition_key=listing.host or "-")
        try:
            with SetWorkflowID(workflow_id(entry)), options:
                DBOS.enqueue_workflow(QUEUE, self._run, listing.name, entry.run_id or "", entry.attempt)
        except errors.DBOSQueueDeduplicatedError:
            return False
        return True

    def wake(self) -> None:
        DBOS.wake_queue(QUEUE)

    def recover(self, worker: str) -> int:
        """Puts a dead worker's runs back in the queue, and returns their number."""
        return len(DBOS.recover_workflows([worker]))

    def holders(self) -> dict[str, str | None]:
        """The worker of each unfinished workflow, by workflow id. None for one that has not started."""
        found = DBOS.list_workflows(status=["ENQUEUED", "PENDING"], load_input=False, load_output=False)
        return {flow.workflow_id: flow.executor_id if flow.status == "PENDING" else None for flow in found}

    def prune(self, before: datetime) -> None:
        ended = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
        while found := DBOS.list_workflows(
            status=ended, end_time=before.isoformat(), limit=BATCH, load_input=False, load_output=False
        ):
            DBOS.delete_workflows([flow.workflow_id for flow in found])

    def _url(self) -> sa.URL:
        """On SQLite the queue has a file of its own, so that its polling never waits for a run's writes."""
        if self._location.file:
            return sa.URL.create("sqlite", database=str(self._location.folder / "queue.db"))
        return self._location.url
