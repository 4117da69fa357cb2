"""The search on a page that is a list: the best fields for each listing, then the best listing."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from scraper_agent.extract.scopes import Scope
from scraper_agent.induce.assignment import Assignment, assign
from scraper_agent.induce.columns import Columns
from scraper_agent.induce.examples import CLOSE, fit, is_given
from scraper_agent.induce.listings import Listing, shortlist
from scraper_agent.induce.locations import Spot
from scraper_agent.induce.proposal import Proposal
from scraper_agent.induce.rating import Rated, rate
from scraper_agent.induce.search_spec import Brief, Wanted
from scraper_agent.induce.template_builder import settle
from scraper_agent.induce.weights import LIST_FLOOR, LIST_LEAD, worth
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import signature
from scraper_agent.verify.candidate import Choice, Option
from scraper_agent.verify.checks.completeness import crowding, resembles
from scraper_agent.verify.checks.substitutes import why_a_substitute
from scraper_agent.verify.profile.appearance import spread_out

SAMPLE = 16
"""Records in which fields are looked for. The rules that win are then run on all."""
PROPOSALS = 4
OUTRUN = 4.0
"""A listing that starts this far behind one with all its fields is not searched."""
MISSING = -6.0
"""The score of a required field that was not found."""


@dataclass(eq=False)
class Trial:
    """A listing, with its fields assigned on a sample of its records."""

    listing: Listing
    sample: list[Scope]
    examples: dict[Wanted, dict[int, Any]]
    taught: Assignment
    found: Assignment
    fit: float
    """The mean score of its fields."""

    @property
    def score(self) -> float:
        return self.listing.score + self.fit

    @property
    def winners(self) -> dict[Wanted, Rated]:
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
        signals = {name: round(value, 2) for name, value in worth(self.listing.signals, in_list=True).items()}
        signals["its fields"] = round(self.fit, 2)
        first = self.sample[0].nodes[0]
        what = f'entries of "{first.attrs["key"]}"' if self.sample[0].source == "data" else f"{first!r} elements"
        where = f"{len(self.listing.scopes)} {what}"
        return Option(where, self.sample[0].nodes[0].text[:120], round(self.score, 2), signals)


def propose_lists(snapshot: Snapshot, brief: Brief) -> Iterator[Proposal]:
    """Best first."""
    trials = try_listings(snapshot, brief)
    for trial in [trial for trial in trials if trial.winners][:PROPOSALS]:
        template = settle(snapshot, brief, trial.listing, trial.sample, trial.winners, trial.examples)
        if template is None:
            continue
        rivals = [other for other in trials if other.is_whole and not _same_records(trial, other)]
        choice = Choice("the records", trial.option(), tuple(rival.option() for rival in rivals[:3]))
        doubts = trial.found.doubts() + ([] if brief.examples else _doubts(trial, rivals))
        doubts += filter(None, [why_a_substitute(brief, trial.listing, trial.winners)])
        if trial.listing.signals.get("holds several", 0.0) > 0.6:
            doubts.append(f"each of the {trial.option().where} seems to hold several records")
        yield Proposal(template, trial.score, [choice, *trial.taught.choices(), *trial.found.choices()], doubts)


def try_listings(snapshot: Snapshot, brief: Brief) -> list[Trial]:
    """Best first."""
    trials: list[Trial] = []
    for listing in shortlist(snapshot, brief):
        best = max((trial for trial in trials if trial.is_whole), key=lambda trial: trial.score, default=None)
        if best is None or listing.score > best.listing.score - OUTRUN:
            trials += filter(None, [_try(snapshot, brief, listing, give_up=best is not None)])
    for trial in [trial for trial in trials if any(_holds_several(trial, other) for other in trials)]:
        trial.listing.signals["holds several"] = 1.0
    trials.sort(key=lambda trial: -trial.score)
    lists = [trial for trial in trials if len(trial.listing.scopes) > 1]
    if any(trial.gaps < 0.5 and (brief.examples or trial.fit > trials[0].fit - 2) for trial in lists):
        trials = [trial for trial in trials if len(trial.listing.scopes) > 1 or "list in use" in trial.listing.signals]
    return trials


def _try(snapshot: Snapshot, brief: Brief, listing: Listing, give_up: bool) -> Trial | None:
    """With `give_up`, None as soon as a required field has no place."""
    numbers = sorted({*spread_out(range(len(listing.scopes)), SAMPLE), *listing.taught.values()})
    sample = [listing.scopes[number] for number in numbers]
    columns = Columns(snapshot, sample)
    examples = {
        wanted: {
            numbers.index(record): value
            for number, record in listing.taught.items()
            if is_given(value := wanted.field.of(brief.examples[number]))
        }
        for wanted in brief.flat
    }
    options = {}
    for wanted, given in sorted(examples.items(), key=lambda pair: pair[0].field.kind == "text"):
        spots = columns.spots(wanted, 0.4 if wanted.field.required and not given else 0.0, given)
        options[wanted] = rate(
            snapshot, brief, wanted, sample, _agreeing(snapshot, wanted, spots, given) if given else spots
        )
        if give_up and wanted.field.required and not any(given or one.score > 0 for one in options[wanted]):
            return None
    taught = assign({wanted: options[wanted] for wanted in examples if examples[wanted]}, certain=True)
    found = assign({wanted: options[wanted] for wanted in examples if not examples[wanted]})
    scores = [
        _field_score(wanted, won, bool(examples[wanted])) for wanted, won in (taught.winners | found.winners).items()
    ]
    chosen = [won.spot for won in (taught.winners | found.winners).values() if won]
    if listing.matches and sample[0].layout == "runs" and not any(_reaches_on(spot, sample) for spot in chosen):
        return None  # runs of which only the first element is read would merely swallow the rest
    rules = [spot.rule for spot in chosen]
    crowded = max(_twinned(chosen, sample), crowding(snapshot, rules, sample) if len(rules) > 2 else 0.0)
    listing.signals["holds several"] = min(1.0, 2 * crowded)
    return Trial(listing, sample, examples, taught, found, sum(scores) / max(1, len(scores)))


def _twinned(spots: list[Spot], sample: list[Scope]) -> float:
    """The share of the records whose fields all lie in one part, which has a sibling just like it."""

    def has_twin(number: int, scope: Scope) -> bool:
        nodes = [node for spot in spots for node, _ in spot.found[number] if scope.contains(node)]
        if len(set(nodes)) < 2 or scope.layout == "columns":
            return False
        part = next(above for above in nodes[0].ancestors() if all(map(above.contains, nodes)))
        siblings = part.parent.children if part.parent and scope.contains(part.parent) else []
        twins = (other for other in siblings if other is not part and signature(other) == signature(part))
        return any(resembles(other, part) and other.text != part.text and not other.hidden for other in twins)

    return sum(has_twin(*pair) for pair in enumerate(sample)) / len(sample)


def _reaches_on(spot: Spot, sample: list[Scope]) -> bool:
    return any(
        node.index >= scope.nodes[0].end for scope, found in zip(sample, spot.found, strict=True) for node, _ in found
    )


def _agreeing(snapshot: Snapshot, wanted: Wanted, spots: Iterator[Spot], given: dict[int, Any]) -> list[Spot]:
    """The spots that match the most examples and contradict none. One in an odd row may be left to mend."""
    graded = []
    for spot in spots:
        grades = [fit(snapshot, wanted.field, spot.found[number], value) for number, value in given.items()]
        if all(grade >= CLOSE or not spot.found[number] for grade, number in zip(grades, given, strict=True)):
            graded.append((sum(grades), spot))
    best = max((grade for grade, _ in graded), default=0)
    return [spot for grade, spot in graded if grade == best > 0]


def _field_score(wanted: Wanted, won: Rated | None, taught: bool) -> float:
    if won is None:
        return 3 * MISSING if taught else MISSING if wanted.field.required else 0.0
    if taught:  # the examples vouch for the field, so what is left to judge is whether the other records have it
        added = worth(won.signals, in_list=True)
        return 4.0 + sum(
            added.get(name, 0.0) for name in ("gaps", "uneven", "mixed labels", "unreadable", "cut", "from a heading")
        )
    return won.score


def _holds_several(trial: Trial, other: Trial) -> bool:
    """Whether a listing's records are groups of another's, so that it would read only the first of each."""
    headings = sum(won.spot.rule.heading for won in other.winners.values())
    if (
        other.gaps > 0.15
        or 2 * headings >= len(other.winners)
        or other.fit < trial.fit - 2.5
        or other.sample[0].source != trial.sample[0].source
    ):
        return False
    if len(other.listing.scopes) <= len(trial.listing.scopes):
        return False
    starts = [scope.nodes[0] for scope in other.listing.scopes[:400]]
    counts = [sum(map(scope.contains, starts)) for scope in trial.listing.scopes[:20]]
    return 3 * sum(count > 1 for count in counts) >= len(counts)


def _same_records(one: Trial, other: Trial) -> bool:
    """Whether two listings are the same list, drawn wider or narrower, or stated again in JSON."""
    mine, theirs = one.listing.scopes, other.listing.scopes
    if mine[0].source == theirs[0].source:
        few, many = sorted((mine, theirs), key=len)
        starts = [scope.nodes[0] for scope in spread_out(few, 8)]
        shared = [any(s.contains(node) or node.contains(s.nodes[0]) for s in many) for node in starts]
        if sum(shared) > 0.5 * len(shared):
            return True
    both = [(set(won.spot.key), set(other.winners[w].spot.key)) for w, won in one.winners.items() if w in other.winners]
    return bool(both) and all(len(a & b) > 0.7 * max(len(a), len(b)) for a, b in both)


def _doubts(trial: Trial, rivals: list[Trial]) -> list[str]:
    mine = trial.option()
    if trial.score < LIST_FLOOR or trial.listing.signals.get("list aside"):
        return [f"little says that the {mine.where} are the records, and not some other list"]
    rivals = [rival for rival in rivals if not rival.listing.signals.get("list aside") or rival.score > trial.score]
    if rivals and trial.score - rivals[0].score < LIST_LEAD:
        return [f"the records could be the {mine.where} or the {rivals[0].option().where}"]
    return []
