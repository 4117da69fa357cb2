"""Running a template on a snapshot. This is the only place where values come from."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from scraper_agent.extract.describe import describe_rule
from scraper_agent.extract.fields import matches, read_texts, text_finder, tree_of
from scraper_agent.extract.markdown import markdown_of
from scraper_agent.extract.markdown_text import plain_paragraphs
from scraper_agent.extract.result import Extraction, Row, Source, with_markdown
from scraper_agent.extract.scopes import Scope, record_scopes, scopes_of, whole_page
from scraper_agent.extract.values import Unreadable, read_value
from scraper_agent.extract.values.links import as_written
from scraper_agent.extract.values.page_dates import read_page_date
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.urls import link_in
from scraper_agent.page.words import plain
from scraper_agent.plan import FieldRule, Notation, Template
from scraper_agent.target.shape import Field, Record, Shape

BLANKS = frozenset({"", "na", "none", "null", "tba", "tbd", "tbc", "unknown"})
"""Placeholders for a missing value, as `plain` text. A dash becomes the empty string."""


def extract(shape: Shape, template: Template, snapshot: Snapshot) -> Extraction:
    scopes = record_scopes(snapshot, template.records) if template.records else [whole_page(snapshot)]
    return Extraction(read_rows(snapshot, shape.fields, template, scopes))


def read_rows(snapshot: Snapshot, fields: Sequence[Field], template: Template, scopes: list[Scope]) -> list[Row]:
    readers = [
        _FieldReader(snapshot, field, rule) if (rule := template.fields.get(field.name)) else None for field in fields
    ]
    rows, names = [], [field.name for field in fields if len(field.path) == 1]
    for scope in scopes:
        row = Row({}, {}, {}, scope.nodes, {}, {})
        values = [reader.read(scope, row) if reader else None for reader in readers]
        if row.sources or (scope.layout != "page" and any(node.text for node in scope.nodes)):
            is_flat_and_full = len(names) == len(values) and None not in values
            row.record = (
                dict(zip(names, values, strict=True))
                if is_flat_and_full
                else _assemble(fields, values, scope.layout != "page")
            )
            rows.append(row)
    return rows


def is_numeric(field: Field) -> bool:
    return field.kind in ("number", "integer")


def value_of(snapshot: Snapshot, field: Field, node: Node, text: str, notation: Notation) -> Any:
    """The typed value of a text. Raises Unreadable."""
    if field.kind == "text":
        return next((c for c in field.choices if plain(str(c)) == plain(text)), text) if field.choices else text
    if field.kind in ("date", "datetime"):
        return read_page_date(snapshot, field, node, text, notation)
    if field.kind == "link":
        text = link_in(node, as_written(node, text))
    stated = ("number" in node.attrs and node.tag == "item") or node.attrs.get("content") == text
    if stated and is_numeric(field) and "," not in text:
        notation = Notation(decimal=".")  # written for machines, whatever the page's language
    base = snapshot.base_url(node) if field.kind == "link" else snapshot.url
    return read_value(text, field.kind, notation, base_url=base, now=snapshot.taken_at)


class _FieldReader:
    """Reads one field for each record of a page."""

    def __init__(self, snapshot: Snapshot, field: Field, rule: FieldRule) -> None:
        self.snapshot, self.field, self.rule = snapshot, field, rule
        self.find = text_finder(snapshot, rule, field.many, is_numeric(field))
        self.description = describe_rule(rule)
        self.is_verbatim = field.kind == "text" and not field.choices
        self.otherwise = _FieldReader(snapshot, field, rule.otherwise) if rule.otherwise else None

    def read(self, scope: Scope, row: Row) -> Any:
        """The value or None, noting its sources or its problem in the row."""
        field, rule = self.field, self.rule
        if rule.items is not None:
            return self._objects(rule, rule.items, scope, row)
        found = self.find(scope)
        row.found.setdefault(field.name, found)
        if not found and self.otherwise:
            return self.otherwise.read(scope, row)
        if not found:
            return False if rule.read == "exists" else None
        values, sources, snapshot = [], [], self.snapshot
        tree = rule.source if scope.layout == "page" else scope.source
        for node, text in found:
            try:
                values.append(text if self.is_verbatim else value_of(snapshot, field, node, text, rule.notation))
            except Unreadable as error:
                if any(plain(text) not in BLANKS for _, text in found):
                    row.problems[field.name] = str(error)
                return None
            hosts = tuple(map(repr, node.boundaries())) if snapshot.has_boundaries else ()
            sources.append(Source(snapshot.url, hosts, self.description, text, tree, node.index))
        if not field.required and field.kind == "text" and all(text in ("-", "–", "—") for _, text in found):
            return None
        row.sources[field.name] = sources
        if field.markdown:
            texts = [self._markdown(node, text, scope) for node, text in found]
            row.markdown[field.name] = texts if field.many else texts[0]
        return values if field.many else values[0]

    def _markdown(self, node: Node, text: str, scope: Scope) -> str:
        """An attribute, or a piece that was cut out of a text, has no structure to keep."""
        rule, snapshot = self.rule, self.snapshot
        omitted = set(tree_of(snapshot, rule, scope).select(rule.omit)) if rule.omit else set()
        is_whole = read_texts(node, "text", omitted=omitted) == [text]
        return (is_whole and markdown_of(node, snapshot.base_url(node), omitted)) or plain_paragraphs(text)

    def _objects(self, rule: FieldRule, items: Template, scope: Scope, row: Row) -> list[Record] | None:
        source = rule.source if scope.layout == "page" else scope.source
        layout = items.records.layout if items.records else "elements"
        scopes = scopes_of(self.snapshot, matches(self.snapshot, rule, scope), source, layout)
        inner = read_rows(self.snapshot, self.field.members, items, scopes)
        for item in inner:
            row.sources.setdefault(self.field.name, []).extend(s for found in item.sources.values() for s in found)
            if item.problems:
                row.problems[self.field.name] = next(iter(item.problems.values()))
        if any(item.markdown for item in inner):
            members = self.field.members
            row.markdown[self.field.name] = [with_markdown(members, item.record, item.markdown) for item in inner]
        return [item.record for item in inner] or None


def _assemble(fields: Sequence[Field], values: list[Any], in_list: bool) -> Record:
    """Nests the values. An absent one is left out, or null where the schema allows that."""
    record: Record = {}
    for field, value in zip(fields, values, strict=True):
        if value is None and field.many and field.required and in_list:
            value = []  # a record with no tags; a check fails if no record has any
        parents = field.path[:-1]
        if value is None:
            present = (other.path for other, found in zip(fields, values, strict=True) if found is not None)
            if not (field.nullable and any(path[: len(parents)] == parents for path in present)):
                continue
        holder = record
        for key in parents:
            holder = holder.setdefault(key, {})
        holder[field.path[-1]] = value
    return record
