"""Comparing what a plan reads from a changed page with what a fresh search of that page finds."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from scraper_agent.extract.describe import describe_locator, describe_rule
from scraper_agent.extract.result import Extraction
from scraper_agent.plan import Template
from scraper_agent.target.model import Target
from scraper_agent.target.shape import Field
from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.checks.agreement import comparable
from scraper_agent.verify.verdict import Finding, Verdict


def check_second_opinion(
    target: Target, replayed: Candidate, fresh: Candidate | None, *, has_new_markup: bool
) -> list[Finding]:
    """A plan that still passes its checks may be reading the wrong thing. It fails if the search reads another."""
    if fresh is None:
        return []
    findings = list(_disagreements(target, replayed.template, replayed.extraction, fresh))
    if not has_new_markup:
        # A field that moved would bring new markup. A weak guess in the old markup is one of its neighbours.
        guessed = {doubt.field for doubt in fresh.doubts if doubt.kind == "weak_evidence"}
        absent = {field.name for field in target.shape.fields if field.name not in replayed.support}
        findings = [finding for finding in findings if finding.field not in guessed & absent]
        fresh = replace(fresh, doubts=[doubt for doubt in fresh.doubts if doubt.field not in guessed & absent])
    if findings or not replayed.verdict.passed or not replayed.extraction.rows:
        return findings
    return _open_doubts(replayed.verdict, fresh)


def _disagreements(target: Target, template: Template, read: Extraction, fresh: Candidate) -> Iterator[Finding]:
    mine, theirs = read.records, fresh.extraction.records
    if template.records and fresh.template.records and (not mine or len(mine) != len(theirs)):
        if fresh.verdict.passed and (mine or fresh.accepted):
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
        differing = [(one, other) for one, other in pairs if comparable(one) != comparable(other)]
        if differing and not _is_struck_on_purpose(target, field, template, fresh.template):
            yield _disagreement(field, template, fresh.template, *differing[0])


def _is_struck_on_purpose(target: Target, field: Field, old: Template, new: Template) -> bool:
    """Whether the user's selector reads a struck-through value. A search passes over one that it has never seen."""
    rule = old.fields.get(field.name)
    is_users = target.selectors is not None and field.name in target.selectors.fields
    is_struck = rule is not None and (rule.otherwise or rule).struck | rule.struck
    return is_users and is_struck and not field.required and field.name not in new.fields


def _open_doubts(verdict: Verdict, fresh: Candidate) -> list[Finding]:
    """A search that agrees but is unsure does not clear a field whose label changed, nor a list in a side bar."""
    relabelled = [finding.field for finding in verdict.warnings if finding.kind == "discontinuity" and finding.field]
    serious = [doubt for doubt in fresh.doubts if doubt.kind == "other_list" or doubt.field in relabelled]
    return [Finding("second_opinion", f"The page changed, and {doubt}") for doubt in serious]


def _disagreement(field: Field, old: Template, new: Template, mine: object, theirs: object) -> Finding:
    rules = (("plan", old.fields.get(field.name)), ("search", new.fields.get(field.name)))
    evidence = tuple(f"{who}: {describe_rule(rule)}" for who, rule in rules if rule)
    said = ("nothing" if value is None else repr(value)[:80] for value in (mine, theirs))
    observation = "The page changed. For {} the plan reads {}, but a fresh search finds {}".format(field.name, *said)
    return Finding("second_opinion", observation, field.name, evidence)
