"""Each value of a reading, with what stands around it. The gate judges these, and the profile remembers them."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any, NamedTuple

from scraper_agent.extract.fields import matches
from scraper_agent.extract.records import is_numeric, value_of
from scraper_agent.extract.result import Extraction, Row
from scraper_agent.extract.scopes import Scope
from scraper_agent.extract.values import Unreadable
from scraper_agent.page.labels import FRAGMENT
from scraper_agent.page.node import NON_CONTENT_TAGS, Node
from scraper_agent.page.regions import HEADINGS, regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.table import is_cell
from scraper_agent.page.words import is_marked_as_note, signature
from scraper_agent.plan import FieldRule, Template
from scraper_agent.target.shape import Field, Shape
from scraper_agent.verify.profile.appearance import scopes_in
from scraper_agent.verify.profile.context import address_of, label_of
from scraper_agent.verify.profile.model import fingerprint
from scraper_agent.verify.profile.outline import masked, outline_of
from scraper_agent.verify.profile.surroundings import (
    SIGN,
    Phrase,
    footnote,
    phrases_beside,
    stated_units,
    words_in,
)

FIGURE = r"\d+(?:[.,'’]\d+| \d{3}(?!\d))*"
REFERENCE = re.compile(r"\D*(\d{1,4})(?![.,]?\d) ?[^\W\d]*")
BASE = re.compile(r"(?<![\d.,])(?:10{2,3} ?|1)(?=[^\W\d])")
"""The figure in "100 g" or "1kg". It belongs to a unit, and is no other value."""
ELLIPSES = ("…", "...")
ELLIPSIS = re.compile(r"…|\.\.\.")
LONGEST_VALUE = 200
"""A longer text says by itself what it is."""
LARGE_RECORD = 200
"""In elements."""
BOX = 200
"""On a page that is one record, the most characters in the box around a figure."""


class SecondFigure(NamedTuple):
    """Another figure with the same currency or unit as a value."""

    text: str
    holder: Node


class Reference(NamedTuple):
    """A whole number in a figure's own wording, such as the 5 in "out of 5" or the 100 in "per 100 g"."""

    mark: int
    """A fingerprint of the words around it."""
    figure: int
    text: str


@dataclass(eq=False)
class ObservedValue:
    """One field's value in one record."""

    snapshot: Snapshot
    field: Field
    rule: FieldRule
    scope: Scope
    row: Row
    node: Node
    text: str
    value: Any
    like: ObservedValue | None = None
    """An earlier value whose record has the same outline, so that the same words stand around both."""

    @property
    def is_figure(self) -> bool:
        """Whether it is a number, or an amount of money that is kept as text."""
        return is_numeric(self.field) or (self.field.kind == "text" and _is_amount(self.text))

    @property
    def is_stated(self) -> bool:
        """Whether it is written for machines, in JSON or a meta tag."""
        return self.node.tag in ("item", "meta") or self.node.xml or bool(address_of(self.node))

    @property
    def is_whole_text(self) -> bool:
        return self.rule.read in ("text", "direct", "own") and self.rule.cut is None and not self.rule.containing

    @property
    def clipped_starts(self) -> set[str]:
        """What is left of a text that an ellipsis ends: the value, or the longer text that it was cut from."""
        if self.field.kind != "text" or self.is_stated:
            return set()
        uncut = self.node.text if self.rule.cut and self.rule.read == "text" else self.text
        before = ELLIPSIS.split(uncut, maxsplit=1)[0]
        texts = {text for text in (uncut, self.text) if text.endswith(ELLIPSES)}
        if self.rule.cut and before != uncut and self.text in before:
            texts.add(before)
        return {text.rstrip(".… ") for text in texts} - {""}

    def read_alike(self, text: str, node: Node | None = None) -> Any:
        """What another text gives when it is read as this value was. None if it cannot be read."""
        try:
            return value_of(self.snapshot, self.field, node or self.node, text, self.rule.notation)
        except Unreadable:
            return None

    @cached_property
    def speaks_for_others(self) -> bool:
        """Whether nothing around it depends on its record's data."""
        data = {found[0][0].text for found in self.row.found.values() if found}
        is_data = any(phrase.side != "inside" and phrase.text in data for phrase in self.phrases)
        return not (self.is_stated or is_data or self.references or self.second_figures or self.parts)

    @cached_property
    def others(self) -> list[Node]:
        """The elements of the record's other values, where they lie apart from this one."""
        nodes = (found[0][0] for found in self.row.found.values() if found)
        return [node for node in nodes if node.tag != "item" and not node.contains(self.node)]

    @cached_property
    def phrases(self) -> list[Phrase]:
        if self.is_stated:
            return list(stated_units(self.snapshot, self.node)) if self.is_figure else []
        found = [Phrase(self.text, "inside")] if self.field.kind not in ("text", "boolean") else []
        label, is_firm = label_of(self.snapshot, self.node, self.text, self.scope)
        beside = self.node.parent.children[:6] if is_firm and self.node.parent else []
        is_firm = is_firm and not any(other.text == label and is_marked_as_note(other) for other in beside)
        found += [Phrase(label, "label")] if is_firm else []
        if not self.is_figure:
            return found + ([] if is_firm else [one._replace(near=False) for one in self._beside("before", 1)])
        is_cut = self.rule.cut is not None or self.rule.containing is not None
        if is_cut and self.text in self.node.text and self.node.text != self.text:
            return found + self._around_cut()
        found += self._left_out()
        before = [one for one in self._beside("before", 1) if not is_firm or (one.near and label not in one.text)]
        found += [*before, *self._beside("after", 2)]
        return found + list(footnote(self.snapshot, self.node))

    @cached_property
    def references(self) -> list[Reference]:
        if self.is_stated or not self.is_figure:
            return []
        texts = [one.text for one in self.phrases if one.side != "inside" and one.has_figure and one.is_bound]
        texts += [self.node.text.partition(self.text)[2][:20].strip()] if self.rule.cut else []
        found = (match for text in texts if (match := REFERENCE.match(text)) and words_in(match[0]))
        return [Reference(fingerprint(" ".join(words_in(one[0]))), int(one[1]), one[0]) for one in found]

    @cached_property
    def has_struck_figure(self) -> bool:
        """Whether a former price stands in its record, or near it on a page that is one record."""
        boxes = self.scope.nodes if self.scope.layout != "page" else list(islice(self.node.ancestors(), 3))[-1:]
        return any(node.struck for box in boxes for node in box.walk())

    @cached_property
    def second_figures(self) -> list[SecondFigure]:
        """The like figures in its record, cell or box that are not struck through, and belong to no field."""
        marks = [word for phrase in self.phrases if phrase.near for word in phrase.words if SIGN.fullmatch(word)]
        marks = marks or [word for word in words_in(self.text)[-1:] if len(word) <= 3]
        if self.is_stated or not self.is_figure or not marks:
            return []
        pattern, found = _like_figures(marks[0]), []
        for box in self._boxes():
            if box.text.count(marks[0]) <= box.contains(self.node):
                continue
            text = box.text
            for taken in sorted({node.text for node in (self.node, *self.others)} - {""}, key=len, reverse=True):
                text = _without(text, taken) if any(map(str.isdigit, taken)) else text
            found += [SecondFigure(match[0], _holder(box, match[0])) for match in islice(pattern.finditer(text), 8)]
        return found

    @cached_property
    def echoes(self) -> dict[str, bool]:
        """For each numeric attribute of a figure's element and its wrappers, whether it states the same figure."""
        if self.is_stated or not is_numeric(self.field) or not self.is_whole_text:
            return {}
        parts = (part for part in islice((self.node, *self.node.ancestors()), 3) if self.scope.contains(part))
        return {
            name: float(stated) == self.value
            for part in parts
            for name, stated in part.attrs.items()
            if (name == "content" or name.startswith("data-")) and re.fullmatch(r"-?\d+(?:\.\d+)?", stated)
        }

    @cached_property
    def parts(self) -> list[Node]:
        """The elements that begin or end a text that has more in it, and the badges anywhere in it."""
        node = self.node
        if self.field.kind != "text" or self.rule.read != "text" or not node.children:
            return []
        while len(shown := _shown_parts(node)) == 1 and isinstance(shown[0], Node):
            node = shown[0]
        ends = dict.fromkeys([*shown[:1], *shown[-1:], *filter(is_marked_as_note, node.children[:6])])
        if self.field.markdown:  # headings, lists and links are what it is meant to have
            ends = dict.fromkeys(one for one in node.children[:6] if is_marked_as_note(one) and not one.block)
        return [part for part in ends if isinstance(part, Node) and part.text in self.text and part.text != self.text]

    @cached_property
    def twins(self) -> list[Node]:
        """For a text in a list, the later siblings with the same markup."""
        node = self.node
        if self.field.kind != "text" or self.scope.layout != "elements" or node in self.scope.nodes or not node.parent:
            return []
        later = (other for other in node.parent.children if other.index > node.index and other.tag == node.tag)
        return [other for other in later if signature(other) == signature(node)]

    @cached_property
    def second_match(self) -> Node | None:
        """A twin with another text that the rule finds too. Only their order tells the two apart."""
        twins = [other for other in self.twins if other.text not in ("", self.node.text)]
        found = matches(self.snapshot, self.rule, self.scope) if twins else []
        return next((twin for twin in twins if twin in found), None)

    def _left_out(self) -> list[Phrase]:
        """What its element shows besides the text that was read, as when that is an attribute or its own text."""
        if self.rule.read.startswith("@"):
            is_amount = _has_amount(self.node.text) and len(self.node.text) < 30
            return [Phrase(self.node.text, "inside")] if is_amount else []
        unread = (
            child for child in self.node.children if not (child.hidden or child.struck or child.text in self.text)
        )
        return [Phrase(one.text, "after", one) for one in unread if words_in(one.text) and not _has_amount(one.text)][
            :2
        ]

    def _around_cut(self) -> list[Phrase]:
        """The rest of a cut text may be other data. It is bound to the value only around a lone amount."""
        before, _, after = self.node.text.partition(self.text)
        rest = f"{before} {after}"
        if _has_amount(self.node.text) and len(rest) < 30 and not any(map(str.isdigit, BASE.sub("", rest))):
            return [Phrase(rest.strip(), "inside")] if words_in(rest) else []
        signs = [Phrase(word, "inside") for word in words_in(before)[-1:] if SIGN.fullmatch(word)]
        following = " ".join(words_in(after)[:2])
        # A word such as "thousand" makes the number another.
        is_factor = is_numeric(self.field) and self.read_alike(f"{self.text} {following}") not in (None, self.value)
        return signs + [Phrase(following, "after", near=is_factor)] * bool(following)

    def _beside(self, side: Any, most: int) -> list[Phrase]:
        """The words of a second amount belong to that amount. A sign alone does not count towards `most`."""
        found: list[Phrase] = []
        for phrase in phrases_beside(self.snapshot, self.scope, self.node, self.others, side):
            if _has_amount(phrase.text):
                lead = phrase.text.partition("(")[0].strip()  # as in "plus tax (gross £12)"
                is_own = side == "after" and phrase.node is None and words_in(lead) and not _has_amount(lead)
                return found + [phrase._replace(text=lead)] * bool(is_own)
            found.append(phrase)
            if sum(not SIGN.fullmatch(one.text) for one in found) == most:
                break
        return found

    def _boxes(self) -> Sequence[Node]:
        above = list(islice(self.node.ancestors(), 4))
        if cell := next((part for part in (self.node, *above) if is_cell(part) and self.scope.contains(part)), None):
            return [cell]
        if self.scope.layout != "page":
            return self.scope.nodes
        small = [
            part for part in above if regions_of(self.snapshot).size(part) <= BOX and part.tag not in ("body", "html")
        ]
        return [part for part in small if not any(inner.tag in HEADINGS[1:] for inner in part.walk())][-1:]


ObservedFields = dict[str, list[ObservedValue]]


def observe(shape: Shape, template: Template, snapshot: Snapshot, extraction: Extraction) -> ObservedFields:
    """By field name. Links, arrays and long texts are left out, as nothing beside them changes what they are."""
    read = [
        (field, template.fields[field.name])
        for field in shape.fields
        if field.name in template.fields and field.kind not in ("link", "object") and not field.many
    ]
    columns: ObservedFields = {field.name: [] for field, _ in read}
    outlines: dict[Hashable, dict[tuple[str, str], ObservedValue]] = {}
    previous = None
    for scope, row in zip(scopes_in(template, extraction), extraction.rows, strict=True):
        values = []
        for field, rule in read:
            if field.name in row.sources:
                node, text = _found(snapshot, field.name, row)
                if len(text) <= LONGEST_VALUE:
                    values.append(ObservedValue(snapshot, field, rule, scope, row, node, text, field.of(row.record)))
        if scope.nodes[0].tag == "tr" and previous and previous.end != scope.nodes[0].index:
            outlines.clear()  # what stands between two rows may be a new header
        previous = scope.nodes[-1]
        firsts = outlines.setdefault(_outline(scope, values), {})
        for value in values:
            first = firsts.setdefault((value.field.name, masked(value.text, value.field.kind == "text")), value)
            value.like = first if first is not value and first.speaks_for_others else None
            columns[value.field.name].append(value)
    return columns


def unlike(values: Sequence[ObservedValue]) -> list[ObservedValue]:
    """Enough of a field's values to see every wording."""
    return list(dict.fromkeys(value.like or value for value in values))


def _outline(scope: Scope, values: Sequence[ObservedValue]) -> Hashable:
    """A record that is large, or has a value outside its own elements, is like no other."""
    root = scope.nodes[0]
    if scope.layout != "elements" or len(scope.nodes) > 1 or root.end - root.index > LARGE_RECORD:
        return object()
    places = sorted([value.node.index for value in values])
    if places and not root.index <= places[0] <= places[-1] < root.end:
        return object()
    texts = [
        one.node
        for one in values
        if one.field.kind == "text" and bisect_left(places, one.node.end) - bisect_left(places, one.node.index) == 1
    ]
    box = root.parent if root.parent and len(root.parent.children) > 1 else None  # it may have a header of its own
    return box, outline_of(root, texts), *[value.node.index - root.index for value in values]


def _found(snapshot: Snapshot, name: str, row: Row) -> tuple[Node, str]:
    """A value that a fallback rule read is only among the sources."""
    if found := row.found.get(name):
        return found[0]
    source = row.sources[name][0]
    return snapshot.tree(source.tree).nodes[source.node], source.raw


def _shown_parts(node: Node) -> list[Node | str]:
    return [
        part
        for part in node.content
        if (
            part.strip()
            if isinstance(part, str)
            else part.text and not part.hidden and part.tag not in NON_CONTENT_TAGS
        )
    ]


def _is_amount(text: str) -> bool:
    return len(text) < 20 and _has_amount(text) and len(words_in(text)) < 3


def _has_amount(text: str) -> bool:
    return SIGN.search(text) is not None and any(map(str.isdigit, text))


@lru_cache(maxsize=64)
def _like_figures(mark: str) -> re.Pattern[str]:
    sign = rf"(?<![^\W\d]){re.escape(mark)}(?![a-z])"
    return re.compile(rf"{sign} ?{FIGURE}|{FIGURE} ?{sign}")


def _whole_figure(text: str) -> re.Pattern[str]:
    """Finds `£2`, but not in `£26.95`."""
    return re.compile(rf"(?<!\d)(?<!\d[.,]){re.escape(text)}(?![.,]?\d)")


def _without(text: str, part: str) -> str:
    rest, count = _whole_figure(part).subn(" | ", text, 1) if text.count(part) > 1 else (text, 0)
    return rest if count else text.replace(part, " | ", 1)


def _holder(box: Node, text: str) -> Node:
    """The smallest element that shows a text."""
    shown = (child for child in box.children if not (child.hidden or child.struck) and text in child.text)
    inner = list(shown) if box.tag != FRAGMENT else []
    if len(inner) > 1:
        inner.sort(key=lambda child: not _whole_figure(text).search(child.text))
    return _holder(inner[0], text) if inner else box
