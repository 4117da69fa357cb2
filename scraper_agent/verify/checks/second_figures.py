"""A second like figure, where verified runs had none, may be the value that the first one used to be."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import islice
from math import isclose

from scraper_agent.extract.values import Unreadable
from scraper_agent.extract.values.numbers import read_number
from scraper_agent.page.translations import price_kinds
from scraper_agent.plan import Notation
from scraper_agent.verify.profile.context import label_of
from scraper_agent.verify.profile.evidence import FEW, figure_mark
from scraper_agent.verify.profile.observed_values import ObservedValue, SecondFigure
from scraper_agent.verify.profile.surroundings import words_in

MINOR = 0.3
"""A figure with words of its own that is below this share of the value is a fee or the like."""


def fee_marks(values: Sequence[ObservedValue]) -> set[int]:
    """The markup of the second figures that are minor in most of the records that have them."""
    minor: dict[int, list[bool]] = defaultdict(list)
    for value in values:
        for other in value.second_figures:
            mine, theirs = (_amount(text, value.rule.notation) for text in (value.text, other.text))
            minor[figure_mark(other)].append(bool(mine and theirs is not None and theirs < MINOR * mine))
    return {mark for mark, each in minor.items() if sum(each) >= max(FEW, 0.7 * len(each))}


def new_second_figure(value: ObservedValue, known: Collection[int], *, is_as_before: bool) -> SecondFigure | None:
    """`is_as_before` says that the value is the one which its record had. A reduced price may still stand beside it."""
    new = (
        one
        for one in value.second_figures
        if figure_mark(one) not in known and _digits(one.text) != _digits(value.text)
    )
    return next((one for one in new if not _is_explained(value, one, is_as_before)), None)


def _is_explained(value: ObservedValue, other: SecondFigure, is_as_before: bool) -> bool:
    mine, theirs = _amount(value.text, value.rule.notation), _amount(other.text, value.rule.notation)
    around = [part for part in islice((other.holder, *other.holder.ancestors()), 2) if not part.contains(value.node)]
    said = around[-1].text if around and len(around[-1].text) < 80 else other.holder.own_text
    label, _ = label_of(value.snapshot, other.holder, other.text, value.scope)
    kinds = price_kinds(" ".join([said, label if around else "", *(part.attrs.get("class", "") for part in around)]))
    if kinds & {"charge", "condition", "net", "unit"} or "/" in said or not mine or theirs is None:
        return True
    boxes = (box for box in islice(value.node.ancestors(), 3) if value.scope.contains(box))
    struck = (node for box in boxes for node in islice(box.walk(), 60) if node.struck)
    former = [_amount(node.text, value.rule.notation) or 0 for node in struck]
    # A reduced price comes with its history: the former price again, or a lower one with its period or date.
    is_dated = other.holder.index > value.node.index and any(map(str.isdigit, said.replace(other.text, "")))
    if any(mine < one and (theirs == one or (is_dated and theirs < one)) for one in former):
        return True
    if theirs > mine:
        return is_as_before or "former" in kinds
    is_saving = any(isclose(one, mine + theirs) for one in former)
    return is_saving or (theirs < MINOR * mine and len(words_in(said)) > len(words_in(other.text)))


def _amount(text: str, notation: Notation) -> float | None:
    try:
        return abs(read_number(text, notation))
    except Unreadable:
        return None


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text)).strip("0")
