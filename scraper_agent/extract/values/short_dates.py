"""Relative dates with short units, such as "3h ago", "2d" and "1 Std. 5 Min."."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache

from scraper_agent.extract.values.calendars import Direction, language_table
from scraper_agent.extract.values.locales import locale_of
from scraper_agent.extract.values.text import fold_case, split_language
from scraper_agent.lazy_regex import lazy_regex

SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800, "month": 2678400, "year": 31622400}
_AMOUNT = lazy_regex(r"(\d{1,3}) ?([^\s\d.,:/+]+)\.?")
_SHAPE = lazy_regex(
    rf"(?P<before>\D{{0,30}}?)(?<![a-z])(?P<amounts>(?:{_AMOUNT.pattern},? ?){{1,3}})(?P<after>\D{{0,20}})"
)


@dataclass(frozen=True)
class Interval:
    """A length of time that stands for a date."""

    amounts: tuple[tuple[int, str], ...]
    """Each count with its unit, largest first."""
    direction: Direction | None
    """None if the text does not say, as in "2d"."""

    @property
    def precision(self) -> timedelta:
        return timedelta(seconds=SECONDS[self.amounts[-1][1]])

    def phrase(self, direction: Direction) -> str:
        """In full, and in English."""
        length = " ".join(f"{count} {unit}" for count, unit in self.amounts)
        return f"{length} ago" if direction == "past" else f"in {length}"


@lru_cache(maxsize=4096)
def find_interval(text: str, language: str | None) -> Interval | None:
    """The interval that a whole text is, apart from a label that ends in a colon. The text is in lower case."""
    if (found := _SHAPE.fullmatch(text)) is None:
        return None
    words = f"{found['before'].rpartition(':')[2]} {found['after']}".strip()
    direction = _directions(language).get(words) if words else None
    if words and direction is None:
        return None
    amounts = tuple((int(count), _unit(word, language)) for count, word in _AMOUNT.findall(found["amounts"]))
    sizes = [SECONDS.get(unit, 0) for _, unit in amounts]
    return Interval(amounts, direction) if all(sizes) and sizes == sorted(set(sizes), reverse=True) else None


@lru_cache(maxsize=64)
def _directions(language: str | None) -> dict[str, Direction]:
    tables = language_table("en"), language_table(language)
    keys: dict[str, Direction] = {"in": "future", "ago": "past"}
    return {fold_case(word): way for table in tables for key, way in keys.items() for word in table.get(key, ())}


def _unit(word: str, language: str | None) -> str:
    """The unit, or "" if the word is none or could be two. Pages in every language also use the English ones."""
    units = _spelled_out("en").get(word, set())
    if not (units and split_language(language)[0] in ("", "en")):
        own = _spelled_out(language).get(word) or _abbreviated(language).get(word)
        units = units | (own or set()) or _abbreviated("en").get(word, set())
    return min(units) if len(units) == 1 else ""


@lru_cache(maxsize=64)
def _spelled_out(language: str | None) -> dict[str, set[str]]:
    units = defaultdict(set)
    for unit in SECONDS:
        for word in language_table(language).get(unit, ()):
            units[fold_case(word).rstrip(".")].add(unit)
    return dict(units)


@lru_cache(maxsize=64)
def _abbreviated(language: str | None) -> dict[str, set[str]]:
    from babel.units import format_unit

    units = defaultdict(set)
    if locale := locale_of(language):
        for unit in SECONDS:
            for length in ("short", "narrow"):
                for count in (1, 2, 5):
                    spelled = format_unit(count, f"duration-{unit}", length, locale=locale)
                    units[fold_case(spelled).replace(str(count), "").strip(". ")].add(unit)
    return dict(units)
