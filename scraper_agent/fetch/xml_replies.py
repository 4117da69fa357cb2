"""Recognising and reading a reply that is XML. The browser and plain HTTP both use this, so they get the same tree."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress

from w3lib.encoding import http_content_type_encoding, read_bom, resolve_encoding

from scraper_agent.fetch.errors import Gone, Transient
from scraper_agent.fetch.limits import MAX_DEPTH, MAX_ELEMENTS
from scraper_agent.page.markup import TooLarge
from scraper_agent.page.tree import Tree

XML_TYPE = re.compile(r"\s*(?:text|application)/(?!xhtml\+)(?:[^;\s]+\+)?xml\s*(?:;|$)", re.I)
ROOT_NAME = re.compile(r"(?:\s|<\?.*?\?>|<!--.*?-->|<!doctype(?:[^>\[]|\[.*?\])*+>)*+<([^\s/>!?]+)", re.I | re.S)
DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*?\sencoding\s*=\s*["']([\w.:-]+)""")
FEED_ROOTS = ("rss", "feed", "rdf:rdf")
SNIFFED_BYTES = 8192
UNMARKED_UTF_16 = {b"<\0": "utf-16-le", b"\0<": "utf-16-be"}


def has_document(status: int, headers: Mapping[str, str]) -> bool:
    """Whether a reply brings what was asked for, to be shown rather than saved."""
    is_attachment = headers.get("content-disposition", "").lower().startswith("attachment")
    return 200 <= status < 300 and status not in (204, 205) and not is_attachment


def is_xml(content_type: str, body: bytes) -> bool:
    """Whether the body has an XML media type and is not XHTML, or is a feed that was sent as HTML or plain text."""
    encoding, start = _marked_encoding(body[:SNIFFED_BYTES])
    root = root_name(start.decode(encoding or "latin-1", "replace"))
    return root != "html" if XML_TYPE.match(content_type) else root in FEED_ROOTS and "json" not in content_type


def root_name(text: str) -> str:
    """The name of the element with which a document starts, in lower case. Empty if it starts otherwise."""
    return found[1].lower() if (found := ROOT_NAME.match(text[:SNIFFED_BYTES])) else ""


def read_xml(url: str, content_type: str, body: bytes) -> Tree:
    """The document's tree. Raises FetchError unless all of it can be read."""
    from scraper_agent.page.xml import BadXml, TruncatedXml, parse_xml

    try:
        page = parse_xml(_decode(url, content_type, body), url, most_nodes=MAX_ELEMENTS, most_levels=MAX_DEPTH)
    except TooLarge as error:
        raise Gone("too_large", str(error)) from None
    except BadXml as error:
        raise Transient("network" if isinstance(error, TruncatedXml) else "server_error", f"{url} {error}") from None
    page.root.url = url
    return page


def _marked_encoding(body: bytes) -> tuple[str | None, bytes]:
    """The encoding that the first bytes show, if any, and the body without its byte order mark."""
    encoding, mark = read_bom(body)
    return encoding or UNMARKED_UTF_16.get(body[:2]), body[len(mark or b"") :]


def _decode(url: str, content_type: str, body: bytes) -> str:
    marked, body = _marked_encoding(body)
    declared = DECLARED_ENCODING.match(body[:SNIFFED_BYTES])
    stated = [http_content_type_encoding(content_type), declared and resolve_encoding(declared[1].decode())]
    # Where the header and the declaration disagree, UTF-8 goes first: other encodings are hardly ever valid as UTF-8.
    encodings = [marked] if marked else sorted(filter(None, stated), key=lambda name: name != "utf-8") or ["utf-8"]
    for encoding in encodings:
        with suppress(UnicodeError, LookupError):
            return body.decode(encoding)
    raise Transient("server_error", f"{url} is cut off or names the wrong encoding: it is not valid {encodings[0]}")
