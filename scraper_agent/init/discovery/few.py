"""Choosing, from all that a page shows, the few fields that a person would pick, under their usual names."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from statistics import mean

from scraper_agent.init.discovery.guess import FieldGuess
from scraper_agent.init.discovery.names import unique
from scraper_agent.page.translations import price_kinds, translated
from scraper_agent.page.vocabulary import concepts_in
from scraper_agent.page.words import words

FEW = 6
"""So few fields are all kept."""
MOST_IN_CARD = 8
MOST_IN_SUBJECT = 10
FEW_DETAILS = 3
LONGEST_TITLE = 200
WANTED_IN_CARD = frozenset(
    {"summary", "author", "date", "topic", "rating", "reviews", "stock", "code", "place", "company", "pay", "phone"}
)


def few_of_subject(
    fields: Sequence[FieldGuess], usual: Collection[str], goal: str, showing: Sequence[str]
) -> tuple[FieldGuess, ...]:
    """The fields with usual names, those that the user asked for, and the first details while there is room.

    A product with many details has a table of specifications, from which nothing says which to pick.
    """
    names = {field.name for field in fields}
    fields = [field for field in fields if field.name != "availability" or "in_stock" not in names]
    kept = [field for field in fields if field.name in usual or _is_asked_for(field, goal, showing)]
    details = [field for field in fields if field not in kept]
    if "price" not in names:
        kept += details[: MOST_IN_SUBJECT + FEW - len(kept)]
    elif len(details) <= FEW_DETAILS:
        kept += details[: max(0, MOST_IN_SUBJECT - len(kept))]
    return tuple(field for field in fields if field in kept)


def few_of_list(fields: Sequence[FieldGuess], goal: str, showing: Sequence[str]) -> tuple[FieldGuess, ...]:
    """Every column of a table. Of a crowded card: its title, price, link and image, and what has a known name."""
    title, price = _title(fields), _price(fields)
    links = [field for field in fields if field.kind == "link" and field.role != "image"]
    images = [field for field in fields if field.role == "image"]
    main = [title, price, max(links, key=_distinctness, default=None), max(images, key=_distinctness, default=None)]
    kept = [one for one in fields if one in main or one.role == "column" or _is_asked_for(one, goal, showing)]
    others = [field for field in fields if field not in kept]
    if len(fields) > FEW:
        known = [field for field in others if _is_known(field)]
        others = sorted(known, key=lambda field: (-round(_coverage(field), 1), bool(field.origin)))
        others = others[: max(0, MOST_IN_CARD - len(kept))]
    chosen = [field for field in fields if field in kept or field in others]
    usual = dict(zip(("title", "price", "link", "image"), main, strict=True))
    return tuple(_renamed(chosen, {name: field for name, field in usual.items() if field and _is_unnamed(field, name)}))


def _title(fields: Sequence[FieldGuess]) -> FieldGuess | None:
    """The text that names each record: it is in all, differs in each, and is a heading, a link or called a title."""

    def likelihood(field: FieldGuess) -> float:
        length = mean(len(value) for value in field.values if value)
        says_so = (field.role == "heading") + 0.7 * (field.role == "linked") + 0.7 * ("title" in _meanings(field))
        wordings = {re.sub(r"[\d.,]", "", value) for value in field.values if value}
        if len(wordings) < 3 and len(set(field.values)) > 3 and field.role == "linked":
            return 0  # a figure in fixed words, such as "4.5 out of 5 stars"
        return 2 * _distinctness(field) + says_so + min(length, 40) / 40 if says_so and length < LONGEST_TITLE else 0

    texts = [field for field in fields if field.kind == "text" and not field.many and _coverage(field) > 0.7]
    best = max(texts, key=likelihood, default=None)
    return best if best and likelihood(best) else None


def _price(fields: Sequence[FieldGuess]) -> FieldGuess | None:
    """The first amount that most records have, and that is not called a former price, shipping or the like."""
    amounts = (field for field in fields if field.role == "money" or "price" in _meanings(field))
    plain = (field for field in amounts if not price_kinds(f"{field.name} {field.origin}") - {"current"})
    return next((field for field in plain if _coverage(field) > 0.6 and field.kind in ("number", "text")), None)


def _is_unnamed(field: FieldGuess, role: str) -> bool:
    """Whether the name that the markup gave a field says less than its role does."""
    if field.origin or field.role == "column" or field.name == "pdf":
        return False
    if field.kind == "link":
        return role in field.name
    meanings = _meanings(field)
    return not meanings or (meanings == {role} and "_" in field.name and role == "title")


def _renamed(fields: list[FieldGuess], usual: dict[str, FieldGuess]) -> list[FieldGuess]:
    """With the usual names. Another field that had one of them is numbered."""
    taken = {*usual, *(field.name for field in fields)}
    renamed = []
    for field in fields:
        name = next((name for name, one in usual.items() if one is field), None)
        renamed.append(replace(field, name=name or (unique(field.name, taken) if field.name in usual else field.name)))
    return renamed


def _is_known(field: FieldGuess) -> bool:
    """Whether a field has a label, or a name that says what it is. A numbered name is a second of its kind."""
    if field.kind == "link":
        return field.name == "pdf"
    is_named = field.origin or _meanings(field) & {"title", *WANTED_IN_CARD} or field.kind in ("date", "datetime")
    return bool(is_named) and not field.name[-1].isdigit() and _coverage(field) > 0.4


def _is_asked_for(field: FieldGuess, goal: str, showing: Sequence[str]) -> bool:
    return bool(words(goal) & words(f"{field.name} {field.origin}")) or any(map(field.shows, showing))


def _meanings(field: FieldGuess) -> frozenset[str]:
    """What its name says that it is. `number` is only the name of last resort for a figure."""
    return concepts_in(words(field.name) - {"number"}) | translated(field.name)


def _coverage(field: FieldGuess) -> float:
    return sum(value is not None for value in field.values) / len(field.values)


def _distinctness(field: FieldGuess) -> float:
    """The share of the records that have a value of their own, to one decimal."""
    return round(len({str(value) for value in field.values if value is not None}) / len(field.values), 1)
