"""Learning how a site spells a field: from the user's examples, else its other rows, else its language."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, Literal, TypeVar

from scraper_agent.extract.values.calendars import Order, order_of
from scraper_agent.extract.values.dates import LEAP_YEAR, find_dates, find_yearless
from scraper_agent.extract.values.likeness import example_days, example_numbers
from scraper_agent.extract.values.locales import Separator, separator_of
from scraper_agent.extract.values.moments import interval_in, lacks_year
from scraper_agent.extract.values.numbers import FoundNumber, find_number
from scraper_agent.plan import Notation
from scraper_agent.target.shape import Kind

T = TypeVar("T")
FEWEST_COUNTS = 3
"""This many figures in brackets, with none outside them, are counts rather than losses."""


def learn_notation(
    raws: Sequence[str], kind: Kind, language: str | None, examples: Sequence[tuple[str, Any]] = ()
) -> Notation:
    """The notation of one field's texts. `examples` pairs a text with the value that the user gave for it.

    Whatever the texts do not decide is left unset, so that a later text is not refused because of a guess. With
    no examples the notation may be tentative, which is good for ranking but not for a plan.
    """
    if kind in ("number", "integer"):
        notation, brackets = _number_notation(raws, kind, language, examples), _bracket_meaning(raws, kind, examples)
        if kind == "number" and _shows_spaced_cents(raws, examples):
            return notation.model_copy(update={"cents": True, "tentative": not examples, "brackets": brackets})
        return notation.model_copy(update={"brackets": brackets}) if brackets else notation
    if kind in ("date", "datetime"):
        notation = _date_notation(raws, language, examples)
        is_partial = not examples and any(lacks_year(raw, language) or interval_in(raw, language) for raw in raws)
        return notation.model_copy(update={"tentative": True}) if is_partial else notation
    return Notation()


def _number_notation(
    raws: Sequence[str], kind: Kind, language: str | None, examples: Sequence[tuple[str, Any]]
) -> Notation:
    numbers = [number for number in map(find_number, raws) if isinstance(number, FoundNumber)]
    from_examples: list[Collection[Separator]] = []
    for raw, example in examples:
        if isinstance(number := find_number(raw), FoundNumber):
            wanted = example_numbers(example)
            from_examples.append(
                [separator for separator, value in number.readings.items() if number.may_be(value, wanted, whole=True)]
            )
    possible = _agreed([*from_examples, *(number.readings for number in numbers)])
    if possible is not None and len(possible) < 2:
        # Where rows disagree, the language is no guide either.
        return Notation(decimal=possible.pop()) if possible else Notation()
    if kind == "number" and any(number.ambiguous for number in numbers):
        return Notation(decimal=separator_of(language), language=language)
    return Notation(language=language)


def _shows_spaced_cents(raws: Sequence[str], examples: Sequence[tuple[str, Any]]) -> bool:
    """Whether an example gives `19 99` as 19.99. With no examples: whether that is what the texts look like."""
    if examples:
        return any(_is_spaced(raw) and not _is_spaced(str(example)) for raw, example in examples)
    return bool(raws) and all(map(_is_spaced, raws[:5]))


def _is_spaced(raw: str) -> bool:
    return isinstance(number := find_number(raw), FoundNumber) and number.spaced


def _bracket_meaning(
    raws: Sequence[str], kind: Kind, examples: Sequence[tuple[str, Any]]
) -> Literal["count", "loss"] | None:
    for raw, example in examples:
        # An example that was copied with its brackets says no more than the page does.
        if _is_bracketed(raw) and not _is_bracketed(str(example)) and any(wanted := example_numbers(example)):
            return "loss" if min(wanted) < 0 else "count" if kind == "integer" else None
    numbers = [number for number in map(find_number, raws) if isinstance(number, FoundNumber)]
    marked = [number.bracketed for number in numbers if number.bracketed or any(number.readings.values())]
    return "count" if kind == "integer" and len(marked) >= FEWEST_COUNTS and all(marked) else None


def _is_bracketed(raw: str) -> bool:
    return isinstance(number := find_number(raw), FoundNumber) and number.bracketed


def _date_notation(raws: Sequence[str], language: str | None, examples: Sequence[tuple[str, Any]]) -> Notation:
    from_examples: list[Collection[Order]] = []
    for raw, example in examples:
        wanted = example_days(example, language)
        if lacks_year(raw, language):
            wanted = {day.replace(year=int(LEAP_YEAR)) for day in wanted}
        from_examples += [[order for order, day in days.items() if day in wanted] for days in _numeric(raw, language)]
    possible = _agreed([*from_examples, *(days for raw in raws for days in _numeric(raw, language))])
    if possible is None:
        return Notation(language=language)
    usual = order_of(language)
    if usual in possible:
        return Notation(date_order=usual, language=language)
    if len(possible) > 1:
        possible.discard("YMD")
    if not possible:
        # Rows disagree. Any one order makes some of them unreadable, which is better than misreading others.
        return Notation(date_order=usual or "DMY", language=language)
    return Notation(date_order=possible.pop() if len(possible) == 1 else None, language=language)


def _numeric(raw: str, language: str | None) -> tuple[dict[Order, Any], ...]:
    dates = find_dates(raw, language) or find_yearless(raw, language)
    return dates.numeric if dates else ()


def _agreed(allowed: Sequence[Collection[T]]) -> set[T] | None:
    """The choices that every text allows. Texts that allow none are ignored, and if that is all of them it is None."""
    constraints = [set(choices) for choices in allowed if choices]
    return constraints[0].intersection(*constraints) if constraints else None
