"""Whatever a page holds, its views can be drawn; and a saved page loads, or is refused."""

import gzip
import html
import json
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import strategies as st

from benchmarks.offline import Job
from scraper_agent.crawl.pagers import addresses
from scraper_agent.crawl.pagers.detect import detect_pager
from scraper_agent.extract.result import Row
from scraper_agent.fetch.urls import resolved
from scraper_agent.page.archive import BadSnapshot, dump_snapshot, load_snapshot
from scraper_agent.page.markup import parse_html
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.table import MAX_COLUMNS, grid_around, is_table
from scraper_agent.page.telemetry import ConsoleLine, JsonReply, Redirect, Telemetry
from tests.fuzz.inputs import altered, json_values, spliced

URL = "http://127.0.0.1/list?page=2"
TEXTS = spliced("a", "<p>", "<br>", "&amp;", "&#xd800;", "&#", "http://", "/next?", "\ud83d", most=4)
LD_KEYS = st.sampled_from(["@graph", "@id", "@type", "name", "", "\ud83d"])
FEED_KEYS = st.sampled_from(["next", "total", "page", "has_more", "cursor", "links", "rel", "href", "items", "\ud83d"])
TABLES = spliced(
    "<table>", "</table>", "<tr>", "<thead>", "<tbody>", "<td>", "<th>", "<td colspan=", "<th rowspan=", "0>", "2>",
    "99999>", "<div role=row>", "<div role=cell>", "<div role=grid>", "<b>", "Price", "1", most=25,
)  # fmt: skip
ADDRESSES = spliced("http://", "//", "127.0.0.1", "/page/", "?page=", "&offset=", "&q=", "2", "[", ":x", "\ud83d")
SAYINGS = spliced("Page ", " of ", "1", "3", "1,204", " results", "Showing ", "–", "Next", "Load more", "total: ")
FIGURES = spliced("1", "0", ".", most=4)


def page(markup, **telemetry):
    return Snapshot(URL, parse_html(markup.encode(errors="replace").decode()), Telemetry(**telemetry))


def test_json_in_a_page(for_all):
    holders = ['<script type="application/ld+json">{}', '<script type="application/json"><!--{}', "<script>var a = {}"]
    broken = spliced('{"a":', "[", "]", "}", "1e", "999999999999999999999", "NaN", '"', "//<![CDATA[")

    @for_all(st.sampled_from(holders), json_values(LD_KEYS, TEXTS).map(json.dumps) | broken)
    def _(holder, text):
        data = page(holder.format(text), json_replies=[JsonReply(URL, text)]).data
        assert len(data.select("json, item, br")) == len(data.nodes) - 1
        data.root.text.encode()


@pytest.mark.parametrize("for_all", [20, pytest.param(1_500, marks=pytest.mark.full)], indirect=True)
def test_a_repair_among_microdata_and_json_publishes_only_what_is_valid(for_all):
    target = {"url": URL, "examples": {"name": "Brass lamp", "price": 29.5, "released": "2024-05-03"}}
    first = '<main><h1>Brass lamp</h1><p class="price">$29.50</p><time>3 May 2024</time></main>'
    texts = spliced("Brass lamp", "29.50", "$", "2024-05-03", "1e99", "(", most=3)
    elements = st.builds(
        lambda tag, name, attribute, value, text: f'<{tag} itemprop="{name}" {attribute}="{value}">{text}',
        st.sampled_from(["meta", "span", "div itemscope", "time", "link", "data", "h1"]),
        st.sampled_from(["name", "price", "released", "offers"]) | texts.map(html.escape),
        st.sampled_from(["content", "datetime", "href", "value", "itemref", "itemtype", "class", "id"]),
        texts.map(html.escape),
        texts.map(html.escape),
    )
    keys = st.sampled_from(["name", "price", "released", "offers", "@type"]) | texts

    @for_all(st.lists(elements, max_size=6).map("".join), json_values(keys, texts))
    def _(markup, data):
        job = Job(target)
        assert job.run(first).status == "learned"
        outcome = job.run(page(f'<script type="application/ld+json">{json.dumps(data)}</script><main>{markup}'))
        for record in json.loads(json.dumps(outcome.records, allow_nan=False)):
            assert record["name"] and type(record["price"]) in (int, float)


def test_tables(for_all):
    @for_all(TABLES)
    def _(markup):
        snapshot = page(f"<table>{markup}")
        for grid in (grid_around(snapshot, node) for node in snapshot.page.nodes if is_table(node)):
            assert grid.width <= MAX_COLUMNS and len(grid.headers) in (0, grid.width)
            for row, cells in grid.cells.items():
                for cell in filter(None, cells):
                    assert grid.cell(row, grid.header_of(cell)) in (None, *cells)
                assert not (grid.is_data(row) and row in grid.header_rows)


def test_what_a_page_says_of_its_list(for_all):
    @for_all(SAYINGS, SAYINGS, ADDRESSES, FIGURES)
    def _(statement, label, link, figure):
        statement, label, link, figure = map(html.escape, (statement, label, link, figure))
        rows = f'<li aria-setsize="{figure}">a</li>' * 3
        snapshot = page(
            f'<script>0</script><ul aria-rowcount="{figure}" style="height: {figure}px">{rows}</ul><p>{statement}</p>'
            f'<nav class="pager"><b>1</b><a href="{link}">2</a><a href="{link}">{label}</a></nav>'
        )
        pager_info = detect_pager(snapshot, [Row({}, {}, nodes=(node,)) for node in snapshot.page.select("li")])
        assert all(total.count >= 3 for total in pager_info.totals)
        assert all(
            next_page.address is None or next_page.address.startswith("http") for next_page in pager_info.next_pages
        )


def test_what_a_feed_says_of_its_list(for_all):
    @for_all(json_values(FEED_KEYS, TEXTS | ADDRESSES), ADDRESSES)
    def _(feed, link):
        replies = [JsonReply(URL, json.dumps(feed))]
        pager_info = detect_pager(page("<pre>", json_replies=replies, headers={"link": f"<{link}>; rel=next"}), [])
        assert all(next_page.address.startswith("http") for next_page in pager_info.next_pages)


def test_addresses_of_pages(for_all):
    @for_all(ADDRESSES, ADDRESSES)
    def _(first, second):
        here, there = (resolved(URL, link) or URL for link in (first, second))
        assert addresses.page_number(addresses.with_parameter(resolved(here, "/"), "page", 7)) == 7
        assert addresses.same_list(here, here) and not addresses.leaves_section(here, here, there)
        assert not addresses.dropped_filters(here, here)
        assert addresses.with_filters(here, there).startswith("http")
        assert not addresses.follows(here, there, 10) or addresses.is_paged(there)


def test_saved_pages(for_all):
    telemetry = {
        "headers": {"content-language": "en"},
        "redirects": [Redirect(URL, 301)],
        "console": [ConsoleLine("error", "x")],
        "json_replies": [JsonReply(URL, "[1]")],
    }
    whole = page('<base href="/a"><p class="a" hidden>One <s>two</s></p>', **telemetry)
    saved = dump_snapshot(replace(whole, taken_at=datetime(2026, 1, 1, tzinfo=UTC)))
    documents = altered(json.loads(gzip.decompress(saved)), json_values(LD_KEYS, st.text(max_size=3)))
    cut = st.builds(lambda at, junk: saved[:at] + junk + saved[at + 1 :], st.integers(0, len(saved)), st.binary())

    @for_all(documents.map(lambda document: gzip.compress(json.dumps(document).encode())) | cut)
    def _(data):
        with suppress(BadSnapshot):
            snapshot = load_snapshot(data)
            assert snapshot.page.select("*") and snapshot.data.root
            texts = [snapshot.page.root.text, snapshot.language or "", snapshot.base_url(snapshot.page.root)]
            assert all(isinstance(text, str) for text in texts)
