"""Turning a failed trial into a reflection that the next trial acts on."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from typing import Protocol

from scraper_agent.heal.controls import was_open
from scraper_agent.heal.diagnosis import Diagnosis, diagnoses
from scraper_agent.heal.evidence import findings, old_selectors, surroundings
from scraper_agent.heal.task import RepairTask
from scraper_agent.printable import sentences
from scraper_agent.reflection import Evidence, Reflection
from scraper_agent.trial import Trial


class Reflector(Protocol):
    """Diagnoses a failure, and proposes the correction for the next trial."""

    async def reflect(self, task: RepairTask, trials: Sequence[Trial]) -> Reflection | None:
        """A reflection whose correction none of the trials acted on, or None when nothing is left to try."""


class BuiltinReflector:
    """The reflector that needs no model. It takes the likeliest diagnosis that has not been tried."""

    async def reflect(self, task: RepairTask, trials: Sequence[Trial]) -> Reflection | None:
        return await asyncio.to_thread(self._reflect, task, trials)

    def _reflect(self, task: RepairTask, trials: Sequence[Trial]) -> Reflection | None:
        last = trials[-1]
        if last.snapshot is None:
            return None
        failed = {trial.reflection.correction.identity for trial in trials if trial.reflection}
        pressed = {turn.action.element for trial in trials for turn in trial.turns if turn.action.verb == "click"}
        untried = [found for found in diagnoses(last.snapshot, task) if found.correction.identity not in failed]
        if (first := trials[0].snapshot) and len(trials) > 1:  # reopening the tab that failed cannot help
            untried = [found for found in untried if not was_open(first, found.correction.element)]
        dead_ends = [control for trial in trials for control in trial.dead_ends]
        untried = [found for found in untried if found.correction.element not in dead_ends]
        # A control that an earlier trial happened to press goes last, even if it has not had its own trial.
        untried.sort(key=lambda found: found.correction.element in pressed)
        return _reflection(task, last, untried[0]) if untried else None


def facts(task: RepairTask, trial: Trial) -> list[Evidence]:
    """All that a reflection on this trial may cite."""
    if trial.snapshot is None:
        return findings(trial.verdict)
    selectors = old_selectors(task.target.shape, task.template, trial.snapshot) if task.template else []
    doubts = trial.best.doubts[:2] if trial.best and trial.verdict.passed else []
    unproven = [Evidence(kind="finding", detail=f"Unproven: {doubt}") for doubt in doubts]
    return [*findings(trial.verdict), *unproven, *selectors, *surroundings(trial.snapshot)]


def _reflection(task: RepairTask, trial: Trial, diagnosis: Diagnosis) -> Reflection:
    assert trial.snapshot is not None
    selectors = old_selectors(task.target.shape, task.template, trial.snapshot) if task.template else []
    seen = [fact.detail for fact in findings(trial.verdict)]
    seen += [fact.detail for fact in selectors[:1] if not _is_already_reported(task, trial)]
    doubts = [f"Unproven: {doubt}" for doubt in trial.best.doubts[:1]] if trial.best and trial.verdict.passed else []
    required = ", ".join(field.name for field in task.target.shape.fields if field.required) or "the fields"
    return Reflection(
        observation=sentences([*doubts, *seen]),
        cause=diagnosis.cause if diagnosis.proven else f"Hypothesis: {diagnosis.cause[0].lower()}{diagnosis.cause[1:]}",
        correction=diagnosis.correction,
        validation=f"Records with {required} pass the schema and the checks, each value is traced to the page, "
        "and the new plan passes again on a fresh visit.",
        scope="target" if diagnosis.correction.kind == "follow" else "site",
        evidence=tuple(dict.fromkeys([*diagnosis.evidence, *facts(task, trial)])),
    )


def _is_already_reported(task: RepairTask, trial: Trial) -> bool:
    """Whether a finding already says that the old record selector matches nothing."""
    template, best = task.template, trial.best
    if template is None or template.records is None or best is None or best.template != template:
        return False
    matches = trial.page.tree(template.records.source).select(template.records.selector)
    return not matches and any(finding.kind == "no_records" for finding in trial.verdict.failures)
