"""The units around a number, since 29 a month and 29 a year pass the same schema."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from scraper_agent.page.currencies import ALL_SIGNS, COMMON, SIGNS, WORDS, codes_for, is_code
from scraper_agent.verify.profile.value_pattern import without_figures

SPELLINGS = {
    "currency": {name: "|".join(map(re.escape, spellings)) for name, spellings in COMMON.items()} | {"percent": "%"},
    "period": {
        "hour": r"hr|hours?|hourly|stunden?|heures?",
        "day": r"days?|daily|nights?|jours?",
        "week": r"wk|weeks?|weekly|woche|semaine",
        "month": r"mo|mth|months?|monthly|monat|monatlich|mois|mes",
        "year": r"yr|years?|yearly|annum|jahr|jährlich|año",
    },
    "measure": {
        "kilogram": r"kg",
        "gram": r"g",
        "pound weight": r"lbs?",
        "ounce": r"oz",
        "kilometre": r"km",
        "mile": r"mi|miles?",
        "centimetre": r"cm",
        "millimetre": r"mm",
        "square metre": r"m²|sqm",
        "square foot": r"sq ?ft|ft²",
        "Celsius": r"°C",
        "Fahrenheit": r"°F",
        "megabyte": r"MB",
        "gigabyte": r"GB",
        "terabyte": r"TB",
    },
}
NARROW = str.maketrans("＄￡￥￦％", "$£¥₩%")
_OTHER_CURRENCY = re.compile(rf"([{ALL_SIGNS}])|\b([A-Z]{{3}}) ?(?=0)|(?<=0) ?([A-Z]{{3}})\b")
"""A sign or a code. One that is not among the common ones is its own name."""


def units_in(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(
        sorted(
            {unit for text in {without_figures(text[:60]).translate(NARROW) for text in texts} for unit in _units(text)}
        )
    )


def clash(old: Iterable[str], new: Iterable[str]) -> str | None:
    """What changed, if both name a currency, a period or a measure and share none."""
    for dimension in SPELLINGS:
        before, now = ({unit.split(": ")[1] for unit in units if unit.startswith(dimension)} for units in (old, new))
        if before and now and not before & now and not (dimension == "currency" and _same_currency(before, now)):
            return f"{' or '.join(sorted(before))} became {' or '.join(sorted(now))}"
    return None


def _same_currency(before: set[str], now: set[str]) -> bool:
    """Whether they may be two spellings of one currency, as ₴ and UAH are."""
    if before | now <= SPELLINGS["currency"].keys():
        return False
    old, new = (
        {code for name in names for spelling in COMMON.get(name, (name,)) for code in codes_for(spelling)}
        for names in (before, now)
    )
    return bool(old & new)


@lru_cache(maxsize=4096)
def _units(text: str) -> tuple[str, ...]:
    spellings = {"".join(groups) for groups in _OTHER_CURRENCY.findall(text)} - {*SIGNS, *WORDS, "¢"}
    others = (f"currency: {spelling}" for spelling in spellings if len(spelling) == 1 or is_code(spelling))
    return (*(unit for unit, spelling in _patterns().items() if spelling.search(text)), *others)


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    def pattern(forms: list[str]) -> str:
        worded = "|".join(form for form in forms if form[0].isalpha())
        signs = [form for form in forms if not form[0].isalpha()]
        return "|".join([rf"(?<![^\W\d])(?:{worded})(?![^\W\d])"] * bool(worded) + signs)

    return {
        f"{dimension}: {unit}": re.compile(pattern(spelling.split("|")), re.I)
        for dimension, units in SPELLINGS.items()
        for unit, spelling in units.items()
    }
