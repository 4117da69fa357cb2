import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scraper_agent.crawl.overlap import new_positions
from scraper_agent.crawl.pagers.addresses import with_filters
from scraper_agent.crawl.pagers.detect import detect_pager
from scraper_agent.extract.result import Row
from scraper_agent.page.markup import parse_html
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.telemetry import JsonReply, Telemetry

HERE = "https://shop.test/list?page=2"
ROWS = "<ul>" + "<li class=row>Oak stool, 4 items <a href=/more>Next</a></li>" * 3 + "</ul>"


def pager_info(around, url=HERE):
    tree = parse_html(f"<main>{ROWS}{around}</main>")
    return detect_pager(Snapshot(url, tree), [Row({}, {}, nodes=(node,)) for node in tree.select(".row")])


def offered(around, url=HERE):
    return [
        next_page.address or next_page.control.attrs.get("id")
        for next_page in pager_info(around, url).next_pages
        if not next_page.guess
    ][:1]


@pytest.mark.parametrize(
    "pager",
    [
        '<a class=step href="?page=1">Previous</a> <a class=step href="?page=3">Next »</a>',
        '<a href="?page=9">»</a> <a href="?page=3">›</a>',
        '<a href="?page=3">Nächste Seite</a>',
        '<a href="?page=3">ต่อไป</a>',
        '<a href="?page=3" aria-label="Next page"><svg></svg></a>',
        '<p><a href="?page=1">1</a> 2 <a href="?page=3">3</a> <a href="?page=11">›</a></p>',
        '<div class=carousel><a href="/slide/2">Next</a></div> <a href="?page=3">Older posts</a>',
    ],
)
def test_the_next_page_is_told_from_its_neighbours(pager):
    assert offered(pager) == ["https://shop.test/list?page=3"]


@pytest.mark.parametrize(("label", "link"), [("More", "/list/2"), ("Keep going", "/list?start=3")])
def test_a_vague_label_counts_when_its_address_goes_on_with_the_list(label, link):
    assert offered(f'<a href="{link}">{label}</a>', "https://shop.test/list") == [f"https://shop.test{link}"]


@pytest.mark.parametrize(
    "other",
    [
        '<li class="next disabled"><a href="?page=3">Next</a></li>',
        '<a href="/blog">More</a> <button aria-haspopup=menu>More</button> <button>More filters</button>',
        "<form><input name=email><button>Next</button></form>",
        '<a href="/delivery">Next day delivery</a>',
        '<p>Size <a href="/s/8">8</a> <a href="/s/9">9</a> <a href="/s/10">10</a></p>',
        '<aside><a href="/news?page=3">Next</a></aside>',
    ],
)
def test_other_controls_are_no_way_on(other):
    assert offered(other) == []


@pytest.mark.parametrize(
    ("words", "total"),
    [
        ("Showing 4–6 of 1,234 results", 1234),
        ("<b>4</b> bis <b>6</b> von <b>1.234</b> Einträgen", 1234),
        ("You have viewed 3 of 57 products", 57),
        ("57 results for “oak”", 57),
        ("Results: 57", 57),
        ("About 1,200 results", None),
        ("1,000+ results", None),
        ("20 results per page", None),
        ("Page 2 of 57", None),
        ("5 items in your cart", None),
        ("Rated 3 of 5 stars", None),
        ("Copyright 2019-2024", None),
    ],
)
def test_only_an_exact_count_of_this_list_binds(words, total):
    assert next((found.count for found in pager_info(f"<p>{words}</p>").totals if found.firm), None) == total


def test_a_pager_says_how_many_pages_are_left():
    assert pager_info("<p>Page 2 of 5</p>").ahead == 3
    assert pager_info('<nav class=pager><a href="?page=1">1</a><b>2</b><a href="?page=7">7</a></nav>').ahead == 5


@pytest.mark.parametrize(
    ("body", "address"),
    [
        ({"_links": {"next": {"href": "/api?after=7"}}}, "/api?after=7"),
        ({"links": [{"rel": "next", "href": "/api?after=7"}]}, "/api?after=7"),
        ({"meta": {"next_cursor": "/w=="}}, "/api?q=oak&cursor=%2Fw%3D%3D"),
        ({"next_page": 2}, "/api?q=oak&page=2"),
        ({"pageInfo": {"endCursor": "b", "hasNextPage": False}}, None),
        ({"next": None, "items": [{"next": "/api/2"}]}, None),
    ],
)
def test_a_feed_says_where_it_goes_on(body, address):
    url = "https://shop.test/api?q=oak"
    snapshot = Snapshot(url, parse_html("<pre></pre>"), Telemetry(json_replies=[JsonReply(url, json.dumps(body))]))
    next_pages = detect_pager(snapshot, [Row({}, {})]).next_pages
    assert (next_pages[0].address.removeprefix("https://shop.test") if next_pages else None) == address


@pytest.mark.parametrize(
    ("here", "link", "opened"),
    [
        ("/s?q=a+b&tag=x&tag=y&page=2&utm_source=m", "/s?page=3", "/s?page=3&q=a%20b&tag=x&tag=y"),
        ("/s?q=oak", "/s/oak/2", "/s/oak/2"),
        ("/s?q=oak", "/s?q=&page=2", "/s?page=2&q=oak"),
        ("/s?size=2", "/s?page=2", "/s?page=2&size=2"),
    ],
)
def test_a_dropped_filter_is_put_back(here, link, opened):
    assert with_filters(here, link) == opened


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.integers(2, 12), st.lists(st.floats(0, 1), max_size=20), st.booleans())
def test_a_sliding_or_growing_window_gives_each_row_once(height, strides, grows):
    top, shown = 0, list(range(height))
    read = list(shown)
    for stride in strides:
        top += int(stride * (height - 1))
        before, shown = shown, list(range(0 if grows else top, top + height))
        read += [shown[place] for place in new_positions(before, shown, sliding=True)]
    assert read == list(range(top + height))


def test_a_live_figure_in_an_old_row_does_not_make_it_new():
    assert new_positions([1, 2, 3, 4], [1, 20, 3, 4, 5, 6], sliding=True) == [4, 5]
