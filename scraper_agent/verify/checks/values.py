"""Judging each value of one field: what shows that it is the same thing as before, and what is unexplained."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isclose
from statistics import mode
from typing import Any

from scraper_agent.extract.records import is_numeric
from scraper_agent.page.translations import price_kinds
from scraper_agent.page.words import is_marked_as_note, plain
from scraper_agent.target.shape import Field
from scraper_agent.verify.checks.agreement import comparable
from scraper_agent.verify.checks.displaced_values import is_positional
from scraper_agent.verify.checks.new_words import is_named_as_money
from scraper_agent.verify.checks.second_figures import fee_marks, new_second_figure
from scraper_agent.verify.checks.text_parts import new_part, whole_text
from scraper_agent.verify.checks.wording import WordingCheck, quoted
from scraper_agent.verify.profile.context import LONGEST_LABEL
from scraper_agent.verify.profile.evidence import control_mark, markup_marks
from scraper_agent.verify.profile.model import WordingProfile
from scraper_agent.verify.profile.observed_values import ObservedValue, unlike
from scraper_agent.verify.verdict import Doubt, DoubtKind

NEAR = 0.02
"""After a redesign, a figure within this share of its record's last one counts as the same. In the old markup it must
be equal: it may be near by chance, as when a price rises and the tax is then left out."""
MOST_DOUBTS = 2
COLONS = (":", "：")


@dataclass
class ValueCheck:
    """One field's values on one page, and what verified runs knew of the field."""

    field: Field
    values: Sequence[ObservedValue]
    known: WordingProfile
    earlier: Sequence[Any]
    """The field's values in the last verified run."""
    last: Mapping[int, Any]
    """The last value of each record that was in that run, by the `id` of today's record."""
    same_markup: bool
    is_confirmed: bool
    """Whether another source on the page gives the same value."""
    said: Sequence[str] = ()
    """The field's name, and the words of its last label and figures, in lower case."""

    def doubts(self) -> list[Doubt]:
        """One for each thing that is unexplained, with the number of values that it touches."""
        touched: dict[tuple[DoubtKind, str], list[ObservedValue]] = defaultdict(list)
        for value in self.values:
            if not self._is_as_familiar(value) and (found := next(self._novelties(value), None)):
                touched[found].append(value)
        if zeros := self._new_zeros():
            touched["changed_value", "no price was 0 before, and now it is in"] = zeros
        return [
            Doubt(kind, f"{self.field.name}: {what} {self._share(values)}", self.field.name)
            for (kind, what), values in touched.items()
            if kind not in ("new_wording", "reworded") or not self.are_as_before(values)
        ][:MOST_DOUBTS]

    def is_as_before(self, value: ObservedValue, *, exactly: bool = False) -> bool:
        last, now = self.last.get(id(value.row.record)), value.value
        if isinstance(last, int | float) and isinstance(now, int | float):
            return isclose(last, now, rel_tol=0 if exactly or self.same_markup else NEAR)
        return last is not None and comparable(last) == comparable(now)

    def are_as_before(self, values: Sequence[ObservedValue]) -> bool:
        """Whether most of those that the last run had are unchanged. A yes or no is often so by chance."""
        are_few = 2 * len(values) <= len(self.values)  # what sets a few apart is no part of a new design
        kept = [self.is_as_before(value, exactly=are_few) for value in values if id(value.row.record) in self.last]
        return self.field.kind != "boolean" and sum(kept) > len(kept) / 2

    def is_displaced(self, value: ObservedValue) -> bool:
        """Whether a rule that counts positions finds an unknown kind of element in a record of a list."""
        if not is_positional(value.rule) or not markup_marks(value.node).isdisjoint(self.known.markup):
            return False
        is_known = plain(value.text) in self.earlier_texts or self.is_as_before(value)
        is_cell = value.node.tag in ("td", "th")
        return (
            self.same_markup and not (is_known or is_cell) and bool(value.node.classes) and value.scope.layout != "page"
        )

    @cached_property
    def has_new_wording(self) -> bool:
        return any(map(self._wording.new_phrases, unlike(self.values)))

    @cached_property
    def moves(self) -> dict[ObservedValue, float]:
        """By what share each number has moved since the last run, if that run had its record."""
        pairs = ((value, self.last.get(id(value.row.record))) for value in self.values if is_numeric(self.field))
        return {value: abs(value.value / last - 1) for value, last in pairs if last and value.value is not None}

    @cached_property
    def earlier_texts(self) -> set[str]:
        return {plain(one) for one in self.earlier if isinstance(one, str)}

    def _is_label(self, value: ObservedValue) -> bool:
        """Whether a rule that counts positions finds a short text that ends in a colon, as no earlier value did."""
        is_label = is_positional(value.rule) and len(value.text) <= LONGEST_LABEL and value.text.endswith(COLONS)
        return is_label and not any(str(one).endswith(COLONS) for one in self.earlier)

    def _is_intruder(self, value: ObservedValue) -> bool:
        """Whether a new text is in an element unlike most: a badge within another field, or one found by counting."""
        if self.field.kind != "text" or not (value.rule.sibling or _is_inner_note(value)):
            return False
        is_unusual = bool(self._usual_markup) and self._usual_markup.isdisjoint(markup_marks(value.node))
        is_moved = not value.rule.sibling or len(value.scope.nodes) != self._usual_length
        return is_unusual and is_moved and plain(value.text) not in self.earlier_texts

    @cached_property
    def _usual_length(self) -> int:
        """How many elements most records consist of."""
        return mode(len(value.scope.nodes) for value in self.values)

    @cached_property
    def _usual_markup(self) -> set[int]:
        marks = Counter(mark for value in self.values[:50] for mark in markup_marks(value.node))
        return {mark for mark, count in marks.items() if 2 * count > len(self.values[:50])}

    def _new_zeros(self) -> list[ObservedValue]:
        """Shops show 0 for a price that they do not know. For an item that is free, they write a word."""
        if self.known.zero or not is_numeric(self.field) or not is_named_as_money(self.field):
            return []
        zeros = [value for value in self.values if value.value == 0 and any(map(str.isdigit, value.node.text))]
        return zeros if zeros and not price_kinds(self.field.name) - {"current"} else []

    def _is_as_familiar(self, value: ObservedValue) -> bool:
        """Whether it is like a value around which nothing is new, and has nothing of its own to be judged by."""
        known = self.known
        if value.like is None or value.like not in self._familiar or self._wording.has_jumped(value):
            return False
        if known.echoes and not all(map(value.echoes.get, known.echoes)):
            return False
        return known.second_match or not value.like.twins or not value.second_match

    @cached_property
    def _familiar(self) -> set[ObservedValue]:
        known = self.known
        return {
            value
            for value in unlike(self.values)
            if not self._wording.new_phrases(value) and not markup_marks(value.node).isdisjoint(known.markup)
        }

    def _novelties(self, value: ObservedValue) -> Iterator[tuple[DoubtKind, str]]:
        known, new = self.known, self._wording.new_phrases(value)
        for spelling in filter(None, (self._wording.new_currency(value, phrase) for phrase in new)):
            yield "new_currency", f"{spelling!r} is new beside"
        if not known.clipped and whole_text(value):
            yield "clipped_text", "the page has a longer text than"
        if known.controls and control_mark(value) not in known.controls and value.value in self.earlier:
            yield "sources_part", "the page's button has changed, but its metadata still gives"
        echoes = [value.echoes[name] for name in known.echoes if name in value.echoes]
        if echoes and not any(echoes) and not value.has_struck_figure:
            yield "sources_part", f"its `{known.echoes[0]}` used to agree, and now differs from"
        if self.is_confirmed or any(echoes):
            return
        if self.is_displaced(value) or self._is_intruder(value):
            yield "displaced", "another kind of element has taken the place of"
        if self._is_label(value):
            yield "displaced", "a label has taken the place of"
        if part := new_part(value, known, self.earlier_texts, same_markup=self.same_markup):
            yield "new_part", f"{part.text!r} is new in"
        if (
            self.same_markup
            and not known.second_match
            and value.second_match
            and plain(value.text) not in self.earlier_texts
        ):
            yield "new_part", "its rule now finds a second text beside"
        is_as_before = self.is_as_before(value)
        has_second = self.same_markup and new_second_figure(value, known.second_figures, is_as_before=is_as_before)
        if has_second and new_second_figure(value, self._known_figures, is_as_before=is_as_before):
            yield "second_figure", "a second like figure is new beside"
        for phrase in new:
            if self._wording.is_unexplained(value, phrase):
                kind: DoubtKind = "reworded" if self._wording.may_be_reworded(value, phrase) else "new_wording"
                yield kind, f"{quoted(phrase)!r} is new beside"
        if self.same_markup and (reference := self._wording.new_reference(value)):
            yield "new_wording", f"{reference!r} is new beside"
        if self._wording.has_lost_wording(value):
            yield "new_wording", "the figure has jumped, and the usual wording is missing from"

    @cached_property
    def _known_figures(self) -> set[int]:
        return {*self.known.second_figures, *fee_marks(self.values)}

    @cached_property
    def _wording(self) -> WordingCheck:
        return WordingCheck(self.known, self.values, self.earlier, self.same_markup, self.said, self.moves)

    def _share(self, values: Sequence[ObservedValue]) -> str:
        if len(self.values) == 1:
            return repr(values[0].text[:60])
        return f"{len(values)} of {len(self.values)} values"


def _is_inner_note(value: ObservedValue) -> bool:
    holders = (found[0][0] for found in value.row.found.values() if found)
    return is_marked_as_note(value.node) and any(one is not value.node and one.contains(value.node) for one in holders)
