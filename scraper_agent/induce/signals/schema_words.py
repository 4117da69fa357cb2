"""Signals for a field of which only the schema is known, from its words and from the page's subject."""

from __future__ import annotations

from scraper_agent.induce.features import Signals
from scraper_agent.induce.rating import ScoredLocation
from scraper_agent.induce.search_spec import FieldSpec
from scraper_agent.induce.signals.amounts import PageAmount
from scraper_agent.page.subject import Subject
from scraper_agent.page.translations import price_kinds, translated
from scraper_agent.page.vocabulary import CONCEPTS, CREDIT, asked_for
from scraper_agent.page.words import plain, words

NAMING = ("named", "labelled", "named nearby", "named section", "keyed", "keyed nearby")
ANY_TITLE = CONCEPTS["title"] | words("product item article page job book recipe event listing full")
IDENTIFYING = ("label as in schema", "translated label", "the subject's name", "of the kind asked")
KNOWN_BY_LOOKS = frozenset({"title", "summary", "body", "image", "price", "pay"})
"""Concepts that a value's looks can vouch for. Any capitalised words look like an author or a company."""


def schema_word_signals(subject: Subject, wanted: FieldSpec, member: ScoredLocation) -> Signals:
    known = member.value | member.place
    signals = {} if member.appearance.address else _drawn(subject, wanted, member)
    if asked := kinds_asked(wanted):
        signals |= _of_kind(wanted, member, asked)
    if wanted.field.kind == "text" and _is_title(wanted):
        text = member.location.texts[0]
        is_declared = member.appearance.address in ("meta:og:title", "ld:name")
        signals["the subject's name"] = float(plain(text) == plain(subject.name.text) if subject.name else is_declared)
        signals["in the page's title"] = float(subject.title_share(text) > 0.25 and not member.appearance.address)
    by_looks = wanted.concepts & KNOWN_BY_LOOKS or wanted.leads or wanted.field.kind == "link"
    naming = (*NAMING, "expected") if by_looks else NAMING
    is_named = any(known.get(name, 0) > 0 for name in naming) or any(signals.get(name) for name in IDENTIFYING)
    # "employment type" is not any "type".
    is_half = len(wanted.name) > 1 and not wanted.concepts and 0.55 < max(known.get(name, 0) for name in NAMING) < 0.8
    return signals | {"nothing names it": float(not is_named), "half its name": float(is_half)}


def _drawn(subject: Subject, wanted: FieldSpec, member: ScoredLocation) -> Signals:
    appearance, node, text = member.appearance, member.location.nodes[0], member.location.texts[0]
    label, is_text = appearance.label, wanted.field.kind == "text"
    is_credited = "author" in wanted.concepts and CREDIT.match(text) is not None
    is_translated = not member.place.get("labelled") and bool(translated(label) & wanted.concepts)
    signals = {
        "label as in schema": _is_in_schema(wanted, label) * (1.0 if appearance.firm_label else 0.6),
        "translated label": float(is_translated and appearance.firm_label),
        "label left on": float(is_text and (is_credited or (bool(label) and text.startswith(label)))),
        "in another card": 0.6 * ("teaser" not in appearance.traits and not label and subject.is_in_card(node)),
    }
    if appearance.firm_label and (signals["label as in schema"] or is_translated or member.place.get("labelled")):
        # Tables of details are often far down the page.
        signals["far from headline"] = 0.4 * member.place.get("far from headline", 0.0)
    return signals


def _of_kind(wanted: FieldSpec, member: ScoredLocation, asked: frozenset[str]) -> Signals:
    """Whether an amount is the kind of price that is asked for. A rate often goes without saying."""
    amount = PageAmount(member, 0)
    shown = price_kinds(member.appearance.address) if member.appearance.address else amount.kinds
    if asked & shown or ("former" in asked and amount.node.struck):
        return {"of the kind asked": 1.0, "qualified": 0.0} | ({"struck": 0.0} if "former" in asked else {})
    has_name = len(wanted.name) > 1 and any(member.place.get(name) == 1 for name in NAMING)
    return {"of another kind": float(asked != {"unit"} and not has_name)}


def kinds_asked(wanted: FieldSpec) -> frozenset[str]:
    """Which other price than the current one a field asks for, as keys of `PRICE_KINDS`."""
    field = wanted.field
    if "price" not in wanted.concepts:
        return frozenset()
    whole = price_kinds(field.description)
    net = whole & {"net"} if "charge" not in whole else frozenset()  # "excluding VAT", but not "excluding shipping"
    return (price_kinds(field.name) | price_kinds(asked_for(field.description)) | net) - {"current"}


def _is_in_schema(wanted: FieldSpec, label: str) -> bool:
    """Whether a label is the field's name or its description, letter for letter. That needs no spaces or stems."""
    field = wanted.field
    phrases = (field.path[-1], field.description, asked_for(field.description), *field.description.split(". "))
    return bool(plain(label)) and plain(label) in map(plain, phrases)


def _is_title(wanted: FieldSpec) -> bool:
    return wanted.concepts == {"title"} and wanted.name <= ANY_TITLE | {
        word for word in wanted.name if translated(word)
    }
