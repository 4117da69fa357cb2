"""Conditional requests: asking a server to send a page only if it has changed. Pure."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from scraper_agent.errors import ScraperError
from scraper_agent.page.snapshot import Snapshot


class NotModified(ScraperError):
    """The server answered a conditional request with 304."""


def conditions_for(snapshot: Snapshot) -> dict[str, str]:
    """The request headers that ask whether this page has changed. Empty if the answer would not prove it.

    The data may come from other requests. After a redirect, the answer would be about another address.
    """
    telemetry, headers = snapshot.telemetry, snapshot.telemetry.headers
    has_other_requests = snapshot.styled or any(reply.url != snapshot.url for reply in telemetry.json_replies)
    if has_other_requests or telemetry.redirects or telemetry.status != 200 or "*" in headers.get("vary", ""):
        return {}
    if (tag := headers.get("etag", "")) and tag.isascii() and tag.isprintable():
        return {"if-none-match": tag}
    return {"if-modified-since": headers["last-modified"]} if _has_reliable_date(headers) else {}


def _has_reliable_date(headers: Mapping[str, str]) -> bool:
    """A page that changed in the second in which it was sent may have changed again. `no-store` marks a dynamic one."""
    with suppress(KeyError, ValueError, TypeError, OverflowError):
        is_earlier = parsedate_to_datetime(headers["last-modified"]) < parsedate_to_datetime(headers["date"])
        return is_earlier and headers["last-modified"].isascii() and "no-store" not in headers.get("cache-control", "")
    return False
