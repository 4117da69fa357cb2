"""A stored note that says which run of a target is in progress.

It stops a run that has lost its lock from writing, and it reveals a run that was killed.
"""

from __future__ import annotations

import secrets
from contextlib import suppress

from scraper_agent.deliver.stats import RunStats
from scraper_agent.deliver.summary import Failure, Summary
from scraper_agent.store import Busy, Store, Unreachable

KIND = "tenure"
"""The kind of note under which a lease is stored."""
KILLED = "The run did not end: its process was killed, or lost the database."


class RunLease:
    """One run's claim on its target.

    A PostgreSQL lock is released without notice if its connection drops. So each run that takes the lock also replaces
    the lease, and checks that the lease is still its own before it writes.
    """

    def __init__(self, store: Store, stats: RunStats) -> None:
        self._store, self._stats, self._name = store, stats, stats.name
        self._token = secrets.token_hex(8)

    def begin(self) -> Summary | None:
        """Takes the lease; the caller must hold the target's lock.

        If a run with this id has already ended, returns its summary instead.
        """
        store, stats = self._store, self._stats
        with store.transaction():
            previous = store.notes.get(KIND, self._name, for_update=True)
            unfinished = previous.value["run_id"] if previous else None
            if unfinished != stats.run_id:
                ended = store.runs.get(stats.run_id)
                if ended and ended.summary["failure"] != _killed().model_dump():
                    return Summary.model_validate(ended.summary)
                if previous and store.runs.get(previous.value["run_id"]) is None:
                    self._record_killed_run(previous.value["run_id"], previous.value["started_at"])
            lease = {"run_id": stats.run_id, "started_at": stats.started_at.isoformat(), "token": self._token}
            store.notes.put(KIND, self._name, "", lease)
        return None

    def confirm(self) -> None:
        """Raises Busy if another run has taken the lease. Inside a transaction, none can take it until that ends."""
        if not self._store.read_only and not self._is_ours():
            raise Busy(self._name)

    def end(self) -> None:
        """Releases the lease once the run is stored. If the database is unreachable, leaving it does no harm."""
        with suppress(Unreachable), self._store.transaction():
            if self._is_ours():
                self._store.notes.delete(KIND, self._name)

    def _is_ours(self) -> bool:
        lease = self._store.notes.get(KIND, self._name, for_update=True)
        return lease is not None and lease.value["token"] == self._token

    def _record_killed_run(self, run_id: str, started_at: str) -> None:
        known = {"run_id": run_id, "target": self._name, "started_at": started_at}
        summary = Summary.model_validate(known | {"status": "error", "failure": _killed()})
        self._store.runs.save(self._name, run_id, summary.model_dump(mode="json"), verified=False)


def _killed() -> Failure:
    return Failure(kind="error", message=KILLED)
