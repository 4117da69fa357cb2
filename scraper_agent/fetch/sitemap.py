"""The pages that a sitemap lists, read as sitemaps.org says: XML or text, gzip, and indexes of further sitemaps."""

from __future__ import annotations

import gzip
import zlib
from collections import deque
from collections.abc import Callable
from contextlib import aclosing, suppress
from datetime import UTC, datetime, time, timedelta
from functools import partial
from io import BytesIO

from lxml import etree

from scraper_agent.fetch.access import Access
from scraper_agent.fetch.backoff import parse_retry_after
from scraper_agent.fetch.errors import CutOff, Gone, Transient
from scraper_agent.fetch.triage import status_error
from scraper_agent.fetch.truncation import UNCLOSED
from scraper_agent.page.redaction import scrub
from scraper_agent.printable import counted, excerpt
from scraper_agent.store import Store
from scraper_agent.target.addresses import checked_url
from scraper_agent.target.model import Target
from scraper_agent.target.regexes import find_all
from scraper_agent.target.sections import MOST_ADDRESSES

MAX_BYTES = 50 * 1024 * 1024
MOST_ENTRIES = 50_000
"""The protocol's limits for one file, once it is decompressed."""
TIMEOUT = 120.0
LATEST_ZONE = timedelta(hours=12)
"""How far behind UTC a time without a zone may be."""


async def sitemap_addresses(target: Target, warn: Callable[[str], None], store: Store) -> dict[str, str]:
    """The matching pages on the target's site, in order, each with its `settled_lastmod`.

    Raises FetchError unless every file is read whole.
    """
    assert target.sitemap is not None
    url, match = target.sitemap.url, target.sitemap.match
    pages: dict[str, str] = {}
    waiting, seen, example = deque([url]), {url}, None
    skipped: list[str] = []
    now = datetime.now(UTC)
    async with aclosing(Access.for_target(target, store)) as access:
        while waiting:
            file = waiting.popleft()
            body = await access.retry(partial(_fetch, access, file, target.secrets), target.retry.attempts)
            is_index, entries = parse_sitemap(body, file)
            for entry, lastmod in entries:
                if is_index and entry not in seen:
                    seen.add(entry)
                    waiting.append(entry)
                elif not is_index and (not match or find_all(match, entry, 1)):
                    if _is_permitted(access, entry):
                        pages[entry] = settled_lastmod(lastmod, now)
                    else:
                        skipped.append(entry)
            example = example or (None if is_index or not entries else entries[0][0])
            if len(pages) > MOST_ADDRESSES or len(seen) > MOST_ENTRIES:
                raise Gone("too_large", f"{url} lists over {MOST_ADDRESSES:,} pages or {MOST_ENTRIES:,} sitemaps")
    outside = f"{counted(len(skipped), 'page')} outside its site, such as {excerpt(skipped[0])}" if skipped else ""
    if not pages:
        others = f". It has others, such as {example}" if example else ""
        nothing = f"no page that matches `{match}`{others}" if match else "no page"
        raise Gone("not_found", f"{url} lists {f'only {outside}' if outside else nothing}")
    if outside:
        warn(f"The sitemap lists {outside}. To read those too, add the host to allow_hosts.")
    return pages


def settled_lastmod(lastmod: str, now: datetime) -> str:
    """The `lastmod`, or "" if it is no date, or if the page could still change without changing it."""
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(lastmod)
        is_day = moment.time() == time.min
        open_for = (timedelta(days=1) if is_day else timedelta(minutes=1)) + (moment.tzinfo is None) * LATEST_ZONE
        return lastmod if moment.replace(tzinfo=moment.tzinfo or UTC) + open_for <= now else ""
    return ""


def parse_sitemap(body: bytes, url: str) -> tuple[bool, list[tuple[str, str]]]:
    """Whether the file is an index of sitemaps, and the addresses in it, each with its `lastmod`. Raises Gone."""
    try:
        body = gzip.GzipFile(fileobj=BytesIO(body)).read(MAX_BYTES + 1) if body.startswith(b"\x1f\x8b") else body
    except (OSError, EOFError, zlib.error):
        raise Gone("http_error", f"The sitemap {url} is a damaged gzip file") from None
    if len(body) > MAX_BYTES:
        raise Gone("too_large", f"The sitemap {url} is over the protocol's limit of {MAX_BYTES >> 20} MiB")
    body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
    if not body or body[:4].lower() == b"http":
        is_index, entries = False, [(line.strip(), "") for line in body.decode(errors="replace").splitlines()]
    else:
        is_index, entries = _xml_entries(body, url)
    if len(entries := [entry for entry in entries if entry[0]]) > MOST_ENTRIES:
        raise Gone("too_large", f"The sitemap {url} is over the protocol's limit of {MOST_ENTRIES:,} entries")
    return is_index, entries


def _xml_entries(body: bytes, url: str) -> tuple[bool, list[tuple[str, str]]]:
    try:
        root = etree.fromstring(body, etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True))
    except etree.XMLSyntaxError as error:
        raise Gone("http_error", f"{url} is not a sitemap, or is cut short: {excerpt(error.msg)}") from None
    kind = etree.QName(root).localname
    if kind not in ("urlset", "sitemapindex"):
        raise Gone("http_error", f"{url} is not a sitemap: it starts with <{kind}>. The site's robots.txt may name one")
    entries = root.iterfind("{*}url" if kind == "urlset" else "{*}sitemap")
    pairs = [(entry.findtext("{*}loc", "").strip(), entry.findtext("{*}lastmod", "").strip()) for entry in entries]
    return kind == "sitemapindex", pairs


async def _fetch(access: Access, url: str, secrets: tuple[str, ...]) -> bytes:
    try:
        async with access.turn(url):
            reply = await access.http.follow(url, access.admit, limit=MAX_BYTES, timeout=TIMEOUT, basic_auth=True)
        if error := status_error(reply.status, reply.url, parse_retry_after(reply.headers.get("retry-after"))):
            raise error
        ends_in_a_line = reply.body[:4].lower() == b"http" and not reply.body.endswith(b"\n")
        if ends_in_a_line and not (reply.is_whole or access.connection.allows_unclosed):
            raise CutOff(reply.url, UNCLOSED)
    except Transient as error:  # each wait is logged
        error.message = scrub(error.message, secrets)
        raise
    return reply.body


def _is_permitted(access: Access, url: str) -> bool:
    with suppress(ValueError):
        return access.permissions.why_not_navigate(checked_url(url)) is None
    return False
