"""Finding the elements that a list's records have in common, as possible locations for a field."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from typing import Any

from scraper_agent.extract.cuts import cut_texts
from scraper_agent.extract.fields import found_texts, is_excluded, matches, read_texts
from scraper_agent.extract.locate import is_shown
from scraper_agent.extract.records import is_numeric
from scraper_agent.extract.scopes import Scope, row_title
from scraper_agent.induce.cuts import cuts_giving, likely_cuts
from scraper_agent.induce.locations import ValueLocation, could_hold, has_words_inside, reads_for
from scraper_agent.induce.search_spec import FieldSpec
from scraper_agent.induce.selector_parts import MEANING, POSITION, ROLE, TAG, escaped, position, quoted, selector_parts
from scraper_agent.page.currencies import SIGNS
from scraper_agent.page.labels import DIVIDER, labels_of
from scraper_agent.page.node import NON_CONTENT_TAGS, Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.table import grid_around, is_cell
from scraper_agent.plan import Cut, FieldRule
from scraper_agent.target.shape import Field
from scraper_agent.verify.profile.appearance import Found
from scraper_agent.verify.profile.context import short_label

Anchor = tuple[tuple[str, Any], ...]
"""The part of a rule that moves its scope."""
ColumnKey = tuple[Anchor, str]
GUESSED_LABEL = 100.0
"""The price of a rule that goes by an unmarked label, until the label is seen to recur."""
UNIT = re.compile(rf"[^\W\d]{{3,}}|[{SIGNS}%]|(?:(?<=\d)|(?<=\d ))[^\W\d]{{2}}\b")
COUNTED = re.compile(r":nth-(?:last-)?of-type\(\d+\)$")
FOLDER = re.compile(r"((?:^|/)[^\W\d]+/|[?&][^\W\d]+=)[^/?&]+/?$")
"""What comes before the last part of an address, such as `/tag/` or `?topic=`."""
MAX_NODES = 250
"""Elements looked at in each record."""


@dataclass
class Column:
    """The elements that play the same part in each record, and the selectors that find them."""

    nodes: tuple[tuple[Node, ...], ...]
    """For each record."""
    finders: list[tuple[float, ColumnKey, int]]
    """The price, key and index of each rule that finds them, cheapest first."""

    @property
    def first(self) -> Node:
        return next(node for nodes in self.nodes for node in nodes)

    def rules(self, read: str, cut: Cut | None, most: int = 5) -> list[FieldRule]:
        found = [node for nodes in self.nodes for node in nodes]
        hidden, struck = not all(map(is_shown, found)), found[0].struck
        common = {"read": read, "cut": cut, "hidden": hidden, "struck": struck}
        return [
            FieldRule.model_validate({**dict(anchor), "selector": selector, "index": index, **common})
            for _, (anchor, selector), index in self.finders[:most]
        ]

    def location(self, read: str, cut: Cut | None, found: list[Found]) -> ValueLocation:
        return ValueLocation(self.rules(read, cut, 1)[0], found, self.finders[0][0], partial(self.rules, read, cut))


class Columns:
    """All the columns of a set of records."""

    def __init__(self, snapshot: Snapshot, scopes: list[Scope]) -> None:
        self.snapshot, self.scopes = snapshot, scopes
        self._prices: dict[ColumnKey, float] = {}
        self._found: dict[ColumnKey, dict[int, list[Node]]] = defaultdict(lambda: defaultdict(list))
        for number, scope in enumerate(scopes):
            for node, column_key, price in _finders(snapshot, scope):
                self._found[column_key][number].append(node)
                self._prices[column_key] = price
        for column_key in [column_key for column_key in self._found if self._prices[column_key] >= GUESSED_LABEL]:
            # A short text before a value is its label only if it recurs.
            if len(self._found[column_key]) < max(3, 0.6 * len(scopes)):
                del self._found[column_key]
            self._prices[column_key] -= GUESSED_LABEL - TAG
        for column_key, price in _heading_finders(scopes):
            rule = FieldRule(selector=column_key[1], heading=True)
            found = {number: matches(snapshot, rule, scope) for number, scope in enumerate(scopes)}
            titles = {node for nodes in found.values() for node in nodes}
            if not any(scope.contains(node) or node.contains(scope.nodes[0]) for node in titles for scope in scopes):
                self._found[column_key], self._prices[column_key] = (
                    {number: nodes for number, nodes in found.items() if nodes},
                    price,
                )
        self._columns: dict[bool, list[Column]] = {}
        self._locations: dict[tuple[object, ...], list[ValueLocation]] = {}

    def locations(self, wanted: FieldSpec, least: float, examples: dict[int, Any]) -> Iterator[ValueLocation]:
        """Locations in at least that share of the records. `examples` are the field's values, by record number."""
        field, old = wanted.field, wanted.rule
        thorough = bool(examples) or bool(old and old.read.startswith("@"))
        for column in self.of_kind(field.many):
            filled = [nodes for nodes in column.nodes if nodes and (nodes[0].content or not is_cell(nodes[0]))]
            if not filled or (len(filled) < least * len(self.scopes) and field.kind != "boolean"):
                continue
            reads = dict.fromkeys(
                read for nodes in (filled[0], filled[-1]) for read in reads_for(field, nodes[0], thorough)
            )
            for read in reads:
                if read == "own" and any(has_words_inside(nodes[0]) for nodes in filled):
                    continue
                key = (id(column), field.kind, read, field.name if examples else None)
                if key not in self._locations:
                    self._locations[key] = list(self._read(column, wanted, read, examples))
                yield from self._locations[key]
            by_presence = old.read == "exists" if old else len(filled) < len(self.scopes)
            if field.kind == "boolean" and by_presence:
                found = column.location("exists", None, [[(node, "true") for node in nodes] for nodes in column.nodes])
                yield from [found] if old or not self._only_counts(column, found.rule) else []

    def _only_counts(self, column: Column, rule: FieldRule) -> bool:
        """Whether a record lacks the nth element whenever it lacks any before it, so that its presence says nothing."""
        if not (rule.sibling or rule.index or COUNTED.search(rule.selector)):
            return False
        texts = {nodes[0].text for nodes in column.nodes if nodes}
        shorter = (scope for scope, nodes in zip(self.scopes, column.nodes, strict=True) if not nodes)
        return any(text in node.text for scope in shorter for node in scope.nodes for text in texts)

    def _read(self, column: Column, wanted: FieldSpec, read: str, examples: dict[int, Any]) -> Iterator[ValueLocation]:
        field = wanted.field
        probes = [(column.nodes[number], value) for number, value in examples.items()]
        probes = probes or [(nodes, None) for nodes in column.nodes if nodes and read_texts(nodes[0], read)][:8]
        texts = ((" ".join(read_texts(nodes[0], read)), value) for nodes, value in probes if nodes)
        if not any(could_hold(field, text, value) for text, value in texts):
            return
        raw = [[(node, read_texts(node, read, is_numeric(field))) for node in nodes] for nodes in column.nodes]
        firsts = [texts[0] for pairs in raw for _, texts in pairs if texts]
        if not firsts:
            return
        cuts: list[Cut | None] = [None]
        if read == "lines" and not field.many:
            cuts = [Cut(piece=piece) for piece in range(min(4, max(len(t) for pairs in raw for _, t in pairs)))]
        elif field.kind != "link" and read != "image" and (read != "@href" or examples):
            cuts += likely_cuts(firsts, field.many)
            for number, value in islice(examples.items(), 0 if field.many else 2):
                cuts += [cut for _, texts in raw[number] for text in texts for cut in cuts_giving(text, str(value))]
        if (is_numeric(field) or field.kind == "boolean") and read in ("text", "own") and not field.many:
            yield from self._by_unit(column, read, firsts, field)
        if read == "text" and not field.many:
            fixed, labelled = self._fixed_text(column), list(filter(None, map(short_label, firsts)))
            strays = list(set(labelled)) if len(set(labelled)) == 1 and len(labelled) < len(firsts) else []
            for excluded in [fixed] if fixed else strays:
                rules = [rule.model_copy(update={"excluding": excluded}) for rule in column.rules(read, None)]
                kept = [[(n, t) for n, texts in pairs for t in texts if not is_excluded(t, excluded)] for pairs in raw]
                yield ValueLocation(rules[0], kept, column.finders[0][0] + (not fixed), partial(list, rules))
            if fixed:
                return
        for cut in dict.fromkeys(cuts):
            found = [
                [(n, piece) for n, texts in pairs if texts for piece in cut_texts(texts, cut, field.many)]
                for pairs in raw
            ]
            if any(found) and (cut is None or field.many or _is_general(cut, firsts)):
                yield column.location(read, cut, found)

    def _fixed_text(self, column: Column) -> str | None:
        """A text that every record has, and that the column gives only for those that lack its real value."""
        texts = {nodes[0].text for nodes in column.nodes if nodes and nodes[0].text}
        return min(texts & self._common_texts, default=None) if len(texts) > 1 and len(self.scopes) > 2 else None

    @cached_property
    def _common_texts(self) -> set[str]:
        shown = ({part.text for node in scope.nodes for part in _parts(node) if part.own_text} for scope in self.scopes)
        return set.intersection(*shown)

    def _by_unit(self, column: Column, read: str, texts: list[str], field: Field) -> Iterator[ValueLocation]:
        """Values known by the word or sign beside them, wherever among its siblings or on its line each stands."""
        pieces = [piece for text in texts for piece in DIVIDER.split(text)]
        counted = [piece for piece in pieces if len(piece) < 30 and bool(re.search(r"\d", piece)) == is_numeric(field)]
        units = Counter(
            unit.casefold().removesuffix("s") for piece in counted for unit in sorted(set(UNIT.findall(piece)))
        )
        for unit, count in units.most_common(3):
            if count >= 2 and (count < len(texts) or any(map(DIVIDER.search, texts))):
                own = column.rules(read, None, 1)[0]
                loose = COUNTED.sub("", own.selector)
                anywhere = (
                    {"sibling": 0, "selector": loose or escaped(column.first.tag)}
                    if own.sibling
                    else {"selector": loose}
                )
                rule = own.model_copy(update={"containing": unit, "index": 0, **anywhere})
                found = [found_texts(self.snapshot, rule, scope, False, is_numeric(field)) for scope in self.scopes]
                if any(found):
                    yield ValueLocation(rule, found, ROLE, partial(list, [rule]))

    def _item_sets(self) -> dict[ColumnKey, dict[int, list[Node]]]:
        """The sets that only an array needs: a parent's children of one tag, and the links into one folder."""
        keys: dict[ColumnKey, float] = {}
        for (anchor, selector), by_record in self._found.items():
            if (loose := COUNTED.sub("", selector)) != selector and ">" in loose:
                keys[anchor, loose] = self._prices[anchor, selector]
                keys[anchor, f"{loose}:not(:first-child)"] = self._prices[anchor, selector] + 1  # after a label
            links = (node for nodes in by_record.values() for node in nodes) if selector == "a" and not anchor else ()
            for folder in (FOLDER.search(link.attrs.get("href", "")) for link in links):
                keys |= {((), f"a[href*={quoted(folder[1])}]"): ROLE} if folder else {}
        sets = {}
        for (anchor, selector), price in keys.items():
            rule = FieldRule.model_validate({**dict(anchor), "selector": selector})
            found = dict(enumerate(matches(self.snapshot, rule, scope) for scope in self.scopes))
            if any(found.values()):
                sets[anchor, selector] = found
                self._prices.setdefault((anchor, selector), price)
        return sets

    def of_kind(self, many: bool) -> list[Column]:
        if many not in self._columns:
            columns: dict[tuple[tuple[Node, ...], ...], Column] = {}
            for column_key, by_record in (self._found | (self._item_sets() if many else {})).items():
                for nodes, index, surcharge in _selections(
                    [by_record.get(n, []) for n in range(len(self.scopes))], many
                ):
                    columns.setdefault(nodes, Column(nodes, [])).finders.append(
                        (self._prices[column_key] + surcharge, column_key, index)
                    )
            for column in columns.values():
                column.finders.sort(key=lambda priced: priced[0])
            self._columns[many] = list(columns.values())
        return self._columns[many]


def _is_general(cut: Cut, texts: list[str]) -> bool:
    """Whether a cut goes by what most of the texts share, and not by the words of one."""
    marks = (cut.prefix, cut.suffix, cut.separator or "")
    wordy = any(map(str.isalnum, "".join(marks)))
    applies = sum(all(mark in text for mark in marks) for text in texts)
    return applies > (0.7 if wordy else 0.3) * len(texts) and not re.search(r"\d", "".join(marks))


def _selections(found: list[list[Node]], many: bool) -> Iterator[tuple[tuple[tuple[Node, ...], ...], int, float]]:
    """What a rule could keep of its matches, with the index that does so and what that adds to its price."""
    shown = [[node for node in nodes if is_shown(node) and not node.struck] for nodes in found]
    choices = [shown, [[node for node in nodes if is_shown(node) and node.struck] for nodes in found]]
    if any(hidden and not seen for hidden, seen in zip(found, shown, strict=True)):
        choices.append([[node for node in nodes if not node.struck] for nodes in found])
    for kept in filter(any, choices):
        most = max(map(len, kept))
        if many:
            yield tuple(map(tuple, kept)), 0, 0.0
            continue
        for index in range(most if most <= 3 else 1):
            yield (
                tuple(tuple(nodes[index : index + 1]) for nodes in kept),
                index,
                POSITION if index else 2.0 * (most > 1),
            )


def _finders(snapshot: Snapshot, scope: Scope) -> Iterator[tuple[Node, ColumnKey, float]]:
    if scope.layout == "columns":
        cells = [(row_title(cell), cell) for cell in scope.nodes]
    else:
        grid = grid_around(snapshot, scope.row) if scope.row else None
        named = [(header, scope.cell(snapshot, header)) for header in grid.headers if header] if grid else []
        cells = [(header, cell) for header, cell in named if cell]
        for number, node in enumerate(scope.nodes, 1):
            anchor: Anchor = (("sibling", number),) if scope.layout == "runs" else ()
            yield from _finders_inside(node, anchor, 1.0 * bool(anchor) + 2.0 * bool(cells))
            if anchor:
                yield from (
                    (part, ((), piece), price + 0.5)
                    for part in _parts(node)
                    for price, piece in selector_parts(part)[:2]
                )
    for header, cell in cells:
        yield from _finders_inside(cell, (("column", header),), -1.0)
    if scope.source == "page":
        labels = labels_of(snapshot)
        for value in (value for node in scope.nodes for value in labels.within(node)):
            if scope.row and value.parent is scope.row:
                continue  # the cell before it is another field, not its label
            if value in labels.marked or value.parent is None or len(value.parent.children) <= 2:
                anchor = (("label", labels.of[value]),)
                yield from _finders_inside(value, anchor, -0.5 if value in labels.marked else GUESSED_LABEL)


def _finders_inside(root: Node, anchor: Anchor, surcharge: float) -> Iterator[tuple[Node, ColumnKey, float]]:
    yield root, (anchor, ""), MEANING + surcharge
    if root.tag == "#text":
        return
    paths = {root: ""}
    above: dict[Node, dict[str, float]] = {root: {}}
    for node in islice(_parts(root), 1, None):
        assert node.parent is not None
        own = selector_parts(node)[:5]
        step = own[0][1] if node.tag == "item" else position(node)
        paths[node] = f"{paths[node.parent]} > {step}".strip()
        named = {piece: price for price, piece in own[:2] if piece[0] in ".[#" or node.tag[0] == "h"}
        above[node] = above[node.parent] | named
        counted = POSITION + 0.3 * (node.depth - root.depth) if ":nth" in paths[node] else TAG + 2
        yield node, (anchor, paths[node]), surcharge + (MEANING if node.tag == "item" else counted)
        if node.tag == "item":
            continue
        yield from ((node, (anchor, piece), price + surcharge) for price, piece in own)
        for outer, cost in list(above[node.parent].items())[-5:]:
            yield from ((node, (anchor, f"{outer} {piece}"), cost + price + surcharge) for price, piece in own[:2])
        later = sum(other.tag == node.tag for other in node.parent.children[:30] if other.index >= node.index)
        if ":nth" in step and later <= 2 and len(node.parent.children) <= 30:
            from_end = f"{paths[node.parent]} > {escaped(node.tag)}:nth-last-of-type({later})".strip()
            yield node, (anchor, from_end), surcharge + counted + 0.2
        if node.parent is not root:
            cost, outer = selector_parts(node.parent)[0]
            yield node, (anchor, f"{outer} > {step}"), cost + surcharge + (POSITION if ":nth" in step else TAG)


def _parts(root: Node) -> Iterator[Node]:
    stack, left = [root], MAX_NODES
    while stack and left:
        node = stack.pop()
        yield node
        left -= 1
        stack.extend(child for child in reversed(node.children) if child.tag not in NON_CONTENT_TAGS or child.is_frame)


def _heading_finders(scopes: list[Scope]) -> Iterator[tuple[ColumnKey, float]]:
    """Short elements that stand before a record, or before its container, and may title its group."""
    if scopes[0].source != "page":
        return
    seen: dict[str, float] = {}
    for part in islice((scopes[0].nodes[0], *scopes[0].nodes[0].ancestors()), 5):
        siblings = part.parent.children if part.parent else []
        for earlier in [child for child in siblings if child.index < part.index][-2:]:
            if earlier.tag != "head" and earlier.end - earlier.index < 10 and 0 < len(earlier.text) < 100:
                for node in earlier.walk():
                    outer = selector_parts(node.parent)[0][1] if node.parent else ""
                    seen |= {piece: price for price, piece in selector_parts(node)[:3]}
                    seen |= {f"{outer} > {piece}": price + TAG for price, piece in selector_parts(node)[:1] if outer}
    yield from ((((("heading", True),), piece), price + 1) for piece, price in seen.items())
