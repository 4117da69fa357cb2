"""Turning a failed trial into a reflection that the next trial acts on."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from typing import Protocol

from scraper_agent.heal.controls import was_open
from scraper_agent.heal.corrections import action_for
from scraper_agent.heal.diagnosis import Diagnosis, by_link, diagnoses
from scraper_agent.heal.evidence import findings, old_selectors, surroundings
from scraper_agent.heal.links import links_to_data
from scraper_agent.heal.remains import what_is_missing
from scraper_agent.heal.task import RepairTask
from scraper_agent.heal.validation import describe_validation
from scraper_agent.printable import sentences
from scraper_agent.reflection import Correction, Evidence, Reflection
from scraper_agent.trial import Trial

OVERLAY_ANSWERS = ("decline", "dismiss")


class Reflector(Protocol):
    """Diagnoses a failure, and proposes the correction for the next trial."""

    async def reflect(self, task: RepairTask, trials: Sequence[Trial]) -> Reflection | None:
        """A reflection whose correction none of the trials acted on, or None when nothing is left to try."""


class BuiltinReflector:
    """The reflector that needs no model. It takes the likeliest diagnosis that has not been tried."""

    async def reflect(self, task: RepairTask, trials: Sequence[Trial]) -> Reflection | None:
        return await asyncio.to_thread(self._reflect, task, trials)

    def _reflect(self, task: RepairTask, trials: Sequence[Trial]) -> Reflection | None:
        # After a link has failed, the next move starts from the target's own page again.
        last = next((trial for trial in reversed(trials) if trial.snapshot and trial.address is None), None)
        if last is None:
            return None
        possible = [*diagnoses(last.page, task), *_further_links(task, trials[-1])]
        untried = [found for found in possible if not _was_tried(found.correction, trials)]
        untried.sort(key=lambda found: not found.indicated)
        if len(trials) == 1:
            return _reflection(task, last, untried[0] if untried else _fresh_load(task, last), trials)
        return _reflection(task, last, untried[0], trials) if untried else None


def _was_tried(correction: Correction, trials: Sequence[Trial]) -> bool:
    if any(trial.reflection and trial.reflection.correction.identity == correction.identity for trial in trials):
        return True
    if len(trials) == 1 or correction.kind == "follow":
        return False
    here = [trial for trial in trials[1:] if trial.address is None]
    if correction.kind in ("relocate", "enter") and any(trial.passes_checks for trial in here):
        return True  # the same reading would raise the same doubt
    answered = (one for one in here if one.reflection and one.reflection.correction.kind in OVERLAY_ANSWERS)
    if correction.kind in OVERLAY_ANSWERS and any(trial.passes_checks for trial in answered):
        return True  # the data can be read, so the overlay is not what is in doubt
    if trials[0].snapshot and was_open(trials[0].snapshot, correction.element):
        return True  # reopening the tab that failed cannot help
    return any(action_for(correction) in trial.taken or correction.element in trial.dead_ends for trial in here)


def _further_links(task: RepairTask, trial: Trial) -> list[Diagnosis]:
    """The links that name the data on a page that a link led to, if that page has no such data itself."""
    followed = trial.reflection.correction if trial.reflection else None
    if followed is None or not followed.follows_link or trial.snapshot is None or trial.passes_checks:
        return []
    onward = (link for link in links_to_data(trial.snapshot, task) if link.is_clear)
    return [by_link(link.after(followed.text)) for link in onward]


def _fresh_load(task: RepairTask, failed: Trial) -> Diagnosis:
    """For a page with no sign of any cause. A replay may have had a reused tab, or another variant of the page."""
    correction = Correction(kind="relocate", instruction="Load the page afresh, and search all of it for the data.")
    missing = Evidence(kind="finding", detail=what_is_missing(task, failed))
    return Diagnosis("The data is gone, unless a fresh load shows it.", correction, (missing,))


def facts(task: RepairTask, trial: Trial) -> list[Evidence]:
    """All that a reflection on this trial may cite."""
    if trial.snapshot is None:
        return findings(trial.verdict)
    selectors = old_selectors(task.target.shape, task.template, trial.snapshot) if task.template else []
    doubts = trial.best.doubts[:2] if trial.best and trial.verdict.passed else []
    unproven = [Evidence(kind="finding", detail=f"Unproven: {doubt}") for doubt in doubts]
    return [*findings(trial.verdict), *unproven, *selectors, *surroundings(trial.snapshot)]


def _reflection(task: RepairTask, trial: Trial, diagnosis: Diagnosis, trials: Sequence[Trial]) -> Reflection:
    assert trial.snapshot is not None
    selectors = old_selectors(task.target.shape, task.template, trial.snapshot) if task.template else []
    seen = [fact.detail for fact in findings(trial.verdict)]
    seen += [fact.detail for fact in selectors[:1] if not _is_already_reported(task, trial)]
    doubts = [f"Unproven: {doubt}" for doubt in trial.best.doubts[:1]] if trial.best and trial.verdict.passed else []
    before = trials[-1].reflection
    refuted = [f"The last correction failed: {before.result}"] if before and before.result else []
    return Reflection(
        observation=sentences([*refuted, *doubts, *seen]),
        cause=diagnosis.cause if diagnosis.proven else f"Hypothesis: {diagnosis.cause[0].lower()}{diagnosis.cause[1:]}",
        correction=diagnosis.correction,
        validation=describe_validation(diagnosis.correction),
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
