import asyncio
import os
import signal
from contextlib import suppress

import pytest

from scraper_agent.errors import MachineError
from scraper_agent.fetch.access import Access
from scraper_agent.fetch.chromium.browser import Browser
from scraper_agent.fetch.chromium.executable import find_browser
from scraper_agent.fetch.errors import Blocked, FetchError, Gone, Transient
from scraper_agent.fetch.permissions import Permissions

CHALLENGE = "<title>Just a moment...</title><h1>Checking your browser before accessing the site</h1>"


async def load(tab, url, timeout=10):
    await tab.open(url)
    return await tab.settle(lambda snapshot: snapshot.page.select("li") or None, timeout)


@pytest.mark.parametrize(
    ("reply", "family", "kind"),
    [
        *[({"body": CHALLENGE, "status": status}, Blocked, "challenge") for status in (200, 403, 429, 503)],
        ({"body": "<p>Busy", "status": 503}, Transient, "server_error"),
        ({"status": 500}, Transient, "server_error"),
        ({"status": 0}, Transient, "network"),
        ({"body": "<li>half", "cut": True}, Transient, "network"),
        ({"status": 401, "headers": {"WWW-Authenticate": 'Basic realm="x"'}}, Blocked, "unauthorized"),
        ({"status": 403}, Blocked, "forbidden"),
        ({"body": "<li>Suggested", "status": 404}, Gone, "not_found"),
        ({"status": 302, "headers": {"Location": "/"}}, Gone, "redirect_loop"),
        ({"body": "x", "headers": {"Content-Disposition": "attachment"}}, Gone, "download"),
    ],
)
async def test_a_page_that_cannot_be_had(site, tab, reply, family, kind):
    with pytest.raises(family) as caught:
        await load(tab, site.serve("/", **reply))
    assert caught.value.kind == kind


@pytest.mark.parametrize("body", ["", "<p>Slow down"])
async def test_retry_after_is_passed_on(site, tab, body):
    with pytest.raises(Transient) as caught:
        await tab.open(site.serve("/", body, status=429, headers={"Retry-After": "12"}))
    assert (caught.value.kind, caught.value.retry_after) == ("rate_limited", 12)


async def test_no_hop_leaves_the_site_or_passes_robots(site, tab):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /private")
    site.serve("/hop", status=302, headers={"Location": f"{site.foreign}/away"})
    kinds = []
    for url in (
        site.serve("/a", status=302, headers={"Location": "/hop"}),
        site.serve("/b", f"<script>location = '{site.foreign}/away'</script>"),
        site.serve("/c", status=302, headers={"Location": "/private"}),
        site.serve("/private", "<li>x"),
    ):
        with pytest.raises(Blocked) as caught:
            await load(tab, url)
        kinds.append(caught.value.kind)
    assert kinds == ["permission", "permission", "robots", "robots"]
    assert not {("GET", "/away"), ("GET", "/private")} & set(site.requests)
    assert site.requests.count(("GET", "/robots.txt")) == 1


async def test_allow_hosts_opens_another_site(site, chromium):
    site.serve("/away", "<li>x")
    async with chromium.tab(Access(Permissions([site.url], ["localhost"]))) as tab:
        assert (await load(tab, site.serve("/", status=302, headers={"Location": f"{site.foreign}/away"}))).found


async def test_tabs_share_nothing(site, chromium):
    url = site.serve("/", "<script>document.write('<li>[' + document.cookie + ']'); document.cookie = 'a=1'</script>")
    for _ in range(2):
        async with chromium.tab() as tab:
            assert (await load(tab, url)).snapshot.page.root.text == "[]"


async def test_a_page_whose_parser_is_stuck_is_not_taken_for_whole(site, tab):
    site.serve("/slow.js", delay=60)
    with pytest.raises(Transient, match="did not finish loading"):
        await load(tab, site.serve("/", "<li>a<script src=/slow.js></script><li>b"), timeout=1.5)


async def processes_of(tab):
    session = await tab.page.context.browser.new_browser_cdp_session()
    return (await session.send("SystemInfo.getProcessInfo"))["processInfo"]


async def test_hangs_and_crashes_are_transient_and_the_browser_recovers(site):
    fine = site.serve("/fine", "<li>x")
    async with Browser(timeout=3) as browser:
        async with browser.tab() as tab:
            with pytest.raises(Transient, match="no answer"):
                await load(tab, site.serve("/", "<script>for (;;);</script>"))
        for part in ("renderer", "browser"):
            async with browser.tab() as tab:
                await load(tab, fine)
                for process in await processes_of(tab):
                    if process["type"] == part:
                        with suppress(ProcessLookupError):
                            os.kill(process["id"], signal.SIGKILL)
                with pytest.raises(Transient) as caught:
                    await tab.snapshot()
                assert caught.value.kind == "browser_crash"
        with suppress(Transient):  # Playwright may not know yet that the browser is dead. A run then tries again.
            async with browser.tab():
                pass
        async with browser.tab() as tab:
            assert (await load(tab, fine)).found


@pytest.mark.parametrize("runs", [2, pytest.param(50, marks=pytest.mark.full)])
async def test_cancelled_runs_leave_no_browser(site, runs):
    urls = site.serve("/spin", "<script>for (;;);</script>"), site.serve("/stall", delay=600)
    seen = []

    async def run(url):
        async with Browser() as browser, browser.tab() as tab:
            seen.extend(process["id"] for process in await processes_of(tab))
            asyncio.get_running_loop().call_later(0.3, asyncio.current_task().cancel)
            with suppress(FetchError):
                await load(tab, url)

    for number in range(runs):
        await asyncio.wait([asyncio.create_task(run(urls[number % 2]))])
    states = await asyncio.create_subprocess_exec("ps", "-o", "stat=", "-p", ",".join(map(str, seen)), stdout=-1)
    assert len(seen) >= runs
    assert [state for state in (await states.communicate())[0].split() if not state.startswith(b"Z")] == []


def test_the_browser_is_found_in_order_or_explained(tmp_path, monkeypatch):
    def install(name):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o755)
        return str(path)

    monkeypatch.delenv("SCRAPER_BROWSER", raising=False)
    monkeypatch.setattr("scraper_agent.fetch.chromium.executable.APPLICATIONS", ())
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    with pytest.raises(MachineError, match="playwright install"):
        find_browser()
    for name in (
        "chromium",
        "chromium-headless-shell",
        "chromium_headless_shell-999/chrome-linux/headless_shell",
        "chromium_headless_shell-1200/chrome-headless-shell-linux64/chrome-headless-shell",
    ):
        assert install(name) == find_browser()
    monkeypatch.setenv("SCRAPER_BROWSER", install("my browser"))
    assert find_browser().endswith("my browser")
    monkeypatch.setenv("SCRAPER_BROWSER", "missing")
    with pytest.raises(MachineError, match="SCRAPER_BROWSER is 'missing'"):
        find_browser()
