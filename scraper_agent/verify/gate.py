"""The gate: every reading of a page passes through here, and may be published only if `Candidate.accepted` is true.

A reading comes from the stored plan (`verify_replay`, then `verify_arrival`), or from a search while learning or
repairing (`verify_candidate`, then `verify_search`). Both kinds face `check_page`, where a new check usually belongs.

A few checks need what only their caller knows, and so are called from outside:
- `induce` calls `ranking`, `misfits` and `substitutes` on the scores of a search;
- `heal` calls `route`, `tabs` and `picks` on what a trial did;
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
from scraper_agent.verify.checks.examples import check_examples
from scraper_agent.verify.checks.page import check_page
from scraper_agent.verify.checks.redirects import check_landing, check_not_moved
from scraper_agent.verify.checks.reworked_values import check_reworked_values
from scraper_agent.verify.checks.second_opinion import check_second_opinion
from scraper_agent.verify.checks.structured_sources import check_structured_sources
from scraper_agent.verify.checks.tabs import check_tab
from scraper_agent.verify.checks.totals import check_as_whole_run
from scraper_agent.verify.profile.model import Profile
from scraper_agent.verify.profile.skeleton import new_markup
from scraper_agent.verify.task import PageTask
from scraper_agent.verify.verdict import Doubt, Finding, Verdict

FreshSearch = Callable[[Target, Template, Snapshot, Profile | None], Candidate | None]
"""Searches a page afresh for the data that a template reads, and returns the best candidate."""


def verify_replay(
    task: PageTask, template: Template, profile: Profile | None, snapshot: Snapshot, search: FreshSearch | None
) -> Candidate:
    """Judges what a stored template reads. With `search`, a page that has changed also gets a second opinion."""
    target = task.target
    candidate = read_and_check(target, template, snapshot, profile)
    extraction, verdict = candidate.extraction, candidate.verdict
    if profile is not None:
        verdict.findings = without_refuted(verdict.findings, target.shape, snapshot, extraction, profile)
    if verdict.passed and profile is not None and profile.fields:
        verdict.findings += check_agreement(target.shape, snapshot, extraction, profile)
        verdict.findings += check_optional_fields(target, extraction, profile)
        verdict.findings += check_structured_sources(target.shape, snapshot, extraction, profile)
        if search is not None and (verdict.warnings or new_markup(snapshot, extraction, profile)):
            verdict.findings += check_second_opinion(target, candidate, search(target, template, snapshot, profile))
    return verify_against_task(task, candidate, snapshot)


def verify_arrival(task: PageTask, candidate: Candidate, snapshot: Snapshot, *, repair_moves: bool) -> list[Finding]:
    """What fails an accepted replay because of where it arrived: on another of the page's tabs, or at a new address."""
    findings = check_tab(task, snapshot, candidate.extraction)
    return findings + (check_not_moved(task.address, snapshot) if repair_moves else [])


def verify_candidate(
    target: Target, ranked: RankedTemplate, snapshot: Snapshot, profile: Profile | None, examples: Sequence[Record]
) -> Candidate:
    """Judges a template that a search proposes."""
    extraction = extract(target.shape, ranked.template, snapshot)
    verdict = check_page(target, ranked.template, snapshot, extraction, profile)
    verdict.findings += check_examples(snapshot, target.shape.fields, examples, extraction)
    if profile is not None:
        verdict.findings = without_refuted(verdict.findings, target.shape, snapshot, extraction, profile)
        verdict.findings += (one for one in check_agreement(target.shape, snapshot, extraction, profile) if one.fatal)
    # A new unit, or figures far from the last ones, may be the truth. That is for a person to say.
    changes = [f for f in verdict.findings if f.kind == "shifted" or (f.kind == "discontinuity" and f.fatal)]
    verdict.findings = [finding for finding in verdict.findings if finding not in changes]
    doubts = ranked.doubts + [Doubt("changed_value", change.observation, change.field) for change in changes]
    doubts += check_reworked_values(target, ranked.template, extraction, profile)
    return Candidate(ranked.template, extraction, verdict, ranked.score, ranked.choices, doubts)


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
    candidate.doubts += check_landing(task, candidate, snapshot)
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


class _Reading(NamedTuple):
    extraction: Extraction
    verdict: Verdict
    arguments: tuple[Target, Template, Profile | None]
    """Kept so that their ids, which are the cache key, are not reused."""


@per_snapshot
def _readings(_: Snapshot) -> dict[tuple[int, int, int], _Reading]:
    return {}
