"""The lists and tables on a page, scored by how likely each is to be what the page is for."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from statistics import median

from scraper_agent.extract.scopes import Scope, scopes_of
from scraper_agent.induce.groups import Group, groups_of
from scraper_agent.init.discovery.few import few_of_list
from scraper_agent.init.discovery.fields import guess_fields
from scraper_agent.init.discovery.guess import FieldGuess, RecordGuess
from scraper_agent.init.discovery.kinds import is_money
from scraper_agent.page.labels import labels_of
from scraper_agent.page.node import Node
from scraper_agent.page.regions import HEADINGS, is_advert, regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.table import grid_around, is_table
from scraper_agent.page.words import node_words, plain, signature, words

SHORTLIST = 25
MOST_GUESSES = 4
SAMPLE = 30
LEAST_SCORE = 4.0
"""A list that scores less than this is taken for a menu, not data."""
CLOSE_SCORE = 2.5
"""Lists within this much of each other's score are nearly as good. It is also the penalty for a list of groups."""


def guess_lists(snapshot: Snapshot, goal: str, showing: Sequence[str]) -> list[RecordGuess]:
    found = [scopes for scopes in _candidates(snapshot) if len(scopes) > 1 and _contains_texts(scopes, showing)]
    ranked = sorted(((_layout_score(snapshot, scopes, goal), scopes) for scopes in found), key=lambda one: -one[0])
    scored = [
        (layout_score + _field_score(fields, goal), scopes)
        for layout_score, scopes in ranked[:SHORTLIST]
        if (fields := guess_fields(snapshot, scopes[:: max(1, len(scopes) // SAMPLE)]))
    ]
    scored = [(score - CLOSE_SCORE * _groups_other_records(score, scopes, scored), scopes) for score, scopes in scored]
    guesses: list[RecordGuess] = []
    for score, scopes in sorted(scored, key=lambda one: -one[0]):
        if score < LEAST_SCORE and not showing:
            break
        guess = RecordGuess(True, few_of_list(guess_fields(snapshot, scopes), goal, showing), score)
        is_new = all(guess.records != other.records for other in guesses)
        if is_new and any(field.in_every_record for field in guess.fields):
            guesses.append(guess)
        if len(guesses) == MOST_GUESSES:
            break
    return guesses


def _groups_other_records(score: float, scopes: list[Scope], rivals: list[tuple[float, list[Scope]]]) -> bool:
    """Whether each of these only groups several records of another list that scores nearly as well."""

    def size(some: list[Scope]) -> int:
        return sum(len(node.text) for scope in some for node in scope.nodes)

    return any(
        other_score > score - CLOSE_SCORE
        and len(inner) >= 1.5 * len(scopes)
        and size(inner) > 0.8 * size(scopes)
        and all(any(scope.contains(one.nodes[0]) for scope in scopes) for one in (inner[0], inner[-1]))
        for other_score, inner in rivals
    )


def _candidates(snapshot: Snapshot) -> Iterator[list[Scope]]:
    for group in groups_of(snapshot, "page"):
        if group[0].tag in ("td", "th", "meta", "body", "img", "br"):
            continue
        non_adverts = [node for node in group if len(group) > 200 or not is_advert(node)]
        yield scopes_of(snapshot, non_adverts, "page", "elements")
        if _starts_runs(group):
            yield scopes_of(snapshot, list(group), "page", "runs")
    for table in snapshot.page.nodes:
        if is_table(table) and not table.hidden and _has_records_in_columns(snapshot, table):
            yield scopes_of(snapshot, [table], "page", "columns")


def _starts_runs(group: Group) -> bool:
    """Whether each element is followed by a few siblings that belong to it, as a `dt` is by its `dd`."""
    gaps = [other.index - one.end for one, other in pairwise(group[:20]) if one.parent is other.parent]
    return group[0].tag in (*HEADINGS, "dt", "tr") and len(gaps) > 1 and all(0 < gap < 60 for gap in gaps)


def _has_records_in_columns(snapshot: Snapshot, table: Node) -> bool:
    """Whether a table compares things in columns: one row is all prices, and the others are not."""
    grid = grid_around(snapshot, table)
    if grid is None or not 2 < grid.width < 12:
        return False
    priced = [
        is_money([cell.text for cell in cells[1:] if cell]) for row, cells in grid.cells.items() if grid.is_data(row)
    ]
    return 0 < sum(priced) <= len(priced) / 2 + 0.5 and len(priced) > 1


def _contains_texts(scopes: list[Scope], showing: Sequence[str]) -> bool:
    return all(any(plain(text) in plain(node.text) for scope in scopes for node in scope.nodes) for text in showing)


def _layout_score(snapshot: Snapshot, scopes: list[Scope], goal: str) -> float:
    """A score from the layout alone. Records fill much of the page, are many and alike, and are not menus or prose."""
    regions, labels = regions_of(snapshot), labels_of(snapshot)
    sample = scopes[:: max(1, len(scopes) // SAMPLE)]
    starts = [scope.nodes[0] for scope in sample]
    sizes = [sum(map(regions.size, scope.nodes)) for scope in sample]
    share = min(1.0, median(sizes) * len(scopes) / regions.content_size)
    alike = Counter((node.tag, node.depth, *node.classes[:1]) for node in starts).most_common(1)[0][1] / len(starts)
    same_children = Counter(tuple(map(signature, node.children[:2])) for node in starts).most_common(1)[0][1] / len(
        starts
    )
    pairs = sum(_is_pair(scope, labels.marked) for scope in sample) / len(sample)
    return (
        5 * math.sqrt(share)
        + 0.6 * math.log(min(len(scopes), 60))
        + 1.5 * math.sqrt(median(sizes) / (max(sizes) + 1))
        + alike
        + same_children
        + 2 * (scopes[0].layout == "columns")
        + 2 * min(2, len(words(goal) & _context(starts[0])))
        - 2 * (len(scopes) == 2)
        - 3 * pairs
        - 6 * bool(starts[0].closest("nav", "footer"))
        - 6 * sum(map(regions.is_boilerplate, starts)) / len(starts)
        - 4 * sum(node.tag == "p" for node in starts) / len(starts)
        - 4
        * any(regions.headline and regions.headline.tag == "h1" and node.contains(regions.headline) for node in starts)
    )


def _is_pair(scope: Scope, labelled: set[Node]) -> bool:
    """Whether it is one label and its value, which is a field of the page rather than a record."""
    parts = scope.nodes if len(scope.nodes) > 1 else scope.nodes[0].children
    return len(parts) == 2 and parts[1] in labelled and len(parts[1].text) < 80


def _context(first: Node) -> frozenset[str]:
    """The words in the markup around a list, and in the heading above it."""
    around = list(islice((first, *first.ancestors()), 5))
    named = frozenset().union(*map(node_words, around))
    for part in around:
        earlier = [child for child in part.parent.children if child.index < part.index][-3:] if part.parent else []
        if headings := [n for child in earlier for n in islice(child.walk(), 8) if n.tag in (*HEADINGS, "caption")]:
            return named | words(headings[-1].text)
    return named


def _field_score(fields: tuple[FieldGuess, ...], goal: str) -> float:
    """A score from the fields. Records have several, mostly filled; arrays and gaps suggest groups of records."""
    filled = [sum(value is not None for value in one.values) / len(one.values) for one in fields]
    solid = sum(share > 0.8 and not one.many for one, share in zip(fields, filled, strict=True))
    named = words(" ".join(f"{one.name} {one.origin}" for one in fields))
    return (
        1.2 * math.log(0.2 + min(solid, 6))
        - 1.5 * (len(fields) == 1)
        + 2 * (sum(filled) / len(filled) - 1)
        - min(3.0, 1.0 * max(0, sum(one.many for one in fields) - 1))
        + 1.0 * any(one.origin for one in fields)
        + 0.7 * any(one.kind in ("number", "date", "datetime") for one in fields)
        + 1.0 * min(3, len(words(goal) & named))
    )
