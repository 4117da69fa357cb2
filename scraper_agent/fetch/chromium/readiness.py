"""Waiting until the data is there and has stopped changing, or until it cannot come any more."""

from __future__ import annotations

import asyncio
import math
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from scraper_agent.fetch.chromium.activity import Activity
from scraper_agent.fetch.tab import Probe, Settled
from scraper_agent.fetch.urls import host_of, same_site
from scraper_agent.page.snapshot import Snapshot

TICK = 0.03
IMMINENT = 3.5
"""With the data in sight, a timer further off than this is not waited for."""
TIMER_PATIENCE = 4.0
OWN_REQUEST_PATIENCE = 10.0
OTHER_REQUEST_PATIENCE = 3.0
"""Seconds for which unchanged data waits on timers, on the site's own requests, and on those to other sites."""
SLOWEST_WATCHED_PERIOD = 1.0
PLACEHOLDER = re.compile(r"skeleton|shimmer|\b(is-)?loading\b", re.I)


@dataclass
class _Look:
    snapshot: Snapshot
    value: object
    mark: object
    at: float
    since: float
    """When the value was first seen."""
    unfinished: bool
    """Whether the page shows that it is still loading something."""


async def settle(
    read_activity: Callable[[], Awaitable[Activity]],
    capture: Callable[[], Awaitable[Snapshot]],
    probe: Probe,
    timeout: float,
) -> Settled:
    """Reads the pulse often, and takes a snapshot only when it could decide something."""
    start = time.monotonic()
    deadline, gap = start + timeout, 0.05
    look: _Look | None = None
    previous: Activity | None = None
    while True:
        activity = await read_activity()
        expired = activity.at >= deadline
        # Work passes from one task to the next unseen, so a scripted page must be idle twice running.
        steady = not activity.scripted or (previous is not None and not _is_busy(previous))
        if looked := expired or _worth_a_look(look, activity, start, gap, steady):
            look = await _look(capture, probe, activity, look)
            gap = min(1.0, gap * 1.5) + (time.monotonic() - activity.at)
            activity = await read_activity() if activity.scripted and not expired else activity
        # A page that never rests is judged right after a look; any other must not have changed since the last one.
        if look is not None and (looked or activity.mark == look.mark) and _is_final(look, activity, timeout, steady):
            return Settled(look.snapshot, look.value, stable=True)
        if look is not None and expired:
            return Settled(look.snapshot, look.value, stable=False)
        previous = activity
        await asyncio.sleep(TICK)


def _is_busy(activity: Activity) -> bool:
    return activity.parsing or activity.loading or activity.due <= IMMINENT or any(r.awaited for r in activity.requests)


def _worth_a_look(look: _Look | None, activity: Activity, start: float, gap: float, steady: bool) -> bool:
    waited = activity.at - (look.at if look else start)
    if _is_busy(activity) or not steady:
        return waited >= max(1.0, gap) and (look is None or activity.mark != look.mark)
    if look is None:
        return True
    # The pulse cannot see into a shadow root that came with the markup, so a restless page gets a look regardless.
    return (
        waited >= gap if activity.mark != look.mark else bool(activity.periods or activity.live) and waited >= 2 + gap
    )


async def _look(
    capture: Callable[[], Awaitable[Snapshot]], probe: Probe, activity: Activity, last: _Look | None
) -> _Look:
    snapshot = await capture()
    value = probe(snapshot)
    since = last.since if last is not None and last.value == value else activity.at
    unfinished = activity.scripted and _shows_placeholders(snapshot)
    return _Look(snapshot, value, activity.mark, activity.at, since, unfinished)


def _shows_placeholders(snapshot: Snapshot) -> bool:
    return any(
        node.attrs.get("aria-busy") == "true" or PLACEHOLDER.search(node.attrs.get("class", ""))
        for node in snapshot.page.nodes
        if not node.hidden and node.attrs and node.tag != "img"
    )


def _is_final(look: _Look, activity: Activity, timeout: float, steady: bool) -> bool:
    """A timer that is further off than the whole timeout is as good as none."""
    if activity.parsing:
        return False
    current = activity.mark == look.mark
    if look.value is None:
        restless = (
            activity.loading or activity.requests or activity.live or min(activity.periods, default=timeout) < timeout
        )
        return steady and current and not restless and activity.due > timeout
    unchanged_for = (activity.at if current else look.at) - look.since
    if look.unfinished and (activity.due < timeout or any(request.awaited for request in activity.requests)):
        return False
    # A page that keeps stirring may be adding rows on each beat, so the value must outlast one.
    beats = [period for period in activity.periods if period <= SLOWEST_WATCHED_PERIOD]
    stirring = activity.live or activity.requests or not current or not steady
    needed = max(1.25 * max(beats, default=0), 0.25 if stirring or beats else 0)
    if activity.loading or activity.due <= IMMINENT or (look.unfinished and activity.periods):
        needed = TIMER_PATIENCE
    return unchanged_for >= max(needed, _request_patience(look, activity))


def _request_patience(look: _Look, activity: Activity) -> float:
    host = host_of(look.snapshot.url)
    return max(
        (
            OWN_REQUEST_PATIENCE if same_site(host_of(request.url), host) else OTHER_REQUEST_PATIENCE
            for request in activity.requests
            if request.awaited
        ),
        default=-math.inf,
    )
