"""Judging a replay. A template that still passes is not thereby right, so a changed page gets a second opinion."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from scraper_agent.extract.describe import describe_locator, describe_rule
from scraper_agent.extract.records import extract
from scraper_agent.extract.result import Extraction
from scraper_agent.induce.search_spec import brief_for
from scraper_agent.induce.structured_sources import dissent, gist
from scraper_agent.induce.weights import REVIEW_LOYALTY
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Template
from scraper_agent.target.model import Target
from scraper_agent.target.shape import Field
from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.checks.page import judge_page
from scraper_agent.verify.profile.model import Profile
from scraper_agent.verify.profile.skeleton import novelties
from scraper_agent.verify.verdict import Finding, Verdict


def examine(target: Target, template: Template, snapshot: Snapshot, profile: Profile | None) -> Candidate:
    """What a template reads, with its verdict. Waiting for a page and judging it both ask, so it is kept."""
    given = (target, template, profile)
    key = (examine, *map(id, given))
    if key not in snapshot.memo:
        extraction = extract(target.shape, template, snapshot)
        snapshot.memo[key] = extraction, judge_page(target, template, snapshot, extraction, profile), given
    extraction, verdict, _ = snapshot.memo[key]
    return Candidate(template, extraction, replace(verdict, findings=list(verdict.findings)))


def review(
    target: Target, template: Template, snapshot: Snapshot, profile: Profile | None, *, second_opinion: bool = True
) -> Candidate:
    reading = examine(target, template, snapshot, profile)
    extraction, verdict = reading.extraction, reading.verdict
    if verdict.passed and profile is not None and profile.fields:
        oddities = [*_vanished(target, extraction, profile), *dissent(target.shape, snapshot, extraction, profile)]
        verdict.findings += oddities
        if second_opinion and (verdict.warnings or novelties(snapshot, extraction, profile)):
            from scraper_agent.induce.search import run_search

            brief = replace(brief_for(target, template, profile), loyalty=REVIEW_LOYALTY)
            fresh = run_search(target, snapshot, brief, profile, template.records is not None).best
            verdict.findings += _disagreements(target, template, extraction, fresh) if fresh else ()
            verdict.findings += _misgivings(verdict, fresh) if fresh and verdict.passed and extraction.rows else ()
    return reading


def _vanished(target: Target, extraction: Extraction, profile: Profile) -> Iterator[Finding]:
    """Optional fields that many records had, and few have now."""
    rows = extraction.rows
    for field in target.shape.fields:
        memory = profile.fields.get(field.name)
        had = memory.portrait.coverage if memory and rows else 0.0
        has = sum(field.name in row.sources for row in rows)
        if had * len(rows) >= min(2, len(rows), 0.9 * len(rows)) > 0 and has < 0.5 * had * len(rows):
            observation = f"{field.name} is in {has} of {len(rows)} records; before, {had:.0%} had it"
            yield Finding("odd_values", observation, field.name, fatal=False)


def _disagreements(target: Target, template: Template, read: Extraction, fresh: Candidate) -> Iterator[Finding]:
    mine, theirs = read.records, fresh.extraction.records
    if template.records and fresh.template.records and (not mine or len(mine) != len(theirs)):
        if fresh.verdict.passed and (mine or fresh.trusted):
            observation = f"The plan reads {len(mine)} records, but a fresh search finds {len(theirs)}"
            places = (describe_locator(rule) for rule in (template.records, fresh.template.records))
            yield Finding(
                "second_opinion", observation, evidence=tuple(map("{}: {}".format, ("plan", "search"), places))
            )
        elif not all(record in theirs for record in mine[:20]):
            yield Finding("second_opinion", "The page changed, and a fresh search does not find the plan's records")
        return
    for field in target.shape.fields:
        pairs = [(field.of(one), field.of(other)) for one, other in zip(mine, theirs, strict=False)]
        differing = [(one, other) for one, other in pairs if gist(one) != gist(other)]
        if differing:
            yield _disagreement(field, template, fresh.template, *differing[0])


def _misgivings(verdict: Verdict, fresh: Candidate) -> list[Finding]:
    """A search that agrees but is unsure does not clear a field whose label changed, nor a list in a side bar."""
    relabelled = [finding.field for finding in verdict.warnings if finding.kind == "discontinuity" and finding.field]
    serious = [d for d in fresh.doubts if "some other list" in d or any(name in d.split() for name in relabelled)]
    return [Finding("second_opinion", f"The page changed, and {doubt}") for doubt in serious]


def _disagreement(field: Field, old: Template, new: Template, mine: object, theirs: object) -> Finding:
    rules = (("plan", old.fields.get(field.name)), ("search", new.fields.get(field.name)))
    evidence = tuple(f"{who}: {describe_rule(rule)}" for who, rule in rules if rule)
    said = ("nothing" if value is None else repr(value)[:80] for value in (mine, theirs))
    observation = "The page changed. For {} the plan reads {}, but a fresh search finds {}".format(field.name, *said)
    return Finding("second_opinion", observation, field.name, evidence)
