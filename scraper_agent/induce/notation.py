"""Adding the site's notation for numbers and dates to a rule."""

from __future__ import annotations

from typing import Any

from scraper_agent.extract.records import is_numeric, value_of
from scraper_agent.extract.values import Unreadable, learn_notation
from scraper_agent.extract.values.number_words import with_number_words
from scraper_agent.induce.date_notation import DateLearner
from scraper_agent.induce.locations import ValueLocation
from scraper_agent.induce.search_spec import FieldSpec
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import FieldRule, Notation
from scraper_agent.target.shape import Field
from scraper_agent.verify.profile.value_pattern import value_pattern_of


def with_notation(
    snapshot: Snapshot, field: Field, rule: FieldRule, location: ValueLocation, examples: dict[int, Any]
) -> FieldRule:
    """The rule with the notation that the examples and the page's values show. Examples go by record number."""
    if field.kind in ("text", "link", "boolean", "object"):
        return rule
    given = [
        (node, text, one)
        for number, value in examples.items()
        for (node, text), one in zip(
            location.found[number], value if isinstance(value, list) else [value], strict=False
        )
    ]
    notation = learn_notation(location.texts, field.kind, snapshot.language, [(text, one) for _, text, one in given])
    if notation.tentative:
        notation = notation.model_copy(update={"tentative": False, "cents": False})
    if not is_numeric(field):
        found = [pair for pairs in location.found for pair in pairs]
        notation = DateLearner(snapshot, field, found, given).completed(notation)
    elif rule.cut and rule.cut.map:
        cut = rule.cut.model_copy(update={"map": with_number_words(rule.cut.map, snapshot.language)})
        rule = rule.model_copy(update={"cut": cut})
    return rule.model_copy(update={"notation": notation})


def noted(
    snapshot: Snapshot, wanted: FieldSpec, rule: FieldRule, location: ValueLocation, examples: dict[int, Any]
) -> FieldRule:
    """As `with_notation`, but a redesign alone does not undo what examples once taught about `03/04/2026`."""
    old, appearance = wanted.rule.notation if wanted.rule else Notation(), wanted.appearance
    settled = (old.decimal or old.date_order or old.brackets) and wanted.language == snapshot.language
    alike = appearance is not None and appearance.form.pattern_overlap(value_pattern_of(location.texts)) > 0.5
    if settled and alike and not examples and _reads_all(snapshot, wanted.field, location, old):
        return rule.model_copy(update={"notation": old})
    rule = with_notation(snapshot, wanted.field, rule, location, examples)
    if examples or wanted.rule is None:
        return rule
    # Only examples teach these, and a repair has none. Where dates look different, only the zone is taken to hold.
    kept: dict[str, Any] = {"zones": old.zones}
    if alike:
        kept |= {"cents": old.cents, "direction": old.direction}
        if old.year != "heading":
            kept["year"] = rule.notation.year or old.year
    return rule.model_copy(update={"notation": rule.notation.model_copy(update=kept)})


def _reads_all(snapshot: Snapshot, field: Field, location: ValueLocation, notation: Notation) -> bool:
    try:
        for node, text in (pair for found in location.found for pair in found if any(map(str.isdigit, pair[1]))):
            value_of(snapshot, field, node, text, notation)
    except Unreadable:
        return False
    return True
