"""Running the checks that apply to every page, and collecting their findings into a verdict."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from scraper_agent.extract.describe import describe_locator, describe_rule
from scraper_agent.extract.locate import find
from scraper_agent.extract.result import Extraction
from scraper_agent.extract.scopes import Scope
from scraper_agent.page.node import Node
from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import signature
from scraper_agent.plan import Template
from scraper_agent.target.model import Target
from scraper_agent.verify.checks.completeness import crowding, left_out
from scraper_agent.verify.checks.continuity import check_field, check_history, check_notation
from scraper_agent.verify.checks.displaced_values import displaced_value, is_positional
from scraper_agent.verify.checks.emptiness import check_error_page, check_placeholders, is_merely_empty, says_no_results
from scraper_agent.verify.checks.leads import lead_of
from scraper_agent.verify.checks.schema import check_grounding, check_records
from scraper_agent.verify.profile.appearance import appearance_of, scopes_in, spread_out
from scraper_agent.verify.profile.list_context import heading_above
from scraper_agent.verify.profile.model import ListProfile, Profile, fingerprint
from scraper_agent.verify.verdict import Finding, Verdict


def check_page(
    target: Target, template: Template, snapshot: Snapshot, extraction: Extraction, profile: Profile | None
) -> Verdict:
    """Runs the basic checks on what a template read from one page. A failure starts a repair; a warning does not.

    It runs often: while waiting for a page, and for each candidate of a search. Under `detail`, `target` has only
    the fields of this page.
    """
    verdict = check_records(target, template, extraction)
    findings = verdict.findings
    findings[:0] = check_error_page(snapshot, extraction)
    if not extraction.rows:
        findings += _check_empty(target, template, snapshot, profile)
        return verdict
    findings += check_grounding(target, snapshot, extraction)
    findings += check_placeholders(target.shape, extraction, profile)
    if profile is not None:
        findings += _check_continuity(target, template, snapshot, extraction, profile)
        findings += check_history(target.shape, extraction.records, profile)
    if template.records is not None:
        findings += _check_complete(template, snapshot, extraction, profile)
        findings += _check_positions(target, template, extraction)
        findings += _check_still_main(template, snapshot, extraction, profile)
    return verdict


def template_fingerprint(template: Template) -> int:
    return fingerprint(template.model_dump_json(exclude_defaults=True))


def _check_empty(target: Target, template: Template, snapshot: Snapshot, profile: Profile | None) -> Iterator[Finding]:
    if template.records is None:
        rules = tuple(f"{name}: {describe_rule(rule)} finds nothing" for name, rule in template.fields.items())
        yield Finding("no_records", "None of the fields was found", evidence=rules)
        return
    where = describe_locator(template.records)
    unseen = sum(node.hidden for node in find(snapshot, template.records, hidden=True))
    message = says_no_results(snapshot, profile)
    if message is None and (unseen or not is_merely_empty(snapshot, profile) or target.checks.min_records):
        found = f"{unseen} hidden elements and no visible record" if unseen else "no record"
        yield Finding("no_records", f"The selector `{where}` matches {found}")
    elif message is not None:
        # Whether an empty list will do is for `checks.min_records` to say, over the whole run.
        yield Finding("no_records", f'The list is empty: the page says "{message}"', fatal=False)


def _check_continuity(
    target: Target, template: Template, snapshot: Snapshot, extraction: Extraction, profile: Profile
) -> Iterator[Finding]:
    rows = spread_out(extraction.rows)
    scopes = scopes_in(template, Extraction(rows))
    same_template = profile.template == template_fingerprint(template)
    for field in target.shape.fields:
        rule, field_profile = template.fields.get(field.name), profile.fields.get(field.name)
        found = [row.found.get(field.name, []) for row in rows]
        if rule and field_profile and any(found):
            now = appearance_of(snapshot, field, rule.read, scopes, found, rough=True)
            yield from check_field(field, field_profile.appearance, now, same_template)
            if same_template and profile.language != snapshot.language:
                yield from check_notation(field, rule.notation, now, snapshot.language)


def _check_positions(target: Target, template: Template, extraction: Extraction) -> Iterator[Finding]:
    for field in target.shape.fields:
        if field.kind == "text" and (rule := template.fields.get(field.name)) and is_positional(rule):
            rows = spread_out(extraction.rows, 200)
            if text := displaced_value(
                scopes_in(template, Extraction(rows)), [row.found.get(field.name, []) for row in rows]
            ):
                observation = f"A record lacks {field.name}, and {text[:60]!r} has moved into its place"
                yield Finding("discontinuity", observation, field.name)


def _check_still_main(
    template: Template, snapshot: Snapshot, extraction: Extraction, profile: Profile | None
) -> Iterator[Finding]:
    """A side list may be built of the same classes as the main one, or keep them after a redesign."""
    if (
        profile
        and profile.listing
        and not profile.listing.aside
        and template.records
        and template.records.source == "page"
    ):
        aside = [row.nodes[0] for row in extraction.rows if regions_of(snapshot).is_boilerplate(row.nodes[0])]
        if len(aside) == 1 and aside[0] is lead_of(snapshot, scopes_in(template, extraction)[1:]):
            return
        if aside and (len(aside) < len(extraction.rows) or profile.template == template_fingerprint(template)):
            observation = (
                f"{len(aside)} of {len(extraction.rows)} records lie in a side bar or the like; before, none did"
            )
            yield Finding("discontinuity", observation, evidence=(aside[0].text[:80],), fatal=False)


def _check_complete(
    template: Template, snapshot: Snapshot, extraction: Extraction, profile: Profile | None
) -> Iterator[Finding]:
    scopes = scopes_in(template, extraction)
    if len(template.fields) > 2 and crowding(snapshot, list(template.fields.values()), scopes) > 0.3:
        yield Finding(
            "incomplete", "Several records seem to lie in each match, and only the first is read", fatal=False
        )
    if profile and profile.listing and _has_swallowed(snapshot, scopes, profile.listing):
        yield Finding("incomplete", "There are far fewer records than before, and each is far longer", fatal=False)
    if (
        profile
        and profile.listing
        and _joins_rows(scopes)
        and scopes[0].nodes[0].tag == "tr"
        and 3 * len(scopes) < 2 * profile.listing.count
    ):
        yield Finding("incomplete", "Each record takes in the next row, which is made like it")
    if any(a.nodes[0].contains(b.nodes[0]) and a.record == b.record for a, b in pairwise(extraction.rows)):
        yield Finding("discontinuity", "The same record is matched twice, one match inside the other")
    # Only a list of several makes has shown that it takes in a lead.
    if profile and template.records and ", " in template.records.selector and (lead := lead_of(snapshot, scopes)):
        yield Finding(
            "incomplete", "What stands before the list looks like its first record", None, (lead.text[:80],), False
        )
    ignored = profile.listing.ignored if profile and profile.listing else ()
    strays = [node for node in left_out(snapshot, template, scopes) if signature(node) not in ignored]
    if strays and profile and (own := heading_above(scopes[-1].nodes[0])) and own.tag != "h1":
        is_grouped = profile.evidence is None or "heading" in profile.evidence.dividers
        strays = [node for node in strays if is_grouped or heading_above(node) in (own, None)]
    if strays:
        rows = "1 row looks" if len(strays) == 1 else f"{len(strays)} rows look"
        evidence = tuple(f"{node!r}: {node.text[:80]}" for node in strays[:3])
        observation = f"{rows} like the {len(extraction.rows)} records, but the plan does not match them"
        yield Finding("incomplete", observation, evidence=evidence, fatal=profile is not None)


def _has_swallowed(snapshot: Snapshot, scopes: list[Scope], before: ListProfile) -> bool:
    """Whether each match may now hold several records, as when their wrappers have been merged."""
    if scopes[0].source != "page" or 2 * len(scopes) > before.count:
        return False
    return sum(regions_of(snapshot).size(node) for scope in scopes for node in scope.nodes) > 3 * before.size * len(
        scopes
    )


def _joins_rows(scopes: list[Scope]) -> bool:
    """Whether a record is a run of rows that are made alike, so that each may be a record itself."""
    first, second = [*scopes[0].nodes, None][:2]
    if first is None or second is None or scopes[0].layout != "runs" or len(first.children) < 2:
        return False
    return (
        len(first.children) == len(second.children)
        and signature(first) == signature(second)
        and _figures(first) == _figures(second)
    )


def _figures(row: Node) -> list[bool]:
    return [any(map(str.isdigit, cell.text)) for cell in row.children]
