"""How well the words around a value match the field's name."""

from __future__ import annotations

import math
from collections.abc import Collection

from scraper_agent.induce.search_spec import FieldSpec
from scraper_agent.page.vocabulary import CONCEPTS, DISTINCT


def naming(wanted: FieldSpec, found: Collection[str]) -> float:
    """1 for the field's own name, less for a part of it, a synonym or a word of its description."""
    present = frozenset(found)
    if wanted.field.kind == "link":
        present -= {"link"}  # true of every link
    whole = len(wanted.name & present) / len(wanted.name)
    likeness = max(0.4 + 0.6 * whole if whole else 0, 0.7 * bool(wanted.synonyms & present))
    if not likeness and any(akin(word, wanted.synonyms) for word in present):
        likeness = 0.55
    return max(likeness, min(0.8, 0.45 * len(wanted.hints & present)))


def akin(word: str, names: frozenset[str]) -> bool:
    """Whether a word is one of the names, an abbreviation or another form of one, or a compound that ends in one."""
    return word in names or any(
        (len(word) > 2 and name.startswith(word[:6]))
        or (len(name) > 4 and word.endswith(name))
        or (len(name) > 2 and word in (f"{name}ing", f"{name}ed"))
        for name in names
    )


def misnaming(wanted: FieldSpec, found: frozenset[str]) -> float:
    """Whether a value is called what another field is, or what this one plainly is not."""
    strange = found - wanted.known
    called = bool(strange & wanted.rivals) or any(strange & CONCEPTS[concept] for concept in DISTINCT)
    return called * (0.4 if found & wanted.synonyms else 1.0)


def overlap(one: Collection[str], other: Collection[str]) -> float:
    return len(set(one).intersection(other)) / math.sqrt(len(one) * len(other)) if one and other else 0.0


def strangeness(wanted: FieldSpec, names: Collection[str]) -> float:
    """The share of a value's names that have never been used for the field, as "best" in `bestRating`."""
    return sum(not akin(word, wanted.known) for word in names) / max(2, len(names))
