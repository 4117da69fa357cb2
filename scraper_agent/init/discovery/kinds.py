"""Guessing a field's type from its texts. In doubt it is text, which loses nothing."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from scraper_agent.extract.values import SUPERSCRIPT_MARK, Unreadable, learn_notation, read_value
from scraper_agent.page.currencies import SIGNS, WORDS
from scraper_agent.target.shape import Kind

CURRENCY = rf"(?:[A-Z]{{0,2}}[{SIGNS}]|(?:kr|Rs)\.|{'|'.join(WORDS)})"
FIGURE = rf"[-+−]?\d[\d.,'’ {SUPERSCRIPT_MARK}]*"
MONEY = re.compile(
    rf"(?:[Ff]rom |[Aa]b )?[-+−]?(?:{CURRENCY} ?{FIGURE}(?:{CURRENCY})?|{FIGURE}(?:[,.][-–] ?)?{CURRENCY})"
)
PRICE = re.compile(rf"{MONEY.pattern}[KkMB]?\*?(?: ?(?:/|per |pro |a )[^\d]{{1,24}})?")
QUANTITY = re.compile(rf"{FIGURE}(?P<unit>%|(?<= )[^\W\d_]{{1,14}}\.?|[a-z]{{1,2}})?")
DATED = re.compile(r"\d{4}|\d[./-]\d\d?[./-]\d\d")
CLOCK = re.compile(r"\d:\d\d")
CODE_NAME = re.compile(
    r"(?:^|_)(?:id|sku|mpn|gtin\d*|ean|upc|isbn|code|zip|postcode|plz|phone|tel|fax|docket|no|nr|num|number|ref"
    r"|reference|case|version|model|title|name)(?:$|_)"
)
MEASURE = re.compile(
    r"(?:[hmkgl]|hr|hour|min|minute|minuten|sec|std|stunden?|day|week|kg|ml|[kmgt]b|[kcm]m|lb|oz)s?\.?"
)
"""Units that change as a value grows, so the number alone misleads: "45 minutes" may become "1 hour"."""
BLANK = re.compile(r"[-–—]*|n/?a|tb[acd]", re.I)
LONGEST_DATE = 45


def is_blank(text: str) -> bool:
    return bool(BLANK.fullmatch(text))


def is_money(texts: Sequence[str]) -> bool:
    return any(map(PRICE.fullmatch, texts)) and all(PRICE.fullmatch(text) or text.lower() == "free" for text in texts)


def unit_of(texts: Sequence[str]) -> str | None:
    """The one word after every number, as in "84 reviews"; empty for bare numbers; None if they are not numbers."""
    found = [QUANTITY.fullmatch(text) for text in texts]
    units = sorted({(match["unit"] or "").lower() for match in found if match}, key=len)
    return units[-1] if units and all(found) and len({unit.removesuffix("s") for unit in units}) == 1 else None


def typed(name: str, texts: Sequence[str], language: str | None, now: datetime) -> tuple[Kind, dict[str, Any]]:
    """The narrowest kind that every text can be read as, and the value of each text."""
    for kind in _possible_kinds(name, texts):
        notation = learn_notation(texts, kind, language)
        try:
            return kind, {text: read_value(text, kind, notation, base_url="", now=now) for text in texts}
        except Unreadable:
            continue
    return "text", {text: text.replace(SUPERSCRIPT_MARK, "") for text in texts}


def _possible_kinds(name: str, texts: Sequence[str]) -> list[Kind]:
    if is_money(texts):
        return ["number"]
    kinds: list[Kind] = []
    if all(len(text) <= LONGEST_DATE and DATED.search(text) and not text.isdigit() for text in texts):
        kinds.append("datetime" if all(map(CLOCK.search, texts)) else "date")
    is_code = CODE_NAME.search(name) or any(re.match(r"0\d|\d{11}", text) for text in texts)
    if not is_code and (unit := unit_of(texts)) is not None and not MEASURE.fullmatch(unit):
        kinds.append("number")  # never integer: a 29 may be 29.50 tomorrow
    if not any(map(str.isdigit, texts)) and all(len(text) < 45 for text in texts):
        kinds.append("boolean")
    return kinds
