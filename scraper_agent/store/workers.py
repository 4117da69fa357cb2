"""The workers of `scrape serve`: their heartbeats, and their turns at each host. Times use the database's clock."""

from __future__ import annotations

from dataclasses import dataclass

import sqlalchemy as sa

from scraper_agent.store.database import Database
from scraper_agent.store.tables import hosts, turns, workers

FULL_HOST_WAIT = 0.2
FORGOTTEN_HOST_SECONDS = 86_400


@dataclass(frozen=True)
class WorkerStatus:
    """A worker, and whether its heartbeat is recent."""

    name: str
    """Its host name, its process id and a random suffix."""
    silent_for: float
    """Seconds since its last heartbeat."""
    alive: bool


class Workers:
    """The workers' heartbeats, and the turns that limit their page loads. A turn is one open page on a host."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[WorkerStatus]:
        now = self._database.now()
        rows = self._database.rows(sa.select(workers).order_by(workers.c.name))
        return [WorkerStatus(row["name"], max(0, now - row["seen_at"]), now < row["expires_at"]) for row in rows]

    def beat(self, name: str, lasts: float) -> None:
        """Records a heartbeat, after which the worker counts as alive for `lasts` seconds."""
        now = self._database.now()
        self._database.upsert(workers, {"name": name}, {"seen_at": now, "expires_at": now + lasts})

    def follow_clock(self) -> None:
        """Moves heartbeats that lie in the future to the present. A dead worker would seem alive until then."""
        now = self._database.now()
        if self._database.rows(sa.select(workers.c.name).where(ahead := workers.c.seen_at > now + 1)):
            lasts = workers.c.expires_at - workers.c.seen_at
            self._database.write(sa.update(workers).where(ahead).values(seen_at=now, expires_at=now + lasts))

    def disconnect(self, name: str) -> None:
        """Ends a dead worker's database sessions, which could otherwise keep a frozen machine's locks for hours."""
        if not self._database.location.file:
            sessions = "FROM pg_stat_activity WHERE application_name = :name AND datname = current_database()"
            query = f"SELECT pg_terminate_backend(pid, 5000) {sessions} AND usename = current_user"
            self._database.rows(sa.text(query).bindparams(name=name))

    def remove(self, name: str) -> None:
        with self._database.transaction():
            self._database.write(sa.delete(turns).where(turns.c.worker == name))
            self._database.write(sa.delete(workers).where(workers.c.name == name))

    def acquire_slot(self, turn: str, worker: str, host: str, delay: float, most: int) -> float:
        """Takes a slot until `release_slot`, and returns 0. If none is free, returns the seconds to wait."""
        with self._database.transaction():
            self._database.upsert(hosts, {"last_start": 0}, {"name": host})  # locks the host's row
            now = self._database.now()
            busy = sa.select(sa.func.count()).where(turns.c.host == host).scalar_subquery()
            (row,) = self._database.rows(sa.select(hosts.c.last_start, busy.label("busy")).where(hosts.c.name == host))
            if 0 < (wait := row["last_start"] + delay - now) <= delay:  # any longer, and the clock has gone back
                return float(wait)
            if row["busy"] >= most:
                return FULL_HOST_WAIT
            self._database.write(sa.update(hosts).where(hosts.c.name == host).values(last_start=now))
            self._database.write(sa.insert(turns).values(id=turn, host=host, worker=worker))
            return 0

    def release_slot(self, turn: str) -> None:
        self._database.write(sa.delete(turns).where(turns.c.id == turn))

    def prune_hosts(self) -> None:
        stale = hosts.c.last_start < self._database.now() - FORGOTTEN_HOST_SECONDS
        self._database.write(sa.delete(hosts).where(stale))
