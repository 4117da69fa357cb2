import json
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

import pytest

from fixtures_sites import Reply
from fixtures_sites.catalogue import Catalogue, item

full = pytest.mark.full


@dataclass
class Feed(Catalogue):
    """Answers JSON, paged as `pager` says."""

    renamed: bool = False

    def answer(self, address, headers):
        parts = urlsplit(address)
        return self.feed(dict(parse_qsl(parts.query))) if parts.path == "/list" else None

    def feed(self, query):
        start = {
            "cursor": int(query.get("pageToken", "c0")[1:]),
            "page": (int(query.get("page", 1)) - 1) * self.size,
            "page from 0": int(query.get("page", 0)) * self.size,
        }.get(self.pager, int(query.get("offset", 0)))
        end = start + self.size
        more, entries = end < len(self.numbers), [self.entry(number) for number in self.numbers[start:end]]
        body = {"data": {"products": entries}} if self.renamed else {"items": entries}
        body |= {
            "link": {"links": {"next": f"/list?offset={end}" if more else None}},
            "cursor": {"nextPageToken": f"c{end}"} if more else {},
            "offset": {"total": len(self.numbers)},
        }.get(self.pager, {})
        headers = {"Link": f'</list?offset={end}>; rel="next"'} if more and self.pager == "header" else {}
        return Reply(json.dumps(body), content_type="application/json", headers=headers)

    def entry(self, number):
        record = item(number)
        if self.renamed:
            return {"id": number, "title": record["name"], "offer": {"amount": record["price"]}, "url": record["link"]}
        return {"id": number, **record}


@full
@pytest.mark.parametrize("pager", ["link", "header", "offset", "page", "page from 0"])
def test_an_address_that_answers_json_is_paged(crawl, pager):
    job = crawl(Feed(pager))
    job.expect("learned")
    job.expect("ok")


def test_renamed_keys_new_nesting_and_a_new_cursor_are_healed(crawl):
    job = crawl(Feed("link"))
    job.expect("learned")
    job.shop.renamed, job.shop.pager = True, "cursor"
    job.expect("healed")
    job.expect("ok")
    assert job.asked("/list") == ["/list", "/list?pageToken=c5", "/list?pageToken=c10"]


class Embedded(Feed):
    def answer(self, address, headers):
        if (reply := super().answer(address, headers)) is None:
            return None
        onward = json.loads(reply.body)["links"]["next"]
        link = f'<a rel="next" href="{onward}">Onward</a>' if onward else ""
        return Reply(f'<h1>Furniture</h1><script id="state" type="application/json">{reply.body}</script>{link}')


class Fetched(Feed):
    def answer(self, address, headers):
        if address.startswith("/api"):
            return super().answer(address.replace("/api", "/list"), headers)
        script = """let token = "c0"; const more = document.querySelector("button");
            more.onclick = async () => {
              token = (await (await fetch(`/api?pageToken=${token}`)).json()).nextPageToken; more.hidden = !token; };
            more.onclick();"""
        page = f"<h1>Furniture</h1><canvas></canvas><button>Load more</button><script>{script}</script>"
        return Reply(page) if address == "/list" else None


@full
@pytest.mark.parametrize("shop", [lambda: Embedded("link"), lambda: Fetched("cursor")], ids=["embedded", "fetched"])
def test_json_that_a_page_embeds_or_fetches_is_paged_and_healed(crawl, shop):
    job = crawl(shop())
    job.expect("learned")
    job.shop.renamed = True
    job.expect("healed")
