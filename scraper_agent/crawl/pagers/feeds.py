"""Paging through a feed: an address that answers with JSON."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from scraper_agent.crawl.pagers.addresses import CURSOR, OFFSET, PAGE, counter_in, query_of, with_parameter
from scraper_agent.crawl.pagers.info import NextPage, PagerInfo
from scraper_agent.fetch.urls import resolved
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Paging
from scraper_agent.verify.list_length import StatedTotal

HAS_MORE = re.compile(r"has(?:more|next)\w*|more(?:results|available)?")
IS_LAST = re.compile(r"(?:is)?last(?:page)?|done")
TOTAL = re.compile(
    r"total(?:count|results|items|records|entries|elements|rows|hits|size)?|\w+total|nbhits|numfound"
    r"|\w*(?:results?|records?|rows|items?)count|odatacount|count"
)
THIS_PAGE = re.compile(r"(?:current)?page(?:number|index)?")
TOKEN = re.compile(r"next\w*|(?:end)?cursor|after|continuation\w*|pagetoken")
LINK_HEADER = re.compile(r"""<([^<>]*)>[^,<]*\brel=["']?(?:\w+ )*next\b""", re.I)
USUAL_NAMES = ("cursor", "after", "page_token", "pageToken", "token", "next", "_next")

Members = list[tuple[str, str, Any]]
"""For each scalar in the JSON: its path, its key in lower case without punctuation, and its value."""


def feed_of(snapshot: Snapshot) -> Any:
    """The JSON that the address itself answered, or None if it is a page."""
    for reply in snapshot.telemetry.json_replies:
        if reply.url == snapshot.url.partition("#")[0] and not any(n.tag == "script" for n in snapshot.page.nodes):
            with suppress(ValueError, RecursionError):
                return feed if isinstance(feed := json.loads(reply.body), dict | list) else None
    return None


def has_no_entries(feed: Any) -> bool:
    """Whether it has an empty list, and none with objects in it."""
    lists = list(_lists(feed))
    return [] in lists and not any(isinstance(entry, dict | list) for found in lists for entry in found[:1])


def detect_feed_pager(snapshot: Snapshot, feed: Any, count: int) -> PagerInfo:
    members = list(_members(feed))
    integers = [(path, key, value) for path, key, value in members if type(value) is int]
    totals = [
        StatedTotal(n, f"{path}: {n}", firm=True) for path, key, n in integers if TOTAL.fullmatch(key) and n >= count
    ]
    totals.sort(key=lambda total: -total.count)
    pager_info = PagerInfo(totals=totals, number=next((n for _, key, n in integers if THIS_PAGE.fullmatch(key)), None))
    flags = [v == bool(HAS_MORE.fullmatch(key)) for _, key, v in members if isinstance(v, bool) and _is_flag(key)]
    pointers = [(path, key, value) for path, key, value in members if _is_next_pointer(path, key, value)]
    pager_info.ahead = int(any(flags))
    pager_info.last = not any(flags) and (bool(flags) or (bool(pointers) and not any(value for *_, value in pointers)))
    if not pager_info.last:
        given = [*_from_link_header(snapshot), *_from_pointers(snapshot.url, pointers)]
        pager_info.next_pages = [*given, *counted_next_pages(snapshot.url, count, pager_info)]
        pager_info.next_pages.sort(key=lambda next_page: next_page.rule.kind != "link")
    return pager_info


def counted_next_pages(here: str, count: int, feed: PagerInfo | None = None) -> Iterator[NextPage]:
    """Guesses made by raising the address's page number or offset. A feed with neither gets the usual names."""
    page, offset = counter_in(here, PAGE), counter_in(here, OFFSET)
    pages = [(page[0], page[1] + 1)] if page else []
    offsets = [(offset[0], offset[1] + count)] if offset else []
    if feed is not None and not page and not offset:
        # Pages may count from 0, and then asking for page 2 would skip one.
        pages = [("page", number) for number in ((1, 2) if feed.number is None else (feed.number + 1,))]
        offsets = [(name, count) for name in ("offset", "skip", "start")]
    for name, value in pages:
        yield NextPage(
            Paging(kind="parameter", by="page", parameter=name), with_parameter(here, name, value), guess=True
        )
    for name, value in offsets:
        yield NextPage(
            Paging(kind="parameter", by="offset", parameter=name), with_parameter(here, name, value), guess=True
        )


def _from_link_header(snapshot: Snapshot) -> Iterator[NextPage]:
    match = LINK_HEADER.search(snapshot.telemetry.headers.get("link", ""))
    if match and (address := resolved(snapshot.url, match[1])):
        yield NextPage(Paging(kind="link", by="header"), address, sure=True)


def _from_pointers(here: str, pointers: Members) -> Iterator[NextPage]:
    for path, _, value in sorted(pointers, key=lambda pointer: "next" not in pointer[0].lower()):
        if isinstance(value, str) and re.match(r"https?://|/\w[^=]*(?:\?|$)|\?\w", value):
            if address := resolved(here, value):
                yield NextPage(Paging(kind="link", by="key", name=path), address, sure=True)
        elif value:
            for name in _parameters(here, path.rpartition(".")[2], value):
                yield NextPage(
                    Paging(kind="cursor", by="key", name=path, parameter=name), with_parameter(here, name, value)
                )


def _parameters(here: str, key: str, value: object) -> list[str]:
    """The names under which a feed may want its cursor back: `pageToken` for `nextPageToken`."""
    stem = re.sub(r"^(?:next|end)[-_]?", "", key, flags=re.I)
    own = [name for name in query_of(here) if CURSOR.fullmatch(name) and not re.search("access|auth|api", name, re.I)]
    counters = ("page", "offset") if isinstance(value, int) else ()
    return list(dict.fromkeys(filter(None, [stem[:1].lower() + stem[1:], *own, *counters, key, *USUAL_NAMES])))


def _is_flag(key: str) -> bool:
    return bool(HAS_MORE.fullmatch(key) or IS_LAST.fullmatch(key))


def _is_next_pointer(path: str, key: str, value: Any) -> bool:
    named = TOKEN.fullmatch(key) or key == "odatanextlink" or (key in ("href", "url") and "next." in path.lower())
    return bool(named) and value is not True and not isinstance(value, float)


def _members(value: Any, path: str = "") -> Iterator[tuple[str, str, Any]]:
    """The scalar values outside the records. Of a list of links, only the one with `"rel": "next"` is read."""
    if isinstance(value, list):
        value = {link["rel"]: link for link in value[:20] if isinstance(link, dict) and link.get("rel") == "next"}
    for key, member in value.items() if path.count(".") < 6 else ():
        if isinstance(member, dict | list):
            yield from _members(member, f"{path}{key}.")
        else:
            yield f"{path}{key}", re.sub(r"[\W_]", "", key.lower()), member


def _lists(value: Any, depth: int = 0) -> Iterator[list[Any]]:
    if isinstance(value, list):
        yield value
    elif isinstance(value, dict) and depth < 6:
        for key, member in value.items():
            yield from () if "link" in key.lower() else _lists(member, depth + 1)
