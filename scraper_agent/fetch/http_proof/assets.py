"""The linked style sheets and scripts of pages that came by plain HTTP. Each is fetched once in a run."""

from __future__ import annotations

import asyncio
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from scraper_agent.fetch.access import Access
from scraper_agent.fetch.errors import FetchError
from scraper_agent.fetch.http_proof.code import Script, StyleSheet, digest
from scraper_agent.fetch.http_proof.fingerprints import Fingerprints
from scraper_agent.fetch.traffic import is_background
from scraper_agent.fetch.urls import host_of

MAX_ASSETS = 200
MAX_VARIANTS = 8
"""For one run, and for one address with different queries. Further ones are known only by their address."""
MAX_BYTES = 8 << 20


class _Asset(NamedTuple):
    url: str
    code: Script | StyleSheet | None
    """None if it could not be read, and so could do anything."""


class AssetLoader:
    """Fetches style sheets and scripts, and keeps what they name for the run."""

    def __init__(self, access: Access) -> None:
        self._access, self._fetching = access, asyncio.Lock()
        self._fetched: dict[str, _Asset] = {}
        self._variants: Counter[str] = Counter()

    async def complete(self, fingerprints: Fingerprints, page_url: str, hosts: Collection[str]) -> None:
        """Adds the linked code to a page's fingerprints. Besides the page's own host, only `hosts` are asked."""
        hosts, sheets = {host_of(page_url), *hosts}, list(fingerprints.sheets)
        assets = await self._load(sheets, hosts, StyleSheet)
        for asset in assets:  # the list grows as it is read
            if isinstance(asset.code, StyleSheet):
                fingerprints.add_sheet(asset.code)
                sheets += (imported := [link for link in asset.code.imports(asset.url) if link not in sheets])
                assets += await self._load(imported, hosts, StyleSheet)
        for asset in (scripts := await self._scripts(fingerprints.scripts, page_url, hosts)):
            if isinstance(asset.code, Script):
                fingerprints.add_script(asset.code, is_inline=False)
        unread = (asset.url for asset in (*assets, *scripts) if asset.code is None)
        fingerprints.known.update(digest(url.partition("?")[0]) for url in unread)
        fingerprints.add_what_scripts_see(page_url)

    async def scripts(self, urls: Sequence[str], page_url: str) -> list[Script]:
        """Those of these scripts that can be read."""
        assets = await self._scripts(urls, page_url, set(map(host_of, urls)))
        return [asset.code for asset in assets if isinstance(asset.code, Script)]

    async def _scripts(self, urls: Sequence[str], page_url: str, hosts: Collection[str]) -> list[_Asset]:
        """Analytics and adverts change all the time, and display no data."""
        return await self._load([url for url in urls if not is_background(url, "GET", page_url)], hosts, Script)

    async def _load(self, urls: list[str], hosts: Collection[str], kind: type[Script | StyleSheet]) -> list[_Asset]:
        if any(url not in self._fetched and host_of(url) in hosts for url in urls):
            async with self._fetching:
                new = [url for url in dict.fromkeys(urls) if host_of(url) in hosts and self._admits(url)]
                for start in range(0, len(new), self._access.concurrency):
                    batch = new[start : start + self._access.concurrency]
                    fetched = await asyncio.gather(*(self._fetch(url, kind) for url in batch))
                    self._fetched.update(zip(batch, fetched, strict=True))
        unasked = {url: url if host_of(url) in hosts else host_of(url) for url in urls if url not in self._fetched}
        return [_Asset(unasked[url], None) if url in unasked else self._fetched[url] for url in urls]

    def _admits(self, url: str) -> bool:
        bare = url.partition("?")[0]
        if url in self._fetched or self._variants[bare] >= MAX_VARIANTS or self._variants.total() >= MAX_ASSETS:
            return False
        self._variants[bare] += 1
        return True

    async def _fetch(self, url: str, kind: type[Script | StyleSheet]) -> _Asset:
        """One that is missing, or a style sheet of another media type, has no text: the browser does without it too."""
        permit = self._access.permissions.require
        with suppress(FetchError):
            await permit(url)
            reply = await self._access.http.follow(url, permit, limit=MAX_BYTES, basic_auth=True)
            is_css = reply.headers.get("content-type", "text/css").lower().startswith("text/css")
            if reply.status in (404, 410) or (kind is StyleSheet and reply.status < 300 and not is_css):
                return _Asset(url, kind(""))
            if reply.status < 300 and len(reply.body) <= MAX_BYTES:
                return _Asset(reply.url, kind(reply.body.decode(errors="replace")))
        return _Asset(url, None)
