"""Reasons to keep using the browser for a page, even though plain HTTP gives the same records today."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from scraper_agent.fetch.traffic import is_background
from scraper_agent.fetch.urls import host_of, same_site
from scraper_agent.page.node import Node
from scraper_agent.page.redaction import sensitive_nodes
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.target.model import Target

NO_CHOICE = re.compile(r"^(?:_|[^=]*(?:consent|cookie|gdpr))|=(?:$|.*(?:\d{8}|(?=[a-z]*\d)[a-z\d]{12}))", re.I)
"""Matches a cookie that is for analytics or consent, or has an id. Any other may be a choice, such as a region."""


def needs_browser(
    target: Target, rendered: Snapshot, fetched: Snapshot, script_cookies: Iterable[tuple[str, str]]
) -> bool:
    """Whether the page depends on something that plain HTTP would miss.

    `rendered` is the page as the browser showed it, and `fetched` is the same page fetched by plain HTTP.
    `script_cookies` are those that its scripts pass on to the next page.
    """
    return (
        _has_other_documents(rendered)
        or _redaction_needs_scripts(rendered, fetched, target.redact)
        or not all(NO_CHOICE.search("=".join(cookie)) for cookie in script_cookies)
    )


def _has_other_documents(snapshot: Snapshot) -> bool:
    """Whether the page was loaded by an earlier one's script, or has a frame of its own site, which may write to it."""
    frames = (node.url for node in snapshot.page.nodes[1:] if node.url and node.url != snapshot.url)
    return any(hop.status == 0 for hop in snapshot.telemetry.redirects) or any(
        same_site(host_of(url), host_of(snapshot.url)) and not is_background(url, "GET", snapshot.url) for url in frames
    )


def _redaction_needs_scripts(rendered: Snapshot, fetched: Snapshot, redact: Sequence[str]) -> bool:
    """Whether the HTML has text that `redact` matches only after a script has run.

    A page fetched by plain HTTP is stored too, and that text would be left in it.
    """
    private = _texts_in(sensitive_nodes(rendered, redact)) - _texts_in(sensitive_nodes(fetched, redact))
    return bool(private) and not private.isdisjoint(_texts_in([fetched.page.root]))


def _texts_in(nodes: Sequence[Node]) -> set[str]:
    return {part.own_text for node in nodes for part in node.walk()} - {""}
