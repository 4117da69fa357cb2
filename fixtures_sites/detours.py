"""A price list, and redesigns of it that need a link followed, a guide, or a tie broken."""

from __future__ import annotations

import json

from fixtures_sites.site import ESCALATED, HEALED, OK, Record, Reply, Site, Version

TARGET = """\
url: http://127.0.0.1:8000/page
goal: Every plan with its monthly price in Germany
schema:
  type: array
  items:
    type: object
    required: [plan, price]
    properties: {plan: {type: string}, price: {type: number}}
"""
MENU = '<nav><a href="/about">About us</a> <a href="/education">Education plans</a> {}</nav>'
WELCOME = "<h1>Acme</h1><p>Hosting that gets out of your way.</p>"


def plans(*prices: int) -> list[Record]:
    return [{"plan": name, "price": price} for name, price in zip(("Starter", "Team", "Scale"), prices, strict=True)]


OLD, NEW, OTHER = plans(29, 79, 199), plans(35, 89, 219), plans(19, 59, 149)


def page(main: str, links: str = "") -> Reply:
    return Reply(f'<!doctype html><html lang="en"><title>Acme</title>{MENU.format(links)}<main>{main}</main>')


def cards(records: list[Record], price: str = '<p class="price">${price}</p>', card: str = "card") -> str:
    rows = (
        f'<div class="{card}"><h3>{one["plan"]}</h3>{price.format(**one, more=one["price"] + 7)}</div>'
        for one in records
    )
    return f'<div class="{card}s">{"".join(rows)}</div>'


def _picker() -> str:
    lists = json.dumps({"fr": "/lists/fr", "de": "/lists/de"})
    return f"""{WELCOME}<label for="region">Region</label>
    <select id="region" onchange='fetch({lists}[this.value]).then(r => r.text()).then(t => out.innerHTML = t)'>
    <option value="">Choose</option><option value="fr">France</option><option value="de">Germany</option></select>
    <div id="out"></div>"""


_RESULTS = """const country = new URLSearchParams(location.search).get("q") == "Germany" ? "de" : "fr";
fetch("/lists/" + country).then(reply => reply.text()).then(text => out.innerHTML = text)"""


def _version(main: str, records: list[Record], links: str = "", outcomes: tuple[str, ...] = HEALED) -> Version:
    routes = {
        "/about": page("<h1>About us</h1><p>Founded in a garage.</p>"),
        "/education": page("<h1>For schools</h1>" + cards(OTHER)),
        "/plans": page("<h1>Plans</h1>" + cards(NEW)),
        "/results": page(f'<div id="out"></div><script>{_RESULTS}</script>'),
        "/lists/fr": Reply(cards(OTHER)),
        "/lists/de": Reply(cards(NEW)),
    }
    return Version(page(main, links), records, outcomes if records else ESCALATED, routes)


SEARCH = '<form action="/results"><input name="q" placeholder="Your country"> <button>Search</button></form>'
TIE = '<p>Price abroad: <b class="price-a">${more}</b></p><p>Price in Germany: <b class="price-b">${price}</b></p>'
DETOURS = Site(
    "acme",
    "/page",
    TARGET,
    {
        "original": _version("<h1>Plans</h1>" + cards(OLD), OLD, outcomes=OK),
        "link": _version(WELCOME, NEW, '<a href="/plans">Plans and pricing</a>'),
        "picker": _version(_picker(), NEW),
        "search": _version(WELCOME + SEARCH, NEW),
        "tie": _version("<h1>Plans</h1>" + cards(NEW, TIE, "tier"), NEW),
        "shipping": _version("<h1>Plans</h1>" + cards(OTHER, '<p>Shipping: <b class="ship">${price}</b></p>'), []),
        "no-prices": _version("<h1>Plans</h1>" + cards(NEW, "<p>Ask us</p>"), []),
    },
)
