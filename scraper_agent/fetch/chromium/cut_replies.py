"""Noticing that a reply in the browser was cut off.

Chromium takes a closed connection for the end of a reply that has no length, and accepts an unfinished gzip stream.
"""

from __future__ import annotations

from playwright.async_api import BrowserContext

from scraper_agent.fetch.access import Access
from scraper_agent.fetch.cookies import CookieJar
from scraper_agent.fetch.errors import CutOff, FetchError
from scraper_agent.fetch.limits import MAX_REPLY_BYTES
from scraper_agent.fetch.truncation import looks_cut
from scraper_agent.fetch.urls import origin_of

CONFIRM_TIMEOUT = 10.0


async def is_gzip_cut(url: str, media_type: str, access: Access, context: BrowserContext) -> bool:
    """For a compressed reply whose content breaks off: whether it was cut, or the site writes its pages so.

    Plain HTTP asks again, as it can tell an unfinished stream.
    """
    if origin_of(url) in access.unclosed_origins:
        return False
    jar = CookieJar(map(dict, await context.cookies()))
    try:
        reply = await access.http.get(url, jar, limit=MAX_REPLY_BYTES, timeout=CONFIRM_TIMEOUT, basic_auth=True)
    except FetchError as error:
        return isinstance(error, CutOff)
    if reply.status != 200:
        return False
    if reply.is_whole and looks_cut(reply.body.decode(errors="replace"), media_type):
        access.unclosed_origins.add(origin_of(url))
        return False
    return True
