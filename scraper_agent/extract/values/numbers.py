"""Numbers and money.

price-parser is not used: it drops signs, magnitudes and apostrophe groups, and picks one of several numbers. Once
those are handled, all that is left for it is to guess the decimal separator, and that must not be guessed.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

from scraper_agent.extract.values.locales import SEPARATORS, Separator, separator_of
from scraper_agent.extract.values.text import ADDRESS, SUPERSCRIPT_MARK, Unreadable, normalise
from scraper_agent.lazy_regex import lazy_regex
from scraper_agent.page.currencies import ABBREVIATIONS, ALL_SIGNS, WORDS, is_currency
from scraper_agent.plan import Notation

LONGEST = 100
MOST_WORDS = 10

_SYMBOL = f"[{ALL_SIGNS}¤]"
"""¤ stands in for a currency that only CLDR knows."""
_WORD = "|".join(sorted({*WORDS, *ABBREVIATIONS}, key=len, reverse=True))
_CURRENCY = rf"(?:[A-Z]{{0,3}}{_SYMBOL}|\b(?:{_WORD})\.?)"
_SPELLING = r"(?:F CFA|[^\s\d()+:–-]{1,14})"
_WORD_BEFORE = lazy_regex(rf"(?<![^\s(:–-])({_SPELLING})( ?[-–(]? ?)$")
_WORD_AFTER = lazy_regex(rf"((?: ?(?i:[kmbt]) | ?\)? ?))({_SPELLING})(?=$|[ )])")
_TWO_DECIMALS_OR_GROUPS = lazy_regex(r"[.,]\d{2,3}$")
_SPACED_CENTS = lazy_regex(
    rf"(\D*(?:\d{{1,3}}(?:[.,' ]\d{{3}})+|\d+))( | [.,] ?|[.,] | ?{_SYMBOL} | {_SYMBOL})(\d\d)(\D*)"
)
_SIMPLE_NUMBER = lazy_regex(r"[$£€]?([0-9]{1,12})(?:([.,])([0-9][0-9]?))?(?: ?€)?")
"""The form of most numbers on most pages, which `read_number` parses by a fast path."""
_SIGN = lazy_regex(rf"(?!¢){_SYMBOL}")
_DIGIT = lazy_regex(r"\d")
_SCIENTIFIC = lazy_regex(r"-?\d+(?:\.\d+)?[eE][-+]\d{1,2}")
_FIGURE = lazy_regex(
    rf"\d{{1,3}}(?: \d{{3}}(?!\d))+(?:[.,]\d+)?|(?:(?<![^ {ALL_SIGNS}(:=~<>+–-])[.,])?\d+(?:[.,']\d+)*"
)
"""A figure may start with its separator, as in `$.99`, but not after a word: the dot in `р.500` ends the word."""
_CENTS = lazy_regex(
    rf"(?<=\d)(?: ?{SUPERSCRIPT_MARK}?[.,]? ?{SUPERSCRIPT_MARK}?({_SYMBOL}?) ?{SUPERSCRIPT_MARK} ?[.,]?({_SYMBOL}?)"
    r"|(€))(\d\d)(?![\d.,]?\d)"
)
_TENTH_OF_CENT = lazy_regex(rf"(?<![\d.,])(\d[.,]\d\d){SUPERSCRIPT_MARK}9(?!\d)")
_TENTH_OR_FOOTNOTE = lazy_regex(rf"(?<![\d.,])\d[.,]\d\d{SUPERSCRIPT_MARK}[0-8] ?{_SYMBOL}")
_POWER = lazy_regex(rf"(?:^|[ ×x])10{SUPERSCRIPT_MARK}-?\d")
_FOOTNOTE = lazy_regex(
    rf"{SUPERSCRIPT_MARK}[\[(]?\d{{1,2}}(?:, ?\d)*[\])]?(?![.,]?\d)|\[\d{{1,3}}\]|(?<=[ \d/]m)[23]\b"
)
_NO_CENTS = lazy_regex(r"(?<=\d)[.,:][-–—]{1,2}(?!\d)")
_FRACTION = lazy_regex("[¼-¾⅐-⅞]")
_CODE_PREFIX = lazy_regex(r"[A-Za-z][-_]?$")
_MONEY_BEFORE = lazy_regex(rf"{_CURRENCY} ?-?$")
_MONEY_AFTER = lazy_regex(rf" ?(?:{_SYMBOL}|(?:{_WORD})\b)")
_MINUS = lazy_regex(rf"(?:^[-–] ?|(?<![\w-])[-–])(?:{_CURRENCY} ?)?$|{_CURRENCY} ?[-–]$")
_MINUS_AND_WORD = lazy_regex(r"-[^\s:]{1,4} ")
_OPENING = lazy_regex(rf"(?:{_CURRENCY} ?)?\( ?(?:{_CURRENCY} ?)?")
_CLOSING = lazy_regex(rf" ?(?:%|{_CURRENCY})? ?\) ?(?:%|{_CURRENCY})?")
_COMMA_GROUPS = lazy_regex(r"(?<!R)[$£¥₹₩円]|USD|GBP|JPY|INR|\b(?:review|rating|vote|view|comment|result|item|star)s\b")
_THREE_DECIMALS = lazy_regex("KWD|BHD|OMR|JOD")
_WELL_FORMED = {
    decimal: lazy_regex(
        rf"(\d*|[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}})(?:[{decimal}](\d+))?"
    )
    for decimal, group in (".,", ",.")
}
_MAGNITUDES = [
    (lazy_regex(pattern), power)
    for pattern, power in [
        (r"(?:[kK]| k|(?i: ?(?:thousand|tsd|tys|тыс)))\b| ?[千천]", 3),
        (r" ?[万萬만](?![千百])", 4),
        (r"(?i) ?lakhs?\b", 5),
        (r"(?:MM?|(?i: ?(?:million(?:s|en)?|mill[oó]n(?:es)?|milion[ei]|miljoen|milh(?:ão|ões)|mio|mln|mn|млн)))\b", 6),
        (r"(?i) ?crores?\b", 7),
        (r" ?[亿億억]", 8),
        (r"(?:B|(?i: ?(?:billion|milliard(?:s|en?)?|bn|mrd|mld|млрд)))\b", 9),
        (r"(?i) ?(?:trillion|tn)\b", 12),
    ]
]
_MONEY_MAGNITUDE = lazy_regex(r" ?([kmbt])(?![\w²³])", re.I)
_MONEY_POWERS = {"k": 3, "m": 6, "b": 9, "t": 12}


@dataclass(frozen=True)
class FoundNumber:
    """The one number in a text."""

    readings: dict[Separator, Decimal]
    """Its value under each decimal separator that its spelling allows."""
    bracketed: bool = False
    """Whether it is in brackets, which could mean a negative amount, as in accounts, or just a count."""
    spaced: bool = False
    """Whether its cents are set off by a space, as in `19 99`, which could also be two numbers."""

    @property
    def ambiguous(self) -> bool:
        return len(set(self.readings.values())) > 1

    def may_be(self, value: Decimal, wanted: set[float], *, whole: bool) -> bool:
        """Whether `value`, one of the readings, is in `wanted`.

        In brackets it is negated, or has either sign if `whole`.
        """
        signs = (1,) if not self.bracketed else (1, -1) if whole else (-1,)
        return any(sign * float(value) in wanted for sign in signs)


def read_number(raw: str, notation: Notation, *, whole: bool = False) -> int | float:
    simple = _SIMPLE_NUMBER.fullmatch(raw)
    if simple and not simple[2]:
        return int(simple[1])
    if simple and not whole and notation.decimal in (None, simple[2]):
        return float(f"{simple[1]}.{simple[3]}") if int(simple[3]) else int(simple[1])
    return read_any_number(raw, notation, whole=whole)


def read_any_number(raw: str, notation: Notation, *, whole: bool) -> int | float:
    """`read_number` without its fast path."""
    number = find_number(raw)
    if isinstance(number, str):
        raise Unreadable(raw, number)
    if number.spaced and not notation.cents:
        raise Unreadable(raw, "holds several numbers; if they are units and cents, an example would settle it")
    loss = number.bracketed and notation.brackets == "loss"
    if number.bracketed and not loss and not (whole and notation.brackets == "count"):
        raise Unreadable(raw, "could be a loss, as in accounts, or a count; an example with such a number settles it")
    value = number.readings[_separator(raw, number, notation, whole)] * (-1 if loss else 1)
    if value == value.to_integral_value():
        return int(value)
    if whole:
        raise Unreadable(raw, "is not a whole number")
    return float(value)


def is_money(text: str) -> bool:
    """Whether a text has one figure, with a currency beside it."""
    text = normalise(text.replace(SUPERSCRIPT_MARK, ""))
    found = list(_FIGURE.finditer(text))
    if len(found) != 1:
        return False
    before, after = text[: found[0].start()], text[found[0].end() :]
    return _has_currency(before, after) or _has_currency(*_with_signs(before, found[0][0], after))


def find_number(raw: str) -> FoundNumber | str:
    """The number in a text, or the reason why there is none."""
    if len(raw) > 4 * LONGEST or not _DIGIT.search(raw):
        return "is not a number"
    if _TENTH_OR_FOOTNOTE.search(raw.replace("\xa0", " ")):
        return "has a raised digit, which may be a tenth of a cent or a footnote"
    return _parse_number(raw)


def _separator(raw: str, number: FoundNumber, notation: Notation, whole: bool) -> Separator:
    if notation.decimal:
        # Refuse even an unambiguous text: the site has changed its notation, so ambiguous ones would be misread.
        if notation.decimal not in number.readings:
            raise Unreadable(raw, f'is not written with "{notation.decimal}" as its decimal separator')
        return notation.decimal
    if not number.ambiguous:
        return next(iter(number.readings))
    larger = max(number.readings, key=lambda separator: abs(number.readings[separator]))
    if whole:
        return larger
    if known := separator_of(notation.language):
        return known
    if _THREE_DECIMALS.search(raw):
        return "."
    if larger == "." and _COMMA_GROUPS.search(raw):
        return "."
    either = " or ".join(f"{value:f}" for value in sorted(number.readings.values()))
    raise Unreadable(raw, f"could be {either}; an example with such a number would settle it")


@lru_cache(maxsize=16384)
def _parse_number(raw: str) -> FoundNumber | str:
    text = normalise(raw)
    if len(text) > LONGEST or text.count(" ") >= MOST_WORDS or ADDRESS.match(text):
        return "is not a number"
    if _FRACTION.search(text) or _POWER.search(text):
        return "is not a plain number"
    if _SCIENTIFIC.fullmatch(text):
        return FoundNumber(dict.fromkeys(SEPARATORS, Decimal(text)))
    has_two_signs = len(_SIGN.findall(text)) > 1
    text, cents = _split_superscripts(text)
    spaced = False
    if not cents and (parts := _SPACED_CENTS.fullmatch(text)):
        text, cents = f"{parts[1]}{parts[2].strip('., ')} {parts[4].strip()}".strip(), parts[3]
        spaced = not (parts[2].strip() in SEPARATORS and is_money(text))
    found = list(_FIGURE.finditer(text))
    if len(found) != 1 or (cents and has_two_signs):  # in "£50 £60", the 60 is another amount
        return "holds several numbers" if found else "is not a number"
    before, after = text[: found[0].start()], text[found[0].end() :]
    if not _has_currency(before, after) and _currency_matters(before, after):
        before, after = _with_signs(before, found[0][0] + f".{cents}" * bool(cents), after)
    money = _has_currency(before, after)
    if _CODE_PREFIX.search(before) and not money:
        return "is a code, not a number"
    if not money and _MINUS_AND_WORD.fullmatch(before):
        return "starts with a dash that may be a minus sign"
    readings = _readings(found[0][0], cents)
    if not readings:
        return "is not a well-formed number"
    bracketed = bool(_OPENING.fullmatch(before) and _CLOSING.fullmatch(after))
    loss = bracketed and (money or "%" in after or found[0][0][-3:-2] in SEPARATORS)
    sign = -1 if loss or after == "-" or _MINUS.search(before) else 1
    factor = sign * 10 ** _power(after, money)
    return FoundNumber({key: value * factor for key, value in readings.items()}, bracketed and not loss, spaced)


def _has_currency(before: str, after: str) -> bool:
    return bool(_MONEY_BEFORE.search(before) or _MONEY_AFTER.match(after))


def _currency_matters(before: str, after: str) -> bool:
    """Whether the words beside a figure would change its value if they were a currency. If not, CLDR is not loaded."""
    short = _MONEY_MAGNITUDE.match(after)
    scaled = short is not None and bool(before or after[short.end() :])
    signed = re.search(r"[-–(]", before) and any(map(str.isalpha, before + after))
    return bool(_CODE_PREFIX.search(before) or scaled or signed)


def _with_signs(before: str, figure: str, after: str) -> tuple[str, str]:
    """The texts around a figure, with ¤ in place of a currency's code, symbol or name."""
    if (word := _WORD_BEFORE.search(before)) and not _is_code(word[1], word[2], figure) and is_currency(word[1]):
        return f"{before[: word.start()]}¤{word[2]}", after
    if (word := _WORD_AFTER.match(after)) and len(word[2]) > 1 and is_currency(word[2]):
        return before, f"{word[1]}¤{after[word.end() :]}"
    return before, after


def _is_code(word: str, gap: str, figure: str) -> bool:
    """`K2`, `PEN-12` and `Mark2` are codes, though each starts with a currency. `K2.50` is money."""
    doubtful = len(word) == 1 or gap == "-" or (not gap and len(word) > 3 and not word.isupper() and word.isalpha())
    return doubtful and not _TWO_DECIMALS_OR_GROUPS.search(figure)


def _split_superscripts(text: str) -> tuple[str, str]:
    """Splits off superscripts. Returns the text without footnote marks and raised cents, and those cents."""
    cents = ""
    # A fuel price's raised 9. The added zero keeps it from looking like a group of thousands.
    text = _TENTH_OF_CENT.sub(r"\g<1>90", text.lstrip(SUPERSCRIPT_MARK))
    raised = _CENTS.search(text)
    if raised and not re.search(r"[.,]\d\d?$", text[: raised.start()]):
        cents = raised[4]
        text = f"{text[: raised.start()]}{raised[1] or raised[2] or raised[3] or ''} {text[raised.end() :]}".strip()
    return _NO_CENTS.sub("", _FOOTNOTE.sub(" ", text).replace(SUPERSCRIPT_MARK, "")).strip(), cents


def _readings(digits: str, cents: str) -> dict[Separator, Decimal]:
    readings = {}
    for separator in SEPARATORS:
        parts = _WELL_FORMED[separator].fullmatch(digits)
        if parts and not (cents and parts[2]):
            units = re.sub(r"\D", "", parts[1])
            readings[separator] = Decimal(f"{units}.{parts[2] or cents}")
    return readings


def _power(after: str, money: bool) -> int:
    """The power of ten that a suffix such as "k" or "million" stands for."""
    if not after:
        return 0
    # Beside a currency "m" means millions; anywhere else it is metres or minutes.
    if (short := _MONEY_MAGNITUDE.match(after)) and (money or _MONEY_AFTER.match(after, short.end())):
        return _MONEY_POWERS[short[1].lower()]
    return next((power for pattern, power in _MAGNITUDES if pattern.match(after)), 0)
