"""Signals from the name of a meta tag, or the keys of a JSON value."""

from __future__ import annotations

from scraper_agent.induce.features import Signals
from scraper_agent.induce.locations import ValueLocation
from scraper_agent.induce.search_spec import FieldSpec
from scraper_agent.induce.signals.naming import misnaming, naming, strangeness
from scraper_agent.page.vocabulary import QUALIFIERS
from scraper_agent.page.words import words
from scraper_agent.verify.profile.appearance import Appearance


def stated_signals(wanted: FieldSpec, location: ValueLocation, new: Appearance) -> Signals:
    field_profile, own = wanted.field_profile, frozenset(new.words)
    keys = words(new.address.partition(":")[2].replace("/", " "))
    # In `author/name` it is the outer key that says what the value is, unless that is the key of the list itself.
    own_key = len(location.found) > 1 and ">" not in location.rule.selector[1:]
    generic = own <= {"name", "value", "text"} and bool(keys - own) and not own_key
    telling = keys - own if generic else own
    return {
        "witness": float(field_profile is not None and new.address in field_profile.structured_sources),
        "dissenter": float(field_profile is not None and new.address in field_profile.differing_sources),
        "keyed": naming(wanted, telling),
        "keyed nearby": naming(wanted, keys - telling),
        "miskeyed": max(misnaming(wanted, telling), float(bool(keys & QUALIFIERS - wanted.known))),
        "strange name": strangeness(wanted, telling),
        "ancillary": float("aside" in new.traits),
        "document title": float(new.tag == "title" and len(location.found) == 1),
        "embedded": float(len(location.found) == 1 and _is_embedded(new) and not _is_embedded(wanted.appearance)),
        "stated cut": float(location.rule.cut is not None and not wanted.field.many),
    }


def _is_embedded(appearance: Appearance | None) -> bool:
    """Whether it is from JSON that is meant for the page's own scripts."""
    return appearance is not None and bool(appearance.address) and not appearance.address.startswith(("ld:", "meta:"))
