"""Making a lesson from a trial that found the data. Pure."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from scraper_agent.deliver.stats import RunStats
from scraper_agent.extract.describe import describe_locator, describe_rule
from scraper_agent.heal.diagnosis import diagnoses
from scraper_agent.heal.memory.lesson import ADVICE_WITHOUT_STEPS, Lesson, LessonSource, site_of
from scraper_agent.heal.task import RepairTask
from scraper_agent.plan import Step, Template
from scraper_agent.reflection import correction_for_step
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.route import NEUTRAL
from scraper_agent.verify.checks.tabs import terms

SHORTEST_VALUE = 2


def symptoms(task: RepairTask, failed: Trial) -> tuple[str, ...]:
    """The kinds of finding and obstacle that a failure showed. They contain no text from the page."""
    found = diagnoses(failed.snapshot, task) if failed.snapshot else []
    signs = {f"needs {diagnosis.correction.kind}" for diagnosis in found if diagnosis.indicated}
    return tuple(sorted(signs | {finding.kind for finding in failed.verdict.failures}))


def moves(old: Template | None, new: Template) -> dict[str, str]:
    """The selectors that changed between two templates, as `{"field: old selector": "new selector"}`."""
    if old is None:
        return {}
    before, after = _selectors(old), _selectors(new)
    return {f"{name}: {before[name]}": place for name, place in after.items() if before.get(name, place) != place}


def lesson_from(task: RepairTask, trials: Sequence[Trial], stats: RunStats) -> Lesson | None:
    """The lesson of the last trial, which must pass the checks. None if there is none, or it would hold a secret."""
    trial, name, now = trials[-1], task.target.name, datetime.now(UTC)
    assert trial.plan is not None and trial.best is not None and trial.reflection is not None
    route, kind = trial.plan.steps, trial.reflection.correction.kind
    if not route and not (trial.accepted and task.template):
        return None
    values = set(_values([*trial.best.extraction.records[:200], *(task.profile.records if task.profile else [])]))
    moved = moves(task.template, trial.best.template) if trial.accepted else {}
    labels = [step.element.text for step in route if step.element and step.element.text and step.purpose == "reveal"]
    private = any(step.text or _contains_value(_wording(step), values) for step in route)
    shared = trial.accepted and not private
    lesson = Lesson(
        scope="site" if shared else "target",
        subject=site_of(task.url) if shared else name,
        kind=correction_for_step(route[0]).kind if route else kind if kind in ADVICE_WITHOUT_STEPS else "relocate",
        route=route,
        advised=any(turn.action.advised for turn in trial.turns),
        particular=tuple(sorted((terms(" ".join(labels)) - NEUTRAL) & terms(task.hints.goal))),
        moves={old: new for old, new in moved.items() if not _contains_value(f"{old} {new}", values)},
        symptoms=symptoms(task, trials[0]),
        sources=(LessonSource(target=name, site=site_of(task.url), run_id=stats.run_id, at=now),),
        updated_at=now,
    )
    stored_text = " ".join([*map(_wording, route), *lesson.moves, *lesson.moves.values()])
    for each in trials:
        stats.redactor.note_redacted_text(each.snapshot)
    return lesson if stats.redactor.text(stored_text) == stored_text else None


def _selectors(template: Template) -> dict[str, str]:
    fields = {name: describe_rule(rule) for name, rule in template.fields.items()}
    return fields | ({"the records": describe_locator(template.records)} if template.records else {})


def _wording(step: Step) -> str:
    return f"{step.text} {describe_locator(step.element) if step.element else ''}"


def _values(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _values(item)
    elif value is not None and not isinstance(value, bool):
        yield str(value).removesuffix(".0").casefold()


def _contains_value(text: str, values: set[str]) -> bool:
    """Whether the text contains any of the values as a whole word."""
    text = text.casefold()
    present = (value for value in values if len(value) >= SHORTEST_VALUE and value in text)
    return any(re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text) for value in present)
