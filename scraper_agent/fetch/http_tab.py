"""A page fetched with no browser. The same permissions and limits apply, but nothing on it can be clicked."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NoReturn

from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding, read_bom

from scraper_agent.fetch.access import Access
from scraper_agent.fetch.conditional import NotModified
from scraper_agent.fetch.connection import Connection, Cookie, StorageState
from scraper_agent.fetch.cookies import CookieJar
from scraper_agent.fetch.errors import ActionFailed, CutOff, FetchError, Gone
from scraper_agent.fetch.http import Reply
from scraper_agent.fetch.json_replies import is_json, text_page
from scraper_agent.fetch.limits import MAX_DEPTH, MAX_ELEMENTS, MAX_REDIRECTS, MAX_REPLY_BYTES, TIMEOUT, reply_too_large
from scraper_agent.fetch.tab import Probe, Settled
from scraper_agent.fetch.triage import triage
from scraper_agent.fetch.truncation import UNCLOSED, looks_cut
from scraper_agent.fetch.xml_replies import has_document, is_xml, read_xml
from scraper_agent.page.markup import TooLarge, parse_html
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.telemetry import JsonReply, Telemetry, public_headers
from scraper_agent.page.urls import query_encoding

ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
DISPLAYED_TYPES = re.compile(r"text/(?!csv|calendar)|application/(?:.*\+)?(?:json|xml)|$")
"""The media types that a browser shows. It downloads the others."""


class HttpTab:
    """A `Tab` that uses plain HTTP."""

    stopped: FetchError | None = None

    def __init__(
        self, access: Access, state: StorageState | None = None, conditions: Mapping[str, str] | None = None
    ) -> None:
        """With `conditions`, `open` raises NotModified if the server says that the page is as it was."""
        self._conditions = conditions
        self._access, self._jar = access, CookieJar(access.connection.cookies_with(state))
        self._snapshot: Snapshot | None = None
        self.check_signed_in: Callable[[Snapshot], None] | None = None

    async def open(self, url: str) -> None:
        access = self._access
        async with access.turn(url):
            reply = await access.http.follow(
                url,
                access.admit,
                self._jar,
                limit=MAX_REPLY_BYTES,
                timeout=TIMEOUT,
                most_redirects=MAX_REDIRECTS,
                accept=ACCEPT,
                basic_auth=True,
                conditions=self._conditions,
            )
        if self._conditions and reply.status == 304 and not reply.redirects:
            raise NotModified(f"{reply.url} has not changed")
        self._snapshot = snapshot = _snapshot(reply, access.connection)
        if error := triage(snapshot, has_data=True):
            raise error

    async def settle(self, probe: Probe, timeout: float = 15.0) -> Settled:
        snapshot = await self.snapshot()
        if self.check_signed_in is not None:
            self.check_signed_in(snapshot)
        return Settled(snapshot, probe(snapshot), stable=True)

    async def snapshot(self) -> Snapshot:
        assert self._snapshot is not None
        return self._snapshot

    async def screenshot(self, redact: Sequence[str] = (), secrets: Sequence[str] = ()) -> None:
        return None

    async def scroll(self, node: Node | None = None, screens: float | None = None) -> bool:
        return False

    async def scroll_to(self, node: Node) -> None:
        """Does nothing, since the whole page is already there."""

    async def click(self, node: Node, *_: object, **__: object) -> NoReturn:
        raise ActionFailed(f"acting on {node!r} needs a browser, and the target says `fetch: http`")

    fill = select = enter = click

    async def cookies(self) -> list[Cookie]:
        return self._jar.cookies()

    async def storage(self) -> StorageState:
        return {"cookies": self._jar.cookies()}


def _snapshot(reply: Reply, connection: Connection) -> Snapshot:
    viewport = connection.viewport
    if len(reply.body) > MAX_REPLY_BYTES:
        raise reply_too_large(reply.url, MAX_REPLY_BYTES)
    content_type = reply.headers.get("content-type", "")
    media = content_type.partition(";")[0].strip().lower()
    is_attachment = reply.headers.get("content-disposition", "").lower().startswith("attachment")
    if reply.status < 400 and (is_attachment or not DISPLAYED_TYPES.match(media)):
        raise Gone("download", f"{reply.url} is a download, not a page")
    telemetry = Telemetry(reply.status, public_headers(reply.headers), list(reply.redirects))
    if has_document(reply.status, reply.headers) and is_xml(content_type, reply.body):
        page = read_xml(reply.url, content_type, reply.body)
        return Snapshot(reply.url, page, telemetry, styled=False, viewport=viewport)
    declared = content_type + "; charset=utf-8" * media.endswith("json")
    encoding, text = html_to_unicode(declared, reply.body, url=reply.url)
    may_be_cut = has_document(reply.status, reply.headers) and not (reply.is_whole or connection.allows_unclosed)
    if may_be_cut and (not text.strip() or looks_cut(text, media or "text/html")):
        raise CutOff(reply.url, UNCLOSED)
    if has_json := is_json(text):
        with suppress(UnicodeError):
            text = reply.body.decode("utf-8-sig")
        telemetry.json_replies.append(JsonReply(reply.url, text))
    if has_json or media.endswith("json") or media == "text/plain":
        page = text_page(reply.url, text)
    else:
        try:
            page = parse_html(text, most_nodes=MAX_ELEMENTS, most_levels=MAX_DEPTH)
        except TooLarge as error:
            raise Gone("too_large", str(error)) from None
        page.root.url, page.root.encoding = reply.url, query_encoding(encoding)
    guessed = not (has_json or reply.body.isascii() or _declares_charset(content_type, reply.body))
    return Snapshot(reply.url, page, telemetry, styled=False, viewport=viewport, guessed_charset=guessed)


def _declares_charset(content_type: str, body: bytes) -> bool:
    return bool(http_content_type_encoding(content_type) or read_bom(body)[0] or html_body_declared_encoding(body))
