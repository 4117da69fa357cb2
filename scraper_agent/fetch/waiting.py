"""How long to wait for a page, and how to tell that it shows something new."""

from __future__ import annotations

import re

from scraper_agent.fetch.tab import Settled, Tab
from scraper_agent.page.snapshot import Snapshot

SETTLE_TIMEOUT = 12.0
"""Seconds to wait for data on a page that stays busy. One that has gone quiet is not waited for at all."""
LONG_SETTLE_TIMEOUT = 30.0
"""The same, where the data is known or expected to come late."""
ACTION_TIMEOUT = 3.0
"""Seconds to wait for the effect of one action."""
NUMBER = re.compile(r"\d*[1-9]\d*")


def text_fingerprint(snapshot: Snapshot) -> int:
    """A hash of the visible text.

    Non-zero numbers are all alike, so a ticking clock is ignored but 0 becoming 5 is not.
    """
    return hash(NUMBER.sub("9", "\n".join(node.own_text for node in snapshot.page.nodes if not node.hidden)))


async def settled_page(tab: Tab) -> Snapshot:
    """The page once its text has stopped changing."""
    return (await tab.settle(text_fingerprint, SETTLE_TIMEOUT)).snapshot


async def wait_for_change(tab: Tab, before: Snapshot, timeout: float) -> Settled:
    """Waits until the page shows something new. The result is not `found` if nothing came."""
    seen = text_fingerprint(before)
    return await tab.settle(lambda snapshot: None if (now := text_fingerprint(snapshot)) == seen else now, timeout)
