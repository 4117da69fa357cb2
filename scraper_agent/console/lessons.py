"""The lessons that concern a target, as its page and the API show them."""

from __future__ import annotations

from datetime import datetime

from pydantic import BaseModel

from scraper_agent.heal.memory.lesson_store import LessonStore
from scraper_agent.store import Store, StoredRun

LESSONS_SHOWN = 20


class LessonView(BaseModel):
    """A lesson, as the console shows it."""

    id: str
    scope: str
    state: str
    advice: str
    moves: dict[str, str]
    """For each field or list that moved: its old place, and its new one."""
    taught_by: str | None
    """The target whose repair it came from."""
    successes: int
    updated_at: datetime
    used: bool
    """Whether one of this target's recent runs used it."""


def lessons_for(store: Store, name: str, runs: list[StoredRun]) -> list[LessonView]:
    used = {lesson for run in runs for lesson in run.summary["lessons_used"]}
    return [
        LessonView(
            id=lesson.id,
            scope=lesson.scope,
            state=lesson.state,
            advice=lesson.advice,
            moves=lesson.moves,
            taught_by=lesson.sources[0].target if lesson.sources else None,
            successes=lesson.successes,
            updated_at=lesson.updated_at,
            used=lesson.id in used,
        )
        for lesson in LessonStore(store.notes).for_target(name)[:LESSONS_SHOWN]
    ]
