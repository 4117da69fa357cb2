"""Reasons to keep using the browser for a page, even though plain HTTP gives the same records today."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice

from scraper_agent.fetch.http_proof.assets import is_third_party_tracker
from scraper_agent.fetch.http_proof.render_fingerprint import PageAssets
from scraper_agent.fetch.urls import host_of, same_site
from scraper_agent.page.node import Node
from scraper_agent.page.redaction import sensitive_nodes
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.target.model import Target

SETS_COOKIE = re.compile(r"\.cookie\s*=[^=]|cookieStore")
NUMBER = re.compile(r"-?\d[\d.,]*")
READS_INPUT = re.compile(r"\.value\b|\.val\(\)")


def needs_browser(
    target: Target, rendered: Snapshot, fetched: Snapshot, assets: PageAssets, *, carries_cookies: bool
) -> bool:
    """Whether the page depends on something that plain HTTP would miss.

    `rendered` is the page as the browser showed it, and `fetched` is the same page fetched by plain HTTP.
    """
    if _has_other_documents(rendered) or _redaction_needs_scripts(rendered, fetched, target.redact):
        return True
    if any(not is_third_party_tracker(url, rendered.url) for url in rendered.requested - assets.addresses):
        return True  # the reply agrees with the HTML today, but could change the page tomorrow
    return carries_cookies and any(map(SETS_COOKIE.search, assets.scripts))


def scripts_read_attributes(nodes: Sequence[Node], scripts: Sequence[str]) -> bool:
    """Whether a script names a `data-` attribute that holds a value's figure. It may draw the value from that."""
    names = {
        name[5:]
        for node in nodes
        for part in islice((node, *node.ancestors()), 4)
        for name, text in part.attrs.items()
        if name.startswith("data-") and NUMBER.fullmatch(text)
        if _significant_digits(text) == _significant_digits(node.text)
    }
    named = ("-?".join(map(re.escape, name.split("-"))) for name in names if not name.endswith("id"))
    spellings = (rf"(?i)data(?:-|set\.|\(.){name}\b" for name in named)
    return any(re.search(spelling, script) for spelling in spellings for script in scripts)


def scripts_read_inputs(nodes: Sequence[Node], scripts: Sequence[str]) -> bool:
    """Whether a hidden input near a value holds the same figure, and a script may draw the value from it."""
    return any(map(_has_hidden_copy, nodes)) and any(map(READS_INPUT.search, scripts))


def _has_hidden_copy(node: Node) -> bool:
    digits = _significant_digits(node.text)
    if len(digits) < 2:  # one digit may well be that of a quantity
        return False
    near = (part for box in islice(node.ancestors(), 2) for part in islice(box.walk(), 40))
    inputs = (part for part in near if part.tag == "input" and part.attrs.get("type") == "hidden")
    return any(_significant_digits(part.attrs.get("value", "")) == digits for part in inputs)


def _significant_digits(text: str) -> str:
    """Equal for a sum in whole units and in cents."""
    return re.sub(r"\D", "", text).strip("0")


def _has_other_documents(snapshot: Snapshot) -> bool:
    """Whether the page was loaded by an earlier one's script, or has a frame of its own site, which may write to it."""
    frames = (node.url for node in snapshot.page.nodes[1:] if node.url and node.url != snapshot.url)
    return any(hop.status == 0 for hop in snapshot.telemetry.redirects) or any(
        url.startswith("http") and same_site(host_of(url), host_of(snapshot.url)) for url in frames
    )


def _redaction_needs_scripts(rendered: Snapshot, fetched: Snapshot, redact: Sequence[str]) -> bool:
    """Whether the HTML has text that `redact` matches only after a script has run.

    A page fetched by plain HTTP is stored too, and that text would be left in it.
    """
    private = _texts_in(sensitive_nodes(rendered, redact)) - _texts_in(sensitive_nodes(fetched, redact))
    return bool(private) and not private.isdisjoint(_texts_in([fetched.page.root]))


def _texts_in(nodes: Sequence[Node]) -> set[str]:
    return {part.own_text for node in nodes for part in node.walk()} - {""}
