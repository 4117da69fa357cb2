"""Finding the data: for a first plan, or again after a change."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from scraper_agent.extract.locate import find
from scraper_agent.extract.records import extract
from scraper_agent.induce.examples import missing_notes, unmatched
from scraper_agent.induce.lists import propose_lists
from scraper_agent.induce.proposal import Proposal
from scraper_agent.induce.record import assign_record, propose_record
from scraper_agent.induce.search_spec import Brief, Wanted, brief_for
from scraper_agent.induce.user_selectors import template_from
from scraper_agent.induce.weights import LIST_FLOOR, LIST_LEAD
from scraper_agent.page.node import Node
from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import FieldRule, Template
from scraper_agent.target.model import Target
from scraper_agent.verify.candidate import Candidate, Search
from scraper_agent.verify.checks.page import judge_page
from scraper_agent.verify.profile.context import OPENING_LABEL
from scraper_agent.verify.profile.model import Profile
from scraper_agent.verify.verdict import Finding


def learn(target: Target, snapshot: Snapshot) -> Search:
    """A first template: from the target's selectors if they work, else from its examples, else from its schema."""
    brief = brief_for(target, examples=target.examples)
    given = []
    if target.selectors:
        template = template_from(target.selectors, target.shape, snapshot)
        given = [judged(target, snapshot, brief, None, Proposal(template, 0.0))]
        if given[0].trusted:
            return Search(given)
        brief = brief if target.examples else brief_for(target, template)
    search = run_search(target, snapshot, brief, None, target.shape.many)
    if target.may_be_single and not _is_plainly_a_list(snapshot, search):
        alone = run_search(target, snapshot, brief, None, many=False)
        search = alone if _succeeded(alone) else search
    if target.examples and target.shape.many and not _succeeded(search):
        unseen = run_search(target, snapshot, replace(brief, hidden=True), None, many=True)
        search = unseen if _succeeded(unseen) else search
    if not _succeeded(search):
        search.notes[:0] = missing_notes(snapshot, target.shape.fields, target.examples)
    search.candidates += given
    return search


def repair(target: Target, snapshot: Snapshot, template: Template, profile: Profile | None) -> Search:
    """Looks anywhere in the snapshot for what `template` used to read."""
    return run_search(target, snapshot, brief_for(target, template, profile), profile, template.records is not None)


def hidden_data(target: Target, snapshot: Snapshot, template: Template | None, profile: Profile | None) -> Node | None:
    """A hidden element that seems to hold the data, such as a record in a closed tab."""
    brief = replace(brief_for(target, template, profile, () if profile else target.examples), hidden=True)
    if template.records is not None if template else target.shape.many:
        proposal = next(propose_lists(snapshot, brief), None)
        if proposal is None or proposal.template.records is None or proposal.score < LIST_FLOOR:
            return None
        nodes = find(snapshot, proposal.template.records, hidden=True)
    else:
        winners = assign_record(snapshot, brief, brief.flat).winners.values()
        nodes = [won.spot.nodes[0] for won in winners if won and "hidden" in won.portrait.traits]
    return next((node for node in nodes if node.hidden), None)


def run_search(target: Target, snapshot: Snapshot, brief: Brief, profile: Profile | None, many: bool) -> Search:
    candidates: list[Candidate] = []
    for proposal in _proposals(snapshot, brief, many):
        if any(proposal.template == other.template for other in candidates):
            continue
        candidate = judged(target, snapshot, brief, profile, proposal)
        # A lesser candidate that passes may stand in for a better one that does not, but only a close one.
        behind = candidates[0].score - candidate.score if candidates else 0.0
        if (
            candidate.verdict.passed
            and behind < (2 if brief.examples else 1) * LIST_LEAD
            and not _loses_rows(candidate, candidates)
        ):
            return Search([candidate, *candidates])
        if candidates:
            candidate.doubts.append("a likelier list on the page does not pass the checks")
        candidates.append(candidate)
    absent = [choice.field for one in candidates[:1] for choice in one.choices if choice.winner is None]
    notes = [f"Nothing on the page looks like {name}" for name in absent]
    return Search(candidates, notes if candidates else ["No list on the page looks like the records"])


def _proposals(snapshot: Snapshot, brief: Brief, many: bool) -> Iterator[Proposal]:
    arrays = {wanted.field.name: _array(snapshot, brief, wanted) for wanted in brief.wanted if wanted not in brief.flat}
    for proposal in propose_lists(snapshot, brief) if many else [propose_record(snapshot, brief)]:
        fields = dict(proposal.template.fields)
        for name, inner in arrays.items():
            if inner is not None and (records := inner.template.records):
                place = records.model_dump(include={"selector", "source", "within", "hidden"})
                fields[name] = FieldRule(**place, items=inner.template)
                proposal.doubts += [f"{name}: {doubt}" for doubt in inner.doubts]
        proposal.template = proposal.template.model_copy(update={"fields": fields})
        yield proposal


def _array(snapshot: Snapshot, brief: Brief, wanted: Wanted) -> Proposal | None:
    """An array of objects is a list of its own."""
    return next(_proposals(snapshot, brief.inside(wanted), many=True), None)


def judged(target: Target, snapshot: Snapshot, brief: Brief, profile: Profile | None, proposal: Proposal) -> Candidate:
    extraction = extract(target.shape, proposal.template, snapshot)
    verdict = judge_page(target, proposal.template, snapshot, extraction, profile)
    for number in unmatched(snapshot, target.shape.fields, brief.examples, extraction):
        verdict.findings.append(Finding("examples", f"Example {number + 1} is not among the records"))
    # A new unit, or figures far from the last ones, may be the truth. That is for a person to say.
    changes = [f for f in verdict.findings if f.kind == "shifted" or (f.kind == "discontinuity" and f.fatal)]
    verdict.findings = [finding for finding in verdict.findings if finding not in changes]
    doubts = proposal.doubts + [change.observation for change in changes]
    return Candidate(proposal.template, extraction, verdict, proposal.score, proposal.choices, doubts)


def _loses_rows(candidate: Candidate, better: list[Candidate]) -> bool:
    """Whether it passes only by leaving out the faulty records of a better candidate."""
    if not better or not better[0].verdict.rejects:
        return False
    mine, theirs = candidate.extraction.records, better[0].extraction.records
    return len(mine) < len(theirs) and all(record in theirs for record in mine[:20])


def _succeeded(search: Search) -> bool:
    return search.best is not None and search.best.trusted


def _is_plainly_a_list(snapshot: Snapshot, search: Search) -> bool:
    """Whether the one example is among several records, and is not what the page's headline names."""
    if search.best is None or not search.best.trusted or len(search.best.extraction.rows) < 2:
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
    return headline is None or headline.tag != "h1" or not any(n.contains(headline) for row in rows for n in row.nodes)
