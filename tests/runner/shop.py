"""A small shop for the tests of monitoring jobs: product pages, searches, articles and a sitemap."""

from urllib.parse import parse_qs, urlsplit

from fixtures_sites import Reply, Version
from tests.runner.conftest import ORIGIN

WOODS = ("Oak", "Ash", "Pine", "Elm", "Birch", "Teak", "Maple", "Beech", "Cedar", "Larch")
PRICES = {number: 240 + 15 * number for number in range(len(WOODS))}


def page(main):
    return f'<!doctype html><html lang="en"><title>Acme</title><main>{main}</main><footer>Acme</footer>'


def product(number, price=None, sign="$"):
    cost = f'<p>Price: <span class="price">{sign}{price or PRICES[number]}</span></p>'
    return page(f'<article class="product"><h1>{WOODS[number]} desk</h1>{cost}<p>Ships in a week.</p></article>')


def other_product(number):
    facts = f"<dl><dt>Weight</dt><dd>{number + 20} kg</dd><dt>Price</dt><dd>${PRICES[number]}</dd></dl>"
    return page(f'<section class="offer"><header><h1 id="name">{WOODS[number]} desk</h1></header>{facts}</section>')


def products(changed=None):
    return {f"/p/{number}": product(number) for number in PRICES} | (changed or {})


def record(number, price=None):
    return {"name": f"{WOODS[number]} desk", "price": price or PRICES[number]}


def example(number):
    return {"_url": f"{ORIGIN}/p/{number}", **record(number)}


def addresses():
    return [f"{ORIGIN}/p/{number}" for number in PRICES]


def cards(numbers, prices=PRICES):
    rows = (
        f'<li class="card"><h3><a href="/p/{n}">{WOODS[n]} desk</a></h3><span class="price">${prices[n]}</span></li>'
        for n in numbers
    )
    return f'<ul class="cards">{"".join(rows)}</ul>' if numbers else "<p>No results found.</p>"


def sitemap(paths, root="urlset", entry="url"):
    places = "".join(f"<{entry}><loc>{path if '://' in path else ORIGIN + path}</loc></{entry}>" for path in paths)
    body = f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{places}</{root}>'
    return Reply(body, content_type="application/xml")


def answer_searches(job, found):
    """Serves /search?q=TERM with the products that `found` has for the term."""

    def answer(path, _):
        terms = parse_qs(urlsplit(path).query).get("q")
        return Reply(page(f"<h1>Search</h1>{cards(found[terms[0]])}")) if terms else None

    before = job.site.version
    job.site.version = Version(before.page, [], (), before.routes, answer=answer)
