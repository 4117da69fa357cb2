"""Long runs of one piece, on which a regular expression or an expansion could take for ever."""

import json
from contextlib import suppress
from datetime import UTC, datetime

import pytest

from scraper_agent.crawl.pagers import addresses
from scraper_agent.crawl.pagers.detect import detect_pager
from scraper_agent.errors import InvalidTarget
from scraper_agent.extract.result import Row
from scraper_agent.extract.values import Unreadable, image_address, read_value, same_value
from scraper_agent.fetch.urls import resolved
from scraper_agent.page import structured
from scraper_agent.page.answers import answer_of
from scraper_agent.page.markup import TooLarge, parse_html
from scraper_agent.page.nesting import is_too_deep
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.table import grid_around
from scraper_agent.page.telemetry import JsonReply, Telemetry
from scraper_agent.plan import Notation
from scraper_agent.target.load import target_from

pytestmark = pytest.mark.usefixtures("no_runaway")

URL = "http://127.0.0.1/list"
WHERE = {"base_url": URL, "now": datetime(2026, 3, 4, tzinfo=UTC)}
QUICK = [" ", "1", "[", ","]
OTHERS = ["a", "a_", "a.", "a ", "/", ".", "-", "<", "(", '"', "\\", "1,", "1 ", "%", "é", "\n", "a@", "a:", "${a:-"]
OTHERS += ["placeholder", "background:", "/page", "per", "next", ":not(", "::attr(", "<p ", "height:", "://", "&a"]
pieces = pytest.mark.parametrize("piece", [*QUICK, *(pytest.param(one, marks=pytest.mark.full) for one in OTHERS)])


def long(piece):
    return f"x{piece * (200_000 // len(piece))}\u20ac"


def page(markup, **telemetry):
    return Snapshot(URL, parse_html(markup), Telemetry(**telemetry))


@pieces
def test_values(piece):
    text = long(piece)
    for kind in ("number", "date", "datetime", "boolean"):
        with pytest.raises(Unreadable):
            read_value(text, kind, Notation(), **WHERE)
    for raw in (text, f"http://{text}"):
        with suppress(Unreadable):
            read_value(raw, "link", Notation(), **WHERE)
    assert same_value(text, text, "text", language=None, **WHERE)
    assert image_address({"data-srcset": text[1:-1], "srcset": text, "style": text, "src": text})


@pieces
def test_pages(piece):
    text = long(piece)
    quoted = text.replace('"', "&quot;")
    snapshot = page(
        f'<script type="application/json">{text[1:]}</script><script>var a = {json.dumps([text])}</script>'
        f'<ul style="{quoted}"><li>a<li>b</ul><a class="{quoted}" href="{quoted}?{quoted}=1">More</a>'
        f'<table><tr><th aria-label="{quoted}" colspan="{quoted}"><th>b<tr><td>1<td>2</table>'
    )
    (link,) = snapshot.page.select("a")
    assert snapshot.data.select("item") and answer_of(link) is None
    assert grid_around(snapshot, snapshot.page.select("table")[0]).headers[-1] == "b"
    assert not detect_pager(snapshot, [Row({}, {}, nodes=(node,)) for node in snapshot.page.select("li")]).totals


@pieces
def test_pagers(piece):
    text = long(piece)
    if address := resolved(URL, f"/{text}?{text}=1"):
        assert addresses.same_list(address, address) and not addresses.follows(address, address, 1)
        assert addresses.with_filters(address, URL).startswith(URL)
    feed = page("<pre>", json_replies=[JsonReply(URL, json.dumps({text: 1, "next": text}))], headers={"link": text})
    assert detect_pager(feed, []).next_pages


@pieces
def test_targets(piece):
    text = long(piece)
    for keys in (
        {"url": f"http://{text}"},
        {"url": f"{URL}?{text}={text}"},
        {"selectors": {"fields": {"a": text}}},
        {"schedule": f"every {text}"},
        {"schedule": f"{text[1:]} * * * *"},
        {"headers": {text: text}},
        {"cookies": text},
        {"notify": f"json://{text}"},
        {"allow_hosts": [text]},
        {"output": text},
        {"locale": text},
        {"examples": [{text: text}]},
        {text: 1},
    ):
        with suppress(InvalidTarget):
            assert target_from({"url": URL, "examples": [{"a": 1}], **keys}).urls


def test_json_that_multiplies_is_left_out_whole(monkeypatch):
    monkeypatch.setattr(structured, "MAX_ITEMS", 10_000)
    graph = [{"@id": "a", **dict.fromkeys(map(str, range(10_000)), 1)}, *[{"@id": "a"}] * 10_000]
    blocks = (f'<script type="application/ld+json">{json.dumps(block)}</script>' for block in (graph, {"name": "A"}))
    assert page("".join(blocks)).data.root.text == "A"


@pytest.mark.parametrize(
    "deep", ["<div>" * 300_000, "<div><template shadowrootmode=open>" * 2_000], ids=["tags", "roots"]
)
def test_deep_markup_is_refused_and_sloppy_markup_is_not(deep):
    with pytest.raises(TooLarge):
        parse_html(deep, most_levels=1_000)
    assert not page(f"<script>var a = {json.dumps([deep])}</script>").data.select("item")
    sloppy = "<table>" + "<tr><td><font>a<br>" * 10_001 + "</table><svg>" + "<path />" * 10_001
    assert not is_too_deep(f"{sloppy}</svg><script>{'a<b;' * 10_001}</script>")
