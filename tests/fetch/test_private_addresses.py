"""A public site cannot reach a private address by a WebSocket, or by a name that resolves differently the next time.

Every server here is on loopback: 127.0.0.2 plays the public internet, and 127.0.0.1 the private network.
"""

import sys
from contextlib import aclosing

import pytest

from scraper_agent.fetch import permissions
from scraper_agent.fetch.access import Access
from scraper_agent.fetch.connection import Connection
from scraper_agent.fetch.errors import Blocked
from scraper_agent.fetch.http_tab import HttpTab
from tests.raw_server import RawServer, raw_reply

PUBLIC, PRIVATE = "127.0.0.2", "127.0.0.1"
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux answers on all of 127.0.0.0/8")
WAIT_FOR_SOCKETS = """<!doctype html><body><script>
const closed = url => new Promise(done => new WebSocket(url).onclose = done);
Promise.all(%r.map(closed)).then(() => document.body.append("Done"))</script>"""


@pytest.fixture
def public(raw, monkeypatch):
    """A server on the same port as `raw`, the private one."""
    is_private = permissions.is_private_address
    monkeypatch.setattr(permissions, "is_private_address", lambda text: text != PUBLIC and is_private(text))
    with RawServer(PUBLIC, raw.port) as server:
        yield server


def access_to(url, answers, allow_hosts=(), proxy=None):
    """`answers` has each name's addresses in turn. The last is given for ever."""

    async def resolver(host):
        waiting = answers.get(host, [])
        return [waiting.pop(0)] if len(waiting) > 1 else waiting

    rules = permissions.Permissions([url], allow_hosts, resolver=resolver)
    return aclosing(Access(rules, robots=False, delay=0, connection=Connection([url], proxy)))


async def text_of(tab, url):
    await tab.open(url)
    return (await tab.settle(lambda seen: seen.page.root.text or None)).value


@pytest.mark.parametrize("is_allowed", [False, True])
async def test_a_web_socket(chromium, raw, public, is_allowed):
    url = f"http://shop.test:{raw.port}/"
    sockets = [f"ws://{host}:{raw.port}/{host}" for host in ("shop.test", PRIVATE, "inside.test")]
    public.replies["/"] = raw_reply(WAIT_FOR_SOCKETS % sockets)
    answers = {"shop.test": [PUBLIC], "inside.test": [PRIVATE]}
    async with access_to(url, answers, [PRIVATE] * is_allowed) as access, chromium.tab(access) as tab:
        assert await text_of(tab, url) == "Done"
    assert "/shop.test" in public.paths and raw.paths == [f"/{PRIVATE}"] * is_allowed


async def test_a_web_socket_through_a_proxy(chromium, raw, public):
    url = "http://shop.test/"
    public.replies[url] = raw_reply(WAIT_FOR_SOCKETS % ["ws://shop.test/", f"ws://{PRIVATE}:{raw.port}/"])
    async with access_to(url, {"shop.test": [PUBLIC]}, proxy=public.origin) as access, chromium.tab(access) as tab:
        assert await text_of(tab, url) == "Done"
    assert "shop.test:80" in public.paths and not any(PRIVATE in path for path in public.paths) and not raw.requests


async def test_a_name_in_the_page_that_turns_private(chromium, raw, public):
    url, away = f"http://shop.test:{raw.port}/", f"http://cdn.test:{raw.port}/"
    gone = f"http://closed.test:{raw.port}/"
    public.replies["/"] = raw_reply(f"<!doctype html><script src={away}></script><script src={gone}></script>Desks")
    async with (
        access_to(url, {"shop.test": [PUBLIC], "cdn.test": [PUBLIC, PRIVATE]}) as access,
        chromium.tab(access) as tab,
    ):
        assert await text_of(tab, url) == "Desks"
        errors = {one.url: one.error for one in (await tab.snapshot()).telemetry.failed_requests}
    assert not raw.requests and "private address" in errors[away] and "NAME_NOT_RESOLVED" in errors[gone]


@pytest.mark.parametrize("fetch", ["http", "browser"])
async def test_the_site_s_own_name_turns_private(chromium, raw, public, fetch):
    url = f"http://shop.test:{raw.port}/"
    async with access_to(url, {"shop.test": [PUBLIC, PRIVATE]}) as access, chromium.tab(access) as tab:
        with pytest.raises(Blocked, match="private address"):
            await (tab if fetch == "browser" else HttpTab(access)).open(url)
    assert not raw.requests
