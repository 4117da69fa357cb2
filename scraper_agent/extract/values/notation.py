"""Learning how a site spells a field: from the user's examples, else its other rows, else its language."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, TypeVar

from scraper_agent.extract.values.calendars import Order, order_of
from scraper_agent.extract.values.dates import find_dates
from scraper_agent.extract.values.likeness import example_days, example_numbers
from scraper_agent.extract.values.numbers import Figure, Separator, find_figure, separator_of
from scraper_agent.plan import Notation
from scraper_agent.target.shape import Kind

Choice = TypeVar("Choice")


def learn_notation(
    raws: Sequence[str], kind: Kind, language: str | None, examples: Sequence[tuple[str, Any]] = ()
) -> Notation:
    """The notation of one field's texts. `examples` pairs a text with the value that the user gave for it.

    What the texts leave open stays open, so that a later text which settles it is not refused.
    """
    if kind in ("number", "integer"):
        return _of_numbers(raws, kind, language, examples)
    if kind in ("date", "datetime"):
        return _of_dates(raws, language, examples)
    return Notation()


def _of_numbers(raws: Sequence[str], kind: Kind, language: str | None, examples: Sequence[tuple[str, Any]]) -> Notation:
    figures = [figure for figure in map(find_figure, raws) if isinstance(figure, Figure)]
    taught: list[Collection[Separator]] = []
    for raw, example in examples:
        if isinstance(figure := find_figure(raw), Figure):
            wanted = example_numbers(example)
            taught.append([separator for separator, value in figure.readings.items() if float(value) in wanted])
    possible = _agreed([*taught, *(figure.readings for figure in figures)])
    if possible is not None and len(possible) < 2:
        # Where rows disagree, the language is no guide either.
        return Notation(decimal=possible.pop()) if possible else Notation()
    if kind == "number" and any(figure.ambiguous for figure in figures):
        return Notation(decimal=separator_of(language), language=language)
    return Notation(language=language)


def _of_dates(raws: Sequence[str], language: str | None, examples: Sequence[tuple[str, Any]]) -> Notation:
    taught: list[Collection[Order]] = []
    for raw, example in examples:
        wanted = example_days(example, language)
        taught += [[order for order, day in days.items() if day in wanted] for days in _numeric(raw, language)]
    possible = _agreed([*taught, *(days for raw in raws for days in _numeric(raw, language))])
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
    dated = find_dates(raw, language)
    return dated.numeric if dated else ()


def _agreed(allowed: Sequence[Collection[Choice]]) -> set[Choice] | None:
    """The choices that every text allows, or None if no text has a say."""
    voices = [set(choices) for choices in allowed if choices]
    return voices[0].intersection(*voices) if voices else None
