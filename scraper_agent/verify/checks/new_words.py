"""Whether a word that is new beside a value is explained by the field, by its record or by the page's language."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from scraper_agent.lazy_regex import lazy_regex
from scraper_agent.page.currencies import is_currency_symbol, meant_by
from scraper_agent.page.locale_words import calendar_words, unit_words
from scraper_agent.page.translations import price_kinds, translated, without_mentions
from scraper_agent.page.vocabulary import CONCEPTS, MONEY, asked_for, concepts_in
from scraper_agent.page.words import words
from scraper_agent.target.shape import Field
from scraper_agent.verify.profile.evidence import word_marks
from scraper_agent.verify.profile.observed_values import ObservedValue
from scraper_agent.verify.profile.surroundings import SIGN, Phrase, words_in

LINKING_WORDS = frozenset(
    {"of", "on", "the", "de", "du", "la", "le", "del", "der", "des", "di", "da", "do", "van", "の", "的"}
)
"""They join the words of a label, as in "Date of award"."""
QUANTITY = lazy_regex(r"10{0,3} ?[^\W\d]")
"""The amount for which a unit price is given, as in "100 g"."""


def unexplained_words(value: ObservedValue, phrase: Phrase, known: frozenset[int], *, synonyms: bool) -> list[str]:
    """`synonyms` is for a redesign. With no redesign, a site that changes a word means something by it."""
    concepts = concepts_of(value.field)
    said = [*value.field.path, asked_for(value.field.description)]
    said += [one for name, one in value.row.record.items() if isinstance(one, str) and name != value.field.path[0]]
    said += [word for concept in concepts for word in CONCEPTS[concept]] if synonyms else []
    known = known.union(*(word_marks(word) for text in said for word in (*words_in(text), *words(text))))
    rest = without_mentions(phrase.text, concepts | ({"current"} if "price" in concepts else set()))
    new = [word for word in words_in(rest) if known.isdisjoint(word_marks(word))]
    if synonyms and phrase.side == "label" and len(new) < len(phrase.words):
        new = [word for word in new if word.casefold() not in LINKING_WORDS or not _links(word, phrase)]
    if new and phrase.has_figure:
        new = [word for word in new if word.casefold() not in calendar_words(value.snapshot.language)]
    return [word for word in new if phrase.side != "inside" or not _is_part_of_value(value, word)]


@cache
def _concepts(name: str, description: str) -> frozenset[str]:
    return concepts_in(words(name)) or translated(name) or concepts_in(words(asked_for(description)))


def concepts_of(field: Field) -> frozenset[str]:
    return _concepts(" ".join(field.path), field.description)


def is_named_as_money(field: Field) -> bool:
    return not MONEY.isdisjoint(concepts_of(field))


def is_money(field: Field, values: Iterable[ObservedValue]) -> bool:
    """By the field's name, or by a currency beside one of the values."""
    return is_named_as_money(field) or any(currencies_in(phrase) for value in values for phrase in value.phrases)


def currencies_in(phrase: Phrase) -> list[str]:
    """Many currencies are also common words, so a word counts only alone or in the figure's own text."""
    alone = len(phrase.words) == 1 and (phrase.near or is_code(phrase)) and not phrase.is_marked_as_note
    spelled = (word for word in phrase.words if len(word) > 1 and (alone or phrase.side == "inside"))
    return [word for word in phrase.words if SIGN.fullmatch(word)] + [
        word for word in spelled if is_currency_symbol(word)
    ]


def is_code(phrase: Phrase) -> bool:
    """Whether it is three capitals and no more. A currency's code speaks for a figure even from the next line."""
    return len(phrase.text) == 3 and phrase.text.isupper()


def is_same_currency(spelling: str, signs: tuple[str, ...], language: str | None) -> bool:
    """Whether it is another spelling of a currency among `signs`, as `EUR` is of `€`."""
    meant = meant_by(spelling, language)
    return any(meant & meant_by(sign, language) for sign in signs)


def qualifies(phrase: Phrase, language: str | None) -> bool:
    """Whether a phrase is known to make a figure another one, by a unit, a period or a condition."""
    said = [word.casefold() for word in phrase.words]
    if any(word[0] == "/" for word in said) or phrase.text[0] == "/":
        return True
    if phrase.has_figure and not phrase.near:
        return False
    is_unit = len(said) <= 3 and not phrase.is_marked_as_note and not unit_words(language).isdisjoint(said)
    is_unit = is_unit or (QUANTITY.match(phrase.text) is not None and said[0] in unit_words(language))
    return is_unit or bool(price_kinds(phrase.text) & {"condition", "net", "unit", "lowest"})


def is_note(phrase: Phrase) -> bool:
    """Whether it is known to be a remark about the item, such as a badge, a discount or its stock."""
    is_saving = "%" in phrase.text
    is_said = bool(price_kinds(phrase.text) & {"remark"} or "stock" in translated(phrase.text))
    return phrase.is_marked_as_note or is_saving or (is_said and "charge" not in price_kinds(phrase.text))


def names_a_day(phrase: Phrase, language: str | None) -> bool:
    """Whether it has the full name of a weekday or a month, as a promise of delivery does."""
    return any(len(word) > 3 and word.casefold() in calendar_words(language) for word in phrase.words)


def _links(word: str, phrase: Phrase) -> bool:
    """At the end of a label such a word may mean "from" or "up to". Only "on" does not."""
    return word in phrase.words[1:-1] or word == "on"


def _is_part_of_value(value: ObservedValue, word: str) -> bool:
    """Whether the value would be another without it, as with "million" or "ago"."""
    return bool(value.read_alike(value.text.replace(word, " ", 1)) != value.value)
