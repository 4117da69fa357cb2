"""Prices whose units and cents stand in separate elements."""

from __future__ import annotations

import re
from collections.abc import Callable

from scraper_agent.extract.values.numbers import is_money
from scraper_agent.extract.values.text import SUPERSCRIPT_MARK
from scraper_agent.page.node import Node, squeeze

MOST_ELEMENTS = 16
_UNITS_AND_CENTS = re.compile(r"(\D*(?:\d{1,3}(?:[.,'’ ]\d{3})+|\d+))(\D{0,6})(\d\d)(\D*)")


def number_text(node: Node, omit: Callable[[Node], bool] | None = None) -> str:
    """The text of an element that holds a number, with a mark before superscripts and before cents.

    `<b>$19</b><i>99</i>` must not become `$1999`. Where the last two digits may or may not be cents, a space is put
    before them, which leaves it to an example.
    """
    text = squeeze(node.render(omit=omit, raised=SUPERSCRIPT_MARK))
    if "%" in text:  # a discount in an element of its own is no part of an amount
        rest = squeeze(
            node.render(omit=lambda part: "%" in part.text or bool(omit and omit(part)), raised=SUPERSCRIPT_MARK)
        )
        text = rest if "%" not in rest and is_money(rest) else text
    parts = _UNITS_AND_CENTS.fullmatch(text) if len(text) < 60 and node.end - node.index <= MOST_ELEMENTS else None
    if parts is None or re.search(f"[.,{SUPERSCRIPT_MARK}]", parts[2]):
        return text
    figures = [
        (part, digits)
        for part in node.walk()
        if (part.hidden, part.struck) == (node.hidden, node.struck) and not (omit and omit(part))
        for content in part.content
        if isinstance(content, str) and (digits := re.sub(r"\D", "", content))
    ]
    cents = next((part for part, digits in reversed(figures) if digits == parts[3]), None)
    if cents is None or len(figures) < 2:
        return text
    smaller = 0 < cents.font_size < 0.8 * max(part.font_size for part, _ in figures)
    certain = (not parts[2] or smaller or cents.is_superscript) and is_money(parts[1] + parts[2] + parts[4])
    return f"{parts[1]}{parts[2]}{SUPERSCRIPT_MARK if certain else ' ' * (not parts[2])}{parts[3]}{parts[4]}"
