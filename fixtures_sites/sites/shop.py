"""A German shop's product grid, scraped with an old scraper's selectors: local numbers and decoys."""

from dataclasses import replace

from fixtures_sites.pages import Brand, Part, card_styles, table
from fixtures_sites.site import ESCALATED, HEALED, OK, ORIGIN, Version

PATH = "/kaffee"
BRAND = Brand(
    "Bohnenwerk",
    "#8a4b22",
    ("Kaffee", "Maschinen", "Service", "Warenkorb"),
    "<h1>Maschinen und Mühlen</h1><p>Versandkostenfrei ab 60,00 €</p>",
    "Maschinen und Mühlen",
    "de",
)
OLD, NEW = ("products", "product", "name", "price", "stock"), ("kacheln", "kachel", "titel", "betrag", "status")


def products(*rows):
    return [
        {"name": name, "price": price, "in_stock": stocked, "link": f"{ORIGIN}/artikel/{name.split()[-1].lower()}"}
        for name, price, stocked in rows
    ]


FIRST = products(
    ("Siebträger Aurora", 1299, True),
    ("Handmühle Kiesel", 89.9, True),
    ("Vollautomat Brenta", 749, False),
    ("Wasserkocher Schwan", 64.5, True),
)
LATER = products(
    ("Siebträger Aurora", 1349, True),
    ("Zweikreiser Monte", 2190, False),
    ("Handmühle Kiesel", 94.9, True),
    ("Filtermaschine Linde", 179, True),
    ("Wasserkocher Schwan", 64.5, False),
)
SEEN = products(("Milchkanne Pia", 19.9, True), ("Tamper Eiche", 34, True))


def cells(record):
    price = f"{record['price']:,.2f}&nbsp;€".translate(str.maketrans(",.", ".,"))
    link = f'<a href="{record["link"].removeprefix(ORIGIN)}">{record["name"]}</a>'
    return link, price, "Auf Lager" if record["in_stock"] else "Ausverkauft"


def grid(records, names=OLD, priced=True):
    outer, item, title, amount, stock = names
    html = ""
    for record in records:
        link, price, state = cells(record)
        html += (
            f'<div class="{item}"><img alt="" src="/bilder/{record["link"].rpartition("/")[2]}.svg" loading="lazy">'
            f'<h3 class="{title}">{link}</h3>'
            + (f'<div class="{amount}">{price}</div>' if priced else "<div>Preis im Warenkorb</div>")
            + f'<div class="{stock}">{state}</div><small>Versand: 4,90 €</small></div>'
        )
    return Part(f'<div class="{outer}">{html}</div>', card_styles(f".{outer}", f".{amount}"))


def beside_old_list(part):
    side = grid(SEEN)
    return replace(
        part, html=f"{part.html}<aside><h2>Zuletzt angesehen</h2>{side.html}</aside>", css=part.css + side.css
    )


def with_stale_copy(part):
    return replace(part, html=f'<div style="display:none">{grid(FIRST).html}</div>{part.html}')


NOT_FOUND = f"<h1>Seite nicht gefunden</h1><p>Das könnte Ihnen auch gefallen:</p>{grid(SEEN).html}"
version = BRAND.version

VERSIONS = {
    "original": version(grid(FIRST), FIRST, OK),
    "new-stock": version(grid(LATER), LATER, OK),
    "table": version(table(("Artikel", "Preis", "Verfügbarkeit"), map(cells, LATER), "liste"), LATER, HEALED),
    "decoy-list": version(beside_old_list(grid(LATER, NEW)), LATER, HEALED),
    "stale-copy": version(with_stale_copy(grid(LATER, NEW)), LATER, HEALED),
    "only-shipping-costs": version(grid(LATER, priced=False), [], ESCALATED),
    "soft-404": Version(replace(BRAND, title="Seite nicht gefunden").page(NOT_FOUND, grid(SEEN).css), [], ESCALATED),
}
