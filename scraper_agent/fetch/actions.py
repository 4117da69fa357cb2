"""Actions that take more than one call to a tab: pressing, scrolling through a page, dismissing overlays."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from scraper_agent.fetch.errors import ActionFailed, Refused
from scraper_agent.fetch.tab import Tab
from scraper_agent.fetch.waiting import ACTION_TIMEOUT
from scraper_agent.page.controls import is_tab
from scraper_agent.page.node import Node
from scraper_agent.page.overlay import find_overlays
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import StepPurpose

T = TypeVar("T")
MOST_SCREENS = 15
MOST_OVERLAYS = 3


async def press(tab: Tab, node: Node, purpose: StepPurpose) -> None:
    """Clicks a control. One of the page's own tabs is allowed to send requests that other controls are not."""
    await tab.click(node, "tab" if purpose == "reveal" and is_tab(node) else purpose)


async def scroll_through(tab: Tab, node: Node | None) -> None:
    """Scrolls to the end a screen at a time, since a jump would skip content that loads when it comes into view."""
    for _ in range(MOST_SCREENS):
        if not await tab.scroll(node, 1):
            return
    await tab.scroll(node)


async def dismiss_overlay(tab: Tab) -> bool:
    """Closes the topmost overlay with the control that consents to least, and waits for it to go.

    Returns False if no overlay could be closed.
    """
    overlays = find_overlays(await tab.snapshot())
    shown = [overlay.node.text for overlay in overlays]

    def has_changed(snapshot: Snapshot) -> bool | None:
        return [overlay.node.text for overlay in find_overlays(snapshot)] != shown or None

    for overlay in overlays:
        if overlay.closing_control is not None:
            with suppress(ActionFailed):
                await tab.click(overlay.closing_control.node, overlay.purpose)
                await tab.settle(has_changed, ACTION_TIMEOUT)
                return True
    return False


async def despite_overlays(tab: Tab, action: Callable[[], Awaitable[T]]) -> T:
    """Runs the action. Each time that it fails, dismisses an overlay and tries again."""
    for _ in range(MOST_OVERLAYS):
        try:
            return await action()
        except Refused:
            raise
        except ActionFailed:
            if not await dismiss_overlay(tab):
                raise
    return await action()
