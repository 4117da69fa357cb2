"""What CLDR says about a page's language. babel is imported on first use, because a healthy run seldom needs it."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from scraper_agent.extract.values.text import split_language

if TYPE_CHECKING:
    from babel import Locale

Separator = Literal[".", ","]
SEPARATORS: tuple[Separator, ...] = (".", ",")


@lru_cache(maxsize=256)
def locale_of(language: str | None) -> Locale | None:
    """The locale for a language tag, or for its language alone if CLDR does not have it in that region."""
    language_code, region = split_language(language)
    if not (language_code.isascii() and language_code.isalpha() and len(language_code) in (2, 3)):
        return None
    from babel import Locale, localedata
    from babel.core import get_global

    language_code = get_global("language_aliases").get(language_code, language_code)
    if language and language.endswith("-419"):
        region = "419"  # Latin America
    names = (f"{language_code}_{region}", language_code) if region.isalnum() else (language_code,)
    return next((Locale.parse(name) for name in names if name != "und" and localedata.exists(name)), None)


@lru_cache(maxsize=256)
def separator_of(language: str | None) -> Separator | None:
    """The decimal separator of a language, where its pages use just one."""
    if (locale := locale_of(language)) is None:
        return None
    symbols = locale.number_symbols["latn"]
    used = {symbols["decimal"], symbols.get("currencyDecimal", symbols["decimal"])}
    if locale.language == "en":
        used.add(".")  # in countries that write a comma, English pages are written both ways
    return next((separator for separator in SEPARATORS if used == {separator}), None)
