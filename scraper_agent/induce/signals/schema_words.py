"""Signals for a field of which only the schema is known, from its words and from the page's subject."""

from __future__ import annotations

from scraper_agent.induce.rating import ScoredLocation
from scraper_agent.induce.search_spec import FieldSpec, asked_for
from scraper_agent.induce.translations import translated
from scraper_agent.induce.vocabulary import CREDIT
from scraper_agent.induce.weights import Signals
from scraper_agent.page.subject import Subject
from scraper_agent.page.words import plain

NAMING = ("named", "labelled", "named nearby", "named section", "keyed", "keyed nearby", "typical")


def schema_word_signals(subject: Subject, wanted: FieldSpec, member: ScoredLocation) -> Signals:
    appearance, node, text = member.appearance, member.location.nodes[0], member.location.texts[0]
    known = member.value | member.place
    if appearance.address:
        return {"nothing names it": float(not any(known.get(name, 0) > 0 for name in NAMING))}
    label, is_text = appearance.label, wanted.field.kind == "text"
    is_own_label = _is_in_schema(wanted, label)
    credit = CREDIT.match(text) if is_text else None
    signals = {
        "label as in schema": is_own_label * (1.0 if appearance.firm_label else 0.6),
        "translated label": float(
            appearance.firm_label and not known.get("labelled") and bool(translated(label) & wanted.concepts)
        ),
        "label left on": float(
            is_text and ((bool(label) and text.startswith(label)) or bool(credit and "author" in wanted.concepts))
        ),
        "the subject's name": float(_names_the_record(wanted) and _is_name(subject, text)),
        "a control": float(is_text and node.closest("button", "label") is not None),
        "in another card": 0.6 * ("teaser" not in appearance.traits and subject.is_in_card(node) and not label),
    }
    is_named = any(known.get(name, 0) > 0 for name in NAMING) or any(
        signals[name] for name in ("label as in schema", "translated label", "the subject's name")
    )
    return signals | {"nothing names it": float(not is_named)}


def _is_in_schema(wanted: FieldSpec, label: str) -> bool:
    """Whether a label is the field's name or its description, letter for letter. That needs no spaces or stems."""
    field = wanted.field
    phrases = (field.path[-1], field.description, asked_for(field.description), *field.description.split(". "))
    return bool(plain(label)) and plain(label) in map(plain, phrases)


def _names_the_record(wanted: FieldSpec) -> bool:
    is_title = wanted.concepts == {"title"} and (len(wanted.name) == 1 or wanted.leads)
    return wanted.field.kind == "text" and (is_title or (wanted.leads and not wanted.concepts))


def _is_name(subject: Subject, text: str) -> bool:
    return subject.name is not None and plain(text) == plain(subject.name.text)
