"""Extending the winners on a sample of rows to a template for the whole list.

A row that differs from the rest is included as it is, gets a fallback rule, or is left out.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from scraper_agent.extract.fields import found_texts
from scraper_agent.extract.records import is_numeric
from scraper_agent.extract.scopes import Scope, scopes_of
from scraper_agent.induce.column_readings import readings
from scraper_agent.induce.columns import Columns
from scraper_agent.induce.list_locations import list_locations
from scraper_agent.induce.listings import Listing
from scraper_agent.induce.locations import ValueLocation
from scraper_agent.induce.mapped_columns import stand_in_words
from scraper_agent.induce.notation import noted
from scraper_agent.induce.rating import LocationGroup, rate
from scraper_agent.induce.remembered_pieces import is_piece, remembered_pieces
from scraper_agent.induce.search_spec import FieldSpec, SearchSpec
from scraper_agent.induce.selectors import record_rule
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import signature
from scraper_agent.plan import Cut, FieldRule, RecordRule, Template
from scraper_agent.verify.checks.completeness import build_overlap, look_alikes, resembles
from scraper_agent.verify.checks.displaced_values import is_positional
from scraper_agent.verify.checks.examples import fit
from scraper_agent.verify.checks.leads import lead_of
from scraper_agent.verify.checks.ranking import FIELD_LEAD
from scraper_agent.verify.profile.appearance import Found, spread_out
from scraper_agent.verify.profile.model import FieldProfile

MAX_FALLBACKS = 2


def build_template(
    snapshot: Snapshot,
    spec: SearchSpec,
    listing: Listing,
    sample: list[Scope],
    winners: dict[FieldSpec, LocationGroup],
    examples: dict[FieldSpec, dict[int, Any]],
) -> Template | None:
    """None when no selector tells the records from the rest of the page."""
    taught = [listing.scopes[number] for number in listing.taught.values()]
    scopes = listing.scopes
    lead = None if listing.has_lead or len(scopes) < 2 else lead_of(snapshot, scopes)
    leads = [Scope((lead,))] if lead else []
    columns = [_Column(snapshot, wanted, won, sample, examples[wanted], leads) for wanted, won in winners.items()]
    required = [column for column in columns if column.is_required]
    if scopes[0].layout == "runs" and (more := look_alikes(snapshot, scopes)):
        starts = sorted({*more, *(scope.nodes[0] for scope in scopes)}, key=lambda node: node.index)
        scopes = scopes_of(snapshot, starts, "page", "runs")
    strays = list(dict.fromkeys(leads + _strays(snapshot, scopes)))
    everything = sorted(scopes + strays, key=lambda scope: scope.nodes[0].index)
    odd = [scope for scope in everything if not all(column.found(scope) for column in required)]
    odd_ones = set(odd)
    models = spread_out([scope for scope in scopes if scope not in odd_ones], 8)
    likely = [s for s in odd if s in taught or s in strays or any(resembles(s.nodes[0], m.nodes[0]) for m in models)]
    likely = odd if listing.has_lead else likely
    for column in columns:
        column.mend(spec, list(dict.fromkeys(likely + taught + leads)), everything, columns)

    def is_record(scope: Scope) -> bool:
        """A row that looks like the others stays even when it lacks a field, so that the verdict says so."""
        found = [bool(column.found(scope)) for column in required]
        return all(found) or (
            scope not in strays and (not models or listing.has_lead or (any(found) and _same_make(scope, models)))
        )

    kept = [scope for scope in everything if scope not in odd_ones or is_record(scope)]
    leads = [scope for scope in (scopes[:1] if listing.has_lead else leads) if scope in kept]
    kept = leads + _without_intruders([scope for scope in kept if scope not in leads], required, taught)
    kept.sort(key=lambda scope: scope.nodes[0].index)
    rule = _record_rule(snapshot, spec, listing, kept) or _record_rule(snapshot, spec, listing, listing.scopes)
    fields = {column.wanted.field.name: column.finished(kept) for column in columns}
    return Template(records=rule, fields=fields) if rule else None


class _Column:
    """One field's rule, and its fallbacks."""

    def __init__(
        self,
        snapshot: Snapshot,
        wanted: FieldSpec,
        won: LocationGroup,
        sample: list[Scope],
        examples: dict[int, Any],
        leads: list[Scope],
    ) -> None:
        self.snapshot, self.wanted, self.won = snapshot, wanted, won
        self.examples = {sample[number]: value for number, value in examples.items()}
        locations = sorted((member.location for member in won.members), key=partial(_reads_whole_record, sample))
        faithful = (rule for location in locations for rule in self._faithful(location, sample))
        self.rules = [next(faithful, won.location.rule)]
        if leads and not self.found(leads[0]):
            # A rule that gives every other record's value is better evidence than a likeness in the lead alone.
            shared = (rule for rule in faithful if not is_positional(rule) and self._run(rule, leads[0]))
            self.rules = [next(shared, self.rules[0])]
        self.is_required = wanted.field.required and not wanted.field.many and self.rules[0].read != "exists"

    def found(self, scope: Scope) -> Found:
        return next(filter(None, (self._run(rule, scope) for rule in self.rules)), [])

    def mend(self, spec: SearchSpec, odd: list[Scope], everything: list[Scope], columns: list[_Column]) -> None:
        """Looks in the odd rows for what this column holds in the others."""
        values = tuple(value for values in self.won.location.values for value in values)
        like_the_rest = replace(
            self.wanted, field_profile=FieldProfile(appearance=self.won.appearance), rule=None, values=values
        )
        fresh = replace(spec, listing=None, other_texts=frozenset(), others=frozenset())
        while len(self.rules) <= MAX_FALLBACKS and self.rules[0].read != "exists":
            lacking = [
                scope for scope in odd if not self.found(scope) and (self.is_required or self._may_mend(scope, columns))
            ]
            lacking = spread_out(lacking, 12)
            if not lacking:
                return
            locations = self._locations(like_the_rest, lacking)
            taken = {pair for column in columns for scope in lacking for pair in column.found(scope)}
            free = (
                location
                for location in locations
                if not any(pair in taken for found in location.found for pair in found)
            )
            options = rate(self.snapshot, fresh, like_the_rest, lacking, free)
            usual = spread_out([scope for scope in everything if self.found(scope)], 12)
            rule = next(filter(None, (self._fallback(option, lacking, usual) for option in options[:3])), None)
            if rule is None:
                return
            self.rules.append(rule)

    def finished(self, scopes: list[Scope]) -> FieldRule:
        chained = None
        for rule in reversed([self._with_old_map(self.rules[0]), *self.rules[1:]]):
            sample = list(dict.fromkeys([*self.examples, *spread_out(scopes, 300)]))
            location = ValueLocation(rule, [self._run(rule, scope) for scope in sample])
            rule = noted(self.snapshot, self.wanted, rule, location, dict(enumerate(self.examples.values())))
            chained = rule.model_copy(update={"otherwise": chained})
        assert chained is not None
        return chained

    def _locations(self, wanted: FieldSpec, lacking: list[Scope]) -> Iterator[ValueLocation]:
        """Where the odd rows may have the field: whole, cut as in the other rows, or as an example or a map shows."""
        columns = Columns(self.snapshot, lacking)
        yield from columns.locations(wanted, 0.0, {})
        examples = {number: self.examples[scope] for number, scope in enumerate(lacking) if scope in self.examples}
        earlier = [replace(wanted, rule=rule) for rule in (self.rules[0], *_chain(self.wanted.rule))]
        for piece in filter(is_piece, earlier):
            yield from remembered_pieces(piece, readings(columns, wanted.field, lacking))
        if examples:
            shown = list_locations(columns, wanted, lacking, examples, 0.0)
            yield from shown or stand_in_words(wanted, readings(columns, wanted.field, lacking), examples)

    def _may_mend(self, scope: Scope, columns: list[_Column]) -> bool:
        """An optional field is looked for only in a row of another make, or where an example has it."""
        return scope in self.examples or any(len(c.rules) > 1 and not c._run(c.rules[0], scope) for c in columns)

    def _with_old_map(self, rule: FieldRule) -> FieldRule:
        """A repair keeps what "Free" means, even if nothing is free today."""
        old = self.wanted.rule
        if old is None or old.cut is None or not old.cut.map or old.read != rule.read or (rule.cut and rule.cut.map):
            return rule
        return rule.model_copy(update={"cut": (rule.cut or Cut()).model_copy(update={"map": old.cut.map})})

    def _fallback(self, option: LocationGroup, lacking: list[Scope], usual: list[Scope]) -> FieldRule | None:
        """A rule for the option that finds nothing else in ordinary rows: shipping is no stand-in for a price."""
        pairs = [
            (found, self.examples[s])
            for found, s in zip(option.location.found, lacking, strict=True)
            if s in self.examples and found
        ]
        shown = [fit(self.snapshot, self.wanted.field, found, value) for found, value in pairs]
        known = [_texts(self.found(scope)) for scope in usual]
        if not all(shown) or (option.score < FIELD_LEAD and not shown):
            return None
        if not shown and _is_one_label(option) and _texts(option.location.found[0]) not in known:
            return None
        if not shown and self._is_labelled_otherwise(option, usual):
            return None
        if not shown and option.location.rule.struck and not self.rules[0].struck:
            return None
        if not shown and self.wanted.field.kind == "link" and _is_one_of_several(option):
            return None
        for member in option.members:
            for rule in member.location.alternatives():
                same = [self._run(rule, scope) for scope in lacking] == member.location.found
                if same and all(_texts(self._run(rule, scope)) in ([], _texts(self.found(scope))) for scope in usual):
                    return rule
        return None

    def _is_labelled_otherwise(self, option: LocationGroup, usual: list[Scope]) -> bool:
        """Whether its label is one that the ordinary rows have too, for something else."""
        label = option.appearance.label
        if not option.appearance.firm_label or label == self.won.appearance.label:
            return False
        return 2 * sum(any(label in node.text for node in scope.nodes) for scope in usual) > len(usual)

    def _faithful(self, location: ValueLocation, sample: list[Scope]) -> Iterator[FieldRule]:
        """A location's rules that the real engine runs to the same result, the most durable first."""
        wanted = [_texts(found) for found in location.found]
        return (r for r in location.alternatives() if [_texts(self._run(r, scope)) for scope in sample] == wanted)

    def _run(self, rule: FieldRule, scope: Scope) -> Found:
        field = self.wanted.field
        return found_texts(self.snapshot, rule, scope, field.many, is_numeric(field))


def _reads_whole_record(sample: list[Scope], location: ValueLocation) -> bool:
    """A record of several parts gives the value only while its other parts are empty, or have no figures."""
    node = location.nodes[0]
    return location.rule.read == "text" and len(node.children) > 1 and any(scope.nodes == (node,) for scope in sample)


def _is_one_label(option: LocationGroup) -> bool:
    """Whether several rows all have the same text there, as they do in a badge."""
    return len(option.location.texts) > 1 and len(set(option.location.texts)) == 1


def _is_one_of_several(link: LocationGroup) -> bool:
    """Whether it is only by its position that a link was picked from others beside it, as one tag among several is."""
    siblings = link.location.nodes[0].parent.children if link.location.nodes[0].parent else []
    addresses = {node.attrs.get("href") for node in siblings if signature(node) == signature(link.location.nodes[0])}
    return is_positional(link.location.rule) and len(addresses) > 1


def _chain(rule: FieldRule | None) -> Iterator[FieldRule]:
    """A rule and its fallbacks."""
    while rule is not None:
        yield rule
        rule = rule.otherwise


def _texts(found: Found) -> list[str]:
    return [text for _, text in found]


def _without_intruders(scopes: list[Scope], required: list[_Column], taught: list[Scope]) -> list[Scope]:
    """Any box has a title and a link. Where records are no more than that, their build has to tell them apart."""
    if (
        not scopes
        or scopes[0].layout != "elements"
        or any(c.wanted.field.kind not in ("text", "link") for c in required)
    ):
        return scopes

    def make(scope: Scope) -> tuple[object, ...]:
        nodes = (found[0][0] if (found := column.found(scope)) else scope.nodes[0] for column in required)
        return tuple((node.tag, *node.classes[:1], node.depth - scope.nodes[0].depth) for node in nodes)

    makes = {scope: make(scope) for scope in scopes}
    usual = {makes[scope] for scope in taught if scope in makes} or {Counter(makes.values()).most_common(1)[0][0]}
    models = spread_out([scope for scope in scopes if makes[scope] in usual], 8)
    family = set.intersection(*(set(model.nodes[0].classes) for model in models)) if models else set()

    def belongs(node: Node) -> bool:
        least = 0.6 if family <= set(node.classes) else 0.85
        return any(build_overlap(node, model.nodes[0]) >= least for model in models)

    return [scope for scope in scopes if makes[scope] in usual or belongs(scope.nodes[0])]


def _strays(snapshot: Snapshot, scopes: list[Scope]) -> list[Scope]:
    strays = look_alikes(snapshot, scopes) if scopes[0].layout == "elements" else []
    return scopes_of(snapshot, strays, "page", "elements")


def _same_make(scope: Scope, models: list[Scope]) -> bool:
    return scope.layout != "elements" or any(
        resembles(scope.nodes[0], model.nodes[0], loosely=True) for model in models
    )


def _record_rule(snapshot: Snapshot, spec: SearchSpec, listing: Listing, scopes: list[Scope]) -> RecordRule | None:
    if not scopes:
        return None
    if not listing.matches and scopes == listing.scopes:
        return spec.template.records if spec.template else None
    source, layout = scopes[0].source, scopes[0].layout
    nodes = listing.matches if layout == "columns" else [scope.nodes[0] for scope in scopes]
    return record_rule(snapshot, nodes, source, layout) if nodes else None
