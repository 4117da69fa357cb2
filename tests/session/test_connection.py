import asyncio
import gzip
import itertools
import socket
from base64 import b64encode

import pytest

from scraper_agent.fetch.chromium import capture, recorder
from scraper_agent.fetch.chromium.browser import Browser
from scraper_agent.fetch.chromium.executable import launch_options
from scraper_agent.fetch.connection import Connection
from scraper_agent.fetch.errors import Blocked, Gone, Transient
from scraper_agent.fetch.fetcher import Fetcher
from scraper_agent.fetch.request import PageRequest
from scraper_agent.target.load import target_from


async def text_of(url, **keys):
    async with (
        Browser() as browser,
        Fetcher(target_from({"url": url, "examples": {"a": "b"}, **keys}), browser).open(PageRequest(url)) as tab,
    ):
        return (await tab.settle(lambda seen: seen.page.root.text or None)).value


def test_the_browser_is_set_up_as_asked_and_no_other_site_gets_the_headers(serve, run_async):
    other = serve(lambda _: "")
    away = other.origin.replace("127.0.0.1", "localhost")
    page = f"""<body><img src=/hop><img src={other.origin}/port><iframe src={away}/frame></iframe><script>
    document.write([navigator.language, Intl.DateTimeFormat().resolvedOptions().timeZone, innerWidth])</script>"""
    own = serve(lambda request: (302, "", {"Location": f"{away}/landed"}) if request.path == "/hop" else page)
    keys = {"locale": "de_DE", "timezone": "Asia/Tokyo", "viewport": "700x500", "cookies": "shop=7"}
    assert run_async(text_of(own.origin, headers={"X-Key": "k"}, **keys)) == "de-DE,Asia/Tokyo,700"
    assert {"/robots.txt", "/", "/hop"} <= {request.path for request in own.requests}
    assert {(request.headers["x-key"], request.cookie("shop")) for request in own.requests} == {("k", "7")}
    assert {request.path for request in other.requests} == {"/port", "/frame", "/landed"}
    assert not any("x-key" in request.headers for request in other.requests)
    assert not any(request.cookie("shop") for request in other.requests if request.path != "/port")


@pytest.mark.parametrize(
    ("url", "sent"),
    [
        ("https://api.shop.example.org/x", True),
        ("http://shop.example.org/", False),
        ("https://shop.example.org:8443/", False),
        ("https://example.org.example.net/", False),
    ],
)
def test_who_gets_the_headers(url, sent):
    assert bool(Connection(["https://shop.example.org/a"], headers={"a": "b"}).headers_for(url)) == sent


def test_everything_goes_through_the_proxy(serve, run_async):
    def relay(request):
        if request.headers.get("proxy-authorization") == f"Basic {b64encode(b'me:p@ss').decode()}":
            return "By proxy"
        return 407, "", {"Proxy-Authenticate": "Basic realm=x"}

    site, proxy = serve(lambda _: "Direct"), serve(relay)
    assert run_async(text_of(site.origin, proxy=proxy.origin.replace("//", "//me:p%40ss@"))) == "By proxy"
    assert (proxy.requests[0].address, site.requests) == (f"{site.origin}/robots.txt", [])
    with pytest.raises(Blocked, match="proxy"):
        run_async(text_of(site.origin, proxy=proxy.origin))


def test_a_remote_browser_is_shared_with_its_other_users(serve, run_async):
    from playwright.async_api import async_playwright

    site = serve(lambda _: "Hello")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    target = target_from({"url": site.origin, "examples": {"a": "b"}, "browser": f"http://127.0.0.1:{port}"})

    async def both():
        async with async_playwright() as driver:
            remote = await driver.chromium.launch(**launch_options() | {"args": [f"--remote-debugging-port={port}"]})
            theirs = await remote.new_page()
            async with Browser() as browser, Fetcher(target, browser).open(PageRequest(site.origin)) as tab:
                await asyncio.gather(tab.settle(lambda _: True), theirs.goto(site.origin))
                pages = (await (await remote.new_browser_cdp_session()).send("Target.getTargets"))["targetInfos"]
            return sum(page["url"].startswith(site.origin) for page in pages), await theirs.inner_text("body")

    assert run_async(both()) == (2, "Hello")
    closed = serve(lambda _: (404, "", {}))
    with pytest.raises(Transient, match="remote browser") as raised:
        run_async(text_of(site.origin, browser=closed.origin.replace("http", "ws") + "/?token=hidden-token"))
    assert "hidden-token" not in raised.value.message


NEST = (
    "<body><script>for (let i = 0, at = document.body; i < 1100; i++) at = at.appendChild(document.createElement('b'))"
)


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (lambda: (200, itertools.repeat(b"<!--" + b"x" * 50_000 + b"-->"), {}), "larger than the limit"),
        (lambda: (200, [gzip.compress(b" " * (8 << 20))], {"Content-Encoding": "gzip"}), "larger than the limit"),
        (lambda: NEST + "</script>", "levels of nesting"),
        (lambda: "Frames" + "<iframe></iframe>" * 3, "3 frames"),
        (lambda: (302, "", {"Location": "/again"}), "REDIRECTS"),
    ],
    ids=["endless", "compressed", "deep", "frames", "redirects"],
)
def test_a_page_past_a_limit_is_refused(serve, run_async, monkeypatch, reply, said):
    monkeypatch.setattr(recorder, "MAX_REPLY_BYTES", 2 << 20)
    monkeypatch.setattr(capture, "MAX_FRAMES", 2)
    with pytest.raises(Gone, match=said):
        run_async(text_of(serve(lambda _: reply()).origin, politeness={"robots": False}))


def test_the_storage_of_an_origin_that_the_tab_has_left_is_carried_over(serve, run_async):
    page = "<body><script>document.write(localStorage.token ?? 'none'); localStorage.token = 'kept'</script>"
    first, second = serve(lambda _: page), serve(lambda _: "Elsewhere")

    async def carried():
        async with Browser() as browser:
            async with browser.tab() as tab:
                for origin in (first.origin, second.origin):
                    await tab.open(origin)
                    await tab.settle(lambda _: True)
                state = await tab.storage()
            async with browser.tab(state=state) as tab:
                await tab.open(first.origin)
                return (await tab.settle(lambda seen: seen.page.root.text or None)).value

    assert run_async(carried()) == "kept"
