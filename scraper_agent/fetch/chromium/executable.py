"""Finding a browser, and the options that it is launched with."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import playwright

from scraper_agent.errors import MachineError

BROWSER_ENV = "SCRAPER_BROWSER"
SHELLS = ("chromium-headless-shell", "chrome-headless-shell", "headless_shell")
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge")
APPLICATIONS = (
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)
INSTALL_ADVICE = (
    "Run `python -m playwright install --with-deps --only-shell chromium`, or install your system's Chromium "
    f"(Debian: `apt-get install chromium-headless-shell`), or set {BROWSER_ENV} to the path of a Chromium or Chrome."
)


def find_browser(*, visible: bool = False) -> str:
    """The executable in `SCRAPER_BROWSER`; else a headless shell; else a full browser. Playwright's own come first."""
    if named := os.environ.get(BROWSER_ENV):
        if found := shutil.which(Path(named).expanduser()) or shutil.which(named):
            return str(found)
        raise MachineError(f"{BROWSER_ENV} is {named!r}, which is not a program that can be run. {INSTALL_ADVICE}")
    for candidate in _candidates(visible):
        if found := shutil.which(candidate):
            return found
    if visible:
        raise MachineError(
            "No browser with a window was found. Install Chrome, or run `python -m playwright install chromium`."
        )
    raise MachineError(f"No browser was found. {INSTALL_ADVICE}")


def launch_options() -> dict[str, Any]:
    """Keyword arguments for Playwright's `launch`."""
    # With a page's frames in one process, as the headless shell has them anyway, one session sees and guards them all.
    one_process = "--disable-site-isolation-trials"
    # Keeping a frame's host from one page to the next saves a third of a load. This replaces Playwright's own switch.
    features = "--enable-features=CDPScreenshotNewSurface,RenderDocument:level/crashed-frame"
    return {"executable_path": find_browser(), "args": [one_process, features]}


def _candidates(visible: bool) -> Iterator[str]:
    if not visible:
        yield from _downloaded("chromium_headless_shell", "*/*headless?shell", "*/*headless?shell.exe")
        yield from SHELLS
    yield from _downloaded("chromium", "*/chrome", "*/chrome.exe", "*/*.app/Contents/MacOS/*")
    yield from BROWSERS
    yield from APPLICATIONS


def _downloaded(product: str, *patterns: str) -> Iterator[str]:
    """Playwright's downloads of a product, newest first."""
    builds = sorted(_download_folder().glob(f"{product}-*"), key=lambda build: (len(build.name), build), reverse=True)
    return (str(path) for build in builds for pattern in patterns for path in build.glob(pattern))


def _download_folder() -> Path:
    chosen = os.environ.get("PLAYWRIGHT_BROWSERS_PATH")
    if chosen == "0":
        return Path(playwright.__file__).parent / "driver" / "package" / ".local-browsers"
    if chosen:
        return Path(chosen)
    caches = {"darwin": "~/Library/Caches", "win32": os.environ.get("LOCALAPPDATA", "~/AppData/Local")}
    cache = caches.get(sys.platform) or os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(os.path.expanduser(cache), "ms-playwright")  # noqa: PTH111 - Path.expanduser raises with no home
