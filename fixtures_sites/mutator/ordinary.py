"""The usual variety of a site. Every value keeps its meaning, and the page still shows it."""

from __future__ import annotations

from dataclasses import replace

from fixtures_sites.mutator.edits import PRICED, SHOPS, TITLE_ENDINGS, badge, changed, edited, figure, only, scaled
from fixtures_sites.mutator.layouts import CARDS, shows_label
from fixtures_sites.mutator.model import NOTE, Column, Draft, Edit
from fixtures_sites.mutator.mutations import Context, Mutation
from fixtures_sites.mutator.phrases import phrases_for

SHORT_TITLES = dict.fromkeys(("products", "product"), ("Mug", "Axe", "Peg", "Map", "Cot")) | {
    "parts": ("Öl", "Sieb", "Rad", "Düse", "Fuß"),
    "plans": ("Go", "S", "XL", "One", "Max"),
    "court": ("In re K.", "In re Ito", "Li v. Ng", "In re B.", "Wu v. Oh"),
    "jobs": ("Chef", "Vet", "CFO", "Cook", "Nurse"),
    "article": ("Pier shut", "Bus strike", "Mayor quits", "Snow day", "Polls open"),
}


def _badge(draft: Draft, context: Context, *phrases: str) -> str:
    return badge(phrases_for(draft.dataset.language, context.rng)[context.rng.choice(phrases)])


def _sale(draft: Draft, context: Context, column: Column) -> Draft:
    rng = context.rng
    saving = rng.choice(("", "-{}%", *[phrases_for(draft.dataset.language, rng)["Save {}%"]] * 2))
    tag, inside = rng.choice(("del", "s")), rng.random() < 0.5

    def edit(value: float) -> Edit:
        price = scaled(value, rng.choice((0.9, 0.8, 0.75, 0.6)))
        former, html = f"<{tag}>{figure(draft, column, value)}</{tag}> ", figure(draft, column, price)
        after = f" {badge(saving.format(round(100 - 100 * price / value)))}" if saving else ""
        return Edit(column, former + html if inside else html, price, before="" if inside else former, after=after)

    return edited(draft, rng, column, edit, 0.25)


def _price_badge(draft: Draft, context: Context, column: Column) -> Draft | None:
    if draft.design.layout not in (*CARDS, "aspnet", "layout-table"):  # elsewhere the cell is the value's element
        return None
    html = _badge(draft, context, "New", "Popular")
    before, after = context.rng.choice(((f"{html} ", ""), ("", f" {html}")))

    def edit(value: float) -> Edit:
        return Edit(column, figure(draft, column, value), value, before=before, after=after)

    return edited(draft, context.rng, column, edit, 0.2)


def _noted(draft: Draft, context: Context, *phrases: str, **values: bool) -> Draft:
    note = {NOTE: f"<div>{_badge(draft, context, *phrases)}</div>", **values}
    return changed(draft, context.rng, lambda record: record | note, 0.1)


def _sold_out(draft: Draft, context: Context, column: Column) -> Draft | None:
    if draft.design.layout in ("div-table", "columns"):  # these have no place for a note
        return None
    return _noted(draft, context, "Sold out", in_stock=False)


def _long_titles(draft: Draft, context: Context, column: Column) -> Draft:
    ending = TITLE_ENDINGS[draft.dataset.name]
    return changed(draft, context.rng, lambda record: record | {column.name: record[column.name] + ending}, 0.3)


def _short_titles(draft: Draft, context: Context, column: Column) -> Draft:
    titles = context.rng.sample(SHORT_TITLES[draft.dataset.name], 5)
    return changed(draft, context.rng, lambda record: record | ({column.name: titles.pop()} if titles else {}), 0)


def _short_list(draft: Draft, context: Context) -> Draft | None:
    count = context.rng.randint(1, 3)
    return replace(draft, records=draft.records[:count]) if count < draft.dataset.size[0] else None


def _singular_unit(draft: Draft, context: Context, column: Column) -> Draft | None:
    if shows_label(draft.design, column):
        return None
    one = Edit(column, f"1 {column.unit.removesuffix('s')}", 1, keeps_unit=False)
    return edited(draft, context.rng, column, lambda value: one, 0)


def _banner(draft: Draft, context: Context) -> Draft:
    words = phrases_for(draft.dataset.language, context.rng)["Get our newsletter"]
    design = replace(draft.design, banner=context.rng.randint(0, 3))
    return replace(draft, design=design, notice=f'<div class="banner"><a href="/newsletter">{words}</a></div>')


ORDINARY: dict[str, Mutation] = {
    "sale": only(PRICED, _sale, "money"),
    "price-badge": only((*PRICED, "jobs"), _price_badge, "money"),
    "record-badge": lambda draft, context: _noted(draft, context, "New", "Popular"),
    "sold-out": only((*SHOPS, "timetable"), _sold_out, "money"),
    "long-titles": only(tuple(TITLE_ENDINGS), _long_titles, "title"),
    "short-titles": only(tuple(SHORT_TITLES), _short_titles, "title"),
    "short-list": _short_list,
    "singular-unit": only(("plans", "products"), _singular_unit, "count"),
    "banner": _banner,
}
