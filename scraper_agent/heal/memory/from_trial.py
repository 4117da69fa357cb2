"""Drawing a lesson from a trial that found the data. Pure."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from scraper_agent.deliver.usage import Account
from scraper_agent.extract.describe import describe_locator, describe_rule
from scraper_agent.heal.diagnosis import diagnoses
from scraper_agent.heal.memory.lesson import IN_PLACE, Lesson, Source, site_of
from scraper_agent.heal.task import Quest
from scraper_agent.plan import Step, Template
from scraper_agent.reflection import correction_for_step
from scraper_agent.trial import Trial
from scraper_agent.verify.checks.route import NEUTRAL
from scraper_agent.verify.checks.tabs import terms

SHORTEST_VALUE = 2


def symptoms(quest: Quest, failed: Trial) -> tuple[str, ...]:
    """What a failure looked like, in our own words only."""
    found = diagnoses(quest, failed.snapshot) if failed.snapshot else []
    signs = {f"needs {diagnosis.correction.kind}" for diagnosis in found if diagnosis.signed}
    return tuple(sorted(signs | {finding.kind for finding in failed.verdict.failures}))


def moves(old: Template | None, new: Template) -> dict[str, str]:
    if old is None:
        return {}
    before, after = _places(old), _places(new)
    return {f"{name}: {before[name]}": place for name, place in after.items() if before.get(name, place) != place}


def lesson_from(quest: Quest, trials: Sequence[Trial], account: Account) -> Lesson | None:
    """From the last trial, which must be plausible. None if there is nothing to keep, or it cannot be kept safely."""
    trial, name, now = trials[-1], quest.target.name, datetime.now(UTC)
    assert trial.plan is not None and trial.best is not None and trial.reflection is not None
    route, kind = trial.plan.steps, trial.reflection.correction.kind
    if not route and not (trial.trusted and quest.template):
        return None
    values = set(_values([*trial.best.extraction.records[:200], *(quest.profile.records if quest.profile else [])]))
    moved = moves(quest.template, trial.best.template) if trial.trusted else {}
    labels = [step.element.text for step in route if step.element and step.element.text and step.purpose == "reveal"]
    private = any(step.text or _holds(_wording(step), values) for step in route)
    shared = trial.trusted and not private
    lesson = Lesson(
        scope="site" if shared else "target",
        subject=site_of(quest.url) if shared else name,
        kind=correction_for_step(route[0]).kind if route else kind if kind in IN_PLACE else "relocate",
        route=route,
        advised=any(turn.action.advised for turn in trial.turns),
        particular=tuple(sorted((terms(" ".join(labels)) - NEUTRAL) & terms(quest.hints.goal))),
        moves={old: new for old, new in moved.items() if not _holds(f"{old} {new}", values)},
        symptoms=symptoms(quest, trials[0]),
        sources=(Source(target=name, site=site_of(quest.url), run_id=account.run_id, at=now),),
        updated_at=now,
    )
    said = " ".join([*map(_wording, route), *lesson.moves, *lesson.moves.values()])
    for each in trials:
        account.censor.study(each.snapshot)
    return lesson if account.censor.text(said) == said else None


def _places(template: Template) -> dict[str, str]:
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


def _holds(text: str, values: set[str]) -> bool:
    text = text.casefold()
    present = (value for value in values if len(value) >= SHORTEST_VALUE and value in text)
    return any(re.search(rf"(?<!\w){re.escape(value)}(?!\w)", text) for value in present)
