"""Building the profile of a verified page.

The rest of `induce` is imported where it is used, because a healthy run over plain HTTP needs none of it for a list.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from scraper_agent.extract.fields import matches
from scraper_agent.extract.result import Extraction
from scraper_agent.extract.scopes import Scope, scopes_of
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import plain, signature
from scraper_agent.plan import Template
from scraper_agent.target.model import Target
from scraper_agent.target.shape import Field
from scraper_agent.verify.checks.completeness import left_out
from scraper_agent.verify.checks.examples import is_given
from scraper_agent.verify.checks.page import template_fingerprint
from scraper_agent.verify.profile.appearance import appearance_of_rule, scopes_in, spread_out
from scraper_agent.verify.profile.evidence import evidence_of, merged_evidence
from scraper_agent.verify.profile.model import EvidenceProfile, FieldProfile, ListProfile, Profile, fingerprint
from scraper_agent.verify.profile.observed_values import observe
from scraper_agent.verify.profile.skeleton import MAX_PRINTS, new_markup, outline_of, skeleton_of

RECORDS = 40


def build_profile(
    target: Target, template: Template, snapshot: Snapshot, extraction: Extraction, previous: Profile | None
) -> Profile:
    """`previous` is the profile that the template had, or that of the template which it repairs."""
    from scraper_agent.induce.unwanted import unwanted

    if not extraction.rows:
        return previous or Profile()
    same = previous if previous and previous.template == template_fingerprint(template) else None
    unchanged = same if same and not new_markup(snapshot, extraction, same) else None
    scopes = scopes_in(template, extraction)
    # An optional field that is absent today is still worth knowing when it comes back.
    fields = (previous.fields if previous else {}) | dict(
        _field_profiles(snapshot, target.shape.fields, template, scopes)
    )
    if template.records is None:
        fields |= _with_structured_sources(target, template, snapshot, fields, unchanged)
        fields |= _with_agreeing_rules(target, snapshot, extraction, fields, previous, is_repair=same is None)
    others = unchanged.others if unchanged else unwanted(snapshot, target.shape, template, scopes, fields)
    return Profile(
        template=template_fingerprint(template),
        language=snapshot.language,
        listing=_listing(snapshot, template, scopes) if template.records else None,
        skeleton=_merged(skeleton_of(snapshot, extraction), same.skeleton if same else ()),
        outline=_merged(outline_of(snapshot), same.outline if same else ()),
        others=others,
        evidence=merged_evidence(
            page_evidence(target, template, snapshot, extraction),
            previous.evidence if previous else None,
            same_template=same is not None,
        ),
        **_contents(target, snapshot, extraction, fields),
    )


def page_evidence(target: Target, template: Template, snapshot: Snapshot, extraction: Extraction) -> EvidenceProfile:
    columns = observe(target.shape, template, snapshot, extraction)
    return evidence_of(snapshot, extraction, scopes_in(template, extraction), columns)


def with_evidence(profile: Profile, seen: EvidenceProfile | None, *, is_first_page: bool) -> Profile:
    """The profile with what another verified page showed. It stays a profile of the run's first page."""
    if seen is None:
        return profile
    if profile.evidence and not is_first_page:
        seen = seen.model_copy(update={"subject": profile.evidence.subject})
    return profile.model_copy(update={"evidence": merged_evidence(seen, profile.evidence, same_template=True)})


def refine_profile(target: Target, snapshot: Snapshot, extraction: Extraction, profile: Profile) -> Profile:
    """The profile once another verified page of its template has confirmed or refuted its agreeing rules."""
    if profile.listing is not None or not extraction.rows:
        return profile
    known = {name: one for name, one in profile.fields.items() if one.agreeing_rules}
    refined = _with_agreeing_rules(target, snapshot, extraction, known, profile, is_repair=False)
    return profile.model_copy(update={"fields": profile.fields | refined})


def refresh_profile(
    target: Target, template: Template, snapshot: Snapshot, extraction: Extraction, previous: Profile
) -> Profile:
    """The profile with a plain page's values. How the page looks stays as the browser last saw it."""
    if not extraction.rows:
        return previous
    fields = dict(refine_profile(target, snapshot, extraction, previous).fields)
    for name, field_profile in _field_profiles(
        snapshot, target.shape.fields, template, scopes_in(template, extraction)
    ):
        if name in fields:
            old, new = fields[name].appearance, field_profile.appearance
            values = ("samples",) if new.address else ("samples", "form", "units", "items", "coverage", "variety")
            appearance = replace(old, **{part: getattr(new, part) for part in values})
            field_profile = fields[name].model_copy(update={"appearance": appearance})
        fields[name] = field_profile
    listing = previous.listing and previous.listing.model_copy(update={"count": len(extraction.rows)})
    return previous.model_copy(update={"listing": listing, **_contents(target, snapshot, extraction, fields)})


def with_records_of(profile: Profile, plain: Profile) -> Profile:
    """The profile with the records of one that plain pages have kept up to date in its place."""
    listing = profile.listing and plain.listing and profile.listing.model_copy(update={"count": plain.listing.count})
    evidence = (
        profile.evidence and plain.evidence and profile.evidence.model_copy(update={"subject": plain.evidence.subject})
    )
    update = {"records": plain.records, "listing": listing or profile.listing, "evidence": evidence or profile.evidence}
    return profile.model_copy(update=update)


def _contents(
    target: Target, snapshot: Snapshot, extraction: Extraction, fields: dict[str, FieldProfile]
) -> dict[str, Any]:
    """The parts of a profile that hold what the page says, less what must not be stored."""
    private = _private_fields(target, snapshot, extraction)
    tops = {name.split(".")[0] for name in private}
    rows = extraction.rows[:RECORDS]
    return {
        "fields": {name: _masked(kept) if name.split("[")[0] in private else kept for name, kept in fields.items()},
        "records": [{key: value for key, value in row.record.items() if key not in tops} for row in rows],
        "other_texts": _other_texts(snapshot, extraction),
    }


def _field_profiles(
    snapshot: Snapshot, fields: Sequence[Field], template: Template, scopes: list[Scope]
) -> Iterator[tuple[str, FieldProfile]]:
    for field in fields:
        rule = template.fields.get(field.name)
        if rule and rule.items and rule.items.records:
            found = [node for scope in spread_out(scopes, 10) for node in matches(snapshot, rule, scope)]
            inner = scopes_of(snapshot, found, rule.source, rule.items.records.layout)
            members = _field_profiles(snapshot, field.members, rule.items, inner) if inner else ()
            yield from ((f"{field.name}[]{name}", field_profile) for name, field_profile in members)
        elif rule and (appearance := appearance_of_rule(snapshot, field, rule, scopes)):
            partner = _partner(snapshot, field, template, scopes[0]) if field.kind == "link" else None
            yield field.name, FieldProfile(appearance=appearance, partner=partner)


def _partner(snapshot: Snapshot, link: Field, template: Template, scope: Scope) -> str | None:
    found = {name: matches(snapshot, rule, scope)[:1] for name, rule in template.fields.items()}
    pairs = ((name, a, b) for a in found.pop(link.name) for name, nodes in found.items() for b in nodes)
    return next((name for name, a, b in pairs if a.text and b.text and (a.contains(b) or b.contains(a))), None)


def _with_structured_sources(
    target: Target, template: Template, snapshot: Snapshot, fields: dict[str, FieldProfile], unchanged: Profile | None
) -> dict[str, FieldProfile]:
    from scraper_agent.induce.search_spec import search_spec_for
    from scraper_agent.induce.structured_sources import with_structured_sources

    spec = search_spec_for(target, template)
    field_profiles = {}
    for wanted in spec.flat:
        name = wanted.field.name
        if name not in fields:
            continue
        now, known = fields[name].appearance, unchanged.fields.get(name) if unchanged else None
        if known is None:
            field_profiles[name] = with_structured_sources(snapshot, spec, wanted, now)
        else:
            appearance = replace(known.appearance, samples=now.samples) if now.address else now
            field_profiles[name] = known.model_copy(update={"appearance": appearance})
    return field_profiles


def _with_agreeing_rules(
    target: Target,
    snapshot: Snapshot,
    extraction: Extraction,
    fields: dict[str, FieldProfile],
    previous: Profile | None,
    *,
    is_repair: bool,
) -> dict[str, FieldProfile]:
    """Rules are looked for once for each template. Later pages only confirm or refute them."""
    from scraper_agent.induce.agreeing_rules import agreeing_rules, merged, still_agreeing
    from scraper_agent.induce.search_spec import search_spec_for

    record = extraction.records[0]
    spec = search_spec_for(target, examples=[record])
    updated = {}
    for wanted in spec.flat:
        field, value = wanted.field, wanted.field.of(record)
        if field.name not in fields or field.kind == "boolean" or not is_given(value):
            continue
        known = previous.fields.get(field.name) if previous else None
        last = field.of(previous.records[0]) if previous and previous.records else None
        old = known.agreeing_rules if known else None
        rules = still_agreeing(snapshot, field, old or (), value, last)
        if old is None or is_repair:
            found = agreeing_rules(snapshot, spec, wanted, value)
            if target.redact or target.secrets:  # a label or a cut quotes the page, in pieces that no redactor knows
                found = tuple(one for one in found if not (one.rule.label or one.rule.cut or one.rule.containing))
            rules = merged(found, rules)
        updated[field.name] = fields[field.name].model_copy(update={"agreeing_rules": rules})
    return updated


def _listing(snapshot: Snapshot, template: Template, scopes: list[Scope]) -> ListProfile:
    from scraper_agent.induce.listings import describe

    ignored = tuple(sorted({signature(node) for node in left_out(snapshot, template, scopes)}))
    return describe(snapshot, scopes).model_copy(update={"ignored": ignored})


def _other_texts(snapshot: Snapshot, extraction: Extraction) -> tuple[int, ...]:
    inside = {
        part for node in _sources(snapshot, extraction, "page", range(len(extraction.rows))) for part in node.walk()
    }
    values = {plain(source.raw) for row in extraction.rows for found in row.sources.values() for source in found}
    nodes = [node for node in snapshot.page.nodes if node not in inside and node.tag != "script"]
    texts = [node.text for node in nodes if node.own_text and node.end - node.index < 8]
    texts += [node.attrs["href"] for node in nodes if node.tag == "a" and "href" in node.attrs]
    others = [text for text in dict.fromkeys(map(plain, spread_out(texts, 4 * MAX_PRINTS))) if len(text) > 1]
    return tuple(sorted(fingerprint(text) for text in spread_out(others, MAX_PRINTS) if text not in values))


def _sources(snapshot: Snapshot, extraction: Extraction, tree: str, rows: Sequence[int]) -> list[Node]:
    sources = (source for row in rows for found in extraction.rows[row].sources.values() for source in found)
    return [snapshot.tree(tree).nodes[source.node] for source in sources if source.tree == tree]


def _merged(now: set[int], before: Sequence[int]) -> tuple[int, ...]:
    """Today's fingerprints, and as many earlier ones as there is room for."""
    return tuple(dict.fromkeys([*sorted(now), *before]))[: 2 * MAX_PRINTS]


def _private_fields(target: Target, snapshot: Snapshot, extraction: Extraction) -> set[str]:
    """The fields whose values must not be stored: they lie in a `redact` element, or hold a secret."""
    if not target.redact and not target.secrets:
        return set()
    blanked = {part.index for css in target.redact for node in snapshot.page.select(css) for part in node.walk()}
    return {
        name
        for row in extraction.rows
        for name, sources in row.sources.items()
        for source in sources
        if any(secret in source.raw for secret in target.secrets)
        or (source.tree == "page" and not blanked.isdisjoint(range(source.node, snapshot.page.nodes[source.node].end)))
    }


def _masked(field_profile: FieldProfile) -> FieldProfile:
    samples = tuple(re.sub(r"[^\W\d]", "x", re.sub(r"\d", "0", sample)) for sample in field_profile.appearance.samples)
    return field_profile.model_copy(update={"appearance": replace(field_profile.appearance, samples=samples)})
