"""Finding the data: for a first plan, or again after a change."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from scraper_agent.extract.locate import find
from scraper_agent.extract.result import replies_read
from scraper_agent.induce.amendments import amended
from scraper_agent.induce.examples import missing_notes, unread_notes
from scraper_agent.induce.features import REVIEW_INCUMBENT_WEIGHT
from scraper_agent.induce.lists import propose_lists
from scraper_agent.induce.record import assign_record, propose_record
from scraper_agent.induce.search_spec import FieldSpec, SearchSpec, search_spec_for
from scraper_agent.induce.user_selectors import template_from
from scraper_agent.page.node import Node
from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import FieldRule, Template
from scraper_agent.target.model import Target
from scraper_agent.verify.candidate import Candidate, RankedTemplate, Search
from scraper_agent.verify.checks.leads import lead_of
from scraper_agent.verify.checks.ranking import LIST_FLOOR, check_stand_in
from scraper_agent.verify.gate import inherited_doubts, verify_reading, verify_replay, verify_search
from scraper_agent.verify.profile.appearance import scopes_in
from scraper_agent.verify.profile.context import OPENING_LABEL
from scraper_agent.verify.profile.model import Profile
from scraper_agent.verify.task import PageTask


def search_page(task: PageTask, snapshot: Snapshot) -> Search:
    """The best ways to read a page, judged by the gate. The task's template is kept while it is still accepted."""
    if task.template is None:
        search = learn(task.target, snapshot)
    elif (kept := verify_replay(task, task.template, task.profile, snapshot, second_opinion)).accepted:
        search = Search([kept])
    else:
        search = repair(task.target, snapshot, task.template, task.profile)
    return verify_search(task, search, snapshot)


def second_opinion(target: Target, template: Template, snapshot: Snapshot, profile: Profile | None) -> Candidate | None:
    """The best candidate of a search that favours what `template` reads."""
    spec = replace(search_spec_for(target, template, profile), incumbent_weight=REVIEW_INCUMBENT_WEIGHT)
    return run_search(target, snapshot, spec, profile, template.records is not None).best


def learn(target: Target, snapshot: Snapshot) -> Search:
    """A first template: from the target's selectors if they work, else from its examples, else from its schema."""
    spec = search_spec_for(target, examples=target.examples)
    given = []
    if target.selectors:
        template = template_from(target.selectors, target.shape, snapshot)
        given = [verify_reading(target, RankedTemplate(template, 0.0), snapshot, None, spec.examples)]
        if given[0].accepted:
            return Search(given)
        spec = spec if target.examples else search_spec_for(target, template)
    search = run_search(target, snapshot, spec, None, target.shape.many)
    if target.may_be_single and not _is_plainly_a_list(snapshot, search):
        alone = run_search(target, snapshot, spec, None, many=False)
        search = alone if _succeeded(alone) else search
    if target.examples and target.shape.many and not _succeeded(search):
        unseen = run_search(target, snapshot, replace(spec, hidden=True), None, many=True)
        search = unseen if _succeeded(unseen) else search
    if not _succeeded(search):
        missing = list(missing_notes(snapshot, target.shape.fields, target.examples))
        search.missing_fields = [name for name, _ in missing]
        notes = [note for _, note in missing]
        present = [field for field in target.shape.fields if field.name not in search.missing_fields]
        if target.examples and search.best is not None and not (missing and target.shape.many):
            notes += unread_notes(snapshot, present, target.examples[0], search.best.extraction)
        search.notes[:0] = notes
    search.candidates += given
    return search


def repair(target: Target, snapshot: Snapshot, template: Template, profile: Profile | None) -> Search:
    """Looks anywhere in the snapshot for what `template` used to read."""
    spec = search_spec_for(target, template, profile)
    search = run_search(target, snapshot, spec, profile, template.records is not None)
    replayed = verify_reading(target, template, snapshot, profile)
    for candidate in search.candidates:
        candidate.doubts += inherited_doubts(target, replayed, candidate)
    return search


def hidden_data(target: Target, snapshot: Snapshot, template: Template | None, profile: Profile | None) -> Node | None:
    """A hidden element that seems to hold the data, such as a record in a closed tab."""
    spec = replace(search_spec_for(target, template, profile, () if profile else target.examples), hidden=True)
    if template.records is not None if template else target.shape.many:
        ranked = next(propose_lists(snapshot, spec), None)
        if ranked is None or ranked.template.records is None or ranked.score < LIST_FLOOR:
            return None
        nodes = find(snapshot, ranked.template.records, hidden=True)
    else:
        winners = assign_record(snapshot, spec, spec.flat).winners.values()
        nodes = [won.location.nodes[0] for won in winners if won and "hidden" in won.appearance.traits]
    return next((node for node in nodes if node.hidden), None)


def run_search(target: Target, snapshot: Snapshot, spec: SearchSpec, profile: Profile | None, many: bool) -> Search:
    candidates: list[Candidate] = []
    for ranked in (proposals := _ranked_templates(snapshot, spec, many)):
        if any(ranked.template == other.template for other in candidates):
            continue
        candidate = _verified(target, ranked, snapshot, profile, spec)
        doubts = check_stand_in(candidate, candidates, has_examples=bool(spec.examples))
        if candidate.verdict.passed and not doubts:
            if target.pages == 1 and replies_read(snapshot, candidate.extraction):
                others = (_verified(target, other, snapshot, profile, spec) for other in proposals)
                candidate = _drawn_twin(snapshot, candidate, others) or candidate
            return Search([candidate, *candidates])
        candidate.doubts += doubts
        candidates.append(candidate)
    absent = [choice.field for one in candidates[:1] for choice in one.choices if choice.winner is None]
    notes = [f"Nothing on the page looks like {name}" for name in absent]
    return Search(candidates, notes if candidates else ["No list on the page looks like the records"])


def _drawn_twin(snapshot: Snapshot, fetched: Candidate, others: Iterator[Candidate]) -> Candidate | None:
    """One that reads the same records from what is drawn. A script may come to show other values than it fetches."""
    same = (one for one in others if one.accepted and one.extraction.records == fetched.extraction.records)
    return next((one for one in same if not replies_read(snapshot, one.extraction)), None)


def _verified(
    target: Target, ranked: RankedTemplate, snapshot: Snapshot, profile: Profile | None, spec: SearchSpec
) -> Candidate:
    """The gate's judgement of a template, or of an amended one if that leaves fewer doubts."""
    candidate = verify_reading(target, ranked, snapshot, profile, spec.examples)
    if template := amended(target.shape, candidate, snapshot, profile):
        better = verify_reading(target, replace(ranked, template=template), snapshot, profile, spec.examples)
        return better if better.verdict.passed and len(better.doubts) < len(candidate.doubts) else candidate
    return candidate


def _ranked_templates(snapshot: Snapshot, spec: SearchSpec, many: bool) -> Iterator[RankedTemplate]:
    arrays = {wanted.field.name: _array(snapshot, spec, wanted) for wanted in spec.wanted if wanted not in spec.flat}
    for ranked in propose_lists(snapshot, spec) if many else [propose_record(snapshot, spec)]:
        fields = dict(ranked.template.fields)
        for name, inner in arrays.items():
            if inner is not None and (records := inner.template.records):
                place = records.model_dump(include={"selector", "source", "within", "hidden"})
                fields[name] = FieldRule(**place, items=inner.template)
                ranked.doubts += [doubt.inside(name) for doubt in inner.doubts]
        ranked.template = ranked.template.model_copy(update={"fields": fields})
        yield ranked


def _array(snapshot: Snapshot, spec: SearchSpec, wanted: FieldSpec) -> RankedTemplate | None:
    """An array of objects is a list of its own."""
    return next(_ranked_templates(snapshot, spec.inside(wanted), many=True), None)


def _succeeded(search: Search) -> bool:
    return search.best is not None and search.best.accepted


def _is_plainly_a_list(snapshot: Snapshot, search: Search) -> bool:
    """Whether the one example is among several records, and is not what the page's headline names."""
    if search.best is None or search.best.doubts or len(search.best.extraction.rows) < 2:
        return False
    # A list with a few faulty records is still a list, and must not shrink to its example.
    verdict = search.best.verdict
    faulty_records = all(finding.kind in ("unreadable_value", "missing_field") for finding in verdict.failures)
    if not verdict.passed and not (faulty_records and 0 < 2 * len(verdict.rejects) < len(search.best.extraction.rows)):
        return False
    headline = regions_of(snapshot).headline
    rows = search.best.extraction.rows
    labels = [found[1] for row in rows if (found := OPENING_LABEL.match(row.nodes[0].text[:40]))]
    if len(set(labels)) == len(rows) and len(search.best.template.fields) == 1:
        return False  # "Stock: 1" and "Reviews: 50" are facts about one thing
    if any(rule.heading for rule in search.best.template.fields.values()) and len(
        {*map(str, rows[0].record.values())} & {*map(str, rows[-1].record.values())}
    ):
        return False  # what all the records share is more likely the page's own
    if headline is None or headline.tag != "h1" or not any(n.contains(headline) for row in rows for n in row.nodes):
        return True
    return lead_of(snapshot, scopes_in(search.best.template, search.best.extraction)[1:]) is rows[0].nodes[0]
