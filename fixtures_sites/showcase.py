"""The console over real runs of the local sites: `python -m fixtures_sites.showcase [PICTURE.png]`.

Given a file, it saves a picture of the front page there, and beside it `fixing.png`.
Otherwise it serves until Ctrl-C.
"""

from __future__ import annotations

import asyncio
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx2
from playwright.sync_api import sync_playwright

from fixtures_sites import Fault, Server, serve
from scraper_agent.fetch.chromium.browser import Browser
from scraper_agent.fetch.chromium.executable import launch_options
from scraper_agent.runner.entry import execute
from scraper_agent.runner.options import RunOptions

OUTAGE = "outage"
STORIES = {
    "pricing": ('"0 * * * *"', {"original": 6, OUTAGE: 1, "new-prices": 4, "consent-iframe-table": 1}),
    "court": ('"0 6 * * 1-5"', {"original": 5, "new-opinions": 3, "dates-removed": 2}),
    "shop": ('"30 */4 * * *"\nheal: approve', {"original": 5, "new-stock": 4, "table": 1}),
    "rates": ('"*/15 * * * *"', {"original": 5, OUTAGE: 2, "new-rates": 9}),
    "product": ('"0 7 * * *"', {"original": 4, "redesigned": 5}),
}
"""For each site: its schedule, and how many runs meet each of its versions."""


async def live_through(folder: Path, sites: dict[str, Server]) -> None:
    async with Browser() as browser:
        for name, (schedule, versions) in STORIES.items():
            file = sites[name].write_target(folder, f"retry: {{attempts: 1}}\nschedule: {schedule}\n")
            for version, runs in versions.items():
                if version == OUTAGE:
                    sites[name].inject(Fault(503), times=runs)
                else:
                    sites[name].switch(version)
                statuses = [(await execute(file, RunOptions(browser=browser))).status for _ in range(runs)]
                print(f"{name}, {version}: {' '.join(statuses)}", flush=True)


def wait_for_targets(console: subprocess.Popen[bytes], address: str) -> None:
    while console.poll() is None:
        with suppress(httpx2.TransportError):
            listed = httpx2.get(f"{address}/api/targets", trust_env=False).json()
            if listed["workers"] and all(target["served"] for target in listed["targets"]):
                return
        time.sleep(0.3)
    sys.exit("`scrape serve` did not start.")


def photograph(address: str, picture: str) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(**launch_options()).new_page(viewport={"width": 1040, "height": 600})
        page.goto(address)
        page.screenshot(path=picture, full_page=True)
        page.set_viewport_size({"width": 1280, "height": 760})
        page.goto(f"{address}/targets/shop")
        page.get_by_role("link", name="Point at the page").click()
        page.locator("#fields").get_by_role("link", name="price").click()
        with page.expect_navigation():
            page.locator("iframe").content_frame.get_by_role("link", name="2.190,00").first.click()
        page.screenshot(path=Path(picture).with_name("fixing.png"))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        asyncio.run(live_through(Path(folder), {name: stack.enter_context(serve(name)) for name in STORIES}))
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        command = [sys.executable, "-m", "scraper_agent", "serve", folder, "--port", str(port), "--allow-write"]
        console = stack.enter_context(subprocess.Popen(command))
        stack.callback(console.terminate)
        wait_for_targets(console, address := f"http://127.0.0.1:{port}")
        if len(sys.argv) > 1:
            return photograph(address, sys.argv[1])
        print(f"The console is at {address}. Ctrl-C ends it.")
        with suppress(KeyboardInterrupt):
            console.wait()
        return None


if __name__ == "__main__":
    main()
