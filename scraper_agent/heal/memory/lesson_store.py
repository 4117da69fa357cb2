"""Lessons in the store: added, merged, validated, retired and expired."""

from __future__ import annotations

from datetime import UTC, datetime

from pydantic import ValidationError

from scraper_agent.heal.memory.lesson import Lesson
from scraper_agent.heal.prompt_injection import looks_like_injection
from scraper_agent.store.notes import Notes

KIND = "lesson"
MOST_SOURCES = 10
MOST_MOVES = 100
MOST_MISSES = 3
SITES_TO_GENERALISE = 2


class LessonStore:
    """Reads and writes lessons as notes in the state. A lesson that looks like a prompt injection is quarantined."""

    def __init__(self, notes: Notes) -> None:
        self._notes = notes
        self.unreadable: set[str] = set()
        """The ids of lessons found to be damaged or from a newer release. They are neither used nor replaced."""

    def lessons(self) -> list[Lesson]:
        """The lessons that have not expired, latest first."""
        alive = (lesson for lesson in self._stored() if not lesson.is_expired)
        return sorted(alive, key=lambda lesson: lesson.updated_at, reverse=True)

    def for_target(self, name: str, url: str | None = None) -> list[Lesson]:
        """The lessons that apply to a target. Without `url`, its sites are those where it taught or used a lesson."""
        lessons = self.lessons()
        sites = (source.site for lesson in lessons for source in lesson.sources if source.target == name)
        urls = {url} if url else {"", *(f"//{site}" for site in sites)}
        return [lesson for lesson in lessons if any(lesson.concerns(name, one) for one in urls)]

    def forget(self, lesson: Lesson) -> None:
        self._notes.delete(KIND, _owner(lesson), lesson.id)

    def add_hypothesis(self, lesson: Lesson) -> None:
        """Stores the lesson as a hypothesis, unless it is already stored."""
        if self._known(lesson) is None:
            self._put(lesson)

    def validate(self, lesson: Lesson) -> None:
        """Records that a verified repair confirmed the lesson.

        If it is safe on any site and is validated on enough sites, a general lesson is stored too.
        """
        for expired in (old for old in self._stored() if old.is_expired):
            self.forget(expired)
        merged = self._put(_merged(self._known(lesson) or lesson, lesson))
        if merged.state == "validated" and merged.scope == "site" and _fits_any_site(merged):
            general = merged.model_copy(update={"scope": "general", "subject": "", "moves": {}})
            equivalent = [
                one for one in self.lessons() if one.state == "validated" and _as_general(one).id == general.id
            ]
            if len({one.subject for one in equivalent if one.scope == "site"}) >= SITES_TO_GENERALISE:
                self._put(_merged(self._known(general) or general, general))

    def miss(self, lesson: Lesson, name: str) -> None:
        """Records that the lesson did not help this target. It is retired after failing `MOST_MISSES` targets."""
        if known := self._known(lesson):
            missed = tuple(dict.fromkeys([*known.missed_by, name]))
            self._put(known.model_copy(update={"missed_by": missed}))
            if len(missed) >= MOST_MISSES:
                self.retire(known)

    def retire(self, lesson: Lesson) -> None:
        if (known := self._known(lesson)) and known.state != "quarantined":
            self._put(known.model_copy(update={"state": "retired", "updated_at": datetime.now(UTC)}))

    def _known(self, lesson: Lesson) -> Lesson | None:
        return next((one for one in self._stored(_owner(lesson), lesson.id) if not one.is_expired), None)

    def _stored(self, owner: str | None = None, key: str | None = None) -> list[Lesson]:
        found = []
        for note in self._notes.list(KIND, owner, key):
            try:
                found.append(Lesson.model_validate(note.value))
            except ValidationError:
                self.unreadable.add(note.key)
        return found

    def _put(self, lesson: Lesson) -> Lesson:
        if any(map(looks_like_injection, [lesson.advice, *lesson.moves, *lesson.moves.values()])):
            lesson = lesson.model_copy(update={"state": "quarantined"})
        if lesson.id not in self.unreadable:
            self._notes.put(KIND, _owner(lesson), lesson.id, lesson.model_dump(mode="json"))
        return lesson


def _owner(lesson: Lesson) -> str:
    return lesson.subject if lesson.scope == "target" else f"{lesson.scope}:{lesson.subject}"


def _merged(old: Lesson, new: Lesson) -> Lesson:
    first, *later = dict.fromkeys([*old.sources, *new.sources])
    changes = {
        "state": "quarantined" if old.state == "quarantined" else "validated",
        "advised": old.advised or new.advised,
        "particular": tuple(dict.fromkeys([*old.particular, *new.particular])),
        "moves": dict([*(old.moves | new.moves).items()][-MOST_MOVES:]),
        "sources": (first, *later[1 - MOST_SOURCES :]),
        "successes": old.successes + 1,
        "missed_by": (),
    }
    return new.model_copy(update=changes)


def _as_general(lesson: Lesson) -> Lesson:
    return lesson.model_copy(update={"scope": "general", "subject": ""})


def _fits_any_site(lesson: Lesson) -> bool:
    """Answering a notice, waiting and scrolling do not choose which data shows, so they are safe to try anywhere."""
    return bool(lesson.route) and all(step.purpose != "reveal" for step in lesson.route)
