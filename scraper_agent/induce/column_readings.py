"""A list's columns as raw texts and attributes, on which cuts are tried."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from scraper_agent.extract.cuts import cut_texts
from scraper_agent.extract.fields import found_texts, read_texts
from scraper_agent.extract.records import is_numeric
from scraper_agent.extract.scopes import Scope
from scraper_agent.induce.columns import Column, Columns
from scraper_agent.induce.examples import LAYOUT_ATTRIBUTES
from scraper_agent.induce.generality import generality
from scraper_agent.induce.locations import ValueLocation
from scraper_agent.induce.search_spec import FieldSpec
from scraper_agent.induce.signals.naming import naming
from scraper_agent.induce.token_cuts import Span
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import words
from scraper_agent.plan import Cut, FieldRule
from scraper_agent.target.shape import Field
from scraper_agent.verify.checks.examples import EXACT, fit
from scraper_agent.verify.profile.appearance import Found, spread_out

JUDGED = 150
"""The records on which a cut is judged."""
WORD = Field(("word",), "text")
"""Stands for the field where a word is cut out before it is mapped."""


@dataclass(eq=False)
class ColumnReading:
    """A column, read in one way and not yet cut."""

    snapshot: Snapshot
    field: Field
    column: Column
    read: str
    records: Sequence[Scope]
    """All of the list's, of which the column has a sample."""

    @cached_property
    def raw(self) -> list[Found]:
        numeric = is_numeric(self.field)
        return [
            [(node, text) for node in nodes for text in read_texts(node, self.read, numeric)]
            for nodes in self.column.nodes
        ]

    @cached_property
    def rule(self) -> FieldRule:
        return self.column.rules(self.read, None, 1)[0]

    @cached_property
    def all_texts(self) -> list[str]:
        rule, numeric = self.rule, is_numeric(self.field)
        found = [found_texts(self.snapshot, rule, scope, False, numeric) for scope in spread_out(self.records, JUDGED)]
        return [text for pairs in (found if any(found) else self.raw) for _, text in pairs[:1]]

    def found(self, cut: Cut | None, record: int) -> Found:
        return [(node, one) for node, text in self.raw[record] for one in cut_texts([text], cut, self.field.many)]

    def location(self, cut: Cut | None) -> ValueLocation:
        return self.column.location(self.read, cut, [self.found(cut, record) for record in range(len(self.raw))])

    def gives(self, cut: Cut | None, record: int, example: Any) -> bool:
        return fit(self.snapshot, self.field, self.found(cut, record), example) >= EXACT

    def shown(self, examples: dict[int, Any]) -> dict[int, Any]:
        """The examples in whose records it finds a text."""
        return {record: value for record, value in examples.items() if self.raw[record]}

    def best_cut(self, text: str, span: Span, cuts: Sequence[Cut]) -> tuple[float, Cut]:
        """The most general of the cuts that take the value at `span`, with its generality."""
        texts, numeric = self.all_texts, is_numeric(self.field)
        score, _, cut = max(
            (generality(cut, texts, text, span, numeric=numeric), -rank, cut) for rank, cut in enumerate(cuts)
        )
        return score * len(texts) / min(JUDGED, len(self.records)), cut


def readings(columns: Columns, field: Field, records: Sequence[Scope]) -> list[ColumnReading]:
    """Every column's text, and each of its attributes."""
    found = []
    for column in columns.of_kind(field.many):
        ends = spread_out([nodes[0] for nodes in column.nodes if nodes], 3)
        reads = dict.fromkeys(read for node in ends for read in _reads(node))
        found += [ColumnReading(columns.snapshot, field, column, read, records) for read in reads]
    return found


def is_named_by(wanted: FieldSpec, text: str, span: Span) -> bool:
    """Whether the word beside a value says the field's name."""
    before, after = text[: span[0]], text[span[1] :]
    found = re.search(r"([^\W\d_]+)(?:\s*[:：=]\s*|[-_/]+)$", before) or re.match(r"\s*([^\W\d_]+)", after)
    return found is not None and naming(wanted, words(found[1])) >= 0.55


def _reads(node: Node) -> Iterator[str]:
    if node.content and node.end - node.index <= 60 and not (node.children and node.children[0].tag == "item"):
        yield "text"
    yield from (f"@{name}" for name in node.attrs if node.tag != "item" and name not in LAYOUT_ATTRIBUTES)
