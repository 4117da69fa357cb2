"""What is new in or beside a value is unexplained, in any language, until other evidence or a person explains it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import Any

from scraper_agent.page.translations import translated
from scraper_agent.verify.checks.new_words import (
    concepts_of,
    currencies_in,
    is_note,
    is_same_currency,
    qualifies,
    unexplained_words,
)
from scraper_agent.verify.profile.evidence import FEW, lasting_marks, phrase_mark, word_marks
from scraper_agent.verify.profile.model import WordingProfile
from scraper_agent.verify.profile.observed_values import FIGURE, ObservedValue
from scraper_agent.verify.profile.surroundings import SIGN, Phrase
from scraper_agent.verify.profile.value_pattern import pattern_of

LONG_TEXT = 25


@dataclass
class WordingCheck:
    """Compares one field's values with the wording that verified runs saw."""

    known: WordingProfile
    values: Sequence[ObservedValue]
    earlier: Sequence[Any]
    """The field's values in the last verified run."""
    same_markup: bool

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
        for spelling in currencies_in(phrase) if value.is_figure and phrase.near else ():
            if not self._words.isdisjoint(word_marks(spelling)) or is_same_currency(spelling, signs, language):
                continue
            had_one = any(currencies_in(Phrase(sign, "inside")) for sign in signs)
            is_money = bool(concepts_of(value.field) & {"price", "pay"})
            if had_one or not self._is_beside_all(spelling) or (self.same_markup and not is_money):
                return spelling
        return None

    def is_unexplained(self, value: ObservedValue, phrase: Phrase) -> bool:
        currencies = currencies_in(phrase) if value.is_figure else []
        new = unexplained_words(value, phrase, self._words, synonyms=not self.same_markup)
        inner = (Phrase(child.text, "after", child) for child in value.node.children if phrase.side == "inside")
        notes = [one for one in inner if one.words and not any(map(str.isdigit, one.text)) and is_note(one)]
        if set(new) <= {*currencies, *(word for one in notes if not qualifies(one, None) for word in one.words)}:
            return False
        replaces = not set(self.known.constant) <= lasting_marks(value)
        if phrase.side == "label" and value.field.kind == "text" and not value.is_figure:
            return len(new) == len(phrase.words) and not (self._is_beside_all(new[0]) and self._texts_tell)
        if phrase.side == "label":
            return replaces or self.same_markup or not self._is_longer_name(value, phrase)
        if not value.is_figure:
            return replaces and self.same_markup and (self.known.values >= FEW or phrase.side == "inside")
        if phrase.side == "inside" or qualifies(phrase, value.snapshot.language):
            return True
        if is_note(phrase):
            return False
        if phrase.is_bound:
            return True
        if not phrase.near:
            return replaces and self.same_markup and phrase.side == "before" and self.known.values >= FEW
        return self.same_markup and (replaces or not self._may_be_badge(value, phrase))

    @cached_property
    def _words(self) -> frozenset[int]:
        return frozenset(self.known.words)

    @cached_property
    def _texts_tell(self) -> bool:
        """Whether the texts show what they are under any label. One person's name looks like another's, and does not."""
        before, now = [one for one in self.earlier if isinstance(one, str)], [value.text for value in self.values]
        if self.same_markup or min(len(before), len(now)) < FEW:
            return False
        is_long = min(median(map(len, before)), median(map(len, now))) > LONG_TEXT
        return is_long or bool(_usual_pieces(before) & _usual_pieces(now))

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
        figures = [one for one in self.earlier if isinstance(one, int | float)]
        return not figures or min(figures) / 2 <= value.value <= 2 * max(figures)

    def _is_beside_all(self, word: str) -> bool:
        return all(any(word in phrase.words for phrase in value.phrases) for value in self.values)


def quoted(phrase: Phrase) -> str:
    """A phrase as a message shows it: without the value's own figure and sign."""
    if phrase.side != "inside":
        return phrase.text
    return " ".join(SIGN.sub(" ", re.sub(FIGURE, " ", phrase.text, count=1)).split()) or phrase.text


def _usual_pieces(texts: Sequence[str]) -> set[str]:
    """The words, and the patterns of codes, that most of the texts have."""
    pieces = ({pattern_of(word) if any(map(str.isdigit, word)) else word for word in text.split()} for text in texts)
    return {piece for piece, count in Counter(one for own in pieces for one in own).items() if 2 * count > len(texts)}
