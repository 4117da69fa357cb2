"""A first visit to a page, before any target says what is wanted from it."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextlib import suppress

from scraper_agent.fetch.actions import dismiss_overlay, press, scroll_through
from scraper_agent.fetch.errors import ActionFailed
from scraper_agent.fetch.fetcher import Fetcher
from scraper_agent.fetch.request import PageRequest
from scraper_agent.fetch.tab import Tab
from scraper_agent.fetch.triage import triage
from scraper_agent.fetch.waiting import SETTLE_TIMEOUT, settled_page, wait_for_change
from scraper_agent.heal.controls import openers
from scraper_agent.heal.loading_signs import looks_busy
from scraper_agent.init.discovery import RecordGuess
from scraper_agent.page.controls import is_open_or_selected, name_of
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import words
from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.checks.tabs import named_tab, tabs_around
from scraper_agent.verify.task import TabHints

Discovered = tuple[RecordGuess, Candidate]
RecordFinder = Callable[[Snapshot], Discovered | None]
PageReceiver = Callable[[Snapshot, bytes | None], None]
"""Is given the page as the visit left it, and its screenshot."""
MOST_OVERLAYS = 4
MOST_WAITS = 3
MOST_OPENERS = 5


async def first_visit(
    fetcher: Fetcher, find_records: RecordFinder, on_page: PageReceiver | None = None
) -> RecordGuess | None:
    """Opens the page, dismisses overlays, waits for data, and returns the guess that `find_records` makes.

    Raises FetchError.
    """
    async with fetcher.open(PageRequest(fetcher.target.urls[0])) as tab:
        snapshot = await _without_overlays(tab, await settled_page(tab))
        found = await asyncio.to_thread(find_records, snapshot)
        for wait in range(MOST_WAITS):
            if found and not looks_busy(snapshot):
                break
            if not wait:
                await scroll_through(tab, None)
            later = await wait_for_change(tab, snapshot, SETTLE_TIMEOUT)
            if not later.found:
                break
            snapshot = await _without_overlays(tab, later.snapshot)
            found = await asyncio.to_thread(find_records, snapshot)
        if error := triage(snapshot, has_data=found is not None):
            raise error
        if found is None:
            found = await _behind_a_control(tab, snapshot, find_records, fetcher.target.goal)
        elif await _opened_named_tab(tab, snapshot, found[1], fetcher.target.goal):
            found = await asyncio.to_thread(find_records, await settled_page(tab)) or found
        if on_page:
            on_page(await tab.snapshot(), await fetcher.tabs.screenshot(tab))
        return found[0] if found else None


async def _without_overlays(tab: Tab, snapshot: Snapshot) -> Snapshot:
    for _ in range(MOST_OVERLAYS):
        if not await dismiss_overlay(tab):
            break
        snapshot = await settled_page(tab)
    return snapshot


async def _behind_a_control(
    tab: Tab, snapshot: Snapshot, find_records: RecordFinder, goal: str | None
) -> Discovered | None:
    """Opens tabs and disclosures, the likeliest first, until one shows records."""
    pressed: set[str] = set()
    for _ in range(MOST_OPENERS):
        closed = openers(snapshot, words(goal or ""), None)
        control = next((node for node in closed if name_of(node) not in pressed and not _leaves_page(node)), None)
        if control is None:
            break
        pressed.add(name_of(control))
        with suppress(ActionFailed):
            await press(tab, control, "reveal")
        snapshot = await settled_page(tab)
        if found := await asyncio.to_thread(find_records, snapshot):
            return found
    return None


def _leaves_page(control: Node) -> bool:
    link = control.closest("a")
    return link is not None and not link.attrs.get("href", "#").startswith(("#", "?", "javascript:"))


async def _opened_named_tab(tab: Tab, snapshot: Snapshot, reading: Candidate, goal: str | None) -> bool:
    """Opens the tab that the goal names, if it is not open yet. Returns whether it did."""
    named = named_tab(tabs_around(snapshot, reading.extraction), TabHints(goal=goal or ""))
    if named is not None and not is_open_or_selected(named):
        with suppress(ActionFailed):
            await press(tab, named, "reveal")
            return True
    return False
