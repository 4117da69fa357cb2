"""Setting up a browser context: its connections and its cookies."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, cast

from loguru import logger
from playwright.async_api import Browser, BrowserContext, Error, WebSocketRoute

from scraper_agent.errors import InvalidTarget
from scraper_agent.fetch.access import Access
from scraper_agent.fetch.connection import Connection, Cookie, StorageState
from scraper_agent.fetch.permissions import Permissions


async def new_context(browser: Browser, access: Access | None, state: StorageState | None) -> BrowserContext:
    """A context that keeps a public site away from private addresses. It has no cookies yet."""
    connection = access.connection if access else Connection()
    options, is_public = connection.context_options(state), access and await access.permissions.is_public()
    if access and is_public and connection.is_direct:
        options["proxy"] = {"server": await access.connection_filter.address(), "bypass": "<-loopback>"}
    # A service worker would answer requests that the guard never sees.
    context = await browser.new_context(**options, accept_downloads=False, service_workers="block")
    if access and is_public and not connection.is_direct:
        await context.route_web_socket(lambda _: True, partial(_guard_socket, access.permissions))
    return context


async def _guard_socket(permissions: Permissions, route: WebSocketRoute) -> None:
    if await permissions.why_not_request(route.url):
        await route.close(code=1008)
    else:
        route.connect_to_server()


async def add_cookies(context: BrowserContext, cookies: Sequence[Cookie], connection: Connection) -> None:
    """Leaves out those that Chromium refuses, as it would if a site set them. Raises InvalidTarget for the target's."""
    if not cookies or await _try_adding(context, cookies):
        return
    for cookie in cookies:
        if await _try_adding(context, [cookie]):
            continue
        if connection.cookies.get(cookie["name"]) == cookie["value"]:
            raise InvalidTarget(
                f"cookies: Chromium refuses {cookie['name']!r}. A name and its value may have 4,096 bytes together, "
                "and a name that starts with __Secure- or __Host- needs an https:// address."
            )
        logger.warning("Chromium refuses the cookie {!r}, so it is left out", cookie["name"][:80])


async def _try_adding(context: BrowserContext, cookies: Sequence[Cookie]) -> bool:
    try:
        await context.add_cookies(cast(Any, cookies))
    except Error as error:
        if "cookie" not in error.message.removeprefix("BrowserContext.add_cookies").lower():
            raise
        return False
    return True
