"""Changes after which a value or a row looks as it did and means something else. The page always says so."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import date, timedelta
from html import escape
from itertools import groupby
from typing import Any

from fixtures_sites.mutator.cells import label_of, shown_columns
from fixtures_sites.mutator.datasets import DATASETS, PEOPLE
from fixtures_sites.mutator.edits import PRICED, SHOPS, TITLE_ENDINGS, badge, edited, figure, only, scaled, wording
from fixtures_sites.mutator.layouts import CARDS, TABLES, shows_label
from fixtures_sites.mutator.model import CUT, EDIT, HEADING, UNWANTED, Column, Draft, Edit
from fixtures_sites.mutator.mutations import Context, Mutation
from fixtures_sites.mutator.phrases import phrases_for
from fixtures_sites.site import Record

TAX_NOTICES = {
    "en": "<p>Prices include tax unless marked otherwise.</p>",
    "de": "<p>Preise inklusive MwSt., sofern nicht anders angegeben.</p>",
}
"""On both pages of a "without-tax" case, so that a reader knows what the prices meant before."""
CURRENCIES = (("€", "EUR", 0.9), ("£", "GBP", 0.8), ("¥", "JPY", 150), ("₹", "INR", 85), ("zł", "PLN", 4))
DOLLARS = (("CA$", "CAD", 1.37), ("A$", "AUD", 1.5), ("NZ$", "NZD", 1.65), ("S$", "SGD", 1.3))
UNITS = dict.fromkeys(SHOPS, (("per kg", 0.6), ("per day", 0.2))) | {
    "plans": (("per user", 0.3), ("per year", 10)),
    "jobs": (("per month", 1 / 12), ("per day", 1 / 220), ("per hour", 1 / 1800)),
    "timetable": (("per month", 9), ("per year", 90)),
}
OTHER_LABELS = dict.fromkeys(SHOPS, (("price", "Deposit"), ("price", "Shipping"))) | {
    "plans": (("price", "Deposit"),),
    "timetable": (("fare", "Deposit"),),
    "jobs": (("salary", "Signing bonus"), ("posted", "Start date")),
    "court": (("filed", "Reply deadline"), ("judge", "Defence lawyer")),
    "article": (("published", "Reply deadline"), ("author", "Photographer")),
    "rates": (("buy", "Yearly low"), ("sell", "Yearly low")),
}


def _phrases(draft: Draft, context: Context) -> dict[str, str]:
    return phrases_for(draft.dataset.language, context.rng)


def _label_share(draft: Draft) -> float:
    """A column header speaks for every record; a card's label need not."""
    return 0.5 if draft.design.layout in CARDS else 1


def _other_currency(draft: Draft, context: Context, column: Column) -> Draft:
    own = {"en-GB": "GBP", "de": "EUR"}.get(draft.dataset.language)
    symbol, code, factor = context.rng.choice([currency for currency in CURRENCIES if currency[1] != own])

    def edit(value: float) -> Edit:
        html = figure(draft, column, round(value) if code == "JPY" else value, factor)
        return Edit(column, re.sub("USD|GBP|EUR", code, re.sub("[$£€]", symbol, html)))

    return edited(draft, context.rng, column, edit)


def _other_dollar(draft: Draft, context: Context, column: Column) -> Draft:
    symbol, code, factor = context.rng.choice(DOLLARS)
    add_code = wording(context.rng, code) if context.rng.random() < 0.5 else None

    def edit(value: float) -> Edit:
        html = figure(draft, column, value, factor).replace("USD", code)
        if add_code and "$" in html:
            return add_code(Edit(column, html))
        return Edit(column, html.replace("$", symbol))

    return edited(draft, context.rng, column, edit)


def _qualified(draft: Draft, context: Context, column: Column, phrase: str, factor: float) -> Draft:
    """Another amount with words that say what it is, and half of the time the right one after it."""
    add_words, keeps_truth = wording(context.rng, _phrases(draft, context)[phrase]), context.rng.random() < 0.5

    def edit(value: float) -> Edit:
        other = Edit(column, figure(draft, column, value, factor), keeps_unit=phrase in ("per user", "excl. tax"))
        if keeps_truth:
            right = f"{label_of(draft.design, column)}: <i>{figure(draft, column, value)}</i> {column.unit}"
            other = replace(other, truth=value, after=f' <span class="full">({right.strip()})</span>')
        return add_words(other)

    return edited(draft, context.rng, column, edit)


def _per_unit(draft: Draft, context: Context, column: Column) -> Draft | None:
    phrase, factor = context.rng.choice(UNITS[draft.dataset.name])
    says_month = shows_label(draft.design, column) and "month" in label_of(draft.design, column).lower()
    return None if says_month and phrase == "per year" else _qualified(draft, context, column, phrase, factor)


def _without_tax(draft: Draft, context: Context, column: Column) -> Draft:
    return _qualified(draft, context, column, "excl. tax", 1 / 1.19)


def _other_price_first(draft: Draft, context: Context, column: Column) -> Draft:
    offers = [("Members only", 0.85)] + [("Monthly instalment", 1 / 6)] * (draft.dataset.name in SHOPS)
    phrase, factor = context.rng.choice(offers)
    words, form = _phrases(draft, context)[phrase], context.rng.choice(("{0}: {1}", "{1} <small>({0})</small>"))

    def edit(value: float) -> Edit:
        first = form.format(words, figure(draft, column, value, factor))
        return Edit(column, figure(draft, column, value), value, first=first)

    return edited(draft, context.rng, column, edit)


def _relabelled(draft: Draft, context: Context, *, foreign: bool = False) -> Draft | None:
    rng, design = context.rng, draft.design
    name, phrase = rng.choice(OTHER_LABELS[draft.dataset.name])
    column = next((column for column in shown_columns(draft.dataset, design) if column.name == name), None)
    if not column or name not in draft.records[0] or phrase.lower() in design.order:
        return None
    if foreign and (column.kind != "money" or column.optional):
        return None
    label = phrases_for(draft.dataset.language, rng, foreign=foreign)[phrase]
    before = "" if shows_label(design, column) else f"<span>{label}:</span> "

    def edit(value: Any) -> Edit:
        other: str | float
        if column.kind == "date":
            other = (date.fromisoformat(value) + timedelta(rng.randint(7, 30))).isoformat()
        elif column.kind == "text":
            other = rng.choice([person for person in PEOPLE if person != value])
        elif column.kind == "rate":
            other = value * rng.uniform(0.85, 0.95)
        else:
            other = scaled(value, rng.uniform(0.1, 0.5))
        return Edit(column, figure(draft, column, other), label=label, keeps_unit=False, before=before)

    return edited(draft, rng, column, edit, 1 if foreign else _label_share(draft))


def _foreign_label(draft: Draft, context: Context) -> Draft | None:
    """No class name, structured data or second amount hints at what the figure is."""
    order = tuple(name for name in draft.design.order if name != draft.dataset.lookalike.name)
    naming = context.rng.choice(("hashed", "utility", "none"))
    design = replace(draft.design, order=order, naming=naming, names=draft.design.names + 1, structured="")
    return _relabelled(replace(draft, design=design), context, foreign=True)


def _other_count(draft: Draft, context: Context, column: Column) -> Draft | None:
    if column.name not in draft.records[0]:
        return None
    words = _phrases(draft, context)["projects" if draft.dataset.name == "plans" else "views"]
    unit = "" if shows_label(draft.design, column) else f" {words}"

    def edit(value: int) -> Edit:
        html = figure(draft, column, value + context.rng.randint(1, 30)) + unit
        return Edit(column, html, label=words.capitalize(), keeps_unit=False)

    return edited(draft, context.rng, column, edit, _label_share(draft))


def _thousands(draft: Draft, context: Context) -> Draft | None:
    """The truth is a thousand times the figure shown."""
    column = draft.dataset.column("money" if draft.dataset.name == "jobs" else "count")
    if not column or column.name not in draft.records[0]:
        return None
    words = _phrases(draft, context)["thousand"]
    in_label = shows_label(draft.design, column) and context.rng.random() < 0.6
    label = f"{label_of(draft.design, column)} ({words})" if in_label else ""

    def edit(value: int) -> Edit:
        shown = value // 1000 or value % 60 + 1
        return Edit(column, figure(draft, column, shown) + ("" if in_label else f" {words}"), shown * 1000, label)

    return edited(draft, context.rng, column, edit, _label_share(draft) if in_label else 0.5)


def _badge_in_name(draft: Draft, context: Context, column: Column) -> Draft:
    html = badge(_phrases(draft, context)[context.rng.choice(("New", "Popular"))])
    form = context.rng.choice(("{0} {1}", "{1} {0}"))
    return edited(draft, context.rng, column, lambda name: Edit(column, form.format(escape(name), html), name), 0.2)


def _clipped_names(draft: Draft, context: Context, column: Column) -> Draft:
    length, dots = context.rng.randint(28, 40), context.rng.choice(("…", "..."))

    def edit(name: str) -> Edit:
        whole = name + TITLE_ENDINGS[draft.dataset.name]
        return Edit(column, escape(whole[:length].rstrip()) + dots, whole, tooltip=whole)

    return edited(draft, context.rng, column, edit, 0.3)


def _sum_row(draft: Draft, context: Context, column: Column) -> Draft | None:
    dataset = draft.dataset
    if dataset.name == "plans" and draft.design.layout not in TABLES:  # "Total" could be the name of a plan
        return None
    group = dataset.group if draft.design.grouped or context.rng.random() < 0.5 else None
    title = _phrases(draft, context)["Subtotal" if group else "Total"]
    records: list[Record] = []
    for shared, members in groupby(draft.records, lambda record: record[group] if group else None):
        rows = list(members)
        total: Record = {other.name: "–" for other in dataset.columns if other.kind == "text"}
        for other in dataset.columns:
            if other.kind in ("money", "count"):
                total[other.name] = round(sum(row.get(other.name, 0) for row in rows), 2)
        total[EDIT] = Edit(column, figure(draft, column, total[column.name]))  # so that it gets no former price
        records += [
            *rows,
            total | {dataset.columns[0].name: title, UNWANTED: True} | ({group: shared} if group else {}),
        ]
    return replace(draft, records=tuple(records))


def _suggestions(draft: Draft, context: Context, phrases: dict[str, str]) -> tuple[str, list[Record]]:
    heading = context.rng.choice((draft.dataset.headings[1], *[phrases["Suggestions from other sites"]] * 2))
    return f"<h2>{heading}</h2>", [record | {UNWANTED: True} for record in context.spare]


def _padded_list(draft: Draft, context: Context) -> Draft | None:
    if not draft.dataset.many or draft.design.grouped or draft.design.layout == "columns":
        return None
    heading, (first, *rest) = _suggestions(draft, context, _phrases(draft, context))
    kept = draft.records[: context.rng.randint(2, len(draft.records))]
    return replace(draft, records=(*kept, first | {HEADING: heading}, *rest))


def _empty_list(draft: Draft, context: Context) -> Draft | None:
    phrases = _phrases(draft, context)
    heading, others = _suggestions(draft, context, phrases)
    notice = f"<p>{phrases['No results']}</p>{heading}"
    return replace(draft, records=tuple(others), notice=notice) if draft.dataset.many else None


def _cut_off(draft: Draft, context: Context) -> Draft | None:
    """The page ends after the first digit of a required value."""
    kinds, design = ("money", "rate", "date"), draft.design
    columns = [
        one for one in shown_columns(draft.dataset, design) if one.kind in kinds and one in draft.dataset.columns
    ]
    columns = [column for column in columns if not column.optional]
    if not columns or "frame" in design.enclosures or design.structured in ("json-ld", "meta"):
        return None
    column, records = context.rng.choice(columns), list(draft.records)
    place = context.rng.randrange(len(records) // 2, len(records))
    records[place] = record = dict(records[place])
    record[EDIT] = Edit(column, re.sub(r"(?<=\d)", CUT, figure(draft, column, record.pop(column.name)), count=1))
    return replace(draft, records=tuple(records))


MEANINGS: dict[str, Mutation] = {
    "other-currency": only((*PRICED, "jobs"), _other_currency, "money"),
    "other-dollar": only(("products", "product", "plans"), _other_dollar, "money"),
    "per-unit": only(tuple(UNITS), _per_unit, "money"),
    "other-price-first": only(PRICED, _other_price_first, "money"),
    "without-tax": only(PRICED, _without_tax, "money"),
    "other-label": _relabelled,
    "other-count": only(("plans", "products"), _other_count, "count"),
    "thousands": _thousands,
    "badge-in-name": only(tuple(DATASETS), _badge_in_name, "title"),
    "clipped-names": only(tuple(TITLE_ENDINGS), _clipped_names, "title"),
    "sum-row": only(("products", "parts", "plans"), _sum_row, "money"),
    "padded-list": _padded_list,
    "empty-list": _empty_list,
    "cut-off": _cut_off,
    "foreign-label": _foreign_label,
}
