"""Finding, in a page's JSON, the very records that a browser showed.

This is no search among likely places: every record is known, and a rule counts only if it gives all of them exactly.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import Any

from scraper_agent.extract.fields import matches
from scraper_agent.extract.records import is_numeric, read_rows
from scraper_agent.extract.scopes import Scope, whole_page
from scraper_agent.induce.selector_parts import quoted
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Cut, FieldRule, Notation, RecordRule, Template
from scraper_agent.target.shape import Field, Record

ROWS_STUDIED = 3
MOST_PARTIAL_RULES = 4


def json_template(
    fields: Sequence[Field],
    records: list[Record],
    snapshot: Snapshot,
    shown: Template,
    earlier: Template | None,
    *,
    is_drawn: bool,
) -> Template | None:
    """A template that gives the records from a plain page and its replies, if there is one.

    `shown` read them in the browser, and `earlier` is what plain HTTP has used so far. Their rules are kept where they
    hold, so a single record's name may come from the markup and its price from JSON. The page's own JSON is used only
    if the data `is_drawn`, as it may otherwise be a copy for a tracker. JSON-LD is always such a copy.
    """
    kinds = ("fetched", "embedded") if is_drawn else ("fetched",)
    documents = [node for node in snapshot.data.root.children if node.attrs["kind"] in kinds]
    documents.sort(key=lambda document: document.attrs["kind"] != "fetched")
    if shown.records is None and documents:
        rules = _Search(snapshot, [whole_page(snapshot)], documents).rules(fields, records, [earlier or shown, shown])
        return Template(fields=rules) if rules else None
    groups = defaultdict(list)
    for node in (node for document in documents for node in document.walk() if node.children):
        groups[_path(node)].append(node)
    for selector, nodes in groups.items():
        rule = RecordRule(selector=selector, source="data")
        if len(nodes) == len(records):
            search = _Search(snapshot, [Scope((node,), "data") for node in nodes])
            if rules := search.rules(fields, records, [earlier] if earlier and earlier.records == rule else []):
                return Template(records=rule, fields=rules)
    return None


class _Search:
    """Looks for rules in one scope for each record. `documents` are where to look if the scope is the whole page."""

    def __init__(self, snapshot: Snapshot, scopes: list[Scope], documents: Sequence[Node] = ()) -> None:
        self._snapshot, self._scopes, self._documents = snapshot, scopes, documents

    def rules(
        self, fields: Sequence[Field], records: list[Record], known: Sequence[Template]
    ) -> dict[str, FieldRule] | None:
        rules = {}
        for field in fields:
            values = [field.of(record) for record in records]
            own = [template.fields[field.name] for template in known if field.name in template.fields]
            rule = next((one for one in self._options(field, values, own) if self._read(field, one) == values), None)
            if rule is not None:
                rules[field.name] = rule
            elif any(value not in (None, []) for value in values):
                return None
        return rules or None

    def _options(self, field: Field, values: list[Any], known: list[FieldRule]) -> Iterator[FieldRule]:
        """A second rule covers a script that shows a sale price if there is one, and else the usual price."""
        yield from known
        found = list(self._partial_rules(field, values))
        earlier = [rule.model_copy(update={"otherwise": None}) for rule in known if self._is_json(rule)][:1]
        pairs = [pair for new in found[:MOST_PARTIAL_RULES] for old in earlier for pair in ((old, new), (new, old))]
        yield from (first.model_copy(update={"otherwise": second}) for first, second in pairs)
        yield from found
        pairs = list(permutations(found[:MOST_PARTIAL_RULES], 2))
        yield from (first.model_copy(update={"otherwise": second}) for first, second in pairs)

    def _is_json(self, rule: FieldRule) -> bool:
        return rule.source == "data" or not self._documents

    def _partial_rules(self, field: Field, values: list[Any]) -> Iterator[FieldRule]:
        """The rules that give some record's value. Each record that none of them explains is searched for more."""
        unexplained = [number for number, value in enumerate(values) if value not in (None, [])]
        tried: set[str] = set()
        for _ in range(ROWS_STUDIED):
            if not unexplained:
                return
            scope, value = self._scopes[unexplained[0]], values[unexplained[0]]
            for rule in self._guesses(field, scope, value):
                if (text := rule.model_dump_json()) not in tried and self._read(field, rule, [scope]) == [value]:
                    tried.add(text)
                    yield rule
                    read = self._read(field, rule)
                    unexplained = [number for number in unexplained if read[number] != values[number]]

    def _guesses(self, field: Field, scope: Scope, value: Any) -> Iterator[FieldRule]:
        members = [node for root in self._documents or scope.nodes for node in root.walk() if node is not root]
        first = value[0] if field.many else value
        firsts: dict[str, Node] = {}
        for node in members:
            firsts.setdefault(_path(node), node)
        for path, node in firsts.items():
            rule = FieldRule(selector=path, source="data") if self._documents else FieldRule(selector=path)
            if field.members:
                yield from self._nested(field, rule, scope, value)
            elif node.own_text and (field.many or len(matches(self._snapshot, rule, scope)) == 1):
                yield from _readings(field, rule, node.text, first)

    def _nested(self, field: Field, rule: FieldRule, scope: Scope, objects: list[Record]) -> Iterator[FieldRule]:
        scopes = [Scope((node,), "data") for node in matches(self._snapshot, rule, scope) if node.children]
        if len(scopes) == len(objects) and (inner := _Search(self._snapshot, scopes).rules(field.members, objects, [])):
            yield rule.model_copy(update={"items": Template(fields=inner)})

    def _read(self, field: Field, rule: FieldRule, scopes: list[Scope] | None = None) -> list[Any]:
        template = Template(fields={field.name: rule})
        read = (read_rows(self._snapshot, [field], template, [scope]) for scope in scopes or self._scopes)
        return [field.of(rows[0].record) if rows else None for rows in read]


def _readings(field: Field, rule: FieldRule, text: str, value: Any) -> Iterator[FieldRule]:
    """The member as it is, and then in the ways in which scripts commonly change one."""
    if is_numeric(field):
        rule = rule.model_copy(update={"notation": Notation(decimal=".")})
    yield rule
    if field.kind == "number" and text.isdigit():
        yield rule.model_copy(update={"cut": Cut(cents=True)})
    if isinstance(value, str) and text in value and text != value:
        before, _, after = value.rpartition(text)
        # Words around a text may be another member's, which this page happens to give all its records.
        if field.kind == "link" or (field.kind == "text" and not any(map(str.isalnum, before + after))):
            yield rule.model_copy(update={"cut": Cut(around=(before, after))})


def _path(node: Node) -> str:
    """CSS for a member by its keys. A reply's address varies, and is left out."""
    return " > ".join(reversed([_step(part) for part in (node, *node.ancestors()) if part.parent]))


def _step(node: Node) -> str:
    attrs = node.attrs
    if node.tag != "json":
        return f"[key={quoted(attrs['key'])}]" if "key" in attrs else node.tag
    return 'json[kind="fetched"]' if attrs["kind"] == "fetched" else f"json[name={quoted(attrs['name'])}]"


def headline_path(snapshot: Snapshot, headline: str) -> str | None:
    """CSS for the one member of the JSON that is the headline."""
    paths = (_path(node) for node in snapshot.data.nodes[1:] if node.own_text and node.text == headline)
    return next((path for path in paths if len(snapshot.data.select(path)) == 1), None)
