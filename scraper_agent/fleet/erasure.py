"""Deleting a target's data on request."""

from __future__ import annotations

from scraper_agent.heal.memory.lesson_store import LessonStore
from scraper_agent.store import Store


def erase(store: Store, name: str) -> None:
    """Hold the target's lock. Shared lessons that name it go too, as they may quote its pages."""
    book = LessonStore(store.notes)
    for lesson in book.lessons():
        if name in lesson.missed_by or any(source.target == name for source in lesson.sources):
            book.forget(lesson)
    store.forget(name)
