"""The search on a page that is a list: the best fields for each listing, then the best listing."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from scraper_agent.extract.scopes import Scope
from scraper_agent.induce.assignment import Assignment, assign
from scraper_agent.induce.columns import Columns
from scraper_agent.induce.features import WEIGHTS, worth
from scraper_agent.induce.list_locations import list_locations
from scraper_agent.induce.listings import Listing, shortlist
from scraper_agent.induce.locations import ValueLocation
from scraper_agent.induce.rating import LocationGroup, rate
from scraper_agent.induce.search_spec import FieldSpec, SearchSpec
from scraper_agent.induce.template_builder import build_template
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import plain, signature
from scraper_agent.verify.candidate import Choice, Option, RankedTemplate
from scraper_agent.verify.checks.completeness import crowding, resembles
from scraper_agent.verify.checks.examples import is_given
from scraper_agent.verify.checks.ranking import check_field_lead, check_list_lead, check_one_record_each
from scraper_agent.verify.checks.substitutes import check_not_a_substitute
from scraper_agent.verify.profile.appearance import spread_out
from scraper_agent.verify.verdict import RECORDS, Doubt

SAMPLE = 16
"""Records in which fields are looked for. The rules that win are then run on all."""
PROPOSALS = 4
OUTRUN = 4.0
"""A listing that starts this far behind one with all its fields is not searched."""
MISSING = WEIGHTS["missing field"]
"""The score of a required field that was not found."""
MAPPED = -4.0
"""Records that show an example's value are likelier than records in which a word must stand for it."""
OUTSIDE = -3.0
"""They are also likelier than records that only stand under it."""
FLAWS = 2.0
"""The examples are records of the kind that is wanted, so records that are unlike them count double against a list."""
STRANGERS = -6.0
"""For the share of a listing that is made otherwise than the examples, and stands in another kind of box."""


@dataclass(eq=False)
class ListingAttempt:
    """A listing, with its fields assigned on a sample of its records."""

    listing: Listing
    sample: list[Scope]
    examples: dict[FieldSpec, dict[int, Any]]
    taught: Assignment
    found: Assignment
    fit: float
    """The mean score of its fields."""

    @property
    def score(self) -> float:
        return self.listing.score + self.fit

    @property
    def signals(self) -> Mapping[str, float]:
        return self.listing.signals

    @property
    def winners(self) -> dict[FieldSpec, LocationGroup]:
        return {wanted: won for wanted, won in (self.taught.winners | self.found.winners).items() if won}

    @property
    def is_whole(self) -> bool:
        """Whether every required field was found, in most of the records."""
        return self.gaps < 0.35

    @property
    def gaps(self) -> float:
        """The share of the records that lack the worst-covered required field."""
        winners = self.winners
        required = [wanted for wanted in self.examples if wanted.field.required]
        return max((winners[w].signals.get("gaps", 0.0) if w in winners else 1.0 for w in required), default=0.0)

    def option(self) -> Option:
        signals = {name: round(value, 2) for name, value in worth(self.listing.signals).items()}
        signals["its fields"] = round(self.fit, 2)
        first = self.sample[0].nodes[0]
        entries = f'entries of "{first.attrs["key"]}"' if "key" in first.attrs else "JSON documents"
        what = entries if self.sample[0].source == "data" else f"{first!r} elements"
        where = f"{len(self.listing.scopes)} {what}"
        return Option(where, self.sample[0].nodes[0].text[:120], round(self.score, 2), signals)


def propose_lists(snapshot: Snapshot, spec: SearchSpec) -> Iterator[RankedTemplate]:
    """Best first."""
    attempts = try_listings(snapshot, spec)
    for attempt in [attempt for attempt in attempts if attempt.winners][:PROPOSALS]:
        template = build_template(snapshot, spec, attempt.listing, attempt.sample, attempt.winners, attempt.examples)
        if template is None:
            continue
        rivals = [other for other in attempts if other.is_whole and not _same_records(attempt, other)]
        choice = Choice(RECORDS, attempt.option(), tuple(rival.option() for rival in rivals[:3]))
        doubts = attempt.found.doubts() + ([] if spec.examples else check_list_lead(attempt, rivals))
        doubts += check_not_a_substitute(spec.listing, attempt.listing.scopes, attempt, list(attempt.winners.values()))
        doubts += check_one_record_each(attempt) + list(_undecided(attempt.taught))
        yield RankedTemplate(
            template, attempt.score, [choice, *attempt.taught.choices(), *attempt.found.choices()], doubts
        )


def try_listings(snapshot: Snapshot, spec: SearchSpec) -> list[ListingAttempt]:
    """Best first."""
    attempts: list[ListingAttempt] = []
    for listing in shortlist(snapshot, spec):
        best = max(
            (attempt for attempt in attempts if attempt.is_whole), key=lambda attempt: attempt.score, default=None
        )
        if best is None or listing.score > best.listing.score - OUTRUN:
            attempts += filter(None, [_try(snapshot, spec, listing, give_up=best is not None)])
    for attempt in [attempt for attempt in attempts if any(_holds_several(attempt, other) for other in attempts)]:
        attempt.listing.signals["holds several"] = 1.0
    attempts.sort(key=lambda attempt: -attempt.score)
    lists = [attempt for attempt in attempts if len(attempt.listing.scopes) > 1]
    lists = [attempt for attempt in lists if attempt.gaps < 0.5 or attempt.listing.has_lead]
    if any(spec.examples or attempt.fit > attempts[0].fit - 2 for attempt in lists):
        attempts = [
            attempt
            for attempt in attempts
            if len(attempt.listing.scopes) > 1 or "list in use" in attempt.listing.signals
        ]
    return attempts


def sample_of(spec: SearchSpec, listing: Listing) -> tuple[list[Scope], dict[FieldSpec, dict[int, Any]]]:
    """The records to search, and each field's examples by their record's number among those."""
    numbers = sorted({*spread_out(range(len(listing.scopes)), SAMPLE), *listing.taught.values()})
    sample = [listing.scopes[number] for number in numbers]
    examples = {
        wanted: {
            numbers.index(record): value
            for number, record in listing.taught.items()
            if is_given(value := wanted.field.of(spec.examples[number]))
        }
        for wanted in spec.flat
    }
    return sample, examples


def _try(snapshot: Snapshot, spec: SearchSpec, listing: Listing, give_up: bool) -> ListingAttempt | None:
    """With `give_up`, None as soon as a required field has no place."""
    sample, examples = sample_of(spec, listing)
    columns = Columns(snapshot, sample)
    # An example's own text is data. It is not the label of another field, nor a word that stands for one.
    shown = {plain(value) for given in examples.values() for value in given.values() if isinstance(value, str)}
    options = {}
    for wanted, given in sorted(examples.items(), key=lambda pair: pair[0].field.kind == "text"):
        least = 0.4 if wanted.field.required and not given else 0.0
        locations = list_locations(columns, wanted, listing.scopes, given, least)
        locations = [one for one in locations if not one.rule.label or plain(one.rule.label) not in shown] or locations
        locations = [one for one in locations if not (given and _maps_any(one, shown))]
        options[wanted] = rate(snapshot, spec, wanted, sample, locations)
        if give_up and wanted.field.required and not any(given or one.score > 0 for one in options[wanted]):
            return None
    taught = assign({wanted: options[wanted] for wanted in examples if examples[wanted]}, certain=True)
    found = assign({wanted: options[wanted] for wanted in examples if not examples[wanted]})
    scores = [
        _field_score(wanted, won, bool(examples[wanted])) for wanted, won in (taught.winners | found.winners).items()
    ]
    chosen = [won.location for won in (taught.winners | found.winners).values() if won]
    if listing.matches and sample[0].layout == "runs" and not any(_reaches_on(location, sample) for location in chosen):
        return None  # runs of which only the first element is read would merely swallow the rest
    rules = [location.rule for location in chosen]
    crowded = max(_twinned(chosen, sample), crowding(snapshot, rules, sample) if len(rules) > 2 else 0.0)
    listing.signals["holds several"] = min(1.0, 2 * crowded)
    fit = sum(scores) / max(1, len(scores)) + STRANGERS * _unlike_examples(listing, sample)
    return ListingAttempt(listing, sample, examples, taught, found, fit)


def _unlike_examples(listing: Listing, sample: list[Scope]) -> float:
    def marks(scope: Scope) -> set[str]:
        node = scope.nodes[0]
        return {*node.classes, *(f"in {name}" for name in (node.parent.classes if node.parent else ()))}

    taught = [listing.scopes[number] for number in listing.taught.values()]
    shown, boxes = set().union(*map(marks, taught)), {scope.nodes[0].parent for scope in taught}
    named = (scope for scope in sample if scope.nodes[0].classes and scope.nodes[0].parent not in boxes)
    return sum(shown.isdisjoint(marks(scope)) for scope in named) / len(sample) if shown else 0.0


def _maps_any(location: ValueLocation, texts: set[str]) -> bool:
    """Whether it reads one of the texts, and maps it to something else."""
    meanings = location.rule.cut.map if location.rule.cut and location.rule.read == "text" else ()
    return any(plain(text) in texts and plain(text) != plain(meaning) for text, meaning in meanings)


def _twinned(locations: list[ValueLocation], sample: list[Scope]) -> float:
    """The share of the records whose fields all lie in one part, which has a sibling just like it."""

    def has_twin(number: int, scope: Scope) -> bool:
        nodes = [node for location in locations for node, _ in location.found[number] if scope.contains(node)]
        if len(set(nodes)) < 2 or scope.layout == "columns":
            return False
        part = next(above for above in nodes[0].ancestors() if all(map(above.contains, nodes)))
        siblings = part.parent.children if part.parent and scope.contains(part.parent) else []
        twins = (other for other in siblings if other is not part and signature(other) == signature(part))
        return any(resembles(other, part) and other.text != part.text and not other.hidden for other in twins)

    return sum(has_twin(*pair) for pair in enumerate(sample)) / len(sample)


def _reaches_on(location: ValueLocation, sample: list[Scope]) -> bool:
    return any(
        node.index >= scope.nodes[0].end
        for scope, found in zip(sample, location.found, strict=True)
        for node, _ in found
    )


def _undecided(taught: Assignment) -> Iterator[Doubt]:
    """Where the examples fit two pieces that differ in other records, as 2 does in "2 beds, 2 baths"."""
    for wanted, won in taught.winners.items():
        cut = won.location.rule.cut if won else None
        if won and (won.location.rule.read == "exists" or (cut and (cut.regex or cut.map))):
            taken = {other.key for other in taught.winners.values() if other and other.score > won.score + 1}
            rivals = (option for option in taught.options[wanted] if option.key not in taken and _differ(won, option))
            if rival := next(rivals, None):
                lead = won.score - rival.score
                yield from filter(None, [check_field_lead(wanted.field, won, rival, lead, is_figure=wanted.is_figure)])


def _differ(one: LocationGroup, other: LocationGroup) -> bool:
    is_by_presence = one.location.rule.read == other.location.rule.read == "exists"
    return any(
        (is_by_presence or (mine and theirs)) and mine != theirs
        for mine, theirs in zip(one.key, other.key, strict=True)
    )


def _field_score(wanted: FieldSpec, won: LocationGroup | None, taught: bool) -> float:
    if won is None:
        return 3 * MISSING if taught else MISSING if wanted.field.required else 0.0
    if taught:  # the examples vouch for the field, so what is left to judge is whether the other records have it
        added, rule = worth(won.signals), won.location.rule
        flaws = sum(added.get(name, 0.0) for name in ("gaps", "uneven", "mixed labels", "unreadable", "cut"))
        return 4.0 + FLAWS * flaws + MAPPED * bool(rule.cut and rule.cut.map) + OUTSIDE * rule.heading
    return won.score


def _holds_several(attempt: ListingAttempt, other: ListingAttempt) -> bool:
    """Whether a listing's records are groups of another's, so that it would read only the first of each."""
    headings = sum(won.location.rule.heading for won in other.winners.values())
    if (
        other.gaps > 0.15
        or 2 * headings >= len(other.winners)
        or other.fit < attempt.fit - 2.5
        or other.sample[0].source != attempt.sample[0].source
    ):
        return False
    if len(other.listing.scopes) <= len(attempt.listing.scopes):
        return False
    starts = [scope.nodes[0] for scope in other.listing.scopes[:400]]
    counts = [sum(map(scope.contains, starts)) for scope in attempt.listing.scopes[:20]]
    return 3 * sum(count > 1 for count in counts) >= len(counts)


def _same_records(one: ListingAttempt, other: ListingAttempt) -> bool:
    """Whether two listings are the same list, drawn wider or narrower, or stated again in JSON."""
    mine, theirs = one.listing.scopes, other.listing.scopes
    if mine[0].source == theirs[0].source:
        few, many = sorted((mine, theirs), key=len)
        starts = [scope.nodes[0] for scope in spread_out(few, 8)]
        shared = [any(s.contains(node) or node.contains(s.nodes[0]) for s in many) for node in starts]
        if sum(shared) > 0.5 * len(shared):
            return True
    both = [
        (set(won.location.key), set(other.winners[w].location.key))
        for w, won in one.winners.items()
        if w in other.winners
    ]
    return bool(both) and all(len(a & b) > 0.7 * max(len(a), len(b)) for a, b in both)
