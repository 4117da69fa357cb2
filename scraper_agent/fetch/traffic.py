"""Telling requests that may carry a page's data from analytics, adverts and other background traffic."""

from __future__ import annotations

import re

BACKGROUND_WORDS = frozenset(
    """ad ads adserver adservice adsystem advert adverts advertising amplitude analytics banner beacon bugsnag chartbeat
    clarity collect criteo datadoghq doubleclick fbevents ga googlesyndication googletagmanager googletagservices gtag
    gtm healthz heartbeat hotjar impression intercom keepalive longpoll matomo mixpanel newrelic outbrain pagead
    pageview ping piwik pixel plausible prebid rum scorecardresearch sentry sockjs taboola telemetry track tracker
    tracking""".split()  # noqa: SIM905
)
"""Words in a URL that mark background traffic."""
REPORTING_WORDS = frozenset({"event", "events", "hit", "log", "logs", "metric", "metrics", "report", "stat", "stats"})
"""Words that mark background traffic unless the request is a GET."""
ACCOUNT_WORDS = frozenset(
    """account auth basket cart favorites identity login me notifications oauth profile session token user userinfo
    whoami wishlist""".split()  # noqa: SIM905
)


def is_background(url: str, method: str = "GET", page_url: str = "") -> bool:
    """Whether a request is analytics, an advert or the like, judging by the words in its URL.

    Words in the page's own URL are ignored: a page about tracking may get its data from `/api/tracking`.
    """
    words = _words(url) - _words(page_url)
    return bool(words & BACKGROUND_WORDS or (method != "GET" and words & REPORTING_WORDS)) or "/socket.io/" in url


def is_account_request(url: str, page_url: str) -> bool:
    """Whether the request asks who we are, which many sites answer with 401 for anyone not signed in."""
    return bool((_words(url) - _words(page_url)) & ACCOUNT_WORDS)


def _words(url: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+", url.partition("?")[0].lower()))
