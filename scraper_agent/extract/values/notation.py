"""Learning how a site spells a field: from the user's examples, else its other rows, else its language."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, Literal, TypeVar

from scraper_agent.extract.values.calendars import Order, order_of
from scraper_agent.extract.values.dates import find_dates
from scraper_agent.extract.values.likeness import example_days, example_numbers
from scraper_agent.extract.values.numbers import Figure, Separator, find_figure, separator_of
from scraper_agent.plan import Notation
from scraper_agent.target.shape import Kind

T = TypeVar("T")
FEWEST_COUNTS = 3
"""This many figures in brackets, with none outside them, are counts rather than losses."""


def learn_notation(
    raws: Sequence[str], kind: Kind, language: str | None, examples: Sequence[tuple[str, Any]] = ()
) -> Notation:
    """The notation of one field's texts. `examples` pairs a text with the value that the user gave for it.

    What the texts leave open stays open, so that a later text which settles it is not refused.
    """
    if kind in ("number", "integer"):
        notation, brackets = _of_numbers(raws, kind, language, examples), _of_brackets(raws, kind, examples)
        return notation.model_copy(update={"brackets": brackets}) if brackets else notation
    if kind in ("date", "datetime"):
        return _of_dates(raws, language, examples)
    return Notation()


def _of_numbers(raws: Sequence[str], kind: Kind, language: str | None, examples: Sequence[tuple[str, Any]]) -> Notation:
    figures = [figure for figure in map(find_figure, raws) if isinstance(figure, Figure)]
    taught: list[Collection[Separator]] = []
    for raw, example in examples:
        if isinstance(figure := find_figure(raw), Figure):
            wanted = example_numbers(example)
            taught.append([mark for mark, value in figure.readings.items() if figure.may_be(value, wanted, whole=True)])
    possible = _agreed([*taught, *(figure.readings for figure in figures)])
    if possible is not None and len(possible) < 2:
        # Where rows disagree, the language is no guide either.
        return Notation(decimal=possible.pop()) if possible else Notation()
    if kind == "number" and any(figure.ambiguous for figure in figures):
        return Notation(decimal=separator_of(language), language=language)
    return Notation(language=language)


def _of_brackets(
    raws: Sequence[str], kind: Kind, examples: Sequence[tuple[str, Any]]
) -> Literal["count", "loss"] | None:
    for raw, example in examples:
        # An example that was copied with its brackets says no more than the page does.
        if _is_bracketed(raw) and not _is_bracketed(str(example)) and any(wanted := example_numbers(example)):
            return "loss" if min(wanted) < 0 else "count" if kind == "integer" else None
    figures = [figure for figure in map(find_figure, raws) if isinstance(figure, Figure)]
    marked = [figure.bracketed for figure in figures if figure.bracketed or any(figure.readings.values())]
    return "count" if kind == "integer" and len(marked) >= FEWEST_COUNTS and all(marked) else None


def _is_bracketed(raw: str) -> bool:
    return isinstance(figure := find_figure(raw), Figure) and figure.bracketed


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


def _agreed(allowed: Sequence[Collection[T]]) -> set[T] | None:
    """The choices that every text allows, or None if no text has a say."""
    voices = [set(choices) for choices in allowed if choices]
    return voices[0].intersection(*voices) if voices else None
