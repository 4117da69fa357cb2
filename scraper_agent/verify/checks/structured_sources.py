"""Comparing a field's value with the meta tags and JSON that stated the same value in verified runs."""

from __future__ import annotations

from collections.abc import Iterator

from scraper_agent.extract.result import Extraction
from scraper_agent.page.regions import HEADINGS
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.target.shape import Shape
from scraper_agent.verify.checks.agreement import comparable, stated_values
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
        stated = stated_values(snapshot, field, field_profile, value)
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
