"""Comparing a field's value with the meta tags and JSON that stated the same value in verified runs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from scraper_agent.extract.records import read_rows
from scraper_agent.extract.result import Extraction
from scraper_agent.extract.scopes import whole_page
from scraper_agent.page.regions import HEADINGS
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import plain
from scraper_agent.plan import Template
from scraper_agent.target.shape import Shape
from scraper_agent.verify.profile.model import Profile
from scraper_agent.verify.verdict import Finding


def check_structured_sources(
    shape: Shape, snapshot: Snapshot, extraction: Extraction, profile: Profile
) -> Iterator[Finding]:
    """A warning for each field that all of its structured sources now contradict.

    If it was the main heading, and is now read from a lesser one, the record is another item's, and that is a failure.
    """
    for field in shape.fields:
        field_profile = profile.fields.get(field.name)
        value = (
            field.of(extraction.records[0])
            if field_profile and field_profile.structured_sources and extraction.rows
            else None
        )
        if field_profile is None or value is None:
            continue
        stated: dict[str, Any] = {}
        for address, rule in field_profile.structured_sources.items():
            rows = read_rows(snapshot, [field], Template(fields={field.name: rule}), [whole_page(snapshot)])
            if rows and field.name in rows[0].sources:
                stated[address] = field.of(rows[0].record)
        if stated and comparable(value) not in map(comparable, stated.values()):
            address, other = next(iter(stated.items()))
            observation = (
                f"{field.name} reads {repr(value)[:60]}, but {address} says {repr(other)[:60]}; they used to agree"
            )
            node = next((node for node, _ in extraction.rows[0].found.get(field.name, ())), None)
            demoted = (
                field_profile.appearance.tag == "h1" and node is not None and node.closest(*HEADINGS[1:]) is not None
            )
            yield Finding("discontinuity" if demoted else "odd_values", observation, field.name, fatal=demoted)


def comparable(value: Any) -> Any:
    """A value without the case, spacing and punctuation in which two copies of it may differ."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return plain("".join(value)) or None
    return plain(value) or value if isinstance(value, str) else value
