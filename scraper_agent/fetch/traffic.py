"""Telling requests that may carry a page's data from analytics, adverts and other background traffic."""

from __future__ import annotations

import re

ANY_METHOD = frozenset(
    """ad ads adserver adservice adsystem advert adverts advertising amplitude analytics banner beacon bugsnag chartbeat
    clarity collect criteo datadoghq doubleclick fbevents ga googlesyndication googletagmanager googletagservices gtag
    gtm healthz heartbeat hotjar impression intercom keepalive longpoll matomo mixpanel newrelic outbrain pagead
    pageview ping piwik pixel plausible prebid rum scorecardresearch sentry sockjs taboola telemetry track tracker
    tracking""".split()  # noqa: SIM905
)
WHEN_SENDING = frozenset({"event", "events", "hit", "log", "logs", "metric", "metrics", "report", "stat", "stats"})
ABOUT_THE_VISITOR = frozenset(
    """account auth basket cart favorites identity login me notifications oauth profile session token user userinfo
    whoami wishlist""".split()  # noqa: SIM905
)


def is_background(url: str, method: str = "GET", page_url: str = "") -> bool:
    """A word that the page's own address also has says nothing: a page about tracking fetches `/api/tracking`."""
    words = _words(url) - _words(page_url)
    return bool(words & ANY_METHOD or (method != "GET" and words & WHEN_SENDING)) or "/socket.io/" in url


def is_about_the_visitor(url: str, page_url: str) -> bool:
    """Whether the request asks who we are, which many sites answer with 401 for anyone not signed in."""
    return bool((_words(url) - _words(page_url)) & ABOUT_THE_VISITOR)


def _words(url: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+", url.partition("?")[0].lower()))
