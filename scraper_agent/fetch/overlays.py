"""Acting on a page as its user would: answering whatever notice is in the way first."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from scraper_agent.fetch.errors import ActionFailed, Refused
from scraper_agent.page.overlay import find_overlays
from scraper_agent.page.snapshot import Snapshot

if TYPE_CHECKING:
    from scraper_agent.fetch.tab import Tab

T = TypeVar("T")

MOST_NOTICES = 3
MOMENT = 3.0


async def past_notices(tab: Tab, action: Callable[[], Awaitable[T]]) -> T:
    """The action's result. While it fails, a notice is declined or closed and it is tried again."""
    for _ in range(MOST_NOTICES):
        try:
            return await action()
        except Refused:
            raise
        except ActionFailed:
            if not await _answer_notice(tab):
                raise
    return await action()


async def _answer_notice(tab: Tab) -> bool:
    overlays = find_overlays(await tab.snapshot())
    for overlay in overlays:
        if overlay.way_out is not None:
            with suppress(ActionFailed):
                await tab.click(overlay.way_out.node, "consent" if overlay.kind == "consent" else "dismiss")
                await tab.settle(lambda seen: _notices(seen) != [o.node.text for o in overlays] or None, MOMENT)
                return True
    return False


def _notices(snapshot: Snapshot) -> list[str]:
    return [overlay.node.text for overlay in find_overlays(snapshot)]
