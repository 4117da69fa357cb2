"""A browser window in which a person signs in by hand. The target's permissions do not apply to it."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import Any, cast

from playwright.sync_api import Error, sync_playwright

from scraper_agent.errors import MachineError
from scraper_agent.fetch.chromium.executable import BROWSER_ENV, find_browser
from scraper_agent.fetch.chromium.trust_store import browser_environment
from scraper_agent.fetch.connection import Connection, StorageState
from scraper_agent.fetch.urls import host_of, same_site

NO_SCREEN = (
    "There is no screen to show a browser on. Set `login.storage_state`, run `scrape login` on a desktop, "
    "and copy that file here."
)


def manual_login_state(url: str, connection: Connection, wait: Callable[[], None]) -> StorageState:
    """Opens `url` in a window, and returns the cookies and storage of the target's site once `wait` returns.

    Those of other sites, such as an identity provider, are left out.
    """
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", BROWSER_ENV))):
        raise MachineError(NO_SCREEN)
    options: dict[str, Any] = {"executable_path": find_browser(visible=True), "headless": False}
    options["env"] = browser_environment()
    sandboxed = not hasattr(os, "geteuid") or os.geteuid() != 0
    try:
        with sync_playwright() as driver:
            try:
                browser = driver.chromium.launch(**options, chromium_sandbox=sandboxed)
            except Error:
                browser = driver.chromium.launch(**options)
            context = browser.new_context(**connection.context_options())
            context.add_cookies(cast(Any, connection.cookies_with(None)))
            context.new_page().goto(url)
            wait()
            state = cast(StorageState, context.storage_state(indexed_db=True))
    except Error as error:
        reason = error.message.partition("\n")[0].replace(url, host_of(url))
        raise MachineError(f"Nothing was saved: {reason}. Keep the window open until you have pressed Enter.") from None
    hosts = {host_of(address) for address in (url, *connection.urls)}

    def is_own(host: str) -> bool:
        return any(same_site(host.strip(".[]"), own) for own in hosts)

    return {
        "cookies": [cookie for cookie in state["cookies"] if is_own(cookie["domain"])],
        "origins": [origin for origin in state["origins"] if is_own(host_of(origin["origin"]))],
    }
