"""Noticing that a reply in the browser was cut off.

Chromium takes a closed connection for the end of a reply that has no length, and accepts an unfinished gzip stream.
"""

from __future__ import annotations

from playwright.async_api import BrowserContext

from scraper_agent.fetch.access import Access
from scraper_agent.fetch.cookies import CookieJar
from scraper_agent.fetch.errors import FetchError, Transient
from scraper_agent.fetch.limits import MAX_REPLY_BYTES
from scraper_agent.fetch.triage import status_error
from scraper_agent.fetch.truncation import looks_cut
from scraper_agent.fetch.urls import origin_of

CONFIRM_TIMEOUT = 10.0
SAME_START = 20
"""How many characters two replies must share to be taken for the same."""


async def is_gzip_cut(
    url: str, body: str, media_type: str, access: Access, context: BrowserContext, *, is_document: bool
) -> bool:
    """For a compressed reply whose content breaks off: whether it was cut, or the site writes its pages so.

    Plain HTTP asks again, as it can tell an unfinished stream. What a script asked for may be answered otherwise then.
    """
    if origin_of(url) in access.unclosed_origins:
        return False
    jar = CookieJar(map(dict, await context.cookies()))
    try:
        reply = await access.http.get(url, jar, limit=MAX_REPLY_BYTES, timeout=CONFIRM_TIMEOUT, basic_auth=True)
    except FetchError as error:
        return isinstance(error, Transient)
    if reply.status != 200:  # the server is failing, or refuses all but browsers
        return isinstance(status_error(reply.status, url), Transient) or not body.rstrip().endswith(">")
    again = reply.body.decode(errors="replace")
    if reply.is_whole and looks_cut(again, media_type):
        access.unclosed_origins.add(origin_of(url))
        return False
    return is_document or again.startswith(body[:SAME_START])
