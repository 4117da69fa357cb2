"""What rules plain HTTP out for a page, even though it gives the same records as the browser today."""

from __future__ import annotations

import re
from collections.abc import Sequence

from scraper_agent.fetch.http_proof.assets import is_third_party_tracker
from scraper_agent.fetch.http_proof.render_fingerprint import PageAssets
from scraper_agent.fetch.urls import host_of, same_site
from scraper_agent.page.node import Node
from scraper_agent.page.redaction import sensitive_nodes
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.target.model import Target

SETS_COOKIE = re.compile(r"\.cookie\s*=[^=]|cookieStore")


def needs_browser(
    target: Target, seen: Snapshot, plain: Snapshot, assets: PageAssets, *, carries_cookies: bool
) -> bool:
    """`seen` is the page as the browser showed it, and `plain` as plain HTTP gave it."""
    if _has_other_documents(seen) or _is_private_unmarked(seen, plain, target.redact):
        return True
    if any(not is_third_party_tracker(url, seen.url) for url in seen.requested - assets.addresses):
        return True  # a request that agrees with the markup today may overrule it tomorrow
    return carries_cookies and any(map(SETS_COOKIE.search, assets.scripts))


def _has_other_documents(snapshot: Snapshot) -> bool:
    """Whether the page was loaded by an earlier one's script, or has a frame of its own site, which may write to it."""
    frames = (node.url for node in snapshot.page.nodes[1:] if node.url and node.url != snapshot.url)
    return any(hop.status == 0 for hop in snapshot.telemetry.redirects) or any(
        url.startswith("http") and same_site(host_of(url), host_of(snapshot.url)) for url in frames
    )


def _is_private_unmarked(seen: Snapshot, plain: Snapshot, redact: Sequence[str]) -> bool:
    """Whether the markup holds text that `redact` covers only once a script has run. The plain page is stored too."""
    private = _texts_in(sensitive_nodes(seen, redact)) - _texts_in(sensitive_nodes(plain, redact))
    return bool(private) and not private.isdisjoint(_texts_in([plain.page.root]))


def _texts_in(nodes: Sequence[Node]) -> set[str]:
    return {part.own_text for node in nodes for part in node.walk()} - {""}
