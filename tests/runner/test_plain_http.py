"""Healthy runs with no browser, and every way in which a page can mislead a reader that has none."""

import json
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import pytest

from fixtures_sites import Fault, Reply
from fixtures_sites.site import OTHER_ORIGIN
from scraper_agent import InvalidTarget, run
from scraper_agent.crawl import cross_check, fast_path
from scraper_agent.crawl.last_run import LastRun
from scraper_agent.fetch.http_proof import trust
from scraper_agent.store import Store
from tests.paging.warm import warm  # noqa: F401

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


def report_of(result):
    return {name: Path(result.report).with_name(name).read_text() for name in ("report.md", "report.html")}


BROWSER, HTTP = {"browser": 1, "http": 0}, {"browser": 0, "http": 1}


@pytest.fixture
def warm_job(page_job, warm):  # noqa: F811
    """A job whose runs share a browser. To show that none is needed, use `run`, which would have to start its own."""

    def start(*page, **options):
        job = page_job(*page, **options)
        job.run = lambda: warm(job.target)
        return job

    return start


@pytest.fixture
def proven(warm_job):
    """A job that has been learned, and has then run once with no browser."""

    def start(body, routes=None, extra=""):
        job = warm_job(body, EXAMPLE + extra, routes)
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

    result = run(job.target)

    assert (result.status, result.plan_version, result.records, paths(result)) == ("ok", 1, later, HTTP)


STOCK_SCRIPT = (
    "<script>for (const c of [...document.querySelectorAll('.card')]) +c.dataset.stock || c.remove()</script>"
)
SOLD_OUT = CARD.replace('stock="4"', 'stock="0"')
LOW_STOCK = STOCK_SCRIPT.replace("+c.dataset.stock", "c.dataset.stock > 2")
WITHDRAWN = STOCK_SCRIPT.replace("+c.dataset.stock", "c.getAttribute('data-stock') != '7'")
ENDING = "<style>[class$='-2']{display:none}</style>"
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
    "a sheet on another host appears": (
        (cards(), {}),
        (SHEET.replace("/site", f"{OTHER_ORIGIN}/site") + cards(), {"/site.css": css(HIDE_LAST)}),
    ),
    "a script appears": ((cards(), {}), (cards() + f"<script>{DROP_LAST}</script>", {})),
    "a linked script changes": (
        (cards() + SCRIPT, {"/app.js": js("")}),
        (cards() + SCRIPT, {"/app.js": js(DROP_LAST)}),
    ),
    "an old script reacts to new data": ((cards() + STOCK_SCRIPT, {}), (cards(last=SOLD_OUT) + STOCK_SCRIPT, {})),
    "a number passes a script's threshold": (
        (cards() + LOW_STOCK, {}),
        (cards(last=CARD.replace('"4"', '"1"')) + LOW_STOCK, {}),
    ),
    "a number becomes a script's code": (
        (cards() + WITHDRAWN, {}),
        (cards(last=CARD.replace('"4"', '"7"')) + WITHDRAWN, {}),
    ),
    "part of a class hides a row": (
        (ENDING + cards(last=CARD.replace("card", "card stage-1")), {}),
        (ENDING + cards(last=CARD.replace("card", "card stage-2")), {}),
    ),
    "a sheet comes to be served as one": (
        (SHEET + cards(), {"/site.css": Reply(HIDE_LAST, content_type="text/plain")}),
        (SHEET + cards(), {"/site.css": css(HIDE_LAST)}),
    ),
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


ASKING = "<script>fetch('/now'{}).then(r => r.text()).then(t => document.querySelector('.price').append(t))</script>"


def test_a_reply_that_a_script_may_add_to_a_price_is_watched(proven):
    job = proven(cards() + ASKING.format(""), {"/now": Reply("")})
    job.show(cards() + ASKING.format(""), {"/now": Reply(".50")})
    result = job.run()
    assert (result.records[0]["price"], paths(result)) == (29.5, BROWSER)


def test_a_page_whose_script_posts_for_prices_stays_in_the_browser(warm_job):
    job = warm_job(cards() + ASKING.format(", {method: 'POST'}"), EXAMPLE, {"/now": Reply("")})
    job.learn()
    job.site.requests.clear()
    assert paths(job.run()) == BROWSER
    assert [request.path for request in job.site.requests if request.path != "/robots.txt"] == ["/page", "/now"]


COPYING = """<script>var live = [{}]</script>
<script>document.querySelectorAll('.price').forEach((one, at) => one.textContent = '$' + live[at].amount)</script>"""
FROM_ATTRIBUTE = (
    "<script>for (const one of document.querySelectorAll('.price')) one.textContent = '$' + one.dataset.now</script>"
)


def with_copies(where, last):
    amounts = [29, 79, last]
    if where == "script":
        return cards() + COPYING.format(", ".join(f"{{amount: {amount}}}" for amount in amounts))
    rows = (
        CARD.replace('"price"', f'"price" data-now="{now}"').format(**one)
        for one, now in zip(TRUTH, amounts, strict=True)
    )
    return f"<div>{''.join(rows)}</div>{FROM_ATTRIBUTE}"


@pytest.mark.parametrize("where", ["script", "attribute"])
def test_a_price_is_not_published_once_the_copy_that_a_script_shows_differs(proven, where):
    job = proven(with_copies(where, 149))
    job.show(with_copies(where, 139))
    assert job.run().records[-1]["price"] == 139


@pytest.mark.parametrize(
    ("cookie", "pages"), [("region=eu", 2), ("_gat=1", 0), ("visitor=GA1.2.1234567890.1700000000", 0)]
)
def test_a_choice_that_a_script_passes_on_in_a_cookie_needs_the_browser(warm_job, cookie, pages):
    script, later = (
        f"<script>document.cookie = '{cookie}'</script>",
        [{**one, "plan": f"Big {one['plan']}"} for one in TRUTH],
    )
    pager = '<nav class="pagination"><a rel="next" href="/more">Next</a></nav>'
    job = warm_job(cards() + pager + script, EXAMPLE + "pages: all\n", {"/more": cards(later) + script})
    job.learn()
    result = job.run()
    assert (result.records, result.browser_pages) == (TRUTH + later, pages)


@pytest.mark.parametrize(
    ("ending", "filtering"),
    [
        ("?only=small", f"<script>new URLSearchParams(location.search).get('only') == 'small' && {DROP_LAST}</script>"),
        ("#small", f"<script>location.hash == '#small' && {DROP_LAST}</script>"),
    ],
    ids=["query", "fragment"],
)
def test_a_proof_does_not_cover_an_address_that_a_script_filters_by(warm_job, ending, filtering):
    job = warm_job(cards() + filtering, EXAMPLE)
    first, second = (f'"{job.site.url}{end}"' for end in (ending.replace("small", "all"), ending))
    job.edit(f"url: {job.site.url}", f"urls: [{first}, {second}]")
    assert [job.run().records for _ in range(2)] == [TRUTH + TRUTH[:2]] * 2


def test_a_proof_does_not_outlast_the_targets_cookie(proven):
    script = f"<script>document.cookie.includes('small') && {DROP_LAST}</script>"
    job = proven(cards() + script, extra="cookies: {size: any}\n")
    job.edit("size: any", "size: small")
    assert job.run().records == TRUTH[:2]


def test_words_that_only_a_style_parts_are_not_run_together(warm_job):
    def page(gap):
        rows = (CARD.format(plan=f"<b>{r['plan']}</b>{gap}<b>plan</b>", price=r["price"]) for r in TRUTH)
        return f"<style>b{{display:block}}</style><div>{''.join(rows)}</div>"

    job = warm_job(page(" "), "examples: [{plan: Pro plan, price: 79}]\n")
    learned = job.learn()
    job.show(page(""))
    assert job.run().records == learned.records


def test_a_page_that_reloads_itself_with_a_cookie_stays_in_the_browser(warm_job):
    script = "<script>if (!document.cookie) { document.cookie = 'region=eu'; location.reload() }</script>"
    job = warm_job(script + cards(), EXAMPLE)
    job.learn()
    assert paths(job.run()) == BROWSER


def test_a_page_that_its_own_frame_could_change_stays_in_the_browser(warm_job):
    page = cards() + '<iframe src="/live"></iframe>'
    job = warm_job(page, EXAMPLE, {"/live": "<p>All in stock</p>"})
    job.learn()
    job.show(page, {"/live": f"<p>One has gone</p><script>parent.{DROP_LAST}</script>"})
    assert job.run().records == TRUTH[:2]


@pytest.mark.parametrize("fetch", ["auto", "http"])
def test_a_password_in_the_address_serves_its_whole_origin(warm_job, fetch):
    job = warm_job("", f"{EXAMPLE}fetch: {fetch}\n")
    hop = Reply(status=302, headers={"Location": f"{job.site.origin}/plans"})
    job.show(hop, {"/plans": SHEET + cards(), "/site.css": css("")})
    job.edit("http://", "http://ada:open-sesame@")

    def answer(path, headers):
        known = headers.get("authorization") == "Basic YWRhOm9wZW4tc2VzYW1l" or path == "/robots.txt"
        return None if known else Reply("Who?", 401, headers={"WWW-Authenticate": 'Basic realm="plans"'})

    job.site.version = replace(job.site.version, answer=answer)
    job.learn()
    result = job.run()
    assert (result.records, paths(result)) == (TRUTH, HTTP)
    assert b"open-sesame" not in job.stored()


def test_text_that_only_a_script_marks_for_redaction_is_not_stored(warm_job):
    marking = "<p id=who>Ottoline Quarrington</p><script>who.className = 'private'</script>"
    job = warm_job(marking + cards(), EXAMPLE + "redact: [.private]\n")
    job.learn()
    job.run()
    with Store(job.target.parent / ".scrape") as store:
        kept = LastRun(store.runs.last_good_files(job.target.stem)).for_report().snapshot.page.root.text
    assert "Starter" in kept
    assert "Ottoline" not in kept


LIBRARY = """window.$ = s => ({ id: 0, name: s, url: location.href, index: [1, 2, 3, 9, 11], src: document.title });
document.addEventListener("click", e => console.log(e.target.dataset.item, new URLSearchParams(location.search)));
for (const image of document.images) image.lazy = image.dataset.src;"""
THEME = """.odd{background:#eee} .bar{height:4px} tr:nth-child(even){color:#333} img[src=""]{display:none}
a[href^="tel:"]{display:none} [class*="col-"]{position:relative} @media print{nav{display:none}}"""
ITEMS = {
    "cards": '<div class="card {parity} post-{n}" id="{slug}" data-id="{slug}" data-item="{n}" data-name="{plan}">'
    '<a href="/p/{slug}"><img src="/{slug}.png" data-src="/big/{slug}.png" alt="{plan}"></a><h3>{plan}</h3>'
    '<div class="bar" style="width:{price}%"></div><span class="price">${price}</span></div>',
    "table": '<tr class="{parity}" id="row-{slug}"><td><a href="/p/{slug}">{plan}</a><td>${price}',
}


@pytest.mark.parametrize("layout", ITEMS)
def test_an_ordinary_list_whose_items_come_and_go_needs_no_browser(warm_job, layout):
    names = ["Pro", "Starter", "Team", "Solo", "Studio", "Agency", "Campus", "Family", "Scale", "Growth"]
    routes = {"/site.css": css(THEME), "/app.js": js(LIBRARY)}

    def shop(day, count):
        records = [{"plan": names[n], "price": 79 + day - 3 * n} for n in range(day, day + count)]
        rows = "".join(
            ITEMS[layout].format(
                **r, slug=r["plan"].lower()[::-1] + "-kit", n=500 + day + at, parity=("odd", "even")[at % 2]
            )
            for at, r in enumerate(records)
        )
        listing = f"<table><tr><th>Plan<th>Price{rows}</table>" if layout == "table" else f"<div>{rows}</div>"
        data = f'<script type="application/ld+json">{{"@type": "WebPage", "version": {day}}}</script>'
        return records, SHEET + data + listing + SCRIPT

    job = warm_job(shop(0, 5)[1], EXAMPLE, routes)
    job.learn()
    for day, count in ((1, 7), (3, 5)):
        records, page = shop(day, count)
        job.show(page, routes)
        result = job.run()
        assert (result.records, paths(result)) == (records, HTTP)


def noisy(day):
    """A page on which all but the data and its markup differs from day to day."""
    page = f"""<style>.banner-{day}{{display:none}} footer a{{display:block;width:{day}px}}</style>
        <link rel="stylesheet" href="/site.css?v={day}"><script>window.token{day} = "{day**9:x}";
        fetch("/cart.json?at={day}"); fetch("/collect", {{method: "POST"}})</script>
        <nav class="menu-{day}">{"<a href=/>Home</a>" * day}</nav>{"<aside class=promo>Sale</aside>" * (day - 1)}
        <main>{cards()}</main><footer><p id="year-{day}">{day}</p></footer><script src="/app.js?v={day}"></script>"""
    return page, {
        "/site.css": css(f".price{{color:#00{day}}} .menu-{day} a{{display:none}}"),
        "/app.js": js(f"document.querySelector('#year-{day}').textContent += {day}"),
        "/cart.json": Reply(json.dumps({"count": day}), content_type="application/json"),
    }


def test_changes_far_from_the_data_need_no_browser(proven):
    job = proven(*noisy(1))
    for day in (2, 3):
        job.show(*noisy(day))
        result = job.run()
        assert (result.records, paths(result)) == (TRUTH, HTTP)


def test_the_report_says_when_its_last_good_screenshot_is_older_than_the_records(proven):
    job = proven(cards(), extra="heal: 'off'\n")
    job.show("<p>We have moved on.</p>")
    assert all("The screenshot is from an earlier run, 20" in text for text in report_of(job.run()).values())


def test_a_harmless_change_is_proven_again(proven):
    job = proven(cards())
    job.show(cards(last=CARD.replace("<h3>", '<img src="/new.svg"><h3>')))
    assert [paths(job.run()) for _ in range(2)] == [BROWSER, HTTP]


def test_the_browser_looks_now_and_then_regardless(proven, monkeypatch):
    monkeypatch.setattr(trust, "MOST_RUNS", 3)
    job = proven(cards())
    assert [paths(job.run()) for _ in range(3)] == [HTTP, BROWSER, HTTP]


def test_a_token_in_a_script_that_names_the_data_is_soon_known_to_vary(proven):
    script = "<script>document.querySelector('.card').title = '{}'</script>"
    job, ways = proven(cards() + script.format("a1f")), []
    for token in ("77c", "0de", "b42"):
        job.show(cards() + script.format(token))
        ways.append(paths(job.run()))
    assert ways == [BROWSER, HTTP, HTTP]


def test_a_page_whose_records_change_their_markup_every_time_is_soon_fetched_only_once(proven):
    job, fetches = proven(cards()), []
    for tag in ["i", "b", "u", "em"][: trust.MAX_RUNS_WITHOUT_HITS + 1]:
        job.show(cards(last=CARD.replace("<h3>", f"<{tag}></{tag}><h3>")))
        job.site.requests.clear()
        assert job.run().records == TRUTH
        fetches.append([request.path for request in job.site.requests].count("/page"))
    assert fetches == [2] * trust.MAX_RUNS_WITHOUT_HITS + [1]


@pytest.mark.parametrize(("script", "way"), [("", HTTP), ("<script>window.ready = true</script>", BROWSER)])
def test_a_page_with_scripts_is_compared_on_each_new_day(proven, monkeypatch, script, way):
    job = proven(cards() + script)
    for module in (fast_path, cross_check):
        monkeypatch.setattr(module, "today", lambda _: date.today() + timedelta(days=1))
    assert [paths(job.run()) for _ in range(2)] == [way, HTTP]


def test_a_sample_that_differs_has_the_whole_run_read_again_in_the_browser(warm_job, monkeypatch):
    """The script names no element, so nothing but a sample shows what its new flag does."""
    page = cards() + "<script>{} && document.body.firstChild.lastChild.remove()</script>"
    job = warm_job(page.format(0), EXAMPLE + "politeness: {concurrency: 1}\n")
    job.edit(f"url: {job.site.url}", f"urls: {json.dumps([f'{job.site.url}?n={n}' for n in range(4)])}")
    job.learn()
    monkeypatch.setattr(trust, "SAMPLE_INTERVAL", 2)
    assert paths(job.run()) == {"browser": 1, "http": 3}
    job.show(page.format(1))

    result = job.run()

    assert (result.records, paths(result)) == (TRUTH[:2] * 4, {"browser": 4, "http": 0})
    assert "all pages are read again in the browser" in result.warnings[0]


def test_a_first_run_starts_over_too_and_later_ones_keep_to_the_browser(warm_job, monkeypatch):
    page = cards() + "<script>location.search == '?n=3' && document.body.firstChild.lastChild.remove()</script>"
    job = warm_job(page, EXAMPLE + "politeness: {concurrency: 1}\n")
    job.edit(f"url: {job.site.url}", f"urls: {json.dumps([f'{job.site.url}?n={n}' for n in range(4)])}")
    monkeypatch.setattr(trust, "SAMPLE_INTERVAL", 2)
    assert [(one.records, one.http_pages) for one in (job.run(), job.run())] == [(TRUTH * 3 + TRUTH[:2], 0)] * 2


def test_words_that_a_style_hides_beside_a_price_need_no_browser(warm_job):
    hiding = CARD.replace("</span>", '</span><small class="unit">per year</small>')
    job = warm_job(
        f"<style>.unit{{display:none}}</style><div>{''.join(hiding.format(**one) for one in TRUTH)}</div>", EXAMPLE
    )
    job.learn()
    assert [(result.records, paths(result)) for result in (job.run(), job.run())] == [(TRUTH, HTTP)] * 2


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


def test_fetch_browser_makes_no_plain_request(warm_job):
    job = warm_job(cards(), EXAMPLE + "fetch: browser\n")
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
    advice = report_of(job.run())["report.md"]
    assert "This target says `fetch: http`" in advice
    assert "screenshot" not in advice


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
