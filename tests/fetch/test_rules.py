import asyncio
from datetime import UTC, datetime

import pytest

from scraper_agent.fetch.access import Access
from scraper_agent.fetch.backoff import parse_retry_after, with_backoff
from scraper_agent.fetch.errors import Blocked, Transient
from scraper_agent.fetch.permissions import Permissions
from scraper_agent.fetch.unsafe_controls import unsafe_label
from scraper_agent.page.markup import parse_html


@pytest.mark.parametrize(
    ("own", "url", "allowed"),
    [
        ("https://www.shop.co.uk", "http://eu.shop.co.uk/x", True),
        ("https://www.shop.co.uk", "https://other.co.uk", False),
        ("https://a.github.io", "https://b.github.io", False),
        ("https://shop.com", "https://shop.com.evil.com", False),
        ("https://shop.com", "https://shop.com@evil.com", False),
        ("https://shop.com", "https://evil.com\\@shop.com", False),
        ("https://shop.com", "ftp://shop.com", False),
        ("https://shop.com", "https://cdn.partner.org", True),
        ("https://shop.com", "https://notpartner.org", False),
        ("https://bücher.de", "https://xn--bcher-kva.de", True),
        ("http://127.0.0.1:1", "http://127.0.0.1:2", True),
        ("http://127.0.0.1", "http://10.0.0.1", False),
        ("http://127.0.0.1", "http://localhost", False),
    ],
)
def test_navigation_stays_on_the_site(own, url, allowed):
    assert (Permissions([own], ["partner.org"]).why_not_navigate(url) is None) == allowed


async def resolver(host):
    """The rule is judged on names alone: nothing here is looked up or contacted."""
    return {"intranet.example": ["10.1.2.3"], "both.example": ["93.184.216.34", "::1"]}.get(host, ["93.184.216.34"])


@pytest.mark.parametrize(
    "host",
    ["127.0.0.1", "localhost", "192.168.0.9", "169.254.0.9", "[::ffff:10.0.0.1]", "0x7f.1", "0.0.0.0", "both.example"],
)
async def test_only_a_private_target_reaches_private_addresses(host):
    public, private = (Permissions([f"http://{own}.example"], resolver=resolver) for own in ("shop", "intranet"))
    assert "private" in await public.why_not_request(f"http://{host}/")
    assert await public.why_not_request("https://cdn.example/") is None
    assert await private.why_not_request(f"http://{host}/") is None


@pytest.mark.parametrize(
    ("markup", "refused"),
    [
        *[
            (f"<button><b id=x>{label}</b></button>", True)
            for label in ("Buy now", "Löschen", "Se déconnecter", "削除")
        ],
        ("<button aria-label='Sign out'><svg id=x></svg></button>", True),
        ("<input id=x type=submit value=Send>", True),
        ("<a id=x href=/account/logout>Bye</a>", True),
        *[(f"<button id=x>{label}</button>", False) for label in ("Load more", "Buyers", "Reject all", "Pay monthly")],
        ("<summary id=x>How do I delete my account?</summary>", False),
    ],
)
def test_what_reads_as_a_change(markup, refused):
    assert bool(unsafe_label(parse_html(markup).select("#x")[0])) == refused


@pytest.mark.parametrize(
    ("value", "seconds"),
    [("7", 7), ("Fri, 25 Dec 2026 10:00:30 GMT", 30), ("Fri, 25 Dec 2020 10:00:00 GMT", 0), ("-1", None), (None, None)],
)
def test_retry_after(value, seconds):
    assert parse_retry_after(value, datetime(2026, 12, 25, 10, tzinfo=UTC)) == seconds


async def waits_for(trouble):
    waits = []

    async def fail():
        raise trouble

    async def sleep(seconds):
        waits.append(seconds)

    with pytest.raises(type(trouble)):
        await with_backoff(lambda: fail(), sleep=sleep)
    return waits


async def test_backoff():
    waits = await waits_for(Transient("network", "reset"))
    assert len(waits) == 3 and waits == sorted(waits) and sum(waits) < 60
    assert min(await waits_for(Transient("rate_limited", "429", retry_after=90))) >= 90
    assert await waits_for(Transient("rate_limited", "429", retry_after=86400)) == []
    assert await waits_for(Blocked("forbidden", "403")) == []


async def test_robots_rules_for_us_win_and_set_the_delay(site, access):
    site.serve("/robots.txt", status=301, headers={"Location": "/rules"})
    site.serve(
        "/rules", "\ufeffUser-agent: scraper-agent\nDisallow: /*.pdf$\nCrawl-delay: 2.5\nUser-agent: *\nDisallow: /"
    )
    assert await access.admit(f"{site.url}/plans") == 2.5
    with pytest.raises(Blocked):
        await access.admit(f"{site.url}/plans.pdf")
    assert await Access(access.permissions, robots=False).admit(f"{site.url}/plans.pdf") == 0


@pytest.mark.parametrize("status", [503, 429, 0])
async def test_unreachable_robots_is_transient_and_a_refused_one_allows(site, access, status):
    site.serve("/robots.txt", status=status)
    site.serve("/robots.txt", status=403)
    with pytest.raises(Transient):
        await access.admit(site.url)
    assert await access.admit(site.url) == 0


async def test_the_default_delay_applies_off_loopback():
    access = Access(Permissions(["https://shop.example"], resolver=resolver), robots=False)
    assert await access.admit("https://shop.example/") == 1


async def test_a_host_has_only_so_many_slots(site):
    access, inside, peaks = Access(Permissions([site.url]), concurrency=2), set(), []

    async def visit(number):
        async with access.turn(site.url):
            inside.add(number)
            await asyncio.sleep(0.01)
            peaks.append(len(inside))
            inside.remove(number)

    await asyncio.gather(*map(visit, range(6)))
    assert max(peaks) == 2


async def test_a_second_page_waits_for_the_delay(site):
    access = Access(Permissions([site.url]), delay=600)
    async with access.turn(site.url):
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(access.turn(site.url).__aenter__(), 0.1)
