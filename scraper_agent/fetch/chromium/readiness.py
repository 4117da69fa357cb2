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

POLL_INTERVAL = 0.03
TIMER_HORIZON = 3.5
"""Once the data is there, a timer that is due in more seconds than this is not waited for."""
TIMER_WAIT = 4.0
OWN_REQUEST_WAIT = 10.0
OTHER_REQUEST_WAIT = 3.0
"""Seconds that data must stay unchanged while a timer, a same-site request or another request is pending."""
SLOWEST_WATCHED_PERIOD = 1.0
"""Once the data is there, a repeating timer with a longer period than this is ignored."""
PLACEHOLDER = re.compile(r"skeleton|shimmer|\b(is-)?loading\b", re.I)


@dataclass
class _Sample:
    """A snapshot, with the value that the probe found in it."""

    snapshot: Snapshot
    value: object
    version: object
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
    """Polls the page's activity until the probe's value is final or the time is up.

    Snapshots are costly, so one is taken only when it could decide the outcome.
    """
    start = time.monotonic()
    deadline, interval = start + timeout, 0.05
    sample: _Sample | None = None
    previous: Activity | None = None
    while True:
        activity = await read_activity()
        expired = activity.at >= deadline
        # A page can look idle between two of its tasks, so one with scripts must be idle in two polls in a row.
        steady = not activity.scripted or (previous is not None and not _is_busy(previous))
        if sampled := expired or _should_sample(sample, activity, start, interval, steady):
            sample = await _take_sample(capture, probe, activity, sample)
            interval = min(1.0, interval * 1.5) + (time.monotonic() - activity.at)
            activity = await read_activity() if activity.scripted and not expired else activity
        # Judge a sample only if it is new or the page has not changed since. Some pages never stop changing.
        if (
            sample is not None
            and (sampled or activity.version == sample.version)
            and _is_final(sample, activity, timeout, steady)
        ):
            return Settled(sample.snapshot, sample.value, stable=True)
        if sample is not None and expired:
            return Settled(sample.snapshot, sample.value, stable=False)
        previous = activity
        await asyncio.sleep(POLL_INTERVAL)


def _is_busy(activity: Activity) -> bool:
    return (
        activity.parsing
        or activity.loading
        or activity.due <= TIMER_HORIZON
        or any(r.awaited for r in activity.requests)
    )


def _should_sample(sample: _Sample | None, activity: Activity, start: float, interval: float, steady: bool) -> bool:
    waited = activity.at - (sample.at if sample else start)
    if _is_busy(activity) or not steady:
        return waited >= max(1.0, interval) and (sample is None or activity.version != sample.version)
    if sample is None:
        return True
    # activity.js cannot see changes in a declarative shadow root, so an active page is sampled now and then anyway.
    return (
        waited >= interval
        if activity.version != sample.version
        else bool(activity.periods or activity.live) and waited >= 2 + interval
    )


async def _take_sample(
    capture: Callable[[], Awaitable[Snapshot]], probe: Probe, activity: Activity, last: _Sample | None
) -> _Sample:
    snapshot = await capture()
    value = probe(snapshot)
    since = last.since if last is not None and last.value == value else activity.at
    unfinished = activity.scripted and _shows_placeholders(snapshot)
    return _Sample(snapshot, value, activity.version, activity.at, since, unfinished)


def _shows_placeholders(snapshot: Snapshot) -> bool:
    return any(
        node.attrs.get("aria-busy") == "true" or PLACEHOLDER.search(node.attrs.get("class", ""))
        for node in snapshot.page.nodes
        if not node.hidden and node.attrs and node.tag != "img"
    )


def _is_final(sample: _Sample, activity: Activity, timeout: float, steady: bool) -> bool:
    """Whether waiting longer would not change the value. A timer that is due after more than `timeout` is ignored."""
    if activity.parsing:
        return False
    current = activity.version == sample.version
    if sample.value is None:
        may_change = (
            activity.loading or activity.requests or activity.live or min(activity.periods, default=timeout) < timeout
        )
        return steady and current and not may_change and activity.due > timeout
    unchanged_for = (activity.at if current else sample.at) - sample.since
    if sample.unfinished and (activity.due < timeout or any(request.awaited for request in activity.requests)):
        return False
    # A repeating timer may add rows each time that it fires, so the value must stay the same for over one period.
    short_periods = [period for period in activity.periods if period <= SLOWEST_WATCHED_PERIOD]
    is_active = activity.live or activity.requests or not current or not steady
    needed = max(1.25 * max(short_periods, default=0), 0.25 if is_active or short_periods else 0)
    if activity.loading or activity.due <= TIMER_HORIZON or (sample.unfinished and activity.periods):
        needed = TIMER_WAIT
    return unchanged_for >= max(needed, _request_wait(sample, activity))


def _request_wait(sample: _Sample, activity: Activity) -> float:
    """Seconds that the value must stay unchanged because of pending requests."""
    host = host_of(sample.snapshot.url)
    return max(
        (
            OWN_REQUEST_WAIT if same_site(host_of(request.url), host) else OTHER_REQUEST_WAIT
            for request in activity.requests
            if request.awaited
        ),
        default=-math.inf,
    )
