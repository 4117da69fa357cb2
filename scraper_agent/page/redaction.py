"""Copies of snapshots and text that are safe to store or send. Records are never read from these."""

from __future__ import annotations

import html
import json
import re
from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from urllib.parse import quote, quote_plus

from scraper_agent.page.node import Node, squeeze
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.telemetry import Telemetry
from scraper_agent.page.tree import Tree

BLANK = "[redacted]"
STRUCTURAL = frozenset({"id", "class", "role", "type", "name", "slot", "hidden", "open", "colspan", "rowspan"})
URL_CREDENTIALS = re.compile(r"(?<=://)[^\s/?#@:\"'<>]*:[^\s/?#\"'<>]*(?=@)")
SHORTEST_SEARCHED_TEXT = 4
"""Redacted text that is shorter than this is not searched for in scripts, JSON replies and logs."""


def scrub(text: str, secrets: Iterable[str]) -> str:
    """The text without the secrets, in any usual encoding, and without the user and password of any URL."""
    if pattern := _pattern(tuple(secrets)):
        text = pattern.sub(BLANK, text)
    return URL_CREDENTIALS.sub("redacted", text) if "@" in text else text


def sensitive_nodes(snapshot: Snapshot, selectors: Sequence[str], secrets: Iterable[str] = ()) -> list[Node]:
    """The elements that match a selector, or show a secret."""
    nodes = [node for selector in selectors for node in snapshot.page.select(selector)]
    if pattern := _pattern(tuple(secrets)):
        nodes += [node for node in snapshot.page.nodes if pattern.search(f"{node.own_text} {node.attrs.get('value')}")]
    return nodes


def redacted(snapshot: Snapshot, selectors: Sequence[str], secrets: Iterable[str]) -> Snapshot:
    """A copy with the same node indexes, in which matches of `selectors` are blank and no secret appears.

    The text of a blanked element is also removed from scripts, JSON replies and logs, where it may have come from.
    """
    secrets = tuple(secrets)
    blanked = {part for node in sensitive_nodes(snapshot, selectors) for part in node.walk()}
    blanked_texts = {squeeze(part) for node in blanked for part in node.content if isinstance(part, str)}
    private_texts = (*secrets, *sorted(text for text in blanked_texts if SHORTEST_SEARCHED_TEXT <= len(text) <= 500))
    copies: dict[Node, Node] = {}
    for node in reversed(snapshot.page.nodes):
        unwanted = private_texts if node.tag == "script" else secrets
        content = [
            copies.pop(part) if isinstance(part, Node) else _blank(part) if node in blanked else scrub(part, unwanted)
            for part in node.content
        ]
        attrs = _attributes(node, node in blanked, secrets, private_texts)
        url = node.url and scrub(node.url, secrets)
        copies[node] = node.copy(attrs, content, url)
    page, telemetry = Tree(copies[snapshot.page.root]), _telemetry(snapshot.telemetry, secrets, private_texts)
    return replace(snapshot, url=scrub(snapshot.url, secrets), page=page, telemetry=telemetry)


def _blank(text: str) -> str:
    return BLANK if text.strip() else text


def _attributes(node: Node, blanked: bool, secrets: Sequence[str], private_texts: Sequence[str]) -> dict[str, str]:
    password = node.attrs.get("type", "").lower() == "password"
    return {
        name: _blank(value)
        if (blanked and name not in STRUCTURAL) or (password and name == "value")
        else scrub(value, private_texts if name == "srcdoc" or value.startswith(("{", "[")) else secrets)
        for name, value in node.attrs.items()
    }


def _telemetry(seen: Telemetry, secrets: Sequence[str], private_texts: Sequence[str]) -> Telemetry:
    return Telemetry(
        status=seen.status,
        headers={name: scrub(value, secrets) for name, value in seen.headers.items()},
        redirects=[replace(hop, url=scrub(hop.url, secrets)) for hop in seen.redirects],
        console=[
            replace(c, text=scrub(c.text, private_texts), location=scrub(c.location, secrets)) for c in seen.console
        ],
        errors=[
            replace(e, message=scrub(e.message, private_texts), stack=scrub(e.stack, private_texts))
            for e in seen.errors
        ],
        failed_requests=[replace(request, url=scrub(request.url, secrets)) for request in seen.failed_requests],
        json_replies=[
            replace(r, url=scrub(r.url, secrets), body=scrub(r.body, private_texts)) for r in seen.json_replies
        ],
    )


@lru_cache(maxsize=16)
def _pattern(secrets: tuple[str, ...]) -> re.Pattern[str] | None:
    spellings = {spelling for secret in secrets if secret.strip() for spelling in _spellings(secret)}
    return re.compile("|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))) if spellings else None


def _spellings(secret: str) -> set[str]:
    raw = secret.encode(errors="replace")
    in_json = {json.dumps(secret, ensure_ascii=only_ascii)[1:-1] for only_ascii in (True, False)}
    in_urls = {quote(raw), quote(raw, safe=""), quote(raw, safe="!*'()"), quote_plus(raw)}
    in_html = {html.escape(secret), html.escape(secret, quote=False)}
    return {secret, b64encode(raw).decode(), *in_json, *(s.replace("/", "\\/") for s in in_json), *in_urls, *in_html}
