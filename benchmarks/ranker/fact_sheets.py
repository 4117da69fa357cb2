"""Seeded pages of one item with labelled facts, in several languages.

The real pages are long and mostly English. These add what they seldom show: a row that is missing while its neighbours
look alike, a label in another language, and a page that has its data only in its head.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

URL = "http://127.0.0.1/item"
LANGUAGES = ("en", "de", "es", "ru", "ja")
LABELS = {
    "author": ("Author", "Autor", "Autor", "Автор", "著者"),
    "brand": ("Brand", "Hersteller", "Marca", "Производитель", "ブランド"),
    "sku": ("SKU", "Artikelnummer", "Referencia", "Артикул", "品番"),
    "editor": ("Edited by", "Lektorat", "Edición de", "Редактор", "編集"),
    "designer": ("Design", "Gestaltung", "Diseño", "Оформление", "装丁"),
    "seller": ("Sold by", "Verkauf durch", "Vendido por", "Продавец", "販売元"),
    "batch": ("Batch", "Charge", "Lote", "Партия", "ロット"),
    "pages": ("Pages", "Seiten", "Páginas", "Страниц", "ページ数"),
    "copies": ("Copies", "Auflage", "Tirada", "Тираж", "部数"),
}
TRANSLATED = ("author", "brand", "sku")
"""The facts that a schema alone can find."""
COUNTS = ("pages", "copies")
MARKUPS = (
    ("<table>{}</table>", "<tr><th>{0}</th><td>{1}</td></tr>"),
    ("<table>{}</table>", "<tr><td>{0}</td><td>{1}</td></tr>"),
    ("<dl>{}</dl>", "<dt>{0}</dt><dd>{1}</dd>"),
    ("<ul>{}</ul>", "<li><strong>{0}</strong> {1}</li>"),
    ("<div>{}</div>", "<p>{0}: <span>{1}</span></p>"),
    ("<section>{}</section>", '<div class="row"><div class="k">{0}</div><div class="v">{1}</div></div>'),
    ("<div>{}</div>", '<p class="{2}">{1}</p>'),
)
HEADS: tuple[Callable[[dict[str, Any]], str], ...] = (
    lambda item: f'<meta property="og:title" content="{item["title"]}">',
    lambda item: (
        '<script type="application/ld+json">'
        + json.dumps({"@type": "Product", "name": item["title"], "sku": item["sku"], "brand": {"name": item["brand"]}})
        + "</script>"
    ),
)


@dataclass(frozen=True)
class Sheet:
    html: str
    record: dict[str, Any]


@dataclass(frozen=True)
class Sheets:
    """A target, the page that its example is from, and later pages."""

    target: dict[str, Any]
    taught: Sheet
    later: list[Sheet]


def changing_sheets(seed: int) -> Sheets:
    """Other items of the same site, with some rows missing and others new, in the same markup and in another."""
    random = Random(seed)
    language, (old, new) = random.randrange(len(LANGUAGES)), random.sample(MARKUPS, 2)
    shown = random.sample(list(LABELS), 4)
    asked, unseen = shown[:3], [name for name in LABELS if name not in shown]

    def sheet(markup: tuple[str, str], names: list[str]) -> Sheet:
        item = _item(random)
        names = random.sample(names, len(names))
        record = {name: item[name] for name in ("title", *asked) if name in ("title", *names)}
        return Sheet(_page(language, f"<h1>{item['title']}</h1>{_facts(markup, language, item, names)}"), record)

    taught = sheet(old, shown)
    later = [sheet(old, [*shown[1:], *random.sample(unseen, 2)])]
    if "{2}" not in old[1] + new[1]:
        later += [sheet(new, shown), sheet(new, [*shown[1:], random.choice(unseen)])]
    return Sheets(_target(["title", *asked]) | {"examples": [taught.record]}, taught, later)


def unaided_sheet(seed: int) -> Sheets:
    """A page to read with only a schema: labelled in some language, or empty but for its head."""
    random = Random(seed)
    language, item = random.randrange(len(LANGUAGES)), _item(random)
    if seed % 2:
        names = [*random.sample(TRANSLATED, 2), *random.sample(list(LABELS)[len(TRANSLATED) :], 2)]
        facts = _facts(random.choice(MARKUPS[:-1]), language, item, random.sample(names, len(names)))
        html, asked = _page(language, f"<h1>{item['title']}</h1><h2>{_words(random, 3)}</h2>{facts}"), TRANSLATED
    else:
        head = random.choice(HEADS)(item)
        html, asked = _page(language, "", head), ("sku", "brand")
        names = [name for name in asked if name in head]
    return Sheets(_target(["title", *asked]), Sheet(html, {name: item[name] for name in ("title", *names)}), [])


def _target(names: list[str]) -> dict[str, Any]:
    fields = {name: {"type": "integer" if name in COUNTS else "string"} for name in names}
    return {"url": URL, "schema": {"type": "object", "properties": fields, "required": ["title"]}}


def _item(random: Random) -> dict[str, Any]:
    item: dict[str, Any] = {name: _words(random, 2) for name in ("author", "editor", "designer", "brand", "seller")}
    item |= {name: f"{random.choice('ABCDEF')}{random.randrange(1000, 99999)}" for name in ("sku", "batch")}
    return (
        item | {name: random.randrange(100, 900) for name in COUNTS} | {"title": _words(random, random.randint(1, 4))}
    )


def _words(random: Random, count: int) -> str:
    def word() -> str:
        return "".join(random.choice("bdklmnrst") + random.choice("aeiou") for _ in range(random.randint(2, 4)))

    return " ".join(word().title() for _ in range(count))


def _facts(markup: tuple[str, str], language: int, item: dict[str, Any], names: list[str]) -> str:
    outer, row = markup
    return outer.format("".join(row.format(LABELS[name][language], item[name], LABELS[name][1]) for name in names))


def _page(language: int, main: str, head: str = "") -> str:
    return (
        f'<html lang="{LANGUAGES[language]}"><head><title>Orsa Market</title>{head}</head><body>'
        f'<header><a href="/">Orsa</a> <a href="/cart">Cart</a></header><main>{main}</main>'
        '<footer><a href="/help">Help</a></footer></body></html>'
    )
