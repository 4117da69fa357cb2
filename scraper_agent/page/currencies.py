"""The ways in which pages spell currencies: the common few, and all that CLDR knows.

CLDR is read through babel, and only for a spelling that is not a common one, because it is slow to load.
"""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel import Locale

COMMON = {
    "dollar": ("$", "USD", "CAD", "AUD"),
    "euro": ("€", "EUR"),
    "pound": ("£", "GBP"),
    "yen": ("¥", "円", "元", "JPY", "CNY"),
    "franc": ("CHF",),
    "rupee": ("₹", "INR", "Rs"),
    "crown": ("kr", "SEK", "NOK", "DKK", "Kč", "CZK"),
    "zloty": ("zł", "PLN"),
    "won": ("₩",),
    "rouble": ("₽",),
    "lira": ("₺",),
    "shekel": ("₪",),
    "baht": ("฿",),
    "dong": ("₫",),
}
"""Spellings that mean money wherever they stand. Profiles store these names, so a name must not change."""
ABBREVIATIONS = ("R", "Kr", "Fr", "SFr", "RMB", "Rp", "RM", "Ft")
"""More spellings that count when a number is parsed. CLDR lacks some, and the others spare a run from loading it."""

NOT_IN_CLDR = {"円": "JPY", "元": "CNY", "TL": "TRY"}

_COMMON = [spelling for spellings in COMMON.values() for spelling in spellings]

SIGNS = "".join(spelling for spelling in _COMMON if not spelling.isalpha())
"""The common signs, for use inside a character class."""
WORDS = tuple(spelling for spelling in _COMMON if spelling.isalpha())
"""The common codes and abbreviations."""
_SIGN_BLOCKS = (
    range(0x900, 0xE80),
    range(0x1780, 0x1800),
    range(0x20A0, 0x20D0),
    b"$\xa2\xa3\xa4\xa5",
    map(ord, "֏؋﷼＄￡￥￦"),
)
ALL_SIGNS = "円元" + "".join(
    chr(code) for block in _SIGN_BLOCKS for code in block if unicodedata.category(chr(code)) == "Sc"
)
"""Unicode's currency signs, for use inside a character class."""


def is_currency(spelling: str) -> bool:
    """Whether a word is a currency's code, symbol or name, such as `UAH`, `лв.` or `pesos`."""
    return is_currency_symbol(spelling) or _bare(spelling).casefold() in _names()


def is_currency_symbol(spelling: str) -> bool:
    """Whether a word is a currency's code or symbol."""
    bare = _bare(spelling)
    return bare in WORDS or bare in ABBREVIATIONS or bare in NOT_IN_CLDR or bool(codes_for(bare))


def is_code(word: str) -> bool:
    """Whether a word is the ISO code of a currency in use."""
    return word in _territories()


def codes_for(symbol: str) -> frozenset[str]:
    """The ISO codes of the currencies in use that a code or a symbol can stand for. Case matters: `Ft` is not `ft`."""
    bare = _bare(symbol)
    return frozenset({bare}) if is_code(bare) else frozenset(_symbols().get(bare, ()))


def meant_by(spelling: str, language: str | None) -> frozenset[str]:
    """The ISO codes that a spelling stands for on a page in this language: `$` is CAD in `en-CA`, and otherwise USD."""
    from babel import Locale
    from babel.core import get_global

    likely = get_global("likely_subtags").get(language or "", "").replace("_", "-")
    codes, territory = codes_for(spelling), (likely or language or "").rpartition("-")[2]
    local = {code for code in codes if territory in _territories()[code]}
    usual = {code for code in codes if Locale("en").currency_symbols.get(code) == _bare(spelling)}
    return frozenset(local or usual or codes or NOT_IN_CLDR.get(spelling, "").split())


def _bare(spelling: str) -> str:
    """Without the dots and direction marks that pages add or leave out."""
    return unicodedata.normalize("NFKC", spelling).strip(". \u200b\u200e\u200f")


@cache
def _territories() -> dict[str, list[str]]:
    """Where each currency is in use, by its code. The Bulgarian lev and others that ended lately are still on pages."""
    from babel.core import get_global

    territories = defaultdict(list)
    for territory, currencies in get_global("territory_currencies").items():
        for code, _, end, is_tender in currencies:
            if is_tender and (end is None or end[0] >= 2020):
                territories[code].append(territory)
    return dict(territories)


@cache
def _locales() -> dict[str, list[Locale]]:
    """For each currency: English, and the main language of the countries that use it, as written there."""
    from babel import Locale, localedata
    from babel.core import get_global, parse_locale

    def main_locales(territories: Iterable[str]) -> set[str]:
        names = set()
        for territory in territories:
            language, _, script, *_ = parse_locale(get_global("likely_subtags").get(f"und_{territory}", "en"))
            options = (f"{language}_{script}_{territory}", f"{language}_{territory}", language)
            names |= {next(filter(localedata.exists, options), "en"), *filter(localedata.exists, [f"en_{territory}"])}
        return names

    # The euro and the US dollar are spelled alike everywhere, and their many countries would double the time.
    return {
        code: [Locale.parse(name) for name in {"en", *main_locales(() if code in ("EUR", "USD") else territories)}]
        for code, territories in _territories().items()
    }


@cache
def _symbols() -> dict[str, set[str]]:
    codes = defaultdict(set)
    for code, locales in _locales().items():
        for locale in locales:
            if symbol := _bare(locale.currency_symbols.get(code, "")):
                codes[symbol].add(code)
    return dict(codes)


@cache
def _names() -> frozenset[str]:
    """The noun of each name, singular and plural: `peso` and `pesos` from "Mexican peso"."""
    from babel.numbers import get_currency_name

    names = set()
    for code, locales in _locales().items():
        for locale in locales:
            for count in (1, 2, 5):
                words = get_currency_name(code, count, locale).casefold().split()
                # Where the noun stands differs by language, and is the same for every currency.
                dollars = (get_currency_name(one, count, locale).casefold().split()[0] for one in ("CAD", "AUD"))
                names.add(words[0 if len(set(dollars)) == 1 else -1])
    return frozenset(name for name in names if name.upper() not in _territories() and "(" not in name)
