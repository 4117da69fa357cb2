"""Recognising a reply that is JSON, whatever its media type. The browser and plain HTTP both use this."""

from __future__ import annotations

import json
import re
from contextlib import suppress

from scraper_agent.page.node import Node
from scraper_agent.page.tree import Tree

_START = re.compile(r"\s*[\[{]")
_WINDOWS_BYTES = {ord(bytes([byte]).decode("cp1252", "ignore") or chr(byte)): byte for byte in range(0x80, 0xA0)}


def starts_like_json(text: str) -> bool:
    return _START.match(text) is not None


def is_json(text: str) -> bool:
    """Whether it is a JSON object or array."""
    with suppress(ValueError, RecursionError):
        return starts_like_json(text) and json.loads(text) is not None
    return False


def redecoded(text: str) -> str:
    """UTF-8 that was decoded as Windows-1252, put right. JSON is UTF-8, whatever its server says or omits."""
    with suppress(UnicodeError):
        return text if text.isascii() else text.translate(_WINDOWS_BYTES).encode("latin-1").decode("utf-8-sig")
    return text


def text_page(url: str, text: str) -> Tree:
    """The page that a browser makes of plain text."""
    body = Node("body", content=[Node("pre", content=[text], block=True)], block=True)
    return Tree(Node("html", content=[body], url=url))
