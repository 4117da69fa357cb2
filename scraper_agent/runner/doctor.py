"""Whether this machine has what a run needs. It visits no site and changes nothing."""

from __future__ import annotations

import os
import platform
import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path

from scraper_agent.deliver.alerts import check_addresses
from scraper_agent.errors import MachineError, ScraperError
from scraper_agent.fetch.chromium.browser import Browser
from scraper_agent.fetch.chromium.executable import find_browser
from scraper_agent.store import Store, state_for
from scraper_agent.store.location import Location
from scraper_agent.target.load import load_target
from scraper_agent.target.model import Target

LEAST_FREE_BYTES = 50_000_000


@dataclass(frozen=True)
class CheckResult:
    """The outcome of checking one `part` of the setup, such as the browser or the state."""

    part: str
    passed: bool
    detail: str
    """What was found, or what is wrong and how to fix it."""


async def check_machine(file: str | None, state: str | None) -> list[CheckResult]:
    """Checks the browser, the state and, if given, the target file. A failed check does not stop the others.

    The exception is an invalid target, because the remaining checks depend on it.
    """
    software = f"scraper-agent {version('scraper-agent')}, Playwright {version('playwright')}"
    results = [CheckResult("software", True, f"{software}, Python {platform.python_version()}"), await _check_browser()]
    try:
        target = load_target(file) if file else None
    except ScraperError as error:
        return [*results, CheckResult("target", False, str(error))]
    if target:
        results.append(CheckResult("target", True, f"{file} is valid"))
        results += [_attempt("notify", partial(_check_notify, target))] if target.notify else []
        results += [_attempt("output", partial(_check_folder, Path(output).parent)) for output in target.output]
    place = state_for(target, state) if target else state or ".scrape"
    return [*results, _attempt("state", partial(_check_state, place))]


async def _check_browser() -> CheckResult:
    started = time.monotonic()
    try:
        executable = find_browser()
        async with Browser() as browser, browser.tab() as tab:
            await tab.snapshot()
    except ScraperError as error:
        return CheckResult("browser", False, str(error))
    return CheckResult("browser", True, f"{executable} opened a page in {time.monotonic() - started:.1f} s")


def _attempt(part: str, check: Callable[[], str]) -> CheckResult:
    try:
        return CheckResult(part, True, check())
    except (ScraperError, OSError) as error:
        return CheckResult(part, False, str(error))


def _check_notify(target: Target) -> str:
    check_addresses(target)
    return "Apprise accepts every address; nothing was sent"


def _check_state(place: str | Path) -> str:
    location = Location.of(place)
    folder_detail = _check_folder(location.folder)
    with Store(place, read_only=True) as store:
        names = store.targets()
    if location.file and location.file.exists() and not os.access(location.file, os.W_OK):
        raise MachineError(f"{location.file} is read-only to this user.")
    return f"{store.label} holds {len(names)} target{'' if len(names) == 1 else 's'}" if names else folder_detail


def _check_folder(folder: Path) -> str:
    """Checks that a folder is writable and has space. If it does not exist yet, its nearest parent is checked."""
    existing = next(place for place in (folder, *folder.parents) if place.exists())
    if not existing.is_dir():
        raise MachineError(f"{existing} is a file, where a folder is needed.")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise MachineError(f"{existing} is read-only to this user.")
    free = shutil.disk_usage(existing).free
    if free < LEAST_FREE_BYTES:
        raise MachineError(f"The disk of {existing} has only {free // 1_000_000} MB free.")
    return f"{folder} can be written, with {free / 1e9:.1f} GB free"
