"""The changes that sites make. Each takes a draft to a new one, or to None where it does not apply."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from random import Random
from typing import Any

from fixtures_sites.mutator.layouts import CARDS, GROUPABLE, SINGLES, TABLES
from fixtures_sites.mutator.model import Copy, Dataset, Design, Draft
from fixtures_sites.site import Record

NAMINGS = ("plain", "plain", "bem", "modules", "hashed", "utility", "none")
RECORD_TAGS, TITLE_TAGS, VALUE_TAGS = ("div", "li", "article"), ("h2", "h3", "h4"), ("div", "p", "span")
STRUCTURED = ("", "json-ld", "meta", "microdata")


@dataclass(frozen=True)
class Context:
    rng: Random
    original: Draft
    unseen: tuple[Record, ...]
    """Records that the original page does not have."""
    spare: tuple[Record, ...]
    """Records that are never part of the truth."""


Mutation = Callable[[Draft, Context], Draft | None]


def first_design(dataset: Dataset, rng: Random) -> Design:
    order = [column.name for column in dataset.columns] + [dataset.lookalike.name] * (rng.random() < 0.2)
    layouts = (*CARDS, "cards", "cards", "table", *TABLES, *_transposed(dataset)) if dataset.many else SINGLES
    layout = rng.choice(layouts)
    return Design(
        layout,
        tuple(order),
        naming=rng.choice(("plain", "plain", *NAMINGS)),
        names=rng.randrange(12),
        wording=rng.choice((0, 0, 1)),
        labels=rng.random() < 0.3,
        record_tag=rng.choice(RECORD_TAGS) if dataset.many else "div",
        title_tag=rng.choice(TITLE_TAGS) if dataset.many else "h1",
        value_tag=rng.choice(VALUE_TAGS),
        wrappers=rng.choice((0, 0, 1)),
        grouped=bool(dataset.group) and layout in GROUPABLE and rng.random() < 0.15,
        merged=bool(dataset.pair) and rng.random() < 0.15,
        link_apart=rng.random() < 0.3,
        date_style=rng.randrange(4),
        money_style=rng.choice((0, 0, 1, 2)),
        structured="" if dataset.many else rng.choice(STRUCTURED),
        furniture=rng.randrange(10**6),
    )


def in_page_order(dataset: Dataset, records: Sequence[Record]) -> tuple[Record, ...]:
    return tuple(sorted(records, key=itemgetter(dataset.group)) if dataset.group else records)


def _transposed(dataset: Dataset) -> tuple[str, ...]:
    return ("columns", "columns") if dataset.size[1] <= 5 else ()


def _with(draft: Draft, **changes: Any) -> Draft:
    design = replace(draft.design, **changes)
    return replace(draft, design=replace(design, grouped=design.grouped and design.layout in GROUPABLE))


def _other(context: Context, choices: Sequence[Any], current: Any) -> Any:
    return context.rng.choice([choice for choice in choices if choice != current])


def _setting(**changes: Any) -> Mutation:
    return lambda draft, context: _with(draft, **changes)


def _toggling(name: str) -> Mutation:
    return lambda draft, context: _with(draft, **{name: not getattr(draft.design, name)})


def _for_lists(mutation: Mutation) -> Mutation:
    return lambda draft, context: mutation(draft, context) if draft.dataset.many else None


def _laid_out(*layouts: str) -> Mutation:
    def mutation(draft: Draft, context: Context) -> Draft | None:
        possible = (*CARDS, *TABLES, *_transposed(draft.dataset)) if draft.dataset.many else SINGLES
        choices = [layout for layout in layouts if layout in possible and layout != draft.design.layout]
        return _with(draft, layout=context.rng.choice(choices)) if choices else None

    return mutation


def _enclosed(*kinds: str) -> Mutation:
    return lambda draft, context: _with(draft, enclosures=(*draft.design.enclosures, context.rng.choice(kinds)))


def _rename(draft: Draft, context: Context) -> Draft:
    return _with(draft, naming=context.rng.choice(NAMINGS), names=draft.design.names + 1)


def _reorder(draft: Draft, context: Context) -> Draft:
    return _with(draft, order=tuple(context.rng.sample(draft.design.order, len(draft.design.order))))


def _swap_lookalikes(draft: Draft, context: Context) -> Draft | None:
    pair = [column.name for column in draft.dataset.columns if column.labelled]
    if len(pair) != 2:
        return None
    swap = dict(zip(pair, reversed(pair), strict=True))
    return _with(draft, order=tuple(swap.get(name, name) for name in draft.design.order))


def _retag(draft: Draft, context: Context) -> Draft:
    design = draft.design
    draft = _with(draft, value_tag=_other(context, VALUE_TAGS, design.value_tag))
    if not draft.dataset.many:
        return _with(draft, record_tag="article")
    record_tag, title_tag = (
        _other(context, RECORD_TAGS, design.record_tag),
        _other(context, TITLE_TAGS, design.title_tag),
    )
    return _with(draft, record_tag=record_tag, title_tag=title_tag)


def _respell(draft: Draft, context: Context) -> Draft:
    dates, money = (_other(context, range(4), style) for style in (draft.design.date_style, draft.design.money_style))
    return _with(draft, date_style=dates, money_style=money)


def _add_lookalike(draft: Draft, context: Context) -> Draft | None:
    """The unwanted value takes the place of a wanted one of its kind, which moves along."""
    extra, order = draft.dataset.lookalike, list(draft.design.order)
    if extra.name in order:
        return None
    twin = draft.dataset.column(extra.kind)
    order.insert(order.index(twin.name) if twin and twin.name in order else len(order), extra.name)
    return _with(draft, order=tuple(order))


def _side_list(draft: Draft, context: Context) -> Draft:
    decoy = Copy(context.original.design, in_page_order(draft.dataset, context.spare))
    return replace(_rename(draft, context), side_list=decoy)


def _stale_copy(draft: Draft, context: Context) -> Draft:
    stale = Copy(context.original.design, context.original.records)
    if draft.records == stale.records:
        draft = _all_new(draft, context)
    return replace(_rename(draft, context), stale_copy=stale)


def _remove_field(draft: Draft, context: Context) -> Draft:
    dataset = draft.dataset
    removable = [column for column in dataset.columns if not column.optional and column.kind not in ("title", "link")]
    twins = [column for column in removable if column.kind == dataset.lookalike.kind]
    gone = context.rng.choice(removable + twins * 2).name
    if context.rng.random() < 0.6:
        draft = _add_lookalike(draft, context) or draft
    merged = draft.design.merged and gone not in (dataset.pair or ())
    return _with(draft, order=tuple(name for name in draft.design.order if name != gone), merged=merged)


def _remove_data(draft: Draft, context: Context) -> Draft:
    return replace(_side_list(draft, context) if context.rng.random() < 0.6 else draft, records=(), stale_copy=None)


def _all_new(draft: Draft, context: Context) -> Draft:
    count = context.rng.randint(*draft.dataset.size)
    return replace(draft, records=in_page_order(draft.dataset, context.unseen[:count]))


def _new_items(draft: Draft, context: Context) -> Draft:
    added = [record for record in context.unseen if record not in draft.records][: context.rng.randint(1, 3)]
    kept = draft.records[: len(draft.records) - context.rng.randint(0, 1)]
    return replace(draft, records=in_page_order(draft.dataset, [*added, *kept]))


def _fewer_rows(draft: Draft, context: Context) -> Draft:
    count = len(draft.records)
    kept = sorted(context.rng.sample(range(count), max(2, count - context.rng.randint(1, max(1, count // 2)))))
    return replace(draft, records=tuple(draft.records[place] for place in kept))


def _price_rise(draft: Draft, context: Context) -> Draft:
    digits = {column.name: {"money": 2, "rate": 4}.get(column.kind) for column in draft.dataset.columns}
    records = []
    for record in draft.records:
        factor = context.rng.uniform(1.02, 1.25)
        risen = {
            name: round(value * factor, None if isinstance(value, int) else digits[name])
            for name, value in record.items()
            if digits.get(name)
        }
        records.append(record | risen)
    return replace(draft, records=tuple(records))


CONTENT: dict[str, Mutation] = {
    "fresh-content": _all_new,
    "new-items": _for_lists(_new_items),
    "fewer-rows": _for_lists(_fewer_rows),
    "price-rise": _price_rise,
    "new-banner": lambda draft, context: _with(draft, banner=context.rng.randint(1, 3)),
}
DESIGN: dict[str, Mutation] = {
    "rename": _rename,
    "generated-classes": lambda draft, context: _with(draft, naming="hashed", names=draft.design.names + 12),
    "wrap": lambda draft, context: _with(draft, wrappers=draft.design.wrappers + context.rng.randint(1, 2)),
    "reorder": _reorder,
    "swap-columns": _swap_lookalikes,
    "retag": _retag,
    "rename-headers": lambda draft, context: _with(draft, wording=draft.design.wording + 1),
    "toggle-labels": _toggling("labels"),
    "respell": _respell,
    "to-cards": _laid_out(*CARDS),
    "to-table": _laid_out("table", "bare-table", "div-table", "facts"),
    "layout-table": _laid_out("layout-table"),
    "aspnet-grid": _laid_out("aspnet"),
    "two-row-records": _laid_out("two-rows"),
    "records-as-columns": _laid_out("columns"),
    "toggle-groups": lambda draft, context: _toggling("grouped")(draft, context) if draft.dataset.group else None,
    "split-or-merge": _toggling("merged"),
    "move-link": _toggling("link_apart"),
    "lazy-images": _setting(lazy_images=True),
    "structured-data": lambda draft, context: (
        None if draft.dataset.many else _with(draft, structured=_other(context, STRUCTURED, draft.design.structured))
    ),
    "frame": _enclosed("frame"),
    "shadow": _enclosed("open", "closed"),
    "shadow-records": _for_lists(_setting(shadow_records=True)),
    "side-list": _side_list,
    "stale-copy": _stale_copy,
    "struck-price": _setting(struck=True),
    "lookalike-value": _add_lookalike,
    "restyle-some-rows": _for_lists(_setting(featured=True)),
    "adverts": _for_lists(_setting(adverts=True)),
    "new-furniture": lambda draft, context: _with(draft, furniture=draft.design.furniture + 1),
}
FATAL: dict[str, Mutation] = {"remove-field": _remove_field, "remove-data": _remove_data}
MUTATIONS = CONTENT | DESIGN | FATAL
