"""A place that could hold a field, and the ways in which its elements can be read."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from scraper_agent.extract.records import value_of
from scraper_agent.extract.values import Unreadable, learn_notation
from scraper_agent.extract.values.excerpts import has_excerpt
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import plain
from scraper_agent.plan import FieldRule, Notation
from scraper_agent.target.shape import Field
from scraper_agent.verify.profile.appearance import Appearance, Found

VALUE_ATTRIBUTES = ("content", "datetime", "value", "title", "alt", "aria-label")
LOOKS_LIKE_LINK = re.compile(r"(?:https?:)?//[^\s<>]+$|\.{0,2}/[^\s<>]*$")
DIGIT = re.compile(r"\d")
DAY = re.compile(r"today|yesterday|tomorrow|heute|gestern|hier|aujourd|hoy|ayer|an? \w+ ago", re.I)
APART = ("a", "span", "small", "sup", "time", "i", "s", "del", "label", "font")
"""Inline tags that may hold another value, where `b` or `mark` only stress some words of this one."""
NOTATIONS = (
    Notation(decimal=".", date_order="DMY", brackets="count"),
    Notation(decimal=",", date_order="MDY", brackets="count"),
)


@dataclass(eq=False)
class ValueLocation:
    """A place that could hold a field: the rule that reads it, and what that finds in each record."""

    rule: FieldRule
    """On a page that is one record, the selector is written only once the location has won."""
    found: list[Found]
    """For each record looked at."""
    price: float = 0.0
    """How fragile the rule is."""
    alternatives: Callable[[], Sequence[FieldRule]] = tuple
    """Gives the rules that are thought to find the same, most durable first."""
    appearance: Appearance | None = None
    """Cached, because fields of one kind share their locations."""
    values: list[list[Any]] = field(default_factory=list)
    """The typed values, where `typed` has been called. A text that is no value gives none."""

    @property
    def nodes(self) -> list[Node]:
        return [node for texts in self.found for node, _ in texts]

    @property
    def texts(self) -> list[str]:
        return [text for texts in self.found for _, text in texts]

    @cached_property
    def key(self) -> tuple[str, ...]:
        """Equal for locations that hold the same values."""
        return tuple("".join(plain(one) if _is_prose(one) else str(one) for one in values) for values in self.values)


def reads_for(field: Field, node: Node, thorough: bool = False) -> Iterator[str]:
    """The ways of reading an element that could give a value of the field's kind."""
    if node.tag == "item":
        yield from () if node.children and node.children[0].tag == "item" else ("text",)
        yield from ("lines",) if field.many and node.children and node.children[0].tag == "br" else ()
        return
    if node.tag in ("img", "source"):
        yield "image"
    if "href" in node.attrs and (field.kind in ("link", "boolean") or (thorough and field.kind == "text")):
        yield "@href"
    for name, value in node.attrs.items():
        data = name.startswith("data-") and (thorough or field.kind != "text")
        if value and (name in VALUE_ATTRIBUTES or data) and len(value) < 2000:
            yield f"@{name}"
    if node.content and not (field.kind == "link" and node.tag == "a"):
        yield "text"
        if node.children and node.own_text and node.own_text != node.text and not has_words_inside(node):
            yield "own"
        if any(child.tag == "br" for child in node.children) or (field.many and node.children and node.own_text):
            yield "lines"


def could_hold(field: Field, text: str, example: Any = None) -> bool:
    """A quick test that spares most texts a closer look."""
    if field.kind not in ("text", "link", "boolean"):
        return len(text) < 160 and (bool(DIGIT.search(text)) or (field.kind[0] == "d" and bool(DAY.match(text))))
    if field.kind != "text" or example is None:
        return True
    first = str(example[0] if isinstance(example, list) else example)
    if field.markdown and has_excerpt(text, first):
        return True
    wanted = plain(first)
    return (
        wanted[:10] in plain(text) or wanted[10:20] in plain(text) if len(wanted) > 20 else wanted[:10] in plain(text)
    )


def typed(snapshot: Snapshot, field: Field, location: ValueLocation) -> ValueLocation | None:
    """The location with its values, unless most of its texts are no values of the field's kind."""
    if location.values:
        return location if 2 * sum(map(len, location.values)) > len(location.texts) else None
    if (
        field.kind == "link"
        and location.rule.read not in ("@href", "image")
        and not LOOKS_LIKE_LINK.match(location.texts[0])
    ):
        return None
    if field.kind == "text":
        location.values = [[text for _, text in texts] for texts in location.found]
        return location
    notation = Notation()
    if field.kind not in ("link", "boolean"):
        notation = learn_notation(location.texts, field.kind, snapshot.language)
    location.values = [
        [value for node, text in texts if (value := _value(snapshot, field, node, text, notation)) is not None]
        for texts in location.found
    ]
    return location if 2 * sum(map(len, location.values)) > len(location.texts) else None


def has_words_inside(node: Node) -> bool:
    """Whether an element's children stand in the middle of its sentence, which would make no sense without them."""
    kinds = "".join("t" * bool(p.strip()) if isinstance(p, str) else "e" * bool(p.text) for p in node.content)
    if any(not (child.tag in APART or child.block or child.classes) and child.text for child in node.children):
        return True
    raised = any(child.is_superscript and child.text.isdigit() for child in node.children)
    if raised and any(isinstance(part, str) and part.strip()[-1:].isdigit() for part in node.content):
        return True  # the cents of a price
    return len(node.own_text) > 25 and bool(re.search("te+t", kinds)) and not any(c.block for c in node.children)


def _value(snapshot: Snapshot, field: Field, node: Node, text: str, notation: Notation) -> Any:
    # An ambiguous value still competes: if it wins, the verdict says why it cannot be read.
    for attempt in (notation, *(NOTATIONS if field.kind not in ("link", "boolean") and len(text) < 40 else ())):
        try:
            return value_of(snapshot, field, node, text, attempt)
        except Unreadable:
            continue
    return None


def _is_prose(value: Any) -> bool:
    return isinstance(value, str) and any(map(str.isalpha, value)) and not value.startswith("http")
