"""The style sheets and scripts of a page that came by plain HTTP. Each is fetched once in a run."""

from __future__ import annotations

import asyncio
import re
from dataclasses import dataclass

from scraper_agent.fetch.access import Access
from scraper_agent.fetch.errors import Forbidden, Gone
from scraper_agent.fetch.http_proof.render_fingerprint import PageAssets
from scraper_agent.fetch.traffic import is_background
from scraper_agent.fetch.urls import host_of, resolved, same_site
from scraper_agent.page.markup import is_code
from scraper_agent.page.snapshot import Snapshot

MAX_ASSETS = 60
"""The limit for one run. A site that has more is cheaper to read in the browser."""
MAX_BYTES = 8 << 20
STYLE_SHEET_LINKS = "link[href][rel~=stylesheet i], link[href][as=style]"
IMPORT = re.compile(r"""@import\s*(?:url\(\s*)?["']?([^"')\s;]+)""", re.I)


@dataclass(frozen=True)
class _Asset:
    url: str
    text: str


class AssetLoader:
    """Fetches pages' style sheets and scripts by plain HTTP, and caches them for the run."""

    def __init__(self, access: Access) -> None:
        self._access = access
        self._fetched: dict[str, _Asset] = {}
        self._fetching = asyncio.Lock()

    async def load(self, snapshot: Snapshot) -> PageAssets:
        """The page's inline, linked and imported assets. Raises FetchError if one cannot be fetched."""
        if snapshot.page.root.xml:
            return PageAssets((), (), frozenset())
        styles, scripts = snapshot.page.styles, _inline_scripts(snapshot)
        sheets = [*_links(snapshot, "link"), *(link for style in styles for link in _imports(snapshot.url, style))]
        sources = [url for url in _links(snapshot, "script") if not is_third_party_tracker(url, snapshot.url)]
        await self._fetch_all([*sheets, *sources])
        for sheet in sheets:  # the list grows as it is read
            asset = self._fetched[sheet]
            if imported := [link for link in _imports(asset.url, asset.text) if link not in sheets]:
                await self._fetch_all(imported)
                sheets += imported
        return PageAssets(
            (*styles, *(self._fetched[url].text for url in sheets)),
            (*scripts, *(self._fetched[url].text for url in sources)),
            frozenset([*sheets, *sources]),
        )

    async def _fetch_all(self, urls: list[str]) -> None:
        if all(url in self._fetched for url in urls):
            return
        async with self._fetching:
            new = [url for url in dict.fromkeys(urls) if url not in self._fetched]
            if len(new) + len(self._fetched) > MAX_ASSETS:
                raise Gone("too_large", f"the pages have over {MAX_ASSETS} style sheets and scripts")
            for start in range(0, len(new), self._access.concurrency):
                batch = new[start : start + self._access.concurrency]
                outcomes = await asyncio.gather(*map(self._fetch, batch), return_exceptions=True)
                for url, asset in zip(batch, outcomes, strict=True):
                    if isinstance(asset, BaseException):
                        raise asset
                    self._fetched[url] = asset

    async def _fetch(self, url: str) -> _Asset:
        """A missing or forbidden asset is returned with no text, since the browser does without it too."""
        permit = self._access.permissions.require
        try:
            await permit(url)
            reply = await self._access.http.follow(url, permit, limit=MAX_BYTES, basic_auth=True)
        except Forbidden:
            return _Asset(url, "")
        if reply.status in (404, 410):
            return _Asset(reply.url, "")
        if reply.status >= 300 or len(reply.body) > MAX_BYTES:
            raise Gone("http_error", f"{reply.url[:200]} could not be read")
        # A browser ignores an asset that has the wrong media type, so a new type must count as a change.
        text = f"/* {reply.headers.get('content-type')} */{reply.body.decode('latin-1')}"
        return _Asset(reply.url if reply.redirects else url, text)


def is_third_party_tracker(url: str, page_url: str) -> bool:
    """Whether the URL is another site's analytics or adverts, which change all the time and display no data."""
    return is_background(url, "GET", page_url) and not same_site(host_of(url), host_of(page_url))


def _inline_scripts(snapshot: Snapshot) -> list[str]:
    """The text of the inline scripts, including embedded JSON that code may read. Empty if the page runs no code.

    JSON-LD is left out, since it is written for search engines.
    """
    nodes = [node for node in snapshot.page.select("script") if "ld+json" not in node.attrs.get("type", "")]
    texts = (node.own_text + src * src.startswith("data:") for node in nodes for src in [node.attrs.get("src", "")])
    return list(texts) if any(map(is_code, nodes)) else []


def _links(snapshot: Snapshot, tag: str) -> list[str]:
    attribute, selector = ("src", "script[src]") if tag == "script" else ("href", STYLE_SHEET_LINKS)
    links = (resolved(snapshot.base_url(node), node.attrs[attribute]) for node in snapshot.page.select(selector))
    return list(filter(None, links))


def _imports(base: str, style: str) -> list[str]:
    return [url for link in IMPORT.findall(style) if (url := resolved(base, link))] if "@" in style else []
