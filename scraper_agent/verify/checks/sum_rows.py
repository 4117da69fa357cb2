"""Rows that hold the sum of other rows, and so are not records."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import isclose

from scraper_agent.extract.records import is_numeric
from scraper_agent.extract.result import Extraction, Row
from scraper_agent.extract.scopes import first_text
from scraper_agent.page.translations import price_kinds
from scraper_agent.page.words import plain
from scraper_agent.target.shape import Shape
from scraper_agent.verify.verdict import RECORDS, Doubt

TELLING = 100
"""A smaller whole number is too often a sum by chance."""


def check_sum_rows(shape: Shape, extraction: Extraction, known: Sequence[bool]) -> Iterator[Doubt]:
    """`known` says of each record whether a verified run or an example has it."""
    sums = [extraction.rows[number] for number in sum_rows(shape, extraction.rows) if not known[number]]
    if sums:
        yield Doubt("sum_row", f"the row {first_text(sums[0].nodes[0])[:60]!r} holds the sum of other rows", RECORDS)


def sum_rows(shape: Shape, rows: Sequence[Row]) -> list[int]:
    """The numbers of the rows that sum up all the others, or each their own group, in one of the fields."""
    if len(rows) < 3 or rows[0].nodes[0].tag == "item":
        return []
    for field in shape.fields:
        if is_numeric(field) and not field.many:
            figures = [field.of(row.record) or 0 for row in rows]
            found = _sums(figures)
            is_telling = len(rows) > 3 and any(figures[one] >= TELLING or figures[one] % 1 for one in found)
            if found and (is_telling or all(is_called_a_sum(rows[one]) for one in found)):
                return found
    return []


def is_called_a_sum(row: Row) -> bool:
    text = first_text(row.nodes[0])
    return bool(plain(text)) and "sum" in price_kinds(text)


def _sums(figures: Sequence[float]) -> list[int]:
    total, last = sum(figures), len(figures) - 1
    found: list[int] = []
    running, members = 0.0, 0
    for number, figure in enumerate(figures):
        if members and figure and isclose(figure, running, abs_tol=0.011):
            found, running, members = [*found, number], 0.0, 0
        else:
            running, members = running + figure, members + 1
    if members == 1 and len(found) > 1 and isclose(3 * figures[last], total):
        return [*found, last]
    # Sums of groups take in every row. Equal neighbours would pass for groups of one.
    if not members and len(found) < len(figures) / 2:
        return found
    others = sum(map(bool, figures)) - 1
    return [end for end in (0, last) if others > 1 and isclose(2 * figures[end], total, abs_tol=0.011)][:1]
