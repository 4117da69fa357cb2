"""Learning from the browser what plain HTTP must request for a page, and where a script puts the data. Pure."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from urllib.parse import urlsplit

from scraper_agent.extract.result import Extraction
from scraper_agent.fetch.data_requests import is_query, learn, narrow
from scraper_agent.fetch.download import NoData, Reply
from scraper_agent.fetch.http_proof.code import Script
from scraper_agent.fetch.http_proof.copies import holds_a_field
from scraper_agent.fetch.http_proof.markup import BOX, data_boxes, names_in
from scraper_agent.fetch.permissions import Permissions
from scraper_agent.fetch.traffic import is_account_request, is_background
from scraper_agent.fetch.urls import host_of, same_site
from scraper_agent.induce.selector_parts import quoted
from scraper_agent.page.node import Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.telemetry import SentRequest
from scraper_agent.verify.profile.model import DataRequest

MOST_REQUESTS = 6
CODE, REPLAYABLE = ("script", "stylesheet"), ("fetch", "xhr")


def loaded_code(rendered: Snapshot) -> list[SentRequest]:
    """The scripts and style sheets that the browser got, other than analytics and adverts."""
    code = (sent for sent in rendered.requested if sent.resource in CODE and sent.is_answered)
    return [sent for sent in code if not is_background(sent.url, "GET", rendered.url)]


def data_requests(
    rendered: Snapshot, shown: Extraction, read: Collection[str], scripts: Sequence[Script], *, is_drawn: bool
) -> list[SentRequest]:
    """The browser's requests that the data comes from, or could come from on another day.

    They are those whose replies are `read`, or repeat a field's values, and those that a script makes close to where
    it looks the data up.
    """
    names = names_in(data_boxes(rendered, shown))
    nearby = {address.partition("//")[2] or address for script in scripts for address in script.addresses_near(names)}
    found: dict[tuple[str, str | None], SentRequest] = {}
    for sent in (sent for sent in rendered.requested if sent.resource not in CODE):
        parts, is_own = urlsplit(sent.url), same_site(host_of(sent.url), host_of(rendered.url))
        is_read = parts.path in read and sent.json is not None
        if not is_read and is_background(sent.url, sent.method, rendered.url):
            continue
        repeats = (is_own or is_drawn) and holds_a_field(sent.json or "", shown.records, figures_only=not is_drawn)
        is_named = any(address in parts.netloc + parts.path for address in nearby)
        if is_read or repeats or (is_named and not is_account_request(sent.url, rendered.url)):
            found[sent.url, sent.body] = sent
    return list(found.values())


def learn_requests(
    known: Sequence[DataRequest],
    needed: Sequence[SentRequest],
    rendered: Snapshot,
    page: Reply,
    permissions: Permissions,
) -> tuple[tuple[DataRequest, ...], bool]:
    """The requests to make from now on, and whether they are the `known` ones, with fewer variables at most.

    Raises NoData if one that is `needed` may not, or cannot, be made again.
    """
    kept, unexplained = [], list(needed)
    sent, shown = (
        [one for one in rendered.requested if one.resource in REPLAYABLE],
        _markup(rendered) if known or needed else b"",
    )
    for request in known:
        fits = ((one, narrowed) for one in sent if (narrowed := narrow(request, one, page.url, page.body, shown)))
        if fit := next(fits, None):
            kept.append(fit[1])
            unexplained = [one for one in unexplained if one is not fit[0]]
    is_same = len(kept) == len(known) and not unexplained
    for one in unexplained:
        only_reads = is_query(one) or (one.method == "POST" and not permissions.why_not_send("POST", one.url, ()))
        new = learn(one, page.url, page.body, shown) if only_reads and one.resource in REPLAYABLE else None
        if new is None or len(kept) >= MOST_REQUESTS:
            raise NoData(f"the page's {one.method} request for {one.url.partition('?')[0][:200]} cannot be replayed")
        kept.append(new)
    return tuple(kept), is_same


def containers_of(rendered: Snapshot, shown: Extraction, shell: Snapshot) -> tuple[str, ...]:
    """CSS for the nearest elements around the browser's data that the plain page has too, if they are small there."""

    def in_shell(node: Node) -> str | None:
        selectors = (f"[{name}={quoted(node.attrs[name])}]" for name in ("id", "class") if node.attrs.get(name))
        matches = ((css, shell.page.select(css)) for css in (*selectors, *["main"] * (node.tag == "main")))
        return next(
            (css for css, found in matches if len(found) == 1 and found[0].end - found[0].index < 4 * BOX), None
        )

    boxes = data_boxes(rendered, shown)[: 1 if len(shown.rows) > 1 else None]
    nearest = (next(filter(None, map(in_shell, (box, *box.ancestors()))), None) for box in boxes)
    return tuple(dict.fromkeys(filter(None, nearest)))


def _markup(rendered: Snapshot) -> bytes:
    """The page's start tags and scripts, as most servers would write them."""
    tags = []
    for node in rendered.page.nodes:
        attributes = "".join(f' {name}="{value}"' for name, value in node.attrs.items())
        tags.append(f"<{node.tag}{attributes}>{''.join(map(str, node.content)) if node.tag == 'script' else ''}")
    return "".join(tags).encode(errors="replace")
