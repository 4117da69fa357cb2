"""Plain HTTP accepts what Chromium does, and both read JSON and links as a browser would."""

import json

import pytest

from scraper_agent.errors import InvalidTarget
from tests.raw_server import raw_reply

BOTH = pytest.mark.parametrize("fetch", ["http", "browser"])
GOODS = [
    {"name": "Pens&notebooks", "city": "München"},
    {"name": "Ink &copy <5 ml", "city": "Łódź"},
    {"name": "Paper", "city": "Århus"},
]
PAGE = "<!doctype html><ul><li><b>Oak</b> <i>240</i><li><b>Ash</b> <i>255</i></ul>"
DESKS = [{"name": "Oak", "price": 240}, {"name": "Ash", "price": 255}]


@pytest.fixture
def run(raw, warm, tmp_path):
    def run(fetch, examples=DESKS, **keys):
        target = {"url": f"{raw.origin}/", "examples": examples, "fetch": fetch, "retry": {"attempts": 1}}
        (tmp_path / "desks.yaml").write_text(json.dumps(target | keys))
        return warm(tmp_path / "desks.yaml")

    return run


@BOTH
@pytest.mark.parametrize("media", ["application/json", "text/plain", "text/plain; charset=iso-8859-1", "text/html"])
def test_json_is_utf_8_and_not_html(raw, run, fetch, media):
    raw.replies["/"] = raw_reply(json.dumps(GOODS, ensure_ascii=False), media=media)
    assert run(fetch, GOODS[:1]).records == GOODS


def test_json_that_a_page_fetches_as_plain_text(raw, run):
    raw.replies["/"] = raw_reply("<!doctype html><p>Stock</p><script>fetch('/goods').then(r => r.json())</script>")
    raw.replies["/goods"] = raw_reply(json.dumps(GOODS, ensure_ascii=False), media="text/plain")
    assert run("browser", GOODS[:2]).records == GOODS


LINKS = [
    "/one",
    "/two",
    "http://straße.example/Weg",
    "/find?city=München&cost=€5&who=&#321;ukasz#Über",
    "/a|b^c`{d}'[e]%zz/%2e%2E/f?q=|^`{}'#|^`",
    "\\\\EXAMPLE.com:80\\a",
    "http:path",
    "http://0x7f.1/",
    "mailto:shop@example.com?subject=Stühle",
]


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1252"])
def test_links_are_those_that_chromium_would_follow(raw, run, page, encoding):
    rows = "".join(f'<li><a href="{link}">Desk {number}</a>' for number, link in enumerate(LINKS))
    raw.replies["/"] = raw_reply(
        f"<!doctype html><ul>{rows}</ul>".encode(encoding), media=f"text/html; charset={encoding}"
    )
    page.goto(raw.origin)
    expected = page.evaluate("[...document.links].map(link => ({name: link.text, link: link.href}))")
    for fetch in ("http", "browser"):
        assert run(fetch, [expected[0], expected[3]], name=fetch).records == expected


@BOTH
@pytest.mark.parametrize(
    ("headers", "path"),
    [
        (["Location: /list", "Location: /list"], "/list"),
        (["Location: /Stühle?f=ü"], "/St%C3%BChle?f=%C3%BC"),
        (["Location: /Stühle".encode("latin-1")], "/St%FChle"),
        (["Location : /a b", "Bad Name: x", "no colon", "X-Long: a", "  b"], "/a%20b"),
    ],
)
def test_odd_headers_of_a_redirect(raw, run, fetch, headers, path):
    raw.replies = {"/": raw_reply("", *headers, status="302 Found"), path: raw_reply(PAGE)}
    raw.replies["/robots.txt"] = raw_reply("", "Cache Control: none", media="text/plain")
    assert run(fetch).records == DESKS


@BOTH
def test_a_cookie_outside_ascii_goes_back_as_it_came(raw, run, fetch):
    cookies = ["Set-Cookie: city=München à", "Set-Cookie: town=Köln".encode("latin-1")]
    raw.replies = {"/": raw_reply("", "Location: /list", *cookies, status="302 Found"), "/list": raw_reply(PAGE)}
    assert run(fetch).records == DESKS
    sent = raw.requests[raw.paths.index("/list")]
    assert "city=München à".encode() in sent and b"town=K\xf6ln" in sent


@pytest.mark.parametrize("cookies", [{"__Host-id": "7"}, {"id": "7" * 5000}])
def test_a_cookie_of_the_target_that_chromium_refuses_is_named(raw, run, cookies):
    raw.replies["/"] = raw_reply(PAGE)
    with pytest.raises(InvalidTarget, match=f"Chromium refuses '{next(iter(cookies))}'"):
        run("browser", cookies=cookies | {"lang": "en"})


def test_a_saved_cookie_that_chromium_refuses_is_left_out(raw, run, tmp_path):
    saved = [{"name": name, "value": "7", "domain": "127.0.0.1", "path": "/"} for name in ("__Host-old", "member")]
    (tmp_path / "session.json").write_text(json.dumps({"cookies": saved, "origins": []}))
    raw.replies["/"] = raw_reply(PAGE)
    assert run("browser", login={"storage_state": "session.json"}).records == DESKS
    assert any(b"Cookie: member=7\r" in request for request in raw.requests)


@BOTH
def test_a_long_retry_after_holds_for_the_next_run_and_other_targets(raw, run, fetch):
    raw.replies["/"] = raw_reply("", "Retry-After: 86400", status="429 Too Many Requests")
    assert run(fetch).status == "unavailable"
    raw.replies["/"], asked = raw_reply(PAGE), len(raw.requests)
    for name in ("desks", "chairs"):
        result = run(fetch, name=name)
        assert result.status == "unavailable" and "Retry-After" in result.failure.message
    assert len(raw.requests) == asked


def test_a_short_retry_after_is_waited_out_by_the_next_run(raw, run):
    raw.replies["/"] = raw_reply("", "Retry-After: 1", status="503 Busy")
    assert run("http").status == "unavailable"
    raw.replies["/"] = raw_reply(PAGE)
    assert run("http", retry={"attempts": 2}).records == DESKS


def test_robots_txt_that_we_fail_to_read_allows_nothing(raw, run):
    raw.replies = {"/": raw_reply(PAGE), "/robots.txt": raw_reply("", "Location: http://[bad", status="302 Found")}
    assert run("http").failure.kind == "robots" and "/" not in raw.paths
