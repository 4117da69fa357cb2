"""What a redirect means for a plan. Pure."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from scraper_agent.page.snapshot import Snapshot

PERMANENT = (301, 308)
FRONT_PAGE = re.compile(r"(?:/[a-z]{2}(?:[-_][a-zA-Z]{2})?)?(?:/home)?")


def has_moved(asked: str, snapshot: Snapshot) -> bool:
    """Whether the site says that the page now lives at another address, not merely another spelling of it."""
    hops = snapshot.telemetry.redirects
    direct = bool(hops) and _place(hops[0].url) == _place(asked)  # and not by way of a link that a step followed
    return direct and all(hop.status in PERMANENT for hop in hops) and _place(asked) != _place(snapshot.url)


def fell_back(asked: str, snapshot: Snapshot) -> bool:
    """Whether it led to the front page or to a section above it, where sites send visitors of withdrawn pages."""
    before, after = _place(asked)[1], _place(snapshot.url)[1]
    if before == after or FRONT_PAGE.fullmatch(before):
        return False
    return bool(FRONT_PAGE.fullmatch(after)) or before.startswith(after + "/")


def _place(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    return parts.netloc.lower().removeprefix("www."), re.sub(r"/(?:(?:index|default)\.\w+)?$", "", parts.path)
