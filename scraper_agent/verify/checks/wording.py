"""What is new in or beside a value is unexplained, in any language, until other evidence or a person explains it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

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


@dataclass
class WordingCheck:
    """Compares one field's values with the wording that verified runs saw."""

    known: WordingProfile
    values: Sequence[ObservedValue]
    earlier: Sequence[float]
    """The field's figures in the last verified run."""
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
        if phrase.side == "label":
            return True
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

    def _may_be_badge(self, value: ObservedValue, phrase: Phrase) -> bool:
        """A badge begins a phrase of its own, marks only some items, and stands beside an ordinary figure."""
        if not phrase.text[0].isupper() or (len(self.values) >= FEW and self._is_beside_all(phrase.words[0])):
            return False
        is_number = bool(self.earlier) and isinstance(value.value, int | float)
        return not is_number or min(self.earlier) / 2 <= value.value <= 2 * max(self.earlier)

    def _is_beside_all(self, word: str) -> bool:
        return all(any(word in phrase.words for phrase in value.phrases) for value in self.values)


def quoted(phrase: Phrase) -> str:
    """A phrase as a message shows it: without the value's own figure and sign."""
    if phrase.side != "inside":
        return phrase.text
    return " ".join(SIGN.sub(" ", re.sub(FIGURE, " ", phrase.text, count=1)).split()) or phrase.text
