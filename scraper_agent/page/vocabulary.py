"""What things are commonly called: by people, by class names, by schema.org and by Open Graph."""

from __future__ import annotations

import re

from scraper_agent.page.words import words

CONCEPTS = {
    concept: words(names)
    for concept, names in {
        "title": "title headline heading name hed titel titre titulo caption",
        "summary": "summary description standfirst subheading subtitle subhead subheadline dek deck lead lede intro"
        " introduction excerpt abstract teaser snippet blurb desc chapo perex vorspann headnote beschreibung",
        "body": "body paragraph content prose",
        "author": "author byline creator writer contributor credited by autor auteur",
        "date": "date published publish publication pubdate posted created issued released filed decided datum fecha",
        "modified": "modified updated update edited revised",
        "price": "price cost amount fee fare preis prix precio prezzo prijs",
        "image": "image img photo picture thumbnail thumb cover bild",
        "link": "link url href permalink",
        "topic": "topic tag keyword category genre subject kategorie",
        "steps": "instruction step direction method preparation procedure zubereitung",
        "ingredients": "ingredient zutaten ingrediente ingredienser ingredienten",
        "rating": "rating score star bewertung",
        "reviews": "review vote comment",
        "plan": "plan tier package edition tariff tarif",
        "seats": "seat user licence license",
        "stock": "stock availability available inventory quantity qty",
        "code": "sku code id identifier reference ref number no docket isbn mpn gtin",
        "place": "location city place address region town venue ort",
        "phone": "phone telephone tel",
        "company": "company employer organization organisation brand manufacturer vendor seller maker publisher",
        "pay": "salary pay wage compensation",
        "shipping": "shipping delivery postage freight versand livraison envio",
        "former": "old was original former previous before rrp msrp regular compare",
        "discount": "discount saving save off",
        "surcharge": "tax vat deposit setup booking handling surcharge total",
    }.items()
}
MONEY = frozenset({"price", "pay"})
"""The concepts that are amounts of money."""
QUALIFIERS = frozenset().union(
    *(CONCEPTS[name] for name in ("modified", "shipping", "former", "discount", "surcharge"))
)
"""Words that make a value a different thing from the plain one, as in "shipping price" or "date updated"."""
DISTINCT = (
    "summary",
    "author",
    "date",
    "price",
    "image",
    "topic",
    "steps",
    "ingredients",
    "rating",
    "reviews",
    "stock",
)
"""Concepts that a value cannot be by the way: what is called one of these is not another."""
EXCLUSION = re.compile(
    r"\b(?:after|without|not?|exclud\w+|except|never|rather than|leav\w+ out|skip\w*|ignor\w+)\b", re.I
)
DISMISSAL = re.compile(r"\b(?:are|is|do|does) (?:not|left out|excluded|skipped|ignored)\b", re.I)
CREDIT = re.compile(
    r"(?:(?:\w+ ){0,2}(?:by|von|par|por|door|av|af)\b:?|(?:de|di|da)\b|\w+(?: \w+)?:)\s+(?=\w)",
    re.I,
)
"""What stands before a name in a byline, or before a value as its label."""


def related(terms: frozenset[str]) -> frozenset[str]:
    """The terms and their synonyms."""
    return terms.union(*(names for names in CONCEPTS.values() if names & terms))


def concepts_in(terms: frozenset[str]) -> frozenset[str]:
    return frozenset(concept for concept, names in CONCEPTS.items() if names & terms)


def asked_for(description: str) -> str:
    """A description, without the parts that say what is not wanted."""
    clauses = [clause for clause in re.split(r"[.;(]", description) if not DISMISSAL.search(clause)]
    return " ".join(EXCLUSION.split(clause)[0] for clause in clauses)
