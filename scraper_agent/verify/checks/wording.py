"""What is new in or beside a value is unexplained, in any language, until other evidence or a person explains it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from statistics import median
from typing import Any

from scraper_agent.page.translations import is_about_delivery, price_kinds, translated
from scraper_agent.page.vocabulary import CONCEPTS, QUALIFIERS
from scraper_agent.page.words import words
from scraper_agent.target.shape import Field
from scraper_agent.verify.checks.new_words import (
    concepts_of,
    currencies_in,
    is_code,
    is_money,
    is_named_as_money,
    is_note,
    is_same_currency,
    names_a_day,
    qualifies,
    unexplained_words,
)
from scraper_agent.verify.profile.evidence import FEW, lasting_marks, phrase_mark, start_mark, word_marks
from scraper_agent.verify.profile.model import WordingProfile
from scraper_agent.verify.profile.observed_values import FIGURE, ObservedValue
from scraper_agent.verify.profile.surroundings import SIGN, Phrase
from scraper_agent.verify.profile.value_pattern import pattern_of, without_figures, wording_overlap

LONG_TEXT = 25
ALIKE = 0.5
"""Two sets of texts with more than this much of their wording in common are about the same things."""
STEADY, JUMP = 0.05, 0.12
"""A figure that moves by less than the first share is steady. One that moves by more than the second has jumped."""


@dataclass
class WordingCheck:
    """Compares one field's values with the wording that verified runs saw."""

    known: WordingProfile
    values: Sequence[ObservedValue]
    earlier: Sequence[Any]
    """The field's values in the last verified run."""
    same_markup: bool
    said: Sequence[str] = ()
    """The field's name, and the words of its last label and figures, in lower case."""
    moves: Mapping[ObservedValue, float] = field(default_factory=dict)
    """By what share each figure has moved since the last run, if that run had its record."""

    def new_phrases(self, value: ObservedValue) -> list[Phrase]:
        return [
            phrase
            for phrase in value.phrases
            if any(self._words.isdisjoint(word_marks(word)) for word in phrase.words)
            and (phrase.is_bound or phrase_mark(phrase) not in self.known.notes)
        ]

    def new_currency(self, value: ObservedValue, phrase: Phrase) -> str | None:
        """No other evidence explains this, as every source may have changed its currency along with the page."""
        language, signs = value.snapshot.language, self.known.signs
        for spelling in currencies_in(phrase) if value.is_figure and (phrase.near or is_code(phrase)) else ():
            if not self._words.isdisjoint(word_marks(spelling)) or is_same_currency(spelling, signs, language):
                continue
            had_one = any(currencies_in(Phrase(sign, "inside")) for sign in signs)
            own = tuple(SIGN.findall(value.text)) if is_code(phrase) else ()
            if own and not is_same_currency(spelling, own, language):
                return spelling  # a code says that the sign is not the page's usual one, as in "NZD $"
            if (
                had_one
                or not self._is_beside_all(spelling)
                or (self.same_markup and not is_named_as_money(value.field))
            ):
                return spelling
        return None

    def is_unexplained(self, value: ObservedValue, phrase: Phrase) -> bool:
        currencies = currencies_in(phrase) if value.is_figure else []
        new = unexplained_words(value, phrase, self._words, synonyms=not self.same_markup)
        new = new if self.same_markup else [word for word in new if not self._was_said(word, phrase)]
        parts = islice(value.node.walk(), 1, 20) if phrase.side == "inside" else ()
        inner = (Phrase(part.text, "after", part) for part in parts)
        notes = [one for one in inner if one.words and not one.has_figure and is_note(one)]
        if set(new) <= {*currencies, *(word for one in notes if not qualifies(one, None) for word in one.words)}:
            return False
        replaces = not set(self.known.constant) <= lasting_marks(value)
        if phrase.side == "label" and value.field.kind == "text" and not value.is_figure:
            return len(new) == len(phrase.words) and not (self._is_beside_all(new[0]) and self._texts_tell)
        if phrase.side == "label":
            return replaces or self.same_markup or not self._is_longer_name(value, phrase)
        is_in_date = value.field.kind in ("date", "datetime") and phrase.side == "inside"
        if is_in_date and any(_labels_the_date(word, value) for word in new):
            return True
        if is_in_date and self.same_markup and sum(len(word) > 1 and not word.isupper() for word in new) > 1:
            return True  # one word may be an ordinal's ending or a time zone
        if value.field.kind in ("date", "datetime") and not self.same_markup and _names_its_date(value.field):
            is_label = phrase.side == "before" and not phrase.has_figure and not phrase.is_own_line
            return replaces and (is_label or (phrase.side == "inside" and any(len(word) > 3 for word in new)))
        if not value.is_figure:
            return replaces and self.same_markup and (self.known.values >= FEW or phrase.side == "inside")
        is_apart = not (self.same_markup or _continues(phrase))
        if is_apart and (_is_about_something_else(phrase) or self._has_own_figures(phrase)):
            return False
        if phrase.side == "inside" or qualifies(phrase, value.snapshot.language):
            return True
        return self._changes_figure(value, phrase, replaces)

    def may_be_reworded(self, value: ObservedValue, phrase: Phrase) -> bool:
        """Whether a redesign may only have reworded it: every record has it, and an amount is of the usual size."""
        if self.same_markup or qualifies(phrase, value.snapshot.language):
            return False
        is_plausible = self._is_ordinary(value) and not self.has_jumped(value)
        return (is_plausible or not is_money(value.field, [value])) and all(map(self._is_beside_all, phrase.words[:2]))

    def has_jumped(self, value: ObservedValue) -> bool:
        """Whether a figure is far from its record's last one, and no former price shows that it was reduced."""
        return self.moves.get(value, 0) > JUMP and not value.has_struck_figure

    def has_lost_wording(self, value: ObservedValue) -> bool:
        """Whether a figure has jumped, and lacks a word that every figure of the list had, such as its unit."""
        if not (self.same_markup and self.known.values >= FEW and value.value and self.has_jumped(value)):
            return False
        return not self.new_phrases(value) and not set(self.known.constant) <= lasting_marks(value)

    def new_reference(self, value: ObservedValue) -> str | None:
        """A scale or a quantity, such as "out of 10", that always had one other round figure."""
        for mark, figure, text in value.references:
            before = [old for known, old in self.known.references if known == mark]
            if len(before) == 1 and before[0] != figure and _is_round(figure) and _is_round(before[0]):
                return text
        return None

    def _changes_figure(self, value: ObservedValue, phrase: Phrase, replaces: bool) -> bool:
        """For a phrase that no word list knows as a condition. `replaces` says that the usual wording has gone."""
        if not phrase.near:
            is_label = replaces and self.same_markup and phrase.side == "before" and self.known.values >= FEW
            return is_label and not is_note(phrase) and not (phrase.node and phrase.has_figure)
        is_reworded = replaces and any(not self._words.isdisjoint(word_marks(w)) for w in phrase.words if len(w) > 2)
        if is_note(phrase):
            return is_reworded and self.same_markup and "%" in phrase.text and not phrase.is_marked_as_note
        if phrase.is_bound:
            return self.same_markup or not ((phrase.node and phrase.has_figure) or self._is_own_data(phrase))
        if not self.same_markup or names_a_day(phrase, value.snapshot.language):
            return False
        if phrase.has_figure:
            return self.has_jumped(value) and not phrase.is_own_line
        if phrase.is_own_line and len(phrase.words) > 1 and self.moves.get(value, 1) < STEADY:
            return False
        return replaces or self.has_jumped(value) or not self._may_be_badge(value, phrase)

    @cached_property
    def _words(self) -> frozenset[int]:
        return frozenset(self.known.words)

    @cached_property
    def _texts_tell(self) -> bool:
        """Whether the texts show what they are under any label. Names of people look alike, and do not."""
        before, now = [one for one in self.earlier if isinstance(one, str)], [value.text for value in self.values]
        if self.same_markup or min(len(before), len(now)) < FEW:
            return False
        if all(2 * sum(map(str.isdigit, text)) > len(text) for text in before):
            return not set(map(without_figures, before)).isdisjoint(map(without_figures, now))  # all digits are alike
        is_long = min(median(map(len, before)), median(map(len, now))) > LONG_TEXT
        is_alike = wording_overlap(tuple(before[:50]), tuple(now[:50])) > ALIKE
        return is_long or is_alike or bool(_usual_pieces(before) & _usual_pieces(now))

    def _has_own_figures(self, phrase: Phrase) -> bool:
        """Whether it is another fact about the record: an element of its own, with another figure in most records."""
        if phrase.node is None or phrase.side not in ("before", "after") or not phrase.has_figure:
            return False
        alike = [one.text for value in self.values[:20] for one in value.phrases if one.words == phrase.words]
        return len(set(alike)) > max(FEW, 0.6 * len(alike))

    def _was_said(self, word: str, phrase: Phrase) -> bool:
        """Whether every value had the word somewhere near it, or a longer one that it abbreviates."""
        if re.search(rf"(?:/|\bper) ?{re.escape(word)}", phrase.text):
            return False  # a word of a remark has become a unit
        is_short = f"{word}." in phrase.text and any(old.startswith(word.casefold()) for old in self.said)
        return is_short or word.casefold() in self.said or (len(word) < 5 and start_mark(word) in self.known.constant)

    def _is_own_data(self, phrase: Phrase) -> bool:
        """Whether each record has a line of its own there, with another text, as a description is."""
        if not phrase.is_own_line:
            return False
        lines = [
            next((one.text for one in value.phrases if one.side == phrase.side and one.is_own_line), None)
            for value in self.values[:20]
        ]
        return len(lines) >= FEW and None not in lines and len(set(lines)) == len(lines)

    def _is_longer_name(self, value: ObservedValue, label: Phrase) -> bool:
        """Whether a redesign spells out an abbreviation, as "Retail price (MSRP)" does, and adds no condition."""
        kept = any(
            word.isupper() and len(word) > 2 and not self._words.isdisjoint(word_marks(word)) for word in label.words
        )
        is_named = bool(translated(label.text) & concepts_of(value.field))
        return kept and is_named and not qualifies(label, value.snapshot.language)

    def _may_be_badge(self, value: ObservedValue, phrase: Phrase) -> bool:
        """A badge begins a phrase of its own, marks only some items, and stands beside an ordinary figure."""
        if not phrase.text[0].isupper() or (len(self.values) >= FEW and self._is_beside_all(phrase.words[0])):
            return False
        return self._is_ordinary(value)

    def _is_ordinary(self, value: ObservedValue) -> bool:
        figures = [one for one in self.earlier if isinstance(one, int | float)]
        return not figures or min(figures) / 2 <= value.value <= 2 * max(figures)

    def _is_beside_all(self, word: str) -> bool:
        return all(any(word in phrase.words for phrase in value.phrases) for value in self.values)


def quoted(phrase: Phrase) -> str:
    """A phrase as a message shows it: without the value's own figure and sign."""
    if phrase.side != "inside":
        return phrase.text
    rest = re.sub(rf"{FIGURE}(?:[-/]\d+[-/]\d+)?", " ", phrase.text, count=1)
    return " ".join(SIGN.sub(" ", rest).split()) or phrase.text


def _names_its_date(field: Field) -> bool:
    """Whether a field asks for one of several dates that a record may have, as `closing_date` does."""
    return bool(words(field.path[-1]) - CONCEPTS["date"] - words("day time datetime timestamp"))


def _labels_the_date(word: str, value: ObservedValue) -> bool:
    """Whether a word leads up to the date in a longer text, with a colon or as the name of another kind of date."""
    found = re.search(rf"\b{re.escape(word)}\b( ?[:：])?([^·|•]{{1,30}})", value.text)
    return bool(found and (found[1] or words(word) & QUALIFIERS) and value.read_alike(found[2]) == value.value)


def _continues(phrase: Phrase) -> bool:
    """Whether it reads on from the value, as "/kg" and "per 250 g" do."""
    return phrase.text[0] == "/" or (phrase.has_figure and phrase.text[0].islower())


def _is_about_something_else(phrase: Phrase) -> bool:
    """Whether a line of its own begins with another figure, or follows the value and speaks of delivery."""
    if phrase.node is None or phrase.side not in ("before", "after"):
        return False
    if phrase.side == "after" and phrase.is_own_line and is_about_delivery(phrase.text):
        return price_kinds(phrase.text) == {"charge"}
    return phrase.is_own_line and re.match(r"\d+[.,]\d", phrase.text) is not None


def _is_round(figure: int) -> bool:
    return figure in (1, 5, 6, 10, 12, 20, 25) or figure % 50 == 0


def _usual_pieces(texts: Sequence[str]) -> set[str]:
    """The words, and the patterns of codes, that most of the texts have."""
    pieces = ({pattern_of(word) if any(map(str.isdigit, word)) else word for word in text.split()} for text in texts)
    return {piece for piece, count in Counter(one for own in pieces for one in own).items() if 2 * count > len(texts)}
