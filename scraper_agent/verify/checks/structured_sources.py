"""Comparing a field's value with the meta tags and JSON that stated the same value in verified runs.

A difference is a doubt, or else it is noise and is not reported. It is noise when the metadata is merely out of date,
gives the former price, is in another time zone, or words a text in another way.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import date
from typing import Any

from scraper_agent.extract.records import is_numeric
from scraper_agent.page.node import Node
from scraper_agent.page.regions import HEADINGS, regions_of
from scraper_agent.page.words import signature
from scraper_agent.verify.checks.agreement import comparable, stated_values
from scraper_agent.verify.profile.model import FieldProfile
from scraper_agent.verify.profile.observed_values import FIGURE, ObservedValue
from scraper_agent.verify.verdict import Doubt

REACH = 60
"""How many elements before and after a figure are searched for the one that the metadata gives."""


def check_structured_sources(value: ObservedValue, known: FieldProfile, last: Any) -> Iterator[Doubt]:
    """Doubts a value that all of its sources contradict. `last` is its record's last value, if that is known."""
    name, own = value.field.name, value.value
    stated = stated_values(value.snapshot, value.field, known, own) if own is not None else {}
    if stated and all(_contradicts(value, known, other, last) for other in stated.values()):
        address, other = next(iter(stated.items()))
        message = f"{name} reads {repr(own)[:60]}, but {address} says {repr(other)[:60]}; they used to agree"
        yield Doubt("sources_part", message, name)


def _contradicts(value: ObservedValue, known: FieldProfile, other: Any, last: Any) -> bool:
    if comparable(other) == comparable(value.value):
        return False
    if is_numeric(value.field):
        shown = list(_showing(value, other))
        is_former = bool(shown) and all(node.struck for node in shown)
        is_rounded = isinstance(other, float) and value.value in (round(other), round(other, 1))
        return not (is_former or is_rounded) and (bool(shown) or other != last or value.is_stated)
    if value.field.kind in ("date", "datetime"):
        return other != last and abs((date.fromisoformat(other[:10]) - date.fromisoformat(value.value[:10])).days) > 1
    if known.appearance.tag == "h1":
        return value.node.closest(*HEADINGS[1:]) is not None
    twins = (node for node in value.snapshot.page.nodes if node.tag == value.node.tag and not node.hidden)
    return any(signature(one) == signature(value.node) and comparable(one.text) == comparable(other) for one in twins)


def _showing(value: ObservedValue, figure: Any) -> Iterator[Node]:
    """The elements near a drawn value that show another figure."""
    start, regions = value.node.index, regions_of(value.snapshot)
    for node in () if value.is_stated else value.snapshot.page.nodes[max(0, start - REACH) : start + REACH]:
        if node.own_text and len(node.text) < 80 and not node.hidden and not regions.is_teaser(node):
            yield from (node for text in re.findall(FIGURE, node.text) if value.read_alike(text, node) == figure)
