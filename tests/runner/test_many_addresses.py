"""Runs over a sitemap, over the values of `for_each`, and over pages of several templates."""

import gzip
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from fixtures_sites import Reply
from scraper_agent.fetch import sitemap as sitemaps
from scraper_agent.fetch.errors import Gone
from tests.runner import shop
from tests.runner.conftest import ORIGIN

FOUND = {"oak & ash": [0, 1, 2], "gold": [], "soft": [2, 8, 9]}
SEARCHES = {"url": ORIGIN + "/search?q={term}", "fetch": "http", "examples": [shop.record(0), shop.record(1)]}


def test_an_example_names_its_page_which_need_not_be_listed(served):
    job = served(shop.products(), urls=shop.addresses()[:3], examples=shop.example(7), fetch="http")

    assert job.learn().records == [shop.record(number) for number in range(3)]


def test_examples_teach_a_template_for_each_kind_of_page(served):
    pages = shop.products({f"/p/{number}": shop.other_product(number) for number in (0, 4, 5)})
    job = served(pages, urls=shop.addresses(), examples=[shop.example(n) for n in (1, 2, 4)], fetch="http")

    learned, again = job.learn(), job.run()

    assert learned.records == again.records == [shop.record(number) for number in shop.PRICES]
    assert (again.status, again.trials) == ("ok", 0)


def test_an_example_that_its_page_does_not_show_escalates(served):
    examples = [shop.example(1), shop.example(2) | {"price": 7777}]
    job = served(shop.products(), urls=shop.addresses(), examples=examples, fetch="http", limits={"trials": 0})

    failure = job.run().failure

    assert failure.kind == "examples" and "/p/2" in failure.message


@pytest.mark.parametrize("terms", [list(FOUND), ["gold", "oak & ash", "soft"]], ids=["middle", "first"])
def test_searches_go_into_one_table_although_one_finds_nothing(served, terms):
    job = served({}, **SEARCHES, for_each={"term": terms}, key=["_term", "name"], output="out.db")
    shop.answer_searches(job, FOUND)

    results = [job.run(), job.run()]

    expected = [shop.record(number) | {"_term": term} for term, numbers in FOUND.items() for number in numbers]
    assert [(one.status, one.records) for one in results] == [("learned", expected), ("ok", expected)]
    with closing(sqlite3.connect(job.target.with_name("out.db"))) as table:
        found = table.execute("SELECT _term FROM acme WHERE name = 'Pine desk' ORDER BY _term").fetchall()
    assert found == [("oak & ash",), ("soft",)]


def test_a_key_that_drops_another_values_records_gets_a_warning(served):
    job = served({}, **SEARCHES, for_each={"term": list(FOUND)}, key="name")
    shop.answer_searches(job, FOUND)

    result = job.run()

    assert len(result.records) == 5 and any("add _term to it" in warning for warning in result.warnings)


@pytest.mark.full
def test_values_are_typed_in_steps_and_detail_pages_get_their_own_cookies(served):
    form = '<form action="/search"><label>Postcode <input name="q"></label><button>Go</button></form>'
    examples = [shop.record(n) | {"link": f"/p/{n}", "depot": "Depot 01234"} for n in (0, 1)]
    keys = {"steps": [{"fill": {"Postcode": "{zip}"}}, {"click": "Go"}], "detail": {"link": "link", "fields": "depot"}}
    job = served({"/page": shop.page(form)}, for_each={"zip": ["01234", "98765"]}, examples=examples, **keys)

    def answer(path, headers):
        if "?q=" in path:
            return Reply(shop.page(shop.cards([0, 1])), headers={"Set-Cookie": f"zip={path[-5:]}"})
        depot = f'<h1>Desk</h1><p>Ships from: <b class="depot">Depot {headers.get("cookie", "")[-5:]}</b></p>'
        return Reply(shop.page(depot)) if path.startswith("/p/") else None

    job.site.version = replace(job.site.version, answer=answer)

    found = [(record["_zip"], record["depot"]) for record in job.learn().records]
    assert found == [(code, f"Depot {code}") for code in ("01234", "98765") for _ in range(2)]


@pytest.fixture
def mapped(served):
    def start(files, match="/p/", **keys):
        keys |= {"sitemap": {"url": f"{ORIGIN}/sitemap.xml", "match": match}, "url": None, "fetch": "http"}
        return served(shop.products(files), examples=shop.example(1), retry={"attempts": 1}, **keys)

    return start


def test_a_sitemap_gives_the_matching_pages_of_its_own_site(mapped):
    index = shop.sitemap(["/a.xml", "/sitemap.xml", "/b.txt.gz"], "sitemapindex", "sitemap")
    job = mapped({})
    packed = gzip.compress(f"{job.site.origin}/p/3\r\n{job.site.origin}/p/0\r\n".encode()).decode("latin-1")
    outside = f"http://localhost:{job.site.server_port}/p/5"
    files = {"/sitemap.xml": index, "/a.xml": shop.sitemap(["/about", "/p/0", outside, "/p/1"])}
    job.show_pages(shop.products(files | {"/b.txt.gz": Reply(packed, encoding="latin-1")}))

    result = job.learn()

    assert result.records == [shop.record(number) for number in (0, 1, 3)]
    assert "1 page outside its site" in result.warnings[0]


@pytest.mark.parametrize(
    ("second", "status", "message"),
    [
        (Reply(status=503), "unavailable", "/b.xml answered HTTP 503"),
        (Reply(status=404), "escalated", "/b.xml answered HTTP 404"),
        (Reply(shop.sitemap(["/p/2", "/p/3"]).body[:-30]), "escalated", "is cut short"),
        (Reply("<html><p>Welcome</p></html>"), "escalated", "is not a sitemap"),
    ],
)
def test_nothing_is_published_from_part_of_a_sitemap(mapped, second, status, message):
    index = shop.sitemap(["/a.xml", "/b.xml"], "sitemapindex", "sitemap")

    result = mapped({"/sitemap.xml": index, "/a.xml": shop.sitemap(["/p/0", "/p/1"]), "/b.xml": second}).run()

    assert (result.status, result.records) == (status, []) and message in result.failure.message


def test_a_match_that_fits_nothing_shows_what_the_sitemap_has(mapped):
    failure = mapped({"/sitemap.xml": shop.sitemap(["/p/0"])}, match="/product/").run().failure

    assert "no page that matches `/product/`" in failure.message and "/p/0" in failure.message


def test_the_limits_of_the_protocol_apply_after_decompression():
    with pytest.raises(Gone, match="50 MiB"):
        sitemaps.parse_sitemap(gzip.compress(b" " * (sitemaps.MAX_BYTES + 1), 1), "big")
    with pytest.raises(Gone, match="50,000 entries"):
        sitemaps.parse_sitemap(b"https://shop.example/\n" * 50_001, "long")


def test_a_sitemaps_pictures_are_not_pages():
    entry = b'<url><loc> https://a.example/?x=1&amp;y </loc><i:image xmlns:i="i"><i:loc>b</i:loc></i:image></url>'

    parsed = sitemaps.parse_sitemap(b'\n<?xml version="1.0"?><urlset>%b</urlset>' % entry, "")

    assert parsed == (False, [("https://a.example/?x=1&y", "")])


def test_check_counts_the_addresses_and_warns_if_they_cannot_be_read_in_time(ask, tmp_path):
    (tmp_path / "list.txt").write_text("".join(f"https://shop.example/{number}\n" for number in range(1200)))
    (tmp_path / "t.yaml").write_text("urls: list.txt\nexamples: {price: 1}\npoliteness: {delay: 20}")

    said = " ".join(ask("check", tmp_path / "t.yaml").stdout.split())

    assert "addresses 1,200" in said and "at least 23,980 s, but limits.run_seconds is 21,600" in said
