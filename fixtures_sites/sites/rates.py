"""A bank's exchange rates, rendered by a script from a feed, and learned from a schema and a goal alone."""

from dataclasses import replace

from fixtures_sites.obstacles import rendered_late
from fixtures_sites.pages import Brand, table
from fixtures_sites.site import OK, RESTYLED, UNAVAILABLE, Reply

PATH = "/rates"
FEED = "/api/rates"
BRAND = Brand(
    "Harbour Bank",
    "#0f766e",
    ("Accounts", "Loans", "Rates", "Branches"),
    "<h1>Exchange rates</h1><p>Counter rates, in US dollars for one unit.</p>",
    "Exchange rates",
)


def rates(**quotes):
    return [{"currency": code, "buy": buy, "sell": sell} for code, (buy, sell) in quotes.items()]


FIRST = rates(EUR=(1.0712, 1.1034), GBP=(1.2488, 1.2871), CHF=(1.1105, 1.1462), CAD=(0.7214, 0.7459))
LATER = rates(EUR=(1.0768, 1.1091), GBP=(1.2413, 1.2796), CHF=(1.1152, 1.1508), CAD=(0.7236, 0.7481))


def board(records, sides=("buy", "sell"), delay=300):
    shell = table(("Currency", *(side.title() for side in sides)), [], "rates")
    row = "<tr><td>${item.currency}</td>" + "".join(f"<td>${{item.{side}.toFixed(4)}}</td>" for side in sides) + "</tr>"
    return rendered_late(shell, ".rates tbody", row, records, FEED, delay)


def with_zeros(part):
    zeros = "".join(f"<tr><td>{record['currency']}</td><td>0.0000</td><td>0.0000</td></tr>" for record in FIRST)
    return replace(part, html=part.html.replace("<tbody>", f"<tbody>{zeros}"))


def with_broken_feed(part):
    return replace(part, routes=part.routes | {FEED: Reply("Bad Gateway", 502, "text/plain")})


VERSIONS = {
    "original": BRAND.version(board(FIRST), FIRST, OK),
    "new-rates": BRAND.version(board(LATER), LATER, OK),
    "zeros-first": BRAND.version(with_zeros(board(LATER, delay=1200)), LATER, OK),
    "columns-swapped": BRAND.version(board(LATER, ("sell", "buy")), LATER, RESTYLED),
    "feed-down": BRAND.version(with_broken_feed(board(LATER)), [], UNAVAILABLE),
}
