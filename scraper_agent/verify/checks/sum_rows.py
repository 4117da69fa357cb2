"""Rows that hold the sum or the mean of other rows, and so are not records."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import isclose
from statistics import fmean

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
    elif (row := _summary_row(shape, extraction.rows, known)) is not None:
        message = f"the new row {first_text(row.nodes[0])[:60]!r} holds the mean or the rounded sum of the others"
        yield Doubt("sum_row", message, RECORDS)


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


def _summary_row(shape: Shape, rows: Sequence[Row], known: Sequence[bool]) -> Row | None:
    """A near match may be chance, so it counts only for a new first or last row, with no link, among known ones."""
    if len(rows) < 4 or 2 * sum(known) < len(rows):
        return None
    for end in (0, len(rows) - 1):
        if known[end] or any(node.tag in ("a", "item") for part in rows[end].nodes for node in part.walk()):
            continue
        for field in (field for field in shape.fields if is_numeric(field) and not field.many):
            others = [one for row in rows if row is not rows[end] and (one := field.of(row.record)) is not None]
            if (own := field.of(rows[end].record)) and len(others) > 2 and _summarises(own, others):
                return rows[end]
    return None


def _summarises(own: float, others: Sequence[float]) -> bool:
    step = 10.0 ** -max(len(f"{one:.6f}".rstrip("0").partition(".")[2]) for one in (own, *others))
    is_sum = abs(own - sum(others)) <= min(step * len(others) / 2, abs(own) / 500)
    is_mean = abs(own - fmean(others)) <= step / 2 and max(others) - min(others) > TELLING * step
    return own not in others and (is_sum or is_mean)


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
