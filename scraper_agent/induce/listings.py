"""Finding the sets of elements that could be a list's records, and scoring them before their fields are known."""

from __future__ import annotations

import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice, pairwise
from statistics import median

from scraper_agent.extract.scopes import Scope, record_scopes, scopes_of
from scraper_agent.induce.examples import hits
from scraper_agent.induce.features import Signals, worth
from scraper_agent.induce.groups import Group, groups_of
from scraper_agent.induce.search_spec import SearchSpec
from scraper_agent.induce.selector_parts import selector_parts
from scraper_agent.induce.signals.naming import overlap
from scraper_agent.page.node import Node
from scraper_agent.page.regions import ADVERT_WORDS, HEADINGS, regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.table import grid_around, is_table
from scraper_agent.page.words import is_state, node_words, plain, signature, words
from scraper_agent.verify.checks.completeness import is_aside_row, resembles
from scraper_agent.verify.checks.examples import is_given
from scraper_agent.verify.checks.leads import boxes_before, lead_of
from scraper_agent.verify.profile.appearance import spread_out
from scraper_agent.verify.profile.context import is_ancillary
from scraper_agent.verify.profile.model import ListProfile

SHORTLIST = 14


@dataclass(eq=False)
class Listing:
    """A set of elements that could be the list's records, with the signals for and against it."""

    matches: Group
    """What the record rule has to find."""
    scopes: list[Scope]
    signals: Signals = field(default_factory=dict)
    taught: dict[int, int] = field(default_factory=dict)
    """For each example's number, the number of its record."""
    promise: float = 0.0
    has_lead: bool = False
    """Whether the first record is an example that stands before the rest, in markup of its own."""

    @property
    def score(self) -> float:
        return sum(worth(self.signals).values())


def shortlist(snapshot: Snapshot, spec: SearchSpec) -> list[Listing]:
    """The listings that are worth searching for fields, most promising first."""
    listings = list(_listings(snapshot, spec))
    if spec.examples:
        listings = _holding_examples(snapshot, spec, listings)
    needs_link = any(wanted.field.kind == "link" and wanted.field.required for wanted in spec.wanted)
    for listing in listings:
        listing.signals = _signals(snapshot, spec, listing)
        listing.promise += listing.score + _regularity(snapshot, listing, needs_link)
    chosen: dict[tuple[object, ...], Listing] = {}
    for listing in sorted(listings, key=lambda listing: -listing.promise):
        content = _content(listing)
        if content not in chosen or _is_better_wrapper(listing, chosen[content]):
            if content not in chosen and len(chosen) == SHORTLIST:
                break
            chosen[content] = listing
    return [_without_asides(snapshot, spec, listing) for listing in (*_in_use(snapshot, spec), *chosen.values())]


def describe(snapshot: Snapshot, scopes: list[Scope]) -> ListProfile:
    sample = spread_out(scopes, 12)
    size = sum(_size(snapshot, scope) for scope in sample) / len(sample)
    first, regions = sample[0].nodes[0], regions_of(snapshot)
    drawn = sample[0].source == "page"
    aside = sum(regions.is_boilerplate(s.nodes[0]) if drawn else is_ancillary(s.nodes[0]) for s in sample) / len(sample)
    return ListProfile.model_construct(
        count=len(scopes),
        words=tuple(sorted(frozenset().union(*map(node_words, (first, *islice(first.ancestors(), 3)))))),
        share=min(1.0, size * len(scopes) / regions.content_size),
        size=size,
        aside=aside > 0.5,
        title=_title(first) if drawn else "",
    )


def _listings(snapshot: Snapshot, spec: SearchSpec) -> Iterator[Listing]:
    rule = spec.template.records if spec.template else None
    hidden = spec.hidden or regions_of(snapshot).is_hidden_until_scripted or bool(rule and rule.hidden)
    seen: set[Group] = set()
    for group in groups_of(snapshot, "page", hidden):
        if spec.hidden and not any(node.hidden for node in group):
            continue
        scopes = scopes_of(snapshot, list(group), "page", "elements")
        group = tuple(scope.nodes[0] for scope in scopes)
        if _is_container(group):
            continue
        if (group and group not in seen and group[0].tag not in ("td", "th", "meta", "body")) or _is_layout_cell(group):
            seen.add(group)
            if not _is_every_other(group):
                yield Listing(group, scopes)
            if _has_gaps(group):
                yield Listing(group, scopes_of(snapshot, list(group), "page", "runs"))
    for table in filter(is_table, snapshot.page.nodes):
        grid = grid_around(snapshot, table)
        if grid and 2 < grid.width < 30 and 1 < len(grid.cells) < 80 and table.hidden == spec.hidden:
            yield from (
                Listing((table,), found) for found in [scopes_of(snapshot, [table], "page", "columns")] if found
            )
    for group in groups_of(snapshot, "data") if not spec.hidden else ():
        if group[0].children and group[0].children[0].tag == "item":
            yield Listing(group, scopes_of(snapshot, list(group), "data", "elements"))


def _without_asides(snapshot: Snapshot, spec: SearchSpec, listing: Listing) -> Listing:
    """Leaves out adverts, totals and side lists, unless they are the list itself or the user wants them."""
    scopes = listing.scopes
    if scopes[0].source != "page" or scopes[0].layout == "columns":
        return listing
    taught = {example: scopes[record] for example, record in listing.taught.items()}
    tests: list[Callable[[Node], bool]] = [partial(is_aside_row, snapshot), regions_of(snapshot).is_boilerplate]
    for is_aside in tests[1:] if spec.goal & ADVERT_WORDS else tests:
        asides = {scope for scope in scopes if is_aside(scope.nodes[0])} - set(scopes[: listing.has_lead])
        if len(asides) < 0.8 * len(scopes) and asides.isdisjoint(taught.values()):
            scopes = [scope for scope in scopes if scope not in asides]
    if len(scopes) in (1, len(listing.scopes)):
        return listing
    kept = Listing(tuple(scope.nodes[0] for scope in scopes), scopes, has_lead=listing.has_lead)
    kept.taught = {example: scopes.index(scope) for example, scope in taught.items()}
    kept.signals = _signals(snapshot, spec, kept)
    return kept


def _is_container(group: Group) -> bool:
    """Whether these are the parts of one table or list. They hold one row today, and would hide the next."""
    is_one = len(group) == 1 and group[0].tag in ("table", "tbody", "ul", "ol")
    return is_one or any(node.tag in ("thead", "tfoot") for node in group[:1] + group[-1:])


def _is_layout_cell(group: Group) -> bool:
    """Whether table cells are cards in a grid, rather than the fields of a row."""
    return (
        len(group) > 2
        and group[0].tag == "td"
        and all(len(node.children) > 0 and len(node.lines()) > 1 for node in group[:4])
    )


def _is_every_other(group: Group) -> bool:
    """Whether rows alternate with rows just like them, so that taking these alone would lose half of a table."""
    first, second = group[0], group[-1]
    if len(group) < 2 or first.tag != "tr" or first.parent is None or first.parent is not second.parent:
        return False
    between = [row for row in first.parent.children[:12] if first.index < row.index < group[1].index]
    if (
        first.classes
        and between
        and first.classes[:1] != between[0].classes[:1]
        and not any(map(is_state, between[0].classes + first.classes))
    ):
        return False
    return len(between) == 1 and (resembles(between[0], first) or len(between[0].children) == len(first.children) > 1)


def _has_gaps(group: Group) -> bool:
    """Whether nearly every member is followed by siblings that are not members, as a `dt` is by its `dd`."""
    pairs = [(one, other) for one, other in pairwise(group[:20]) if one.parent is other.parent]
    filled = [0 < other.index - one.end < 200 for one, other in pairs]
    return bool(pairs) and sum(filled) > 0.7 * len(pairs)


def _in_use(snapshot: Snapshot, spec: SearchSpec) -> Iterator[Listing]:
    rule = spec.template.records if spec.template and not spec.hidden else None
    scopes = record_scopes(snapshot, rule) if rule else []
    # The rule may now also match what holds a record, or the row of a layout table that holds them all.
    if scopes and not any(outer.nodes[0].contains(inner.nodes[0]) for outer, inner in pairwise(scopes)):
        listing = Listing((), scopes)
        listing.signals = _signals(snapshot, spec, listing) | {"list in use": spec.incumbent_weight}
        yield listing


def _holding_examples(snapshot: Snapshot, spec: SearchSpec, listings: list[Listing]) -> list[Listing]:
    fields = [wanted.field for wanted in spec.flat if wanted.field.kind != "boolean"]
    found = {
        source: [
            [hits(snapshot, source, field, field.of(example)) for field in fields if is_given(field.of(example))]
            for example in spec.examples
        ]
        for source in {"page", *(listing.scopes[0].source for listing in listings)}
    }
    listings += [] if spec.hidden else list(_led_by_example(snapshot, listings, found["page"]))
    listings += _alone(snapshot, found["page"]) if len(spec.examples) == 1 and not spec.hidden else []
    for listing in listings:
        parts = sorted((node.index, node.end, n) for n, scope in enumerate(listing.scopes) for node in scope.nodes)
        for number, by_field in enumerate(found[listing.scopes[0].source]):
            votes = Counter(record for nodes in by_field for record in sorted(_records_with(parts, nodes)))
            free = [(count, -record) for record, count in votes.items() if record not in listing.taught.values()]
            if not free:
                break
            count, record = max(free)
            listing.taught[number] = -record
            # One value may stand outside the record, in the heading of its group.
            listing.promise += 20 * min(1, count / max(1, len(by_field) - (len(by_field) > 2))) / len(spec.examples)
    return [listing for listing in listings if len(listing.taught) == len(spec.examples)]


def _led_by_example(snapshot: Snapshot, listings: list[Listing], found: list[list[list[Node]]]) -> Iterator[Listing]:
    """Each listing again, with the box before it, if that holds an example which the listing lacks."""

    def holds(boxes: Sequence[Node], by_field: list[list[Node]]) -> bool:
        return bool(by_field) and all(any(box.contains(node) for node in nodes for box in boxes) for nodes in by_field)

    shown = [[nodes for nodes in by_field if nodes] for by_field in found]
    for listing in (listing for listing in listings if len(listing.scopes) > 1):
        for box in boxes_before(snapshot, listing.scopes):
            inside = [one for one in shown if holds([box], one) and not holds(listing.matches, one)]
            others = [one for one in shown if one not in inside]
            # Other examples show which list it leads. Without them, the markup has to.
            if len(inside) == 1 and (
                all(holds(listing.matches, one) for one in others)
                if others
                else lead_of(snapshot, listing.scopes) is box
            ):
                scopes = [Scope((box,)), *listing.scopes]
                yield Listing((box, *listing.matches), scopes, promise=-1.0, has_lead=True)


def _records_with(parts: list[tuple[int, int, int]], nodes: list[Node]) -> set[int]:
    places = ((node, bisect_right(parts, node.index, key=lambda part: part[0]) - 1) for node in nodes)
    return {parts[place][2] for node, place in places if place >= 0 and node.index < parts[place][1]}


def _alone(snapshot: Snapshot, found: list[list[list[Node]]]) -> Iterator[Listing]:
    """For a list that has one record today: the smallest element that holds all of the example."""
    by_field = [[node for node in nodes if not node.hidden] for nodes in found[0]]
    for start in by_field[0][:3] if by_field and all(by_field) else ():
        holders = (node for node in start.ancestors() if all(any(map(node.contains, nodes)) for nodes in by_field))
        if (holder := next(holders, None)) and (scopes := scopes_of(snapshot, [holder], "page", "elements")):
            yield Listing((holder,), scopes, promise=-1.0)


def _signals(snapshot: Snapshot, spec: SearchSpec, listing: Listing) -> Signals:
    new, old = describe(snapshot, listing.scopes), spec.listing
    starts = [scope.nodes[0] for scope in spread_out(listing.scopes, 20)]
    stated = listing.scopes[0].source == "data"
    beside_page = stated and regions_of(snapshot).content_size > 100  # and not all that the address gives
    signals = {
        "a list": 1.0,
        "list in JSON": float(beside_page),
        "share of page": math.sqrt(new.share) * (0.5 if beside_page else 1.0),
        "records": (math.log(min(new.count, 200)) if new.count > 1 else -4.0) / 7,
        "list aside": float(new.aside and not (old and old.aside)),
        "goal": min(1.0, len(spec.goal & (words(new.title) | frozenset(new.words))) / 2),
        "mixed makes": _mixture(starts),
    }
    if old is not None:
        signals |= {
            "smaller share": max(0.0, math.log((old.share + 0.01) / (new.share + 0.01))),
            "other record size": min(3.0, abs(math.log((old.size + 10) / (new.size + 10)))),
            "same list words": overlap(old.words, new.words),
            "same list title": float(bool(old.title) and plain(old.title) == plain(new.title)),
        }
    return signals


def _mixture(starts: list[Node]) -> float:
    """The share of the records that differ from the commonest in their tag, their depth or their children."""
    makes = Counter((node.tag, node.depth, *map(_make, (node, *node.children[:1]))) for node in starts)
    return 1 - makes.most_common(1)[0][1] / len(starts)


def _make(node: Node) -> tuple[str, ...]:
    return node.tag, *[re.sub(r"\d+", "", name) for name in node.classes if not is_state(name)][:1]


def _regularity(snapshot: Snapshot, listing: Listing, needs_link: bool) -> float:
    """Only for the shortlist: records are of like size and build, and hold more than one thing."""
    sample = spread_out(listing.scopes, 10)
    sizes = [_size(snapshot, scope) for scope in sample]
    even = median(sizes) / (max(sizes) + 1)
    alike = Counter(signature(scope.nodes[0]) for scope in sample).most_common(1)[0][1] / len(sample)
    parts = [[part for node in scope.nodes for part in islice(node.walk(), 150)] for scope in sample[:4]]
    linked = sample[0].source == "data" or any(
        "href" in part.attrs or part.tag == "img" for one in parts for part in one
    )
    return (
        2 * math.sqrt(even)
        + alike
        + (max(map(len, parts)) > 2)
        - 6 * (needs_link and not linked)
        - 4 * (not sum(sizes))
    )


def _size(snapshot: Snapshot, scope: Scope) -> int:
    size = regions_of(snapshot).size
    if scope.source == "data":
        return min(300, sum(len(node.own_text) for node in islice(scope.nodes[0].walk(), 20)))
    return sum(len(node.text) if node.hidden else size(node) for node in scope.nodes)


def _content(listing: Listing) -> tuple[object, ...]:
    """Equal for a set of records and for the set of their wrappers."""
    sample = [node for scope in spread_out(listing.scopes, 6) for node in scope.nodes]
    media = sum(part.tag in ("a", "img") for node in sample for part in islice(node.walk(), 300))
    return len(listing.scopes), media, *(node.text for node in sample)


def _is_better_wrapper(one: Listing, other: Listing) -> bool:
    def fragility(listing: Listing) -> tuple[bool, float, int]:
        node = listing.matches[0]
        return node.tag != "tr", round(selector_parts(node)[0][0]), node.depth

    return fragility(one) < fragility(other)


def _title(first: Node) -> str:
    for part in islice((first, *first.ancestors()), 5):
        earlier = [child for child in part.parent.children[:6] if child.index < part.index] if part.parent else []
        headings = [n for child in earlier for n in islice(child.walk(), 8) if n.tag in (*HEADINGS, "caption")]
        if headings:
            return headings[-1].text[:80]
    return ""
