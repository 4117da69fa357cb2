"""A whole page: the data, its decoys, its structured data, and the furniture that every real page has."""

from __future__ import annotations

from dataclasses import replace
from html import escape
from random import Random

from fixtures_sites.mutator.layouts import render_records
from fixtures_sites.mutator.model import CUT, Copy, Dataset, Design, Draft, slug
from fixtures_sites.pages import json_ld
from fixtures_sites.site import Record

STYLE = (
    "<style>body{font:15px/1.5 system-ui,sans-serif;max-width:1000px;margin:auto;color:#1d2433}"
    "table{border-collapse:collapse}td,th{padding:4px 12px;text-align:left}iframe{border:0}"
    "nav ul{columns:8;padding:0;list-style:none}"
    "aside,footer{margin-top:24px;padding:12px;background:#f1f3f8}</style>"
)
WORDS = {
    "en": {
        "menu": ("Home", "About us", "Services", "Help centre", "Contact", "Our locations", "Press", "Sign in"),
        "legal": ("Privacy", "Terms of use", "Accessibility", "Site map"),
        "intro": ("This page is updated every working day.", "Questions? Call 555 0142, 9:00 to 17:00."),
        "banner": (
            "Refer a friend and you both get $25.",
            "Planned maintenance on June 14, 2026, from 02:00.",
            "Rated 4.8 by 12,400 visitors.",
        ),
        "news": ("A new look for our website", "Holiday opening hours", "Annual report out now", "We have moved"),
        "titles": ("Announcements", "Opening hours", "Newsletter", "Search"),
        "days": ("Monday to Friday", "Saturday", "Sunday"),
        "gone": ("This information has moved to our members' area.",),
    },
    "de": {
        "menu": ("Start", "Über uns", "Service", "Hilfe", "Kontakt", "Filialen", "Presse", "Anmelden"),
        "legal": ("Datenschutz", "AGB", "Impressum", "Widerruf"),
        "intro": ("Alle Preise inklusive 19 % MwSt.", "Fragen? Wir sind von 9:00 bis 17:00 Uhr für Sie da."),
        "banner": ("Versandkostenfrei ab 60,00 €", "Inventur am 14.06.2026", "Note 4,8 bei 12.400 Bewertungen"),
        "news": ("Unser Shop im neuen Gewand", "Öffnungszeiten an Feiertagen", "Neuer Katalog", "Wir sind umgezogen"),
        "titles": ("Aktuelles", "Öffnungszeiten", "Newsletter", "Suche"),
        "days": ("Montag bis Freitag", "Samstag", "Sonntag"),
        "gone": ("Diese Angaben finden Sie jetzt im Händlerbereich.",),
    },
}
PROSE = {
    "Product": "<p>Built for long weekends outdoors. It packs small, weighs 640 g and has a 2 year warranty.</p>",
    "NewsArticle": (
        "<p>The decision came late in the evening, after a debate that filled the public gallery.</p>"
        "<p>The idea was first raised on 12 May 2019. Officials put its cost at $1.4 million.</p>"
    ),
}
META_NAMES = {
    "name": "og:title",
    "headline": "og:title",
    "price": "product:price:amount",
    "brand": "product:brand",
    "author": "author",
    "datePublished": "article:published_time",
    "dateModified": "article:modified_time",
    "articleSection": "article:section",
}
SITE_NAME = "Westmark Online"


def render(draft: Draft) -> str:
    dataset, design = draft.dataset, draft.design
    words, rng = WORDS[dataset.language[:2]], Random(design.furniture)
    title = dataset.headings[0] if dataset.many or not draft.records else draft.records[0][dataset.columns[0].name]
    menu = "".join(
        f'<li><a href="/{slug(item)}">{item}</a></li>' for item in rng.sample(words["menu"], rng.randint(4, 8))
    )
    search = f'<form action="/search"><input name="q" aria-label="{words["titles"][3]}"></form>'
    header = f'<a href="/">{SITE_NAME}</a><nav><ul{design.class_of(("menu", "links"))}>{menu}</ul></nav>{search}'
    legal = " | ".join(f'<a href="/{slug(item)}">{item}</a>' for item in words["legal"])
    landmarks = rng.random() < 0.7
    side_first = rng.random() < 0.35
    intro = f"<h1>{title}</h1><p>{rng.choice(words['intro'])}</p>" if dataset.many else ""
    main = _region("main", intro + draft.notice + _data(draft, words["gone"][0]), landmarks)
    side = _region("aside", _side_list(dataset, draft.side_list) + _widgets(design, words, rng), landmarks)
    banner = f'<div class="notice">{words["banner"][design.banner - 1]}</div>' if design.banner else ""
    return (
        f'<!doctype html><html lang="{dataset.language}"><head><meta charset="utf-8">'
        f"<title>{escape(title)} | {SITE_NAME}</title>{_structured(draft)}{STYLE}</head><body>"
        f"{banner}{_region('header', header, landmarks)}{side + main if side_first else main + side}"
        f"{_region('footer', f'<p>{legal}</p><p>© 2026 {SITE_NAME}</p>', landmarks)}</body></html>"
    ).partition(CUT)[0]


def _region(tag: str, html: str, landmark: bool) -> str:
    name = {"main": "content", "aside": "sidebar"}.get(tag, tag)
    return f"<{tag}>{html}</{tag}>" if landmark else f'<div id="{name}">{html}</div>'


def _data(draft: Draft, gone: str) -> str:
    dataset = draft.dataset
    if not draft.records:
        return f"<p>{gone}</p>"
    html = render_records(dataset, draft.design, draft.records) + PROSE.get(dataset.schema_type, "")
    for enclosure in draft.design.enclosures:
        if enclosure == "frame":
            inner = f'<!doctype html><html lang="{dataset.language}"><head>{STYLE}</head><body>{html}</body></html>'
            html = f'<iframe title="{dataset.headings[0]}" width="100%" height="900" srcdoc="{escape(inner)}"></iframe>'
        else:
            html = f'<data-view><template shadowrootmode="{enclosure}">{html}</template></data-view>'
    if stale := draft.stale_copy:
        old = render_records(dataset, replace(stale.design, structured=""), stale.records)
        html = f'<div style="display:none">{old}</div>{html}'
    return html


def _side_list(dataset: Dataset, copy: Copy | None) -> str:
    if copy is None:
        return ""
    design = replace(copy.design, structured="", title_tag=copy.design.title_tag if dataset.many else "h3")
    return f"<h2>{dataset.headings[1]}</h2>{render_records(dataset, design, copy.records)}"


def _widgets(design: Design, words: dict[str, tuple[str, ...]], rng: Random) -> str:
    days = [f"2025-{rng.randint(10, 12)}-{rng.randint(10, 28)}" for _ in words["news"]]
    news = "".join(
        f'<li><a href="/news/{slug(item)}">{item}</a> <span>{day}</span></li>'
        for item, day in zip(words["news"], sorted(days, reverse=True), strict=True)
    )
    hours = "".join(
        f"<tr><td>{day}</td><td>09:00</td><td>{18 - 2 * n}:00</td></tr>" for n, day in enumerate(words["days"])
    )
    bodies = (f"<ul>{news}</ul>", f"<table>{hours}</table>", '<form><input type="email" aria-label="Email"></form>')
    return "".join(
        f"<section{design.class_of(('widget', 'box'))}><h2>{words['titles'][number]}</h2>{bodies[number]}</section>"
        for number in rng.sample(range(3), rng.randint(1, 3))
    )


def _structured(draft: Draft) -> str:
    dataset, design = draft.dataset, draft.design
    if not draft.records or design.structured not in ("json-ld", "meta"):
        return ""
    columns = [
        column for column in (*dataset.columns, dataset.lookalike) if column.property and column.name in design.order
    ]
    record = draft.records[0]
    values: Record = {column.property: record[column.name] for column in columns if column.name in record}
    if design.structured == "meta":
        return "".join(
            f'<meta {"property" if ":" in name else "name"}="{name}" content="{escape(str(values[key]))}">'
            for key, name in META_NAMES.items()
            if key in values
        )
    for key, kind in (("author", "Person"), ("brand", "Brand")):
        if key in values:
            values[key] = {"@type": kind, "name": values[key]}
    if "availability" in values:
        values["availability"] = "https://schema.org/" + ("InStock" if values["availability"] else "OutOfStock")
    if offer := {key: values.pop(key) for key in ("price", "availability") if key in values}:
        values["offers"] = {"@type": "Offer", "priceCurrency": "USD", **offer}
    return json_ld({"@type": dataset.schema_type, **values})
