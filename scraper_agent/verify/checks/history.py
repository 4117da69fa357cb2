"""What the last values of the same records say against today's."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import isclose, log10
from statistics import median
from typing import Any

from scraper_agent.printable import counted
from scraper_agent.target.shape import Field
from scraper_agent.verify.checks.new_words import concepts_of, is_money
from scraper_agent.verify.checks.wording import JUMP
from scraper_agent.verify.profile.evidence import FEW
from scraper_agent.verify.profile.observed_values import ELLIPSES, ObservedValue
from scraper_agent.verify.profile.surroundings import words_in
from scraper_agent.verify.verdict import Doubt

FAR, FAR_FOR_ONE = 3, 8
"""By what factor the same records' figures may move unasked: those of a list, and that of a single record."""
Pairs = Sequence[tuple[Any, Any]]
"""A field's last value and today's, for each record that both runs had."""


def check_moves(field: Field, pairs: Pairs, values: Sequence[ObservedValue], *, same_template: bool) -> Iterator[Doubt]:
    """Figures that all moved far, or a few that moved by a power of ten among steady ones. Counts may do either."""
    figures = [(old, new) for old, new in pairs if old and new] if field.kind in ("number", "integer") else []
    ratios, name = [abs(new / old) for old, new in figures if not field.many], field.name
    if not ratios:
        return
    far = FAR_FOR_ONE if same_template and len(ratios) < FEW else FAR
    if not 1 / far <= (ratio := median(ratios)) <= far:
        is_whole = len(ratios) < FEW and all(isinstance(one, int) for pair in pairs for one in pair)
        if not (same_template and (field.kind == "integer" or (is_whole and not is_money(field, values)))):
            yield Doubt("changed_value", f"{name} is about {ratio:.3g} times what it was for the same records", name)
    elif field.kind == "number" and sum(abs(one - 1) < JUMP for one in ratios) >= max(FEW, len(ratios) / 2):
        for old, new in [pair for pair in figures if _is_rescaled(*pair)][:1]:
            yield Doubt("changed_value", f"{name} went from {old:g} to {new:g}, while most records kept theirs", name)


def check_stand_ins(field: Field, pairs: Pairs, earlier: Sequence[Any]) -> Iterator[Doubt]:
    """Records that each had their own text or link now share a new one, such as "Sign in to see"."""
    if field.kind not in ("text", "link") or field.many or concepts_of(field) & {"image", "stock"}:
        return
    replaced = defaultdict(set)
    for old, new in pairs:
        if old and new and old != new:
            replaced[new].add(old)
    known = set(earlier) if replaced else set()
    # A state, such as "Sold out", is one of a few values that many records share.
    is_varied = len(known) > max(FEW, len(earlier) / 2)
    for new, olds in replaced.items():
        is_stand_in = new.endswith(ELLIPSES) or (is_varied and (field.kind == "link" or _is_message(new, olds)))
        if len(olds) > 1 and new not in known and is_stand_in:
            message = f"{field.name}: {new[:60]!r} now stands for {counted(len(olds), 'different value')}"
            yield Doubt("changed_value", message, field.name)
            return


def check_day_and_month(field: Field, pairs: Pairs) -> Iterator[Doubt]:
    if field.kind in ("date", "datetime") and not field.many:
        changed = [(old[:10], new[:10]) for old, new in pairs if old and new and old[:10] != new[:10]]
        swapped = [old for old, new in changed if new == f"{old[:5]}{old[8:]}-{old[5:7]}"]
        if 2 * len(swapped) > len(changed):
            message = f"{field.name}: day and month have changed places in {counted(len(swapped), 'record')}"
            yield Doubt("changed_value", message, field.name)


def _is_rescaled(old: float, new: float) -> bool:
    """A round figure, such as a bid, becomes ten times as much by chance."""
    power = log10(abs(new / old))
    digits = f"{abs(old):.6f}".replace(".", "").strip("0")
    return len(digits) >= FEW and round(power) != 0 and isclose(power, round(power), abs_tol=0.015)


def _is_message(text: str, replaced: set[str]) -> bool:
    """Whether it is a sentence, and not a name, or a state that follows a count as "Sold out" does."""
    if any(map(str.isdigit, text)) or all(any(map(str.isdigit, old)) for old in replaced):
        return False
    words = words_in(text)
    return len(words) >= FEW and len(text) > 2 * FEW and sum(not word[0].isupper() for word in words) > len(words) / 2
