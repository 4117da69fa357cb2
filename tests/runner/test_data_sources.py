"""Pages that a script draws from JSON, read from that JSON with no browser."""

import json
from dataclasses import dataclass, field, replace
from urllib.parse import parse_qs, urlsplit

import pytest

from fixtures_sites import Reply
from fixtures_sites.site import ORIGIN
from tests.paging.warm import warm  # noqa: F401

WOODS = ["Oak", "Ash", "Elm", "Pine", "Teak", "Birch", "Maple", "Larch"]
CARD = "`<li class=item><h3>${one.name}</h3><span class=price>$${one.price.toFixed(2)}</span></li>`"
NUMBER = "location.pathname.split('-').pop()"
FETCH = f"fetch('/api/items?list=' + {NUMBER})"


def items(number):
    return [
        {"name": f"{wood} desk {number}", "price": 100.25 + number * 7 + at * 13} for at, wood in enumerate(WOODS[:4])
    ]


def drawing(request=FETCH, shown="reply.items", card=CARD):
    return f"""<main><h1>Desks</h1><ul id=list></ul></main><script>{request}.then(reply => reply.json()).then(reply =>
        list.innerHTML = {shown}.map(one => {card}).join(''))</script>"""


@dataclass
class Shop:
    """Serves /desks-N, and at any /api address the list that ends it."""

    page: object = field(default_factory=drawing)
    items: object = items
    refusal: object = lambda path, headers: None

    def answer(self, path, headers):
        if path.startswith("/desks-"):
            body = self.page(int(path[7:])) if callable(self.page) else self.page
            return Reply(f'<!doctype html><html lang="en"><title>Acme</title>{body}<footer>Acme</footer>')
        if "/api/" in path:
            number = int(parse_qs(urlsplit(path).query)["list"][0]) % 1000
            body = json.dumps({"items": self.items(number), "took": number})
            return self.refusal(path, headers) or Reply(body, content_type="application/json")
        return None


@pytest.fixture
def start(served):
    def start(shop, numbers=(11, 12, 13, 14), examples=None, **target):
        urls = [f"{ORIGIN}/desks-{number}" for number in numbers]
        job = served({}, urls=urls, examples=examples or items(numbers[0])[:2], politeness={"concurrency": 1}, **target)
        job.site.version = replace(job.site.version, answer=shop.answer)
        job.learned = job.learn()
        job.site.requests.clear()
        return job

    return start


def wanted(of=items, numbers=(11, 12, 13, 14)):
    return [record for number in numbers for record in of(number)]


def plain_requests(job):
    return [one for one in job.site.requests if "/api/" in one.path and "sec-fetch-mode" not in one.headers]


REQUESTS = {
    "from the address": drawing(),
    "with a cache buster": drawing(f"fetch(`/api/items?list=${{{NUMBER}}}&_=${{Date.now()}}`)"),
    "from an id in the page": lambda number: (
        f'<b id=own data-list="{number + 7000}"></b>' + drawing("fetch('/api/items?list=' + own.dataset.list)")
    ),
    "in the page itself": lambda number: (
        f'<script type="application/json" id=state>{json.dumps({"items": items(number)})}</script>'
        + drawing("Promise.resolve(new Response(state.textContent))")
    ),
}


@pytest.mark.parametrize("name", REQUESTS)
def test_later_runs_read_the_json_with_no_browser(start, name):
    shop = Shop(REQUESTS[name])
    job = start(shop)
    assert (job.learned.records, job.learned.browser_pages) == (wanted(), 2)
    job.edit("desks-14", "desks-15")

    result = job.run()

    assert (result.status, result.plan_version, result.browser_pages) == ("ok", 1, 0)
    assert result.records == wanted(numbers=(11, 12, 13, 15))


def test_a_token_is_taken_from_each_load_of_the_page_and_never_stored(start):
    issued = []

    def page(_):
        issued.append(f"t0ken-for-{len(issued) * 37}")
        request = FETCH.replace("))", "), {headers: {'X-CSRF-Token': token.content}})")
        return f'<meta id="token" content="{issued[-1]}">' + drawing(request)

    def refusal(_, headers):
        return None if headers.get("x-csrf-token") == issued[-1] else Reply("No", 403)

    job = start(Shop(page, refusal=refusal))
    result = job.run()
    assert (result.records, result.browser_pages) == (wanted(), 0)
    assert b"t0ken-for" not in job.stored()


def test_the_request_names_the_page_that_asks_as_a_browser_does(start):
    job = start(Shop())
    job.run()
    assert [one.headers["referer"] for one in plain_requests(job)] == [
        f"{job.site.origin}/desks-{number}" for number in (11, 12, 13, 14)
    ]


def test_a_request_that_two_pages_share_is_not_made_for_a_third(start):
    job = start(Shop(drawing(f"fetch('/api/items?list=' + ({NUMBER} < 14 ? 1 : 2) * 500)")), examples=items(500)[:2])
    assert [job.learned.records, job.run().records] == [wanted(numbers=(500, 500, 500, 0))] * 2


def test_a_request_that_follows_from_nothing_known_is_not_made_for_another_page(start):
    job = start(Shop(drawing(f"fetch('/api/items?list=' + (+{NUMBER} + 3000))")))
    assert [job.learned.records, job.run().records] == [wanted()] * 2


@pytest.mark.parametrize(
    ("body", "keys", "is_replayed"),
    [
        ("{query: 'query Desks { items { name } }', variables: {list: N}}", {}, True),
        ("{query: 'mutation Look { items { name } }', variables: {list: N}}", {}, False),
        ("{list: N}", {}, False),
        ("{list: N}", {"allow_requests": ["/api/items"]}, True),
    ],
    ids=["a query", "a mutation", "any other", "one that the target allows"],
)
def test_a_post_is_replayed_only_if_it_is_known_to_read(start, body, keys, is_replayed):
    request = FETCH.replace("))", f"), {{method: 'POST', body: JSON.stringify({body.replace('N', NUMBER)})}})")
    job = start(Shop(drawing(request)), **keys)

    result = job.run()

    assert (result.records, result.browser_pages) == (wanted(), 0 if is_replayed else 4)
    assert [b'"list":"14"' in one.body for one in plain_requests(job)] == [False, False, False, True] * is_replayed


def test_a_request_that_robots_txt_forbids_is_left_to_the_page(start):
    job = start(Shop(drawing(FETCH.replace("/api", "/account/api"))))
    result = job.run()
    assert (result.records, result.browser_pages, plain_requests(job)) == (wanted(), 4, [])


@pytest.mark.parametrize(
    "reply", [Reply("Expired", 401), Reply("Down", 500), Reply('{"items": []}'), Reply('{"items": [{"name": "Oak')]
)
def test_the_browser_takes_over_when_the_request_stops_working(start, reply):
    job = start(shop := Shop(), numbers=(11,))
    shop.refusal = lambda _, headers: None if "sec-fetch-mode" in headers else reply
    result = job.run()
    assert (result.status, result.records, result.browser_pages) == ("ok", items(11), 1)


def edited(**changes):
    """The list with a change to its last item."""
    return lambda number: [
        {**one, "list": one["price"], "shown": True} | (changes if at == 3 else {})
        for at, one in enumerate(items(number))
    ]


LAST = items(11)[3]
SILENT_CHANGES = {
    "a sale price appears": (
        drawing(card=CARD.replace("one.price", "(one.sale ?? one.price)")),
        edited(sale=80.5),
        [LAST | {"price": 80.5}],
    ),
    "the twin that is shown parts": (
        drawing(card=CARD.replace("one.price", "one.list")),
        edited(list=80.5),
        [LAST | {"price": 80.5}],
    ),
    "a flag hides an item": (drawing(shown="reply.items.filter(one => one.shown)"), edited(shown=False), []),
    "a price needs rounding": (drawing(), edited(price=80.499, list=80.499), [LAST | {"price": 80.5}]),
    "a name needs shortening": (
        drawing(card=CARD.replace("one.name", "one.name.slice(0, 25)")),
        edited(name="Pine desk with two drawers and a shelf"),
        [LAST | {"name": "Pine desk with two drawer"}],
    ),
    "the list outgrows what is shown": (
        drawing(shown="reply.items.slice(0, 4)"),
        lambda number: [*edited()(number), edited(name="Teak desk 11")(number)[3]],
        [LAST],
    ),
}


@pytest.mark.parametrize("name", SILENT_CHANGES)
def test_json_that_stops_agreeing_with_the_page_is_not_published(start, name):
    page, later, last = SILENT_CHANGES[name]
    job = start(shop := Shop(page, edited()), numbers=(11,))
    assert job.run().browser_pages == 0
    shop.items = later
    assert [job.run().records for _ in range(2)] == [items(11)[:3] + last] * 2


def test_a_sale_price_is_read_from_the_json_once_the_browser_has_shown_one(start):
    job = start(shop := Shop(SILENT_CHANGES["a sale price appears"][0], edited()), numbers=(11,))
    shop.items = edited(sale=80.5)
    job.run()
    shop.items = edited(sale=75.25)
    result = job.run()
    assert (result.records, result.browser_pages) == ([*items(11)[:3], LAST | {"price": 75.25}], 0)


def test_a_script_that_moves_to_another_request_is_followed(start):
    job = start(shop := Shop(), numbers=(11,))
    shop.page = drawing(FETCH.replace("list='", "list=1'"))
    results = [job.run() for _ in range(2)]
    assert [(one.records, one.browser_pages) for one in results] == [(items(111), 1), (items(111), 0)]


def test_links_made_of_ids_and_prices_in_cents_are_read(start):
    def in_cents(number):
        return [
            {"id": 900 + number + at, "name": one["name"], "cents": round(100 * one["price"])}
            for at, one in enumerate(items(number))
        ]

    def shown(number):
        return [one | {"link": f"{ORIGIN}/desk/{900 + number + at}.html"} for at, one in enumerate(items(number))]

    card = CARD.replace("${one.name}", "<a href=/desk/${one.id}.html>${one.name}</a>").replace(
        "one.price", "(one.cents / 100)"
    )
    job = start(Shop(drawing(card=card), in_cents), examples=shown(11)[:2])
    result = job.run()
    assert (result.records, result.browser_pages) == (json.loads(job.site.localised(json.dumps(wanted(shown)))), 0)


def test_one_record_may_come_partly_from_the_markup(start):
    def page(number):
        return f"""<main><h1>{items(number)[0]["name"]}</h1><p>Price: <span id=price></span></p></main><script>
            {FETCH}.then(got => got.json()).then(got => price.textContent = '$' + got.items[0].price)</script>"""

    def first(number):
        return items(number)[:1]

    job = start(Shop(page, first), examples=first(11))
    result = job.run()
    assert (result.records, result.browser_pages) == (wanted(first), 0)


def test_another_product_at_a_steady_address_is_noticed_in_the_json(start):
    page = f"""<main id=app></main><script>{FETCH}.then(reply => reply.json()).then(({{items: [one]}}) =>
        app.innerHTML = `<h1>${{one.name}}</h1><p>Price: <span class=price>$${{one.price}}</span></p>`)</script>"""
    job = start(shop := Shop(page, lambda number: items(number)[:1]), numbers=(11,), examples=items(11)[:1])
    assert [job.run().browser_pages for _ in range(3)] == [0, 0, 0]
    shop.items = lambda _: [{"name": "Brass lamp", "price": 170.5}]
    assert job.run().failure.kind == "doubt"


def test_a_redesign_heals_after_runs_from_the_json(start):
    job = start(shop := Shop(), numbers=(11,))
    assert job.run().browser_pages == 0
    shop.page = drawing(card="`<li class=tile><b class=title>${one.name}</b><p class=cost>$${one.price}</p></li>`")
    results = [job.run() for _ in range(2)]
    assert [(one.status, one.records, one.browser_pages) for one in results] == [
        ("healed", items(11), 1),
        ("ok", items(11), 0),
    ]
