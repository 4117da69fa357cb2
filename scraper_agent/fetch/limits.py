"""How large and how slow a page may be, in the browser and over plain HTTP alike."""

from __future__ import annotations

from scraper_agent.fetch.errors import Gone

MAX_ELEMENTS = 500_000
MAX_DEPTH = 1_000
MAX_FRAMES = 500
MAX_REDIRECTS = 20
"""The same as Chromium's limit."""
MAX_REPLY_BYTES = 64 << 20
"""For one document, script or data reply, once decompressed."""
TIMEOUT = 30.0
"""Seconds for each single thing that a tab does, such as a load or a click."""


def reply_too_large(url: str, limit: int) -> Gone:
    return Gone("too_large", f"{url[:200]} is larger than the limit of {limit >> 20} MiB")
