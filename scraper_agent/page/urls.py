"""Resolving a link as a browser does, by the WHATWG URL Standard."""

from __future__ import annotations

import re
from urllib.parse import quote

from upa_url import URL
from w3lib.encoding import resolve_encoding

from scraper_agent.page.node import Node

_QUERY = re.compile(r"([^?#]*\?)([^#]*)(.*)", re.S)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")


def absolute_url(link: str, base: str | None = None) -> str | None:
    """The address that the link leads to, or None if it is not valid."""
    try:
        link.encode()  # JSON can spell half a surrogate pair
    except UnicodeError:
        return None
    url = URL.parse(link, base) if base else URL.parse(link)
    if url is None:
        return None
    if "|" in url.pathname and url.protocol in ("http:", "https:"):
        url.pathname = url.pathname.replace("|", "%7C")  # Chromium departs from the standard here
    return str(url.href)


def with_encoded_query(link: str, encoding: str | None) -> str:
    """The link with its query percent-encoded in its document's encoding. None stands for UTF-8.

    Only a web address is sent so. A character that the encoding lacks goes as `&#NUMBER;`.
    """
    if encoding is None or link.isascii() or not (parts := _QUERY.fullmatch(link)):
        return link
    if re.match(r"\s*(?!https?:)[a-z][a-z0-9+.-]*:", link, re.I):
        return link

    def encoded(run: re.Match[str]) -> str:
        return quote(run[0].encode(encoding, "xmlcharrefreplace"), safe="")

    return parts[1] + _NOT_ASCII.sub(encoded, parts[2]) + parts[3]


def query_encoding(label: str) -> str | None:
    """The codec for the queries in a document with this encoding, or None if it is UTF-8."""
    codec = resolve_encoding(label)
    return None if codec is None or codec.startswith("utf") else codec


def link_in(node: Node, link: str) -> str:
    """A link that was read on this node, with its query encoded as the node's document would send it."""
    document = None if link.isascii() else node.closest("html")
    return with_encoded_query(link, document.encoding if document else None)
