"""The gate: every reading of a page passes through `verify_reading`, and may be published only if it is accepted.

A replay, a first plan, a repair and a model's pick are all judged there, in two steps. The checks of `check_page` fail
a reading that is broken. The `Weighing` of the evidence then doubts whatever is new and unexplained.

A few checks need what only their caller knows, and so are called from outside. For example:
- `induce` calls `ranking`, `misfits` and `substitutes` on the scores of a search;
- `heal` calls `route`, `same_list`, `tabs` and `picks` on what a trial did;
- `crawl` calls `paging` on a whole list, and `totals` on the whole run.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from scraper_agent.extract.records import extract
from scraper_agent.extract.result import Extraction
from scraper_agent.page.snapshot import Snapshot, per_snapshot
from scraper_agent.plan import Template
from scraper_agent.target.model import Target
from scraper_agent.target.shape import Record
from scraper_agent.verify.candidate import Candidate, RankedTemplate, Search
from scraper_agent.verify.checks.agreement import check_agreement, without_refuted
from scraper_agent.verify.checks.consent import check_not_in_consent_notice
from scraper_agent.verify.checks.continuity import check_optional_fields
from scraper_agent.verify.checks.evidence import Weighing
from scraper_agent.verify.checks.examples import check_examples
from scraper_agent.verify.checks.page import check_page
from scraper_agent.verify.checks.redirects import check_landing, check_not_moved, check_same_subject
from scraper_agent.verify.checks.reworked_values import check_reworked_values
from scraper_agent.verify.checks.second_opinion import check_second_opinion
from scraper_agent.verify.checks.tabs import check_tab
from scraper_agent.verify.checks.totals import check_as_whole_run
from scraper_agent.verify.profile.evidence import subject_of
from scraper_agent.verify.profile.model import Profile
from scraper_agent.verify.profile.skeleton import new_markup
from scraper_agent.verify.task import PageTask
from scraper_agent.verify.verdict import RECORDS, Doubt, Finding, Verdict

FreshSearch = Callable[[Target, Template, Snapshot, Profile | None], Candidate | None]
"""Searches a page afresh for the data that a template reads, and returns the best candidate."""


def verify_reading(
    target: Target,
    reading: Template | RankedTemplate,
    snapshot: Snapshot,
    profile: Profile | None,
    examples: Sequence[Record] = (),
    *,
    is_first_run: bool = False,
) -> Candidate:
    """Judges what a stored template reads, or one that a search proposes."""
    ranked = reading if isinstance(reading, RankedTemplate) else None
    template = reading.template if isinstance(reading, RankedTemplate) else reading
    candidate = read_and_check(target, template, snapshot, profile)
    shape, extraction, verdict = target.shape, candidate.extraction, candidate.verdict
    verdict.findings += check_examples(snapshot, shape.fields, examples, extraction)
    if profile is not None:
        verdict.findings = without_refuted(verdict.findings, shape, snapshot, extraction, profile)
        verdict.findings += (f for f in check_agreement(shape, snapshot, extraction, profile) if f.fatal or not ranked)
    if ranked is not None:
        # What fails a replay may be the truth, if a search finds nothing better. That is for a person to say.
        changes = [finding for finding in verdict.failures if finding.kind == "discontinuity"]
        verdict.findings = [finding for finding in verdict.findings if finding not in changes]
        doubts = [*ranked.doubts, *map(_as_doubt, changes)]
        doubts += check_reworked_values(target, template, extraction, profile)
        candidate = Candidate(template, extraction, verdict, ranked.score, ranked.choices, doubts)
    elif verdict.passed and profile is not None:
        verdict.findings += check_optional_fields(target, extraction, profile)
    if verdict.passed and extraction.rows:
        found_by = ranked.support if ranked else None
        weighing = Weighing(target, template, snapshot, extraction, profile, examples, found_by, is_first_run)
        candidate.doubts += weighing.doubts()
        candidate.support, candidate.seen = weighing.support(), weighing.seen
    return candidate


def verify_replay(
    task: PageTask, template: Template, profile: Profile | None, snapshot: Snapshot, search: FreshSearch | None
) -> Candidate:
    """Judges a stored template for a task. With `search`, a page that has changed also gets a second opinion."""
    target = task.target
    candidate = verify_reading(target, template, snapshot, profile, is_first_run=task.is_first_run)
    verdict = candidate.verdict
    if search and candidate.accepted and profile and profile.fields:
        is_new = bool(new_markup(snapshot, candidate.extraction, profile))
        if is_new or verdict.warnings:
            fresh = search(target, template, snapshot, profile)
            verdict.findings += check_second_opinion(target, candidate, fresh, has_new_markup=is_new)
    return verify_against_task(task, candidate, snapshot)


def verify_templates(
    task: PageTask,
    templates: Sequence[Template],
    profiles: Sequence[Profile | None],
    snapshot: Snapshot,
    search: FreshSearch | None,
) -> list[Candidate]:
    """Judges each of a plan's templates. Returns the first accepted candidate alone, or else one for each."""

    def rank(pair: tuple[Template, Profile | None]) -> tuple[bool, int]:
        """A template whose own pages were built like this one goes first, and then the one that reads the most."""
        template, profile = pair
        read = read_and_check(task.target, template, snapshot, profile).extraction
        is_own = bool(read.rows) and profile is not None and not new_markup(snapshot, read, profile)
        return not is_own, -sum(len(row.sources) for row in read.rows)

    readings, pairs = [], list(zip(templates, profiles, strict=True))
    for template, profile in sorted(pairs, key=rank) if len(pairs) > 1 else pairs:
        readings.append(verify_replay(task, template, profile, snapshot, search))
        if readings[-1].accepted:
            return readings[-1:]
    return readings


def inherited_doubts(target: Target, replayed: Candidate, repair: Candidate) -> list[Doubt]:
    """A doubt is about values. Another rule that reads the same ones does not remove it, unless a source agrees."""
    before, now, inherited = replayed.extraction.records, repair.extraction.records, []
    for doubt in (*replayed.doubts, *(_as_doubt(one) for one in replayed.verdict.failures if one.by_looks)):
        fields = [field for field in target.shape.fields if doubt.field in (field.name, RECORDS)]
        is_same = all(list(map(field.of, before)) == list(map(field.of, now)) for field in fields)
        is_same = is_same or (doubt.kind == "other_list" and all(record in before for record in now))
        is_confirmed = "agreement" in set(repair.support.get(doubt.field or "", ())) - set(
            replayed.support.get(doubt.field or "", ())
        )
        if is_same and not is_confirmed and all(other.field != doubt.field for other in repair.doubts):
            inherited.append(doubt)
    return inherited


def verify_arrival(task: PageTask, candidate: Candidate, snapshot: Snapshot, *, repair_moves: bool) -> list[Finding]:
    """What fails an accepted replay because of where it arrived: on another of the page's tabs, or at a new address."""
    findings = check_tab(task, snapshot, candidate.extraction)
    return findings + (check_not_moved(task.address, snapshot) if repair_moves else [])


def verify_search(task: PageTask, search: Search, snapshot: Snapshot) -> Search:
    """Finishes judging the candidates of a search, and returns it."""
    if search.best is not None:
        search.best.doubts += check_not_in_consent_notice(search.best, snapshot)
    for candidate in search.candidates:
        verify_against_task(task, candidate, snapshot)
    return search


def verify_against_task(task: PageTask, candidate: Candidate, snapshot: Snapshot) -> Candidate:
    """Adds the checks that need the task: the whole run's checks if this is its only page, and redirects."""
    if candidate.verdict.passed and len(task.target.urls) == 1:
        candidate.verdict.findings += check_as_whole_run(task.target, candidate, task.last_count)
    doubts = check_landing(task, candidate, snapshot) or check_same_subject(task, candidate, snapshot)
    candidate.doubts += doubts
    if candidate.seen and any(doubt.kind == "other_item" for doubt in doubts):  # stored only if a person approves
        candidate.seen = candidate.seen.model_copy(update={"approved_subjects": (subject_of(snapshot),)})
    return candidate


def read_and_check(target: Target, template: Template, snapshot: Snapshot, profile: Profile | None) -> Candidate:
    """What a template reads, checked by `check_page` only. It is cached, as both waiting and verifying need it."""
    readings, key = _readings(snapshot), (id(target), id(template), id(profile))
    if key not in readings:
        extraction = extract(target.shape, template, snapshot)
        verdict = check_page(target, template, snapshot, extraction, profile)
        readings[key] = _Reading(extraction, verdict, (target, template, profile))
    extraction, verdict, _ = readings[key]
    return Candidate(template, extraction, replace(verdict, findings=list(verdict.findings)))


def _as_doubt(change: Finding) -> Doubt:
    return Doubt("other_looks" if change.by_looks else "changed_value", change.observation, change.field)


class _Reading(NamedTuple):
    extraction: Extraction
    verdict: Verdict
    arguments: tuple[Target, Template, Profile | None]
    """Kept so that their ids, which are the cache key, are not reused."""


@per_snapshot
def _readings(_: Snapshot) -> dict[tuple[int, int, int], _Reading]:
    return {}
