"""Numbers that are written as words, as in the class `rating Three`."""

from __future__ import annotations

from functools import lru_cache

from scraper_agent.extract.values.text import fold_case, split_language

Meanings = tuple[tuple[str, str], ...]
LARGEST = 12


def with_number_words(meanings: Meanings, language: str | None) -> Meanings:
    """A cut's map with the other number words of each language in which it already has one: Three brings Five."""
    known = {fold_case(text): meaning for text, meaning in meanings}
    for words in map(number_words, ("en", language)):
        shared = [word for word in words if word in known]
        if shared and all(known[word].removesuffix(".0") == words[word] for word in shared):
            meanings += tuple((word, number) for word, number in words.items() if word not in known)
            known |= words
    return meanings


@lru_cache(maxsize=64)
def number_words(language: str | None) -> dict[str, str]:
    """A language's words for the small numbers, from CLDR. Empty if it has none."""
    from unicode_rbnf import RbnfEngine

    language_code = split_language(language)[0].replace("nb", "no")
    if language_code not in RbnfEngine.get_supported_languages():
        return {}
    engine = RbnfEngine.for_language(language_code)
    return {fold_case(engine.format_number(number).text): str(number) for number in range(LARGEST + 1)}
