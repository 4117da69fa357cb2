"""The mark of a run in progress. It fences off a run that has lost its lock, and tells of one that was killed."""

from __future__ import annotations

import secrets
from contextlib import suppress

from scraper_agent.deliver.stats import RunStats
from scraper_agent.deliver.summary import Failure, Summary
from scraper_agent.store import Busy, Store, Unreachable

KIND = "tenure"
KILLED = "The run did not end: its process was killed, or lost the database."


class RunLease:
    """A PostgreSQL lock goes with its connection, unnoticed. So whoever takes the lock also replaces the mark."""

    def __init__(self, store: Store, stats: RunStats) -> None:
        self._store, self._stats, self._name = store, stats, stats.name
        self._token = secrets.token_hex(8)

    def begin(self) -> Summary | None:
        """Call it with the target's lock. If a run with this id has already ended, returns its summary instead."""
        store, stats = self._store, self._stats
        with store.transaction():
            left = store.notes.get(KIND, self._name, for_update=True)
            unfinished = left.value["run_id"] if left else None
            if unfinished != stats.run_id:
                ended = store.runs.get(stats.run_id)
                if ended and ended.summary["failure"] != _killed().model_dump():
                    return Summary.model_validate(ended.summary)
                if left and store.runs.get(left.value["run_id"]) is None:
                    self._bury(left.value["run_id"], left.value["started_at"])
            mark = {"run_id": stats.run_id, "started_at": stats.started_at.isoformat(), "token": self._token}
            store.notes.put(KIND, self._name, "", mark)
        return None

    def confirm(self) -> None:
        """Raises Busy if another run has begun since. In a transaction, none can begin until that is over."""
        if not self._store.read_only and not self._is_ours():
            raise Busy(self._name)

    def end(self) -> None:
        """The run is stored and delivered. If the database is away just now, the mark does no harm."""
        with suppress(Unreachable), self._store.transaction():
            if self._is_ours():
                self._store.notes.delete(KIND, self._name)

    def _is_ours(self) -> bool:
        mark = self._store.notes.get(KIND, self._name, for_update=True)
        return mark is not None and mark.value["token"] == self._token

    def _bury(self, run_id: str, started_at: str) -> None:
        known = {"run_id": run_id, "target": self._name, "started_at": started_at}
        summary = Summary.model_validate(known | {"status": "error", "failure": _killed()})
        self._store.runs.save(self._name, run_id, summary.model_dump(mode="json"), verified=False)


def _killed() -> Failure:
    return Failure(kind="error", message=KILLED)
