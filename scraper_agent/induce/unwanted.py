"""Remembering the unwanted values beside the fields, so that a repair does not take one for a lost field."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from scraper_agent.extract.fields import found_texts
from scraper_agent.extract.scopes import Scope
from scraper_agent.induce.columns import Columns
from scraper_agent.induce.signals.drawn import label_mark
from scraper_agent.page.labels import labels_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Template
from scraper_agent.target.shape import Field, Shape
from scraper_agent.verify.profile.appearance import Found, appearance_of, spread_out
from scraper_agent.verify.profile.model import FieldProfile

ANYTHING = Field(("anything",))


def unwanted(
    snapshot: Snapshot,
    shape: Shape,
    template: Template,
    scopes: list[Scope],
    field_profiles: Mapping[str, FieldProfile],
) -> tuple[int, ...]:
    """Fingerprints of their labels."""
    sample = spread_out(scopes, 8)
    rules = [(field, rule) for field in shape.fields if (rule := template.fields.get(field.name))]
    rules += [(field, rule.otherwise) for field, rule in rules if rule.otherwise]
    read = [
        [text for field, rule in rules for _, text in found_texts(snapshot, rule, scope, field.many, numeric=False)]
        for scope in sample
    ]
    marks: set[int] = set()
    for found in _values(snapshot, sample):
        pairs = [(text, mine) for texts, mine in zip(found, read, strict=True) for _, text in texts]
        if not pairs or 2 * sum(any(_overlaps(text, own) for own in mine) for text, mine in pairs) > len(pairs):
            continue
        appearance = appearance_of(snapshot, ANYTHING, "text", sample, found)
        marks |= {label_mark(appearance.label)} if appearance.firm_label else set()
    return tuple(sorted(marks - {label_mark(one.appearance.label) for one in field_profiles.values()}))


def _values(snapshot: Snapshot, sample: list[Scope]) -> Iterator[list[Found]]:
    """A list's columns, or a page's labelled values."""
    labels = labels_of(snapshot)
    if sample[0].layout == "page":
        marked = sorted(labels.marked, key=lambda node: node.index)
        yield from ([[(node, node.text)]] for node in marked[:200] if node.text and not node.hidden)
        return
    for column in Columns(snapshot, sample).of_kind(many=False):
        first = next(node for nodes in column.nodes for node in nodes)
        if first.own_text and first not in labels.labelling:
            yield [[(node, node.text) for node in nodes if node.text] for nodes in column.nodes]


def _overlaps(text: str, other: str) -> bool:
    short, long = sorted((text, other), key=len)
    return short == long or (len(short) > 3 and short in long)
