"""A page as plain HTTP brought it, and the snapshot that it makes. Pure."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding, read_bom

from scraper_agent.errors import ScraperError
from scraper_agent.fetch.errors import CutOff, Gone
from scraper_agent.fetch.json_replies import is_json, text_page
from scraper_agent.fetch.limits import MAX_DEPTH, MAX_ELEMENTS, MAX_REPLY_BYTES, reply_too_large
from scraper_agent.fetch.triage import triage
from scraper_agent.fetch.truncation import UNCLOSED, looks_cut
from scraper_agent.fetch.xml_replies import has_document, is_xml, read_xml
from scraper_agent.page.excerpt import Focus
from scraper_agent.page.markup import TooLarge, parse_html
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.telemetry import JsonReply, Redirect, Telemetry, public_headers
from scraper_agent.page.urls import query_encoding

DISPLAYED_TYPES = re.compile(r"text/(?!csv|calendar)|application/(?:.*\+)?(?:json|xml)|$")
"""The media types that a browser shows. It downloads the others."""


class NoData(ScraperError):
    """A request for a page's data cannot be made, or got no usable reply. The browser may do better."""


@dataclass(frozen=True)
class Reply:
    """An HTTP response."""

    url: str
    status: int
    headers: Mapping[str, str]
    """Names are in lower case."""
    body: bytes
    """Decompressed. It is longer than the limit if the rest was left unread."""
    is_whole: bool
    """Whether the reply itself shows that all of its body came. Otherwise only its content can."""
    location: str | None
    """Where a redirect leads."""
    redirects: tuple[Redirect, ...] = ()
    """The hops that `Http.follow` took to get here."""


@dataclass(frozen=True)
class Download:
    """The reply for a page, with those for its data."""

    reply: Reply
    viewport: tuple[int, int]
    allows_unclosed: bool
    data: tuple[JsonReply, ...] = ()

    def snapshot(self, focus: Focus | None = None) -> Snapshot:
        """With a `focus`, it may be an excerpt. Raises FetchError if the reply is no usable page."""
        snapshot = _snapshot(self, focus)
        if error := triage(snapshot, has_data=True):
            raise error
        return snapshot


def _snapshot(download: Download, focus: Focus | None) -> Snapshot:
    reply, viewport = download.reply, download.viewport
    if len(reply.body) > MAX_REPLY_BYTES:
        raise reply_too_large(reply.url, MAX_REPLY_BYTES)
    content_type = reply.headers.get("content-type", "")
    media = content_type.partition(";")[0].strip().lower()
    is_attachment = reply.headers.get("content-disposition", "").lower().startswith("attachment")
    if reply.status < 400 and (is_attachment or not DISPLAYED_TYPES.match(media)):
        raise Gone("download", f"{reply.url} is a download, not a page")
    telemetry = Telemetry(
        reply.status, public_headers(reply.headers), list(reply.redirects), json_replies=list(download.data)
    )
    if has_document(reply.status, reply.headers) and is_xml(content_type, reply.body):
        page = read_xml(reply.url, content_type, reply.body)
        return Snapshot(reply.url, page, telemetry, styled=False, viewport=viewport)
    declared = content_type + "; charset=utf-8" * media.endswith("json")
    encoding, text = html_to_unicode(declared, reply.body, url=reply.url)
    may_be_cut = has_document(reply.status, reply.headers) and not (reply.is_whole or download.allows_unclosed)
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
            page = parse_html(text, most_nodes=MAX_ELEMENTS, most_levels=MAX_DEPTH, focus=focus)
        except TooLarge as error:
            raise Gone("too_large", str(error)) from None
        page.root.url, page.root.encoding = reply.url, query_encoding(encoding)
    guessed = not (has_json or reply.body.isascii() or _declares_charset(content_type, reply.body))
    return Snapshot(reply.url, page, telemetry, styled=False, viewport=viewport, guessed_charset=guessed)


def _declares_charset(content_type: str, body: bytes) -> bool:
    return bool(http_content_type_encoding(content_type) or read_bom(body)[0] or html_body_declared_encoding(body))
