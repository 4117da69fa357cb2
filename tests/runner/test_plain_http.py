"""Healthy runs with no browser, and every way in which a page can mislead a reader that has none."""

import json
from dataclasses import replace

import pytest

from fixtures_sites import Fault, Reply
from scraper_agent import InvalidTarget
from scraper_agent.reading import standing

TRUTH = [{"plan": "Starter", "price": 29}, {"plan": "Pro", "price": 79}, {"plan": "Team", "price": 149}]
EXAMPLE = "examples: [{plan: Pro, price: 79}]\n"
CARD = '<div class="card" data-stock="4"><h3>{plan}</h3><span class="price">${price}</span></div>'
SHEET = '<link rel="stylesheet" href="/site.css">'
SCRIPT = '<script src="/app.js"></script>'
DROP_LAST = "document.querySelector('.card:last-child').remove()"


def cards(records=TRUTH, last=CARD):
    rows = [CARD.format(**record) for record in records[:-1]]
    return f'<div class="plans">{"".join(rows)}{last.format(**records[-1])}</div>'


def css(text):
    return Reply(text, content_type="text/css")


def js(text):
    return Reply(text, content_type="text/javascript")


def paths(result):
    return {"browser": result.browser_pages, "http": result.http_pages}


BROWSER, HTTP = {"browser": 1, "http": 0}, {"browser": 0, "http": 1}


@pytest.fixture
def proven(page_job):
    """A job that has been learned, and has then run once with no browser."""

    def start(body, routes=None, extra=""):
        job = page_job(body, EXAMPLE + extra, routes)
        job.learn()
        assert paths(job.run()) == HTTP
        return job

    return start


def test_new_content_needs_no_browser_and_no_new_plan(proven, monkeypatch):
    routes = {"/site.css": css(".gone{display:none}"), "/app.js": js("window.ready = true")}
    job = proven(SHEET + '<nav class="gone"><a href="/">Home</a></nav>' + cards() + SCRIPT, routes)
    later = [{"plan": "Solo", "price": 9}, *TRUTH[:2], {"plan": "Team", "price": 159}]
    job.show(SHEET + '<nav class="gone"><a href="/">Home</a></nav>' + cards(later) + SCRIPT, routes)
    monkeypatch.setenv("SCRAPER_BROWSER", "/no/browser")

    result = job.run()

    assert (result.status, result.plan_version, result.records, paths(result)) == ("ok", 1, later, HTTP)


STOCK_SCRIPT = (
    "<script>for (const c of [...document.querySelectorAll('.card')]) +c.dataset.stock || c.remove()</script>"
)
SOLD_OUT = CARD.replace('stock="4"', 'stock="0"')
IMPORTING = {"/site.css": css('@import "/more.css";')}
HIDE_LAST = ".card:last-child{display:none}"
DECEPTIONS = {
    "a class that was already in use hides a row": (
        ('<style>.off{display:none}</style><p class="off">Menu</p>' + cards(), {}),
        ('<style>.off{display:none}</style><p class="off">Menu</p>' + cards(last=CARD.replace("card", "card off")), {}),
    ),
    "a numbered class hides a row": (
        ("<style>.stage-2{display:none}</style>" + cards(last=CARD.replace("card", "card stage-1")), {}),
        ("<style>.stage-2{display:none}</style>" + cards(last=CARD.replace("card", "card stage-2")), {}),
    ),
    "an attribute hides a row": (
        ("<style>[data-stock='7']{display:none}</style>" + cards(), {}),
        ("<style>[data-stock='7']{display:none}</style>" + cards(last=CARD.replace('"4"', '"7"')), {}),
    ),
    "a row's number hides it": (
        ("<style>.card:nth-child(n+4){display:none}</style>" + cards(), {}),
        ("<style>.card:nth-child(n+4){display:none}</style>" + cards([*TRUTH, {"plan": "Old", "price": 5}]), {}),
    ),
    "an inline sheet changes": (("<style></style>" + cards(), {}), (f"<style>{HIDE_LAST}</style>" + cards(), {})),
    "a linked sheet changes": (
        (SHEET + cards(), {"/site.css": css("")}),
        (SHEET + cards(), {"/site.css": css(HIDE_LAST)}),
    ),
    "an imported sheet changes": (
        (SHEET + cards(), IMPORTING | {"/more.css": css("")}),
        (SHEET + cards(), IMPORTING | {"/more.css": css(HIDE_LAST)}),
    ),
    "a script appears": ((cards(), {}), (cards() + f"<script>{DROP_LAST}</script>", {})),
    "a linked script changes": (
        (cards() + SCRIPT, {"/app.js": js("")}),
        (cards() + SCRIPT, {"/app.js": js(DROP_LAST)}),
    ),
    "an old script reacts to new data": ((cards() + STOCK_SCRIPT, {}), (cards(last=SOLD_OUT) + STOCK_SCRIPT, {})),
}


@pytest.mark.parametrize("name", DECEPTIONS)
def test_a_row_that_only_a_browser_knows_to_be_gone_is_not_published(proven, name):
    before, after = DECEPTIONS[name]
    job = proven(*before)
    job.show(*after)

    for result in (job.run(), job.run()):
        assert (result.records, paths(result)) == (TRUTH if "number hides" in name else TRUTH[:2], BROWSER)


def test_a_price_that_a_class_strikes_is_not_published(proven):
    style = "<style>.was{text-decoration:line-through}</style>"
    job = proven(style + cards())
    job.show(style + cards(last=CARD.replace("<span", '<span class="price was">$199</span> <span')))
    assert job.run().records == TRUTH


def test_a_page_whose_script_asks_for_prices_stays_in_the_browser(page_job):
    update = "<script>fetch('/now').then(r => r.text()).then(t => document.querySelector('.price').append(t))</script>"
    job = page_job(cards() + update, EXAMPLE, {"/now": Reply("")})
    job.learn()
    job.show(cards() + update, {"/now": Reply(".50")})
    job.site.requests.clear()

    result = job.run()

    assert (result.records[0]["price"], paths(result)) == (29.5, BROWSER)
    assert [request.path for request in job.site.requests].count("/page") == 1


def test_a_harmless_change_is_proven_again(proven):
    job = proven(cards())
    job.show('<aside class="promo">Spring sale</aside>' + cards())
    assert [paths(job.run()) for _ in range(2)] == [BROWSER, HTTP]


def test_the_browser_looks_now_and_then_regardless(proven, monkeypatch):
    monkeypatch.setattr(standing, "MOST_RUNS", 3)
    job = proven(cards())
    assert [paths(job.run()) for _ in range(3)] == [HTTP, BROWSER, HTTP]


def test_a_page_that_changes_its_script_every_time_is_soon_fetched_only_once(proven):
    job, fetches = proven(cards()), []
    for token in range(standing.FRUITLESS_RUNS + 1):
        job.show(cards() + f"<script>window.token = {token}</script>")
        job.site.requests.clear()
        assert job.run().records == TRUTH
        fetches.append([request.path for request in job.site.requests].count("/page"))
    assert fetches == [2] * standing.FRUITLESS_RUNS + [1]


def test_an_outage_is_sat_out_with_no_browser_and_costs_no_trial(proven):
    job = proven(cards())
    job.site.inject(Fault(status=503))
    job.site.inject(Fault(drop=True))
    result = job.run()
    assert (result.status, result.trials, paths(result)) == ("ok", 0, HTTP)


@pytest.mark.parametrize("status", [403, 503])
def test_a_site_that_turns_away_only_plain_clients_is_read_in_the_browser(proven, status):
    job = proven(cards())

    def answer(path, headers):
        return Reply("No", status) if path == "/page" and "sec-fetch-mode" not in headers else None

    job.site.version = replace(job.site.version, answer=answer)
    result = job.run()
    assert (result.status, result.records, paths(result)) == ("ok", TRUTH, BROWSER)


def test_fetch_browser_makes_no_plain_request(page_job):
    job = page_job(cards(), EXAMPLE + "fetch: browser\n")
    job.learn()
    assert paths(job.run()) == BROWSER
    assert all("sec-fetch-mode" in request.headers for request in job.site.requests if request.path == "/page")


@pytest.fixture
def pinned(page_job, monkeypatch):
    monkeypatch.setenv("SCRAPER_BROWSER", "/no/browser")
    return lambda body, routes=None, extra=EXAMPLE: page_job(body, extra + "fetch: http\n", routes)


def test_fetch_http_learns_heals_and_escalates_with_no_browser(pinned):
    job = pinned(cards())
    assert job.learn().records == TRUTH
    job.show("<table><tr><th>Plan<th>Price" + "".join("<tr><td>{plan}<td>${price}".format(**r) for r in TRUTH))
    healed = job.run()
    assert (healed.status, healed.records, paths(healed)) == ("healed", TRUTH, HTTP)
    job.show("<button>Show plans</button><div id=app></div>")
    assert job.run().report


@pytest.mark.parametrize(
    ("page", "routes", "kind"),
    [
        (Reply(status=302, headers={"Location": "http://localhost:8000/other"}), {"/other": cards()}, "permission"),
        (Reply(status=302, headers={"Location": "/account/plans"}), {"/account/plans": cards()}, "robots"),
        (Reply(status=302, headers={"Location": "/page"}), {}, "gone"),
        (Reply("<title>Just a moment...</title><p>Verify you are human</p>"), {}, "blocked"),
        (Reply("Denied", 403), {}, "blocked"),
        (Reply("Busy", 503), {}, "transient"),
        (Reply(cards(), content_type="application/zip"), {}, "gone"),
        (Reply("<div>" * 1100), {}, "gone"),
    ],
)
def test_plain_http_is_held_to_the_same_rules(pinned, page, routes, kind):
    job = pinned(page, routes)
    assert job.run().failure.kind == kind
    assert not {request.path for request in job.site.requests} & routes.keys()


def test_cookies_set_on_the_way_are_sent_along_with_the_targets(pinned):
    hop = Reply(status=302, headers={"Location": "/plans", "Set-Cookie": "region=eu; Path=/"})
    job = pinned(hop, {"/plans": cards()}, EXAMPLE + "cookies: {tier: gold}\nheaders: {X-Team: data}\n")
    job.learn()
    sent = next(request.headers for request in job.site.requests if request.path == "/plans")
    assert (set(sent["cookie"].split("; ")), sent["x-team"]) == ({"region=eu", "tier=gold"}, "data")
    assert "scraper-agent" in sent["user-agent"]


@pytest.mark.parametrize(
    ("head", "content_type", "encoding", "name"),
    [
        ("", "text/html; charset=iso-8859-1", "cp1252", "Café “plus”"),
        ('<meta charset="shift_jis">', "text/html", "shift_jis", "チーム"),
        ('<meta charset="utf-8">', "text/html; charset=koi8-r", "koi8-r", "Команда"),
        ("", "text/html; charset=iso-8859-1", "utf-16", "Équipe"),
    ],
)
def test_both_paths_read_a_charset_alike(proven, head, content_type, encoding, name):
    records = [*TRUTH[:2], {"plan": name, "price": 149}]
    job = proven(Reply(head + cards(records), content_type=content_type, encoding=encoding))
    assert job.run().records == records


def test_a_page_that_comes_to_need_a_charset_and_names_none_goes_to_the_browser(proven):
    job = proven(Reply(cards(), content_type="text/html"))
    job.show(Reply(cards([*TRUTH[:2], {"plan": "Équipe", "price": 149}]), content_type="text/html"))
    assert paths(job.run()) == BROWSER


def test_json_needs_no_browser(proven):
    job = proven(Reply(json.dumps({"plans": TRUTH}), content_type="application/json"))
    assert job.run().records == TRUTH


def test_fetch_http_is_refused_where_a_browser_is_needed(page_job):
    with pytest.raises(InvalidTarget, match="fetch: `http` starts no browser, and `steps` needs one"):
        page_job(cards(), "fetch: http\nsteps: [{click: Plans}]\n").run()
