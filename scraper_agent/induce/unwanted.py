"""Remembering the unwanted values beside the fields, so that a repair does not take one for a lost field."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from scraper_agent.extract.fields import found_texts
from scraper_agent.extract.scopes import Scope
from scraper_agent.induce.columns import Columns
from scraper_agent.induce.locations import ValueLocation, could_hold, typed
from scraper_agent.induce.signals.drawn import label_mark, name_marks
from scraper_agent.page.labels import labels_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import FieldRule, Template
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
) -> tuple[tuple[int, ...], set[str]]:
    """Fingerprints of their labels and names, and the typed fields that had a rival among them."""
    sample = spread_out(scopes, 8)
    rules = [(field, rule) for field in shape.fields if (rule := template.fields.get(field.name))]
    rules += [(field, rule.otherwise) for field, rule in rules if rule.otherwise]
    read = [
        [text for field, rule in rules for _, text in found_texts(snapshot, rule, scope, field.many, numeric=False)]
        for scope in sample
    ]
    marks: set[int] = set()
    rivalled: set[str] = set()
    for found in _values(snapshot, sample):
        pairs = [(text, mine) for texts, mine in zip(found, read, strict=True) for _, text in texts]
        if not pairs or 2 * sum(any(_overlaps(text, own) for own in mine) for text, mine in pairs) > len(pairs):
            continue
        appearance = appearance_of(snapshot, ANYTHING, "text", sample, found)
        marks |= {*name_marks(appearance).values(), *([label_mark(appearance.label)] if appearance.firm_label else [])}
        for field, _ in rules:
            if field.kind not in ("text", "link", "object") and could_hold(field, pairs[0][0]):
                rivalled |= {field.name} if typed(snapshot, field, ValueLocation(FieldRule(), found)) else set()
    for field_profile in field_profiles.values():
        marks -= {*name_marks(field_profile.appearance).values(), label_mark(field_profile.appearance.label)}
    return tuple(sorted(marks)), rivalled if template.records else set()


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
