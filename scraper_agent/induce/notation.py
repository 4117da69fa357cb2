"""Giving a rule the site's way of spelling numbers and dates."""

from __future__ import annotations

from typing import Any

from scraper_agent.extract.records import value_of
from scraper_agent.extract.values import Unreadable, learn_notation
from scraper_agent.induce.locations import Spot
from scraper_agent.induce.search_spec import Wanted
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import FieldRule, Notation
from scraper_agent.target.shape import Field
from scraper_agent.verify.profile.value_pattern import form_of


def with_notation(snapshot: Snapshot, field: Field, rule: FieldRule, spot: Spot, examples: dict[int, Any]) -> FieldRule:
    """The rule with the notation that the examples and the page's values show. Examples go by record number."""
    if field.kind in ("text", "link", "boolean", "object"):
        return rule
    pairs = [
        (text, one)
        for number, value in examples.items()
        for (_, text), one in zip(spot.found[number], value if isinstance(value, list) else [value], strict=False)
    ]
    return rule.model_copy(update={"notation": learn_notation(spot.texts, field.kind, snapshot.language, pairs)})


def noted(snapshot: Snapshot, wanted: Wanted, rule: FieldRule, spot: Spot, examples: dict[int, Any]) -> FieldRule:
    """As `with_notation`, but a redesign alone does not undo what examples once taught about `03/04/2026`."""
    old, portrait = wanted.rule.notation if wanted.rule else Notation(), wanted.portrait
    settled = (old.decimal or old.date_order or old.brackets) and wanted.language == snapshot.language
    alike = portrait is not None and portrait.form.pattern_overlap(form_of(spot.texts)) > 0.5
    if settled and alike and not examples and _reads_all(snapshot, wanted.field, spot, old):
        return rule.model_copy(update={"notation": old})
    return with_notation(snapshot, wanted.field, rule, spot, examples)


def _reads_all(snapshot: Snapshot, field: Field, spot: Spot, notation: Notation) -> bool:
    try:
        for node, text in (pair for found in spot.found for pair in found if any(map(str.isdigit, pair[1]))):
            value_of(snapshot, field, node, text, notation)
    except Unreadable:
        return False
    return True
