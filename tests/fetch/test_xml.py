"""XML in the browser and over plain HTTP."""

import gzip
from contextlib import aclosing

import pytest

from scraper_agent.fetch.chromium import xml_viewer
from scraper_agent.fetch.errors import Gone, Transient
from scraper_agent.fetch.http_tab import HttpTab
from tests.feeds.documents import NOTICES, rss

TITLES = [notice["title"] for notice in NOTICES]


def publish(site, body, content_type="text/xml", cut=False, **headers):
    site.replies["/feed"] = [(body, 200, 0, {"Content-Type": content_type, **headers}, cut)]
    return f"{site.url}/feed"


async def read(tab, url):
    await tab.open(url)
    return (await tab.settle(lambda _: True)).snapshot


def outline(snapshot):
    return [(node.tag, node.attrs, node.depth, node.own_text, node.hidden, node.block) for node in snapshot.page.nodes]


async def test_both_paths_give_one_tree_whatever_the_media_type(site, tab, access):
    body = f"<?xml version='1.0' encoding='ISO-8859-15'?>{rss()}".encode("iso-8859-15")
    types = [
        "application/rss+xml",
        "application/rdf+xml",
        "application/x-shop+xml",
        "text/xml",
        "text/html",
        "text/plain",
    ]
    async with aclosing(access):
        for number, content_type in enumerate(types):
            url = publish(site, gzip.compress(body), content_type, **{"Content-Encoding": "gzip"}) + f"?{number}#top"
            shown, fetched = await read(tab, url), await read(HttpTab(access), url)
            assert [node.text for node in shown.page.select("item > title")] == TITLES, content_type
            assert outline(shown) == outline(fetched)
            assert shown.telemetry.headers["content-type"] == content_type


async def test_a_feed_causes_no_other_request(site, tab, access):
    head = f"<?xml-stylesheet type='text/xsl' href='/look.xsl'?><!DOCTYPE rss SYSTEM '{site.url}/rss.dtd'>"
    url = publish(site, (head + rss().replace("<p>", "<img src='/pixel.png'><p>")).encode())
    async with aclosing(access):
        for reader in (tab, HttpTab(access)):
            assert [node.text for node in (await read(reader, url)).page.select("item > title")] == TITLES
        publish(site, f"<!DOCTYPE a [<!ENTITY b SYSTEM '{site.url}/entity'>]><a>&b;</a>".encode())
        for reader in (tab, HttpTab(access)):
            with pytest.raises(Transient, match="entities are never expanded"):
                await read(reader, url)
    assert {path for _, path in site.requests} - {"/favicon.ico", "/robots.txt"} == {"/feed"}


async def test_a_connection_that_ends_early_is_transient(site, tab):
    with pytest.raises(Transient, match="is cut off"):
        await read(tab, publish(site, rss().encode()[:900], cut=True))


async def test_the_limit_on_size_applies(site, tab, monkeypatch):
    monkeypatch.setattr(xml_viewer, "MAX_REPLY_BYTES", 1000)
    with pytest.raises(Gone, match="larger than the limit"):
        await read(tab, publish(site, rss().encode()))


async def test_xhtml_with_an_xml_media_type_still_runs_its_scripts(site, tab):
    await read(tab, publish(site, rss().encode()))
    body = "<body><p id='p'/><script>document.getElementById('p').textContent = 'prêt'</script></body>"
    url = publish(site, f"<html xmlns='http://www.w3.org/1999/xhtml'>{body}</html>".encode())
    assert (await read(tab, url)).page.root.text == "prêt"


async def test_a_link_leads_to_a_feed_through_a_redirect(site, tab, show):
    site.serve("/old", status=301, headers={"Location": publish(site, rss().encode(), "application/atom+xml")})
    await tab.click((await show("<a href=/old>Feed</a>")).page.select("a")[0], "load")
    settled = await tab.settle(lambda snapshot: len(snapshot.page.select("item")) or None)
    assert (settled.snapshot.url, len(settled.snapshot.page.select("item"))) == (f"{site.url}/feed", len(NOTICES))


async def test_a_feed_has_no_screenshot_if_part_of_it_is_redacted(site, tab):
    await read(tab, publish(site, rss().encode()))
    assert (await tab.screenshot(["nothing"])).startswith(b"\x89PNG")
    assert await tab.screenshot([r"dc\:creator"]) is None
