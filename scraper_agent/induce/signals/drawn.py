"""Signals from the markup and the text around a visible value."""

from __future__ import annotations

import math
import re
from dataclasses import replace
from itertools import islice, pairwise

from scraper_agent.induce.features import Signals
from scraper_agent.induce.locations import ValueLocation
from scraper_agent.induce.search_spec import FieldSpec, SearchSpec
from scraper_agent.induce.signals.naming import akin, misnaming, naming, overlap, strangeness
from scraper_agent.induce.signals.wording import wording_signals
from scraper_agent.page.subject import CART
from scraper_agent.page.table import heading_key
from scraper_agent.page.translations import price_kinds
from scraper_agent.page.vocabulary import MONEY, QUALIFIERS, asked_for
from scraper_agent.page.words import words
from scraper_agent.plan import FieldRule
from scraper_agent.verify.profile.appearance import Appearance
from scraper_agent.verify.profile.model import fingerprint
from scraper_agent.verify.profile.units import clash
from scraper_agent.verify.profile.value_pattern import without_figures

OTHER_PRICES = frozenset({"net", "condition"})


def drawn_signals(spec: SearchSpec, wanted: FieldSpec, location: ValueLocation, new: Appearance) -> Signals:
    old, new = wanted.appearance, _with_own_label(location.rule, new)
    labelled = words(f"{new.label} {new.cue} {_unit_words(wanted, location, new)}")
    own = frozenset(new.words) | (labelled if new.firm_label or wanted.is_figure else words(new.cue))
    label = words(new.label)
    signals = {
        "named": naming(wanted, new.words),
        "labelled": max(naming(wanted, labelled), 0.7 * _states_stock(wanted, location)),
        "own label": float(new.firm_label and label in (wanted.name, words(wanted.field.path[-1]) or wanted.name)),
        "named nearby": naming(wanted, new.near),
        "named section": naming(wanted, words(new.section)),
        "misnamed": misnaming(wanted, own),
        "qualified": _qualification(wanted, own, new),
        "aside": float("aside" in new.traits and not (old and "aside" in old.traits)),
        "teaser": float("teaser" in new.traits and not (old and "teaser" in old.traits)),
        "hidden": float("hidden" in new.traits and not (old and "hidden" in old.traits)),
        "struck": float(("struck" in new.traits) != ("struck" in old.traits if old else "former" in wanted.concepts)),
        "cut": _cutting(location.rule, wanted.field.kind)
        + 0.2 * bool(new.label and new.samples[0].startswith(new.label)),
        "is a label": float("label" in new.traits and not (old and "label" in old.traits)),
        "unwanted label": float(old is not None and new.firm_label and label_mark(new.label) in spec.others),
        "strange label": sum(not akin(word, wanted.known) for word in label) / len(label)
        if old and new.firm_label and label
        else 0.0,
        "attribute": _is_out_of_sight(wanted, location.rule.read),
        "large type": float("large" in new.traits and wanted.is_figure),
        "strange name": 0.0 if old and new.firm_label else strangeness(wanted, new.words),
        "far from headline": abs(new.place) if len(location.found) == 1 else 0.0,
        "one of two pieces": float(_is_one_of_two_pieces(location)),
        "two figures as one": float(wanted.is_figure and _joins_two_figures(location)),
        "a control": float(wanted.field.kind != "link" and _is_control(wanted, location)),
        "holds a label": float(
            _holds_a_label(location) and not (old and old.label and old.samples[0].startswith(old.label))
        ),
        "compound": float("compound" in new.traits and not (old and "compound" in old.traits)),
    }
    # A link has no column of its own: it may hang on any cell, so that cell's label does not count against it.
    # Nor has a piece of a cell.
    borrowed = (wanted.field.kind == "link" and location.rule.read == "@href") or bool(
        location.rule.cut and location.rule.column and not location.rule.cut.prefix
    )
    if borrowed:
        signals |= {"misnamed": 0.3 * signals["misnamed"], "strange label": 0.0}
    if wanted.rule and _is_read_alike(wanted.rule, location.rule):
        signals |= {"attribute": 0.0, "cut": 0.0}
    if old is None or old.address:
        return signals
    signals |= wording_signals(wanted, old, new)
    same_label = signals.get("same label", 0.0)
    # A value with its label may be anywhere, as in a table of details.
    is_placed_by_label = max(same_label, signals["labelled"] * bool(new.label or new.cue))
    moved = min(4.0, abs(old.place - new.place)) / max(1.0, abs(old.place), min(old.items, 2.5))
    return signals | {
        "same words": overlap(old.words, new.words),
        "same surroundings": overlap({*old.near, *old.words}, {*new.near, *new.words}),
        "same tag": float(old.tag == new.tag and old.tag not in ("div", "span", "td")),
        "strange label": signals["strange label"] * (1 - same_label),
        "same unit": float(bool(old.units) and old.units == new.units),
        "unit lost": float(bool(old.units) and not new.units),
        "other unit": float(_has_other_unit(wanted, old, new)),
        "same section": float(bool(old.section) and overlap(words(old.section), words(new.section)) > 0.5),
        "moved": moved * (len(location.found) > 1 and not location.rule.heading),
        "moved on the page": math.log1p(moved) * (len(location.found) == 1) * (1 - 0.7 * is_placed_by_label),
    }


def label_mark(label: str) -> int:
    return fingerprint(f"label {heading_key(label)}")


def _is_control(wanted: FieldSpec, location: ValueLocation) -> bool:
    """A link to the cart may state a price or the stock, but its words are no other text of the record."""
    node = location.nodes[0]
    links = (part for part in (node.closest("a"), *islice(node.walk(), 8)) if part and part.tag == "a")
    buys = (link for link in links if link.text == location.texts[0] and CART.search(link.attrs.get("href", "")))
    is_text = wanted.field.kind == "text" and not wanted.is_figure and "stock" not in wanted.concepts
    return bool(node.closest("button", "label", "select")) or (is_text and any(buys))


def _is_read_alike(old: FieldRule, new: FieldRule) -> bool:
    """Whether a value is in the same attribute as before, or was and is a pattern's match in a longer text."""
    is_matched = bool(old.cut and new.cut and (old.cut.regex or old.cut.map) and (new.cut.regex or new.cut.map))
    return old.read == new.read and (is_matched or (old.read.startswith("@") and new.cut == old.cut))


def _is_out_of_sight(wanted: FieldSpec, read: str) -> float:
    """Whether a value comes from an attribute that was not made to hold it."""
    meant = read in ("@content", "@datetime") or (read == "@href" and wanted.field.kind == "link")
    return float(read.startswith("@") and not meant and not (read.startswith("@data-") and words(read) & wanted.name))


def _cutting(rule: FieldRule, kind: str) -> float:
    """Taking a piece by its number is the more fragile the later the piece, and the commoner the separator."""
    if rule.cut is None:
        return 0.5 * (rule.read == "own")
    if rule.read == "lines":
        return 0.4
    # A name may hold a comma itself, so one piece among commas is less sure than all the rest.
    among_commas = (
        kind == "text"
        and rule.cut.separator == ", "
        and rule.cut.piece != 0
        and (not rule.cut.rest or rule.cut.piece < 0)
    )
    return 1 + 0.3 * max(0, rule.cut.piece - rule.cut.rest) + 0.5 * (rule.cut.separator == " ") + 1.5 * among_commas


def _with_own_label(rule: FieldRule, appearance: Appearance) -> Appearance:
    """Under the header "Docket / Case", each piece of a cell has its own half."""
    parts = re.split(r" ?[/&] ?| and ", appearance.label)
    if rule.cut is None or len(parts) < 2:
        return appearance
    first = rule.cut.piece == 0 or (rule.cut.piece < 0 and rule.cut.rest)
    return replace(appearance, label=parts[0] if first else parts[-1])


def _qualification(wanted: FieldSpec, names: frozenset[str], new: Appearance) -> float:
    """Whether its markup or its words make it another thing. "Regular" is also the price of what is not on sale."""
    qualifiers = names & QUALIFIERS - wanted.known
    old, field = wanted.appearance, wanted.field
    if old is not None and wanted.is_figure and "price" in wanted.concepts:
        asked = price_kinds(f"{field.name} {asked_for(field.description)} {_said(old)}")
        qualifiers |= price_kinds(_said(new)) & OTHER_PRICES - asked
    return 1.0 if qualifiers - {"regular"} else 0.4 * bool(qualifiers)


def _said(appearance: Appearance) -> str:
    return f"{appearance.label * appearance.firm_label} {appearance.cue} {appearance.samples[0][:60]}"


def _has_other_unit(wanted: FieldSpec, old: Appearance, new: Appearance) -> bool:
    """A price may gain a currency, and another figure a measure: the old page may have said those elsewhere."""
    harmless = "currency" if wanted.concepts & MONEY else "measure"
    added = {unit for unit in new.units if unit not in old.units}
    if any(unit.startswith(harmless) for unit in old.units) or (old.units and harmless == "measure"):
        return clash(old.units, new.units) is not None or not {*map(_dimension, added)} <= {*map(_dimension, old.units)}
    return any(_dimension(unit) != harmless or "percent" in unit for unit in added)


def _dimension(unit: str) -> str:
    return unit.partition(":")[0]


def _unit_words(wanted: FieldSpec, location: ValueLocation, new: Appearance) -> str:
    """The words inside a typed value's own text, as in "12 reviews" or "Updated 3 May", or the text of a link."""
    if wanted.field.kind == "link":
        return location.nodes[0].text if len(location.nodes[0].text) < 30 else ""
    return "" if wanted.field.kind == "text" else " ".join(re.findall(r"[^\W\d]+", new.samples[0]))


def _is_one_of_two_pieces(location: ValueLocation) -> bool:
    """Whether a piece with figures was cut from a text that has another like it, as "5 PM" from "4 PM - 5 PM"."""
    node, text = location.nodes[0], without_figures(location.texts[0])
    is_piece = location.rule.cut is not None and "0" in text and len(text) > 3
    return is_piece and without_figures(node.text).count(text) > 1


def _states_stock(wanted: FieldSpec, location: ValueLocation) -> bool:
    """A phrase that reads as in or out of stock says what it is, in any language. A bare "Yes" does not."""
    is_stock = wanted.field.kind == "boolean" and "stock" in wanted.concepts
    return is_stock and location.rule.read == "text" and 4 < len(location.texts[0]) < 30


def _joins_two_figures(location: ValueLocation) -> bool:
    """Whether a figure with decimals runs on into the digits of the next element, as in `<b>4.50</b><i>3 left</i>`."""
    text = location.texts[0]
    if not re.search(r"\d[.,]\d{3}", text):
        return False
    boxes = ([child.text for child in box.children if child.text] for box in islice(location.nodes[0].walk(), 30))
    pairs = (pair for parts in boxes for pair in pairwise(parts))
    return any(re.search(r"\d[.,]\d\d$", one) and other[0].isdigit() and one + other in text for one, other in pairs)


def _holds_a_label(location: ValueLocation) -> bool:
    """Whether a text begins with an element that is marked as a label, as `<b>Town</b> Soria` does."""
    node, text = location.nodes[0], location.texts[0]
    first = next(iter(node.children), None)
    if first is None or not any(map(str.isalpha, first.text)):
        return False
    is_marked = first.tag in ("b", "strong", "th", "dt", "label") or first.text.endswith(":")
    return is_marked and 0 < len(first.text) < min(30, len(text)) and text.startswith(first.text)
