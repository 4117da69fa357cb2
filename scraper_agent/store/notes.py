"""Small versioned values that outlive a run: lessons, checkpoints, what was last alerted."""

from __future__ import annotations

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from scraper_agent.store.database import Database
from scraper_agent.store.tables import notes


@dataclass(frozen=True)
class Note:
    """One stored value, identified by its kind, owner and key."""

    kind: str
    owner: str
    key: str
    value: Any
    """The bytes that were stored, or else the decoded JSON."""
    version: int
    """The version of the value's format, as defined by the code that writes it."""
    created_at: datetime
    updated_at: datetime


class Notes:
    """A key-value store of notes.

    A note whose owner is a target's name is deleted with that target. Other owners need a prefix, such as `host:`.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, kind: str, owner: str, key: str = "", *, for_update: bool = False) -> Note | None:
        """The note, or None. With `for_update`, it stays locked until the current transaction ends."""
        return next(iter(self._select(_matching(kind, owner, key), for_update)), None)

    def list(self, kind: str, owner: str | None = None, key: str | None = None) -> tuple[Note, ...]:
        """The matching notes, sorted by owner and key."""
        return self._select(_matching(kind, owner, key))

    def put(self, kind: str, owner: str, key: str, value: Any, *, version: int = 1) -> None:
        """Stores bytes, or anything that JSON can hold, in place of the note's earlier value."""
        now, binary = datetime.now(UTC), isinstance(value, bytes)
        content = value if binary else json.dumps(value, separators=(",", ":")).encode()
        changes = {"content": content, "is_json": not binary, "version": version, "updated_at": now}
        self._database.upsert(notes, {"kind": kind, "owner": owner, "key": key, "created_at": now}, changes)

    def delete(self, kind: str, owner: str, key: str | None = None) -> None:
        """Deletes one note or, with no key, all of the owner's notes of this kind."""
        self._database.write(sa.delete(notes).where(_matching(kind, owner, key)))

    def _select(self, condition: sa.ColumnElement[bool], for_update: bool = False) -> tuple[Note, ...]:
        query = sa.select(notes).where(condition)
        rows = self._database.rows(query.with_for_update() if for_update else query)
        with self._database.translate_errors():
            return tuple(sorted(map(_note, rows), key=lambda note: (note.owner, note.key)))


def _matching(kind: str, owner: str | None, key: str | None) -> sa.ColumnElement[bool]:
    given = {notes.c.kind: kind, notes.c.owner: owner, notes.c.key: key}
    return sa.and_(*(column == value for column, value in given.items() if value is not None))


def _note(row: sa.RowMapping) -> Note:
    value = json.loads(row["content"]) if row["is_json"] else row["content"]
    return Note(row["kind"], row["owner"], row["key"], value, row["version"], row["created_at"], row["updated_at"])
