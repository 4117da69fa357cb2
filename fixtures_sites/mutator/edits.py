"""Changing what some of a draft's records show. Meaning changes and ordinary changes are both built from these."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from random import Random
from typing import Any

from fixtures_sites.mutator.cells import spelled
from fixtures_sites.mutator.model import EDIT, Column, Draft, Edit
from fixtures_sites.mutator.mutations import Context, Mutation
from fixtures_sites.site import Record

SHOPS = ("products", "product", "parts")
PRICED = (*SHOPS, "plans", "timetable")
_BUNDLE = " with Waterproof Carry Bag, Field Repair Kit and Spare Fittings (2026 Edition)"
TITLE_ENDINGS = {
    "products": _BUNDLE,
    "product": _BUNDLE,
    "parts": " für Zweikreiser ab Baujahr 2019, mit Halterung, Schrauben und Einbauanleitung",
    "plans": " for Schools, Charities and Public Libraries",
    "court": ", as Trustee of the Alder Falls Water and Drainage District, et al.",
    "jobs": ", Coastal Infrastructure and Flood Resilience Programme (Maternity Cover)",
    "article": " after three years of talks with residents, traders and the regional government",
}


def only(datasets: tuple[str, ...], mutation: Callable[[Draft, Context, Column], Draft | None], kind: str) -> Mutation:
    """A mutation of the first column of a kind, in the named datasets."""

    def limited(draft: Draft, context: Context) -> Draft | None:
        column = next((column for column in draft.dataset.columns if column.kind == kind), None)
        return mutation(draft, context, column) if column and draft.dataset.name in datasets else None

    return limited


def changed(draft: Draft, rng: Random, change: Callable[[Record], Record], all_share: float = 0.5) -> Draft:
    """Changes every record with a chance of `all_share`, and otherwise up to a third of them."""
    count = len(draft.records)
    places = range(count) if rng.random() < all_share else rng.sample(range(count), rng.randint(1, max(1, count // 3)))
    records = (change(record) if place in places else record for place, record in enumerate(draft.records))
    return replace(draft, records=tuple(records))


def edited(draft: Draft, rng: Random, column: Column, edit_of: Callable[[Any], Edit], all_share: float = 0.5) -> Draft:
    """As `changed`, with an edit made from each record's value in `column`."""

    def change(record: Record) -> Record:
        if column.name not in record:
            return record
        edit = edit_of(record[column.name])
        rest = {name: value for name, value in record.items() if name != column.name}
        return rest | {EDIT: edit} | ({} if edit.truth is None else {column.name: edit.truth})

    return changed(draft, rng, change, all_share)


def scaled(value: float, factor: float) -> float:
    return max(1, round(value * factor)) if isinstance(value, int) else round(value * factor, 2)


def figure(draft: Draft, column: Column, value: Any, factor: float = 1) -> str:
    """A value, or a multiple of it, as the draft's design spells it."""
    return spelled(draft.dataset, draft.design, column, value if factor == 1 else scaled(value, factor))


def wording(rng: Random, words: str) -> Callable[[Edit], Edit]:
    """Adds words to edits, always in one way: in the element, in a sibling or as bare text; before or after."""
    form, leads = rng.choice(("inside", "sibling", "bare")), rng.random() < 0.35
    html = f"<small>{words}</small>" if form == "sibling" else words

    def add(edit: Edit) -> Edit:
        if form == "inside":
            return replace(edit, html=f"{html} {edit.html}" if leads else f"{edit.html} {html}")
        return replace(edit, before=f"{html} ") if leads else replace(edit, after=f" {html}{edit.after}")

    return add


def badge(words: str) -> str:
    return f'<span class="badge" style="background:#fd6;border-radius:8px;font-size:11px;padding:2px">{words}</span>'
