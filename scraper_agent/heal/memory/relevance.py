"""Choosing the lesson that fits a failure, and turning it into a reflection. Pure."""

from __future__ import annotations

from collections.abc import Iterable

from scraper_agent.extract.describe import describe_locator
from scraper_agent.extract.locate import find
from scraper_agent.heal.diagnosis import diagnoses
from scraper_agent.heal.memory.from_trial import symptoms
from scraper_agent.heal.memory.lesson import Lesson
from scraper_agent.heal.task import RepairTask
from scraper_agent.heal.validation import describe_validation
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.reflection import Evidence, Reflection, correction_for_step
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.tabs import terms

SCOPE_RANK = {"target": 2, "site": 1, "general": 0}
LEAST_SIMILARITY = 0.5


def most_relevant(lessons: Iterable[Lesson], task: RepairTask, failed: Trial, default: Reflection) -> Lesson | None:
    """The lesson that best fits the failure, or None. `default` is the reflection that was made without lessons."""
    snapshot, seen = failed.snapshot, set(symptoms(task, failed))
    if snapshot is None:
        return None

    def similarity(lesson: Lesson) -> float:
        return len(seen & {*lesson.symptoms}) / len(seen | {*lesson.symptoms}) if seen or lesson.symptoms else 1.0

    fitting = [
        lesson
        for lesson in lessons
        if lesson.state in ("validated", "hypothesis") and _fits(lesson, task, snapshot, default, similarity(lesson))
    ]
    return max(
        fitting,
        key=lambda one: (
            task.target.name not in one.missed_by,
            one.state == "validated",
            SCOPE_RANK[one.scope],
            similarity(one),
        ),
        default=None,
    )


def reflection_from_lesson(lesson: Lesson, task: RepairTask, failed: Trial, default: Reflection) -> Reflection:
    """The failure's own observation and evidence, with the lesson's correction."""
    if failed.snapshot is None or _data_is_visible(task, failed.snapshot) or not lesson.route:
        return default.model_copy(update={"lesson": lesson.id})
    first, *rest = lesson.route
    changes = {"instruction": lesson.advice, "then": tuple(rest), "advised": lesson.advised}
    correction = correction_for_step(first).model_copy(update=changes)
    fact = (
        Evidence(kind="control", detail=f"`{describe_locator(first.element)}` is on the page")
        if first.element
        else None
    )
    return default.model_copy(
        update={
            "cause": f"Hypothesis: this is the obstacle that {lesson.sources[0].target} met before.",
            "correction": correction,
            "validation": describe_validation(correction),
            "evidence": (*filter(None, [fact]), *default.evidence),
            "scope": lesson.scope,
            "lesson": lesson.id,
        }
    )


def _fits(lesson: Lesson, task: RepairTask, snapshot: Snapshot, default: Reflection, similarity: float) -> bool:
    if _data_is_visible(task, snapshot):  # a remembered route could only lead away from the data
        same_control = not lesson.route or lesson.route[0].element == default.correction.element
        return lesson.kind == default.correction.kind and same_control
    if lesson.kind == "follow" and not lesson.route:
        return default.correction.kind == "follow"
    if lesson.route and not task.can_act:
        return False
    if not lesson.route:
        best = task.search(snapshot).best
        return bool(lesson.moves) and best is not None and best.verdict.passed
    if not all(task.may_type(step.text) for step in lesson.route if step.text):
        return False
    if not terms(task.hints.goal).issuperset(lesson.particular) or _names_other_control(lesson, task, snapshot):
        return False
    start = lesson.route[0].element
    return bool(find(snapshot, start)) if start else similarity >= LEAST_SIMILARITY


def _names_other_control(lesson: Lesson, task: RepairTask, snapshot: Snapshot) -> bool:
    """Whether this target names another control than the lesson's route presses, and so may want other data."""
    if any(source.target == task.target.name for source in lesson.sources):
        return False
    pressed = [step.element for step in lesson.route if step.purpose == "reveal" and step.element]
    named = (found.correction for found in diagnoses(snapshot, task) if found.indicated)
    others = [one.element for one in named if one.kind == "reveal" and one.element and one.element not in pressed]
    unnamed = any(not task.explains(element.text or "") for element in pressed)
    return unnamed and any(task.explains(element.text or "") for element in others)


def _data_is_visible(task: RepairTask, snapshot: Snapshot) -> bool:
    best = task.search(snapshot).best
    return best is not None and best.accepted
