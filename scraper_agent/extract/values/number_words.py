"""Numbers that are written as words, as in the class `rating Three`."""

from __future__ import annotations

from scraper_agent.extract.values.calendars import language_table
from scraper_agent.extract.values.text import fold_case

Meanings = tuple[tuple[str, str], ...]


def with_number_words(meanings: Meanings, language: str | None) -> Meanings:
    """A cut's map with the other number words of each language in which it already has one: Three brings Five."""
    known = {fold_case(text): meaning for text, meaning in meanings}
    for words in map(_number_words, ("en", language)):
        shared = [word for word in words if word in known]
        if shared and all(known[word].removesuffix(".0") == words[word] for word in shared):
            meanings += tuple((word, number) for word, number in words.items() if word not in known)
            known |= words
    return meanings


def _number_words(language: str | None) -> dict[str, str]:
    """From dateparser, which has them up to twelve in a few languages. Articles such as "a" are left out."""
    rules = (rule for rules in language_table(language).get("simplifications", ()) for rule in rules.items())
    return {
        word: str(number)
        for word, number in rules
        if word.isalpha() and str(number).isdigit() and (len(word) > 2 or str(number) != "1")
    }
