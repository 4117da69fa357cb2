"""A reply that is cut off publishes nothing, although its connection may end as a whole reply's does."""

import gzip
import json
import random
import zlib

import pytest

from scraper_agent.fetch.truncation import looks_cut
from tests.raw_server import raw_reply

WOODS = ["Oak", "Ash", "Pine", "Elm", "Birch", "Teak", "Maple", "Beech", "Cedar"]
RECORDS = [{"name": f"{wood} desk", "price": 1011 + 100 * number} for number, wood in enumerate(WOODS)]
BOTH = pytest.mark.parametrize("fetch", ["http", "browser"])


def cards(records):
    return "".join(f'<li class="card"><b>{one["name"]}</b> <i class="price">{one["price"]}</i></li>' for one in records)


def document(body):
    return f'<!doctype html><html lang="en"><head><title>Desks</title></head><body>{body}</body></html>'


LIST = document(f'<ul class="cards">{cards(RECORDS[:4])}</ul>')


def before(marker, text):
    """The text up to the middle of the marker."""
    return text[: text.index(marker) + 2]


def unfinished_gzip(text):
    stream = zlib.compressobj(wbits=31)
    return stream.compress(text.encode()) + stream.flush(zlib.Z_SYNC_FLUSH)


@pytest.fixture
def run(raw, warm, tmp_path):
    def run(fetch, **keys):
        target = {"url": f"{raw.origin}/", "examples": RECORDS[:2], "fetch": fetch, "retry": {"attempts": 1}}
        (tmp_path / "desks.yaml").write_text(json.dumps(target | {"heal": "off"} | keys))
        return warm(tmp_path / "desks.yaml")

    return run


@BOTH
@pytest.mark.parametrize("is_learned", [False, True])
def test_a_connection_closes_inside_a_price(raw, run, fetch, is_learned):
    raw.replies["/"] = raw_reply(LIST, length=False)
    assert not is_learned or run(fetch).records == RECORDS[:4]
    cut = before("1211", LIST)
    for reply in (
        raw_reply(cut, length=False),
        raw_reply(unfinished_gzip(cut), "Content-Encoding: gzip"),
        raw_reply(unfinished_gzip(cut), "Content-Encoding: gzip", length=False),
    ):
        raw.replies["/"] = reply
        result = run(fetch)
        assert (result.status, result.records) == ("unavailable", []), result.failure


@BOTH
def test_page_2_of_3_is_cut(raw, run, fetch):
    def page(number):
        pager = f'<a rel="next" href="/{number + 1}">Next</a>' * (number < 3)
        return document(f'<nav>{pager}</nav><ul class="cards">{cards(RECORDS[3 * number - 3 : 3 * number])}</ul>')

    raw.replies = {path: raw_reply(page(number), length=False) for number, path in enumerate(["/", "/2", "/3"], 1)}
    assert run(fetch, pages="all").records == RECORDS
    raw.replies["/2"] = raw_reply(before("1411", page(2)), length=False)
    assert run(fetch, pages="all").status == "unavailable"


@pytest.mark.parametrize("carrier", ["frame", "fragment", "json"])
def test_what_the_page_loads_is_cut(raw, run, carrier):
    card = "`<li class=card><b>${one.name}</b> <i class=price>${one.price}</i>`"
    draw = f"text => JSON.parse(text).map(one => {card}).join('')"
    script = """<ul class=cards></ul><script>fetch('/part').then(reply => reply.text()).then(%s)
        .then(html => document.querySelector('ul').innerHTML = html)</script>"""
    page, part, media = {
        "frame": ('<iframe src="/part" height="400"></iframe>', LIST, "text/html"),
        "fragment": (script % "text => text", cards(RECORDS[:4]), "text/html"),
        "json": (script % draw, json.dumps(RECORDS[:4]), "application/json"),
    }[carrier]
    raw.replies = {"/": raw_reply(document(page)), "/part": raw_reply(part, media=media, length=False)}
    assert run("browser").records == RECORDS[:4]
    whole, cut = raw_reply(part, media=media), before("1211", part)
    for reply in (raw_reply(cut, media=media, length=False), whole[: len(whole) - len(part) + len(cut)]):
        raw.replies["/part"] = reply
        assert run("browser").status == "unavailable"


def test_a_cut_frame_without_the_data_does_no_harm(raw, run):
    page = document(f'<ul class="cards">{cards(RECORDS[:4])}</ul><iframe src="/map"></iframe>')
    raw.replies = {"/": raw_reply(page), "/map": raw_reply("<div>Our sho", length=False)}
    assert run("browser").records == RECORDS[:4]


@BOTH
def test_a_site_that_never_closes_its_pages(raw, run, fetch):
    sloppy = LIST.removesuffix("</ul></body></html>")
    for reply in (raw_reply(sloppy), raw_reply(gzip.compress(sloppy.encode()), "Content-Encoding: gzip")):
        raw.replies["/"] = reply
        assert run(fetch).records == RECORDS[:4]
    raw.replies["/"] = raw_reply(sloppy, length=False)
    assert "checks.allow_unclosed" in run(fetch).failure.message
    assert run(fetch, checks={"allow_unclosed": True}).records == RECORDS[:4]


@pytest.mark.parametrize(
    "markup",
    [
        "<!doctype html><title>A</title><ul><li>One<li>Two</ul>",
        "<html><body><div><p>Never closed</body></html><!-- 12 ms -->",
        "<table><tr><td>1<td>2</table><script>if (a <b) go()</script>",
        '<svg><path d="M0 0"/></svg><img alt="a > b">',
        "[2026-01-01] started",
        "<b>0</b> items",
        "<!doctype html><html lang=en><body><div></div><script>draw()</script>",
        "<!doctype html><html><body><p>Oak</p></body></html>Generated in 0.2 s",
    ],
)
def test_markup_that_is_whole(markup):
    assert not looks_cut(markup, "text/html")


def framings(body, media):
    chunked = b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body.encode())
    return [
        raw_reply(body, media=media),
        raw_reply(body, media=media, length=False),
        raw_reply(chunked, "Transfer-Encoding: chunked", media=media, length=False),
        raw_reply(gzip.compress(body.encode(), mtime=0), "Content-Encoding: gzip", media=media, length=False),
    ]


@pytest.mark.parametrize("body", [LIST, json.dumps(RECORDS[:4])], ids=["html", "json"])
@pytest.mark.parametrize(
    ("fetch", "cuts"),
    [
        ("http", 10),
        ("browser", 2),
        pytest.param("http", None, marks=pytest.mark.full),
        pytest.param("browser", 40, marks=pytest.mark.full),
    ],
)
def test_a_reply_cut_at_any_byte_gives_the_whole_records_or_none(raw, run, fetch, cuts, body):
    chance = random.Random(16)
    for reply in framings(body, "text/html" if body == LIST else "application/json"):
        raw.replies["/"] = reply
        assert run(fetch).records == RECORDS[:4]
        for end in chance.sample(range(len(reply)), cuts or len(reply)):
            raw.replies["/"] = reply[:end]
            assert run(fetch).records in (RECORDS[:4], []), reply[:end]


def test_every_cut_of_a_page_between_its_records_shows():
    start, end = LIST.index("<body>") + 1, LIST.index("</body>") + len("</body>")
    missed = [LIST[:cut] for cut in range(start, end) if not looks_cut(LIST[:cut], "text/html")]
    assert missed == []


def test_a_pasted_page_does_not_hide_a_later_cut():
    assert looks_cut(before("1211", LIST.replace("<ul", "<div><html><body>Hello</body></html></div><ul")), "text/html")


@pytest.mark.parametrize(
    "then", [raw_reply(status="502 Bad Gateway"), raw_reply(status="403 No"), b"", raw_reply(LIST)]
)
def test_a_server_that_cuts_a_gzip_stream_and_then_answers_otherwise(raw, run, then):
    class Replies(dict):
        def get(self, path, missing):
            return missing if path != "/" else self.pop(path, then)

    raw.replies = Replies({"/": raw_reply(unfinished_gzip(before("1211", LIST)), "Content-Encoding: gzip")})
    assert run("browser").status == "unavailable"


def test_a_long_page_that_is_not_drawn_while_it_arrives_is_read_whole(raw, run):
    raw.replies["/"] = raw_reply(document(f"<div hidden>{'<br>' * 60_000}</div><ul>{cards(RECORDS[:4])}</ul>"))
    assert run("browser").records == RECORDS[:4]
