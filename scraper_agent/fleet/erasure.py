"""Deleting a target's data on request."""

from __future__ import annotations

from scraper_agent.heal.memory.lesson_store import LessonStore
from scraper_agent.store import Store


def erase(store: Store, name: str) -> None:
    """Deletes a target's data, and shared lessons that name it, as they may quote its pages. Hold its lock."""
    lesson_store = LessonStore(store.notes)
    for lesson in lesson_store.lessons():
        if name in lesson.missed_by or any(source.target == name for source in lesson.sources):
            lesson_store.forget(lesson)
    store.forget(name)
