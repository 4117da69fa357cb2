"""A first visit to a page, before any target says what is wanted from it."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from scraper_agent.crawl.replay import press
from scraper_agent.extract.locate import name_of
from scraper_agent.fetch.errors import ActionFailed
from scraper_agent.fetch.fetcher import PATIENCE, Site, appearance, scroll_through
from scraper_agent.fetch.triage import triage
from scraper_agent.heal.controls import is_on, openers
from scraper_agent.heal.diagnosis import looks_busy
from scraper_agent.init.discovery import Sketch
from scraper_agent.page.node import Node
from scraper_agent.page.overlay import find_overlays
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.words import words
from scraper_agent.verify.candidate import Candidate
from scraper_agent.verify.checks.tabs import Hints, named_tab, tabs_around

if TYPE_CHECKING:
    from scraper_agent.fetch.tab import Tab

Finding = tuple[Sketch, Candidate]
Study = Callable[[Snapshot], Finding | None]
MOST_OVERLAYS = 4
MOST_WAITS = 3
MOST_OPENERS = 5


async def scout(site: Site, study: Study) -> Sketch | None:
    """What `study` makes of the target's page, once its notices are answered and its data has come. Raises Trouble."""
    async with site.visit(site.target.urls[0]) as tab:
        snapshot = await _cleared(tab, await _settled(tab))
        found = await asyncio.to_thread(study, snapshot)
        for wait in range(MOST_WAITS):
            if found and not looks_busy(snapshot):
                break
            if not wait:
                await scroll_through(tab, None)
            if (later := await _changed(tab, snapshot)) is None:
                break
            snapshot = await _cleared(tab, later)
            found = await asyncio.to_thread(study, snapshot)
        if trouble := triage(snapshot, has_data=found is not None):
            raise trouble
        if found is None:
            found = await _behind_a_control(tab, snapshot, study, site.target.goal)
        elif await _opened_named_tab(tab, snapshot, found[1], site.target.goal):
            found = await asyncio.to_thread(study, await _settled(tab)) or found
        return found[0] if found else None


async def _settled(tab: Tab) -> Snapshot:
    return (await tab.settle(appearance, PATIENCE)).snapshot


async def _changed(tab: Tab, before: Snapshot) -> Snapshot | None:
    seen = appearance(before)
    settled = await tab.settle(lambda snapshot: None if (now := appearance(snapshot)) == seen else now, PATIENCE)
    return settled.snapshot if settled.found else None


async def _cleared(tab: Tab, snapshot: Snapshot) -> Snapshot:
    """Takes the way out of each overlay that grants least."""
    for _ in range(MOST_OVERLAYS):
        overlay = next((overlay for overlay in find_overlays(snapshot) if overlay.way_out), None)
        if overlay is None or overlay.way_out is None:
            break
        try:
            await press(tab, overlay.way_out.node, "consent" if overlay.kind == "consent" else "dismiss")
        except ActionFailed:
            break
        snapshot = await _settled(tab)
    return snapshot


async def _behind_a_control(tab: Tab, snapshot: Snapshot, study: Study, goal: str | None) -> Finding | None:
    """Opens tabs and disclosures, the likeliest first, until one shows records."""
    pressed: set[str] = set()
    for _ in range(MOST_OPENERS):
        closed = openers(snapshot, words(goal or ""), None)
        control = next((node for node in closed if name_of(node) not in pressed and not _leaves(node)), None)
        if control is None:
            break
        pressed.add(name_of(control))
        with suppress(ActionFailed):
            await press(tab, control, "reveal")
        snapshot = await _settled(tab)
        if found := await asyncio.to_thread(study, snapshot):
            return found
    return None


def _leaves(control: Node) -> bool:
    link = control.closest("a")
    return link is not None and not link.attrs.get("href", "#").startswith(("#", "?", "javascript:"))


async def _opened_named_tab(tab: Tab, snapshot: Snapshot, reading: Candidate, goal: str | None) -> bool:
    named = named_tab(tabs_around(snapshot, reading.extraction), Hints(goal=goal or ""))
    if named is not None and not is_on(named):
        with suppress(ActionFailed):
            await press(tab, named, "reveal")
            return True
    return False
