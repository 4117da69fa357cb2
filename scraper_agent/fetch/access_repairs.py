"""Repairs on the way to a page: a sign-in form that was rebuilt, or a step whose element has changed."""

from __future__ import annotations

import hashlib

from scraper_agent.reflection import Reflection
from scraper_agent.store import Store
from scraper_agent.target.model import Target

NOTE = "access"
VALIDATION = "The pages that follow show their records, and the whole run passes every check."


class AccessRepairs:
    """One run's repairs of the login and the steps. Each counts as a trial until a run has verified with it."""

    def __init__(self, target: Target, store: Store | None) -> None:
        self._target, self._store = target, store
        notes = store.notes.list(NOTE, target.name) if store and (target.steps or target.login) else ()
        self._verified: dict[str, str] = {note.key: note.value for note in notes}
        self._seen: dict[str, str] = {}
        self._reflections: dict[str, Reflection] = {}

    @property
    def are_allowed(self) -> bool:
        return self._target.heal == "auto" and self._target.limits.trials > 0

    @property
    def reflections(self) -> list[Reflection]:
        return list(self._reflections.values())

    def knows(self, part: str) -> bool:
        return _digest(part) in self._verified

    def note(self, part: str, found: str, repair: Reflection | None) -> None:
        """Notes what was `found` for the login or a step. The `repair` counts unless a verified run found the same."""
        key = _digest(part)
        self._seen[key] = _digest(found)
        if repair and self.are_allowed and self._seen[key] != self._verified.get(key):
            self._reflections.setdefault(key, repair)

    def confirm(self) -> None:
        """Marks the repairs as validated, and stores what was found. Call it once the run has verified."""
        for key, reflection in self._reflections.items():
            self._reflections[key] = reflection.with_result(True, VALIDATION)
        for key, found in self._seen.items():
            if self._store is not None and found != self._verified.get(key):
                self._store.notes.put(NOTE, self._target.name, key, found)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
