import shutil
import socket
import threading
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx2
import pytest
import uvicorn

from fixtures_sites import Reply, Site, Version, serve
from scraper_agent.console.app import create_app
from scraper_agent.fetch.chromium.browser import Browser
from scraper_agent.fleet.control import Fleet
from scraper_agent.runner.entry import execute
from scraper_agent.runner.options import RunOptions
from scraper_agent.store import Store
from scraper_agent.store.roster import ServedFile
from tests.paging.warm import warm

__all__ = ["warm"]

MARKUP = "&lt;img src=x onerror=alert(1)&gt;"
MARKED = Site(
    "marked",
    "/",
    "name: '<i>a/b</i> ü?'\nurl: http://127.0.0.1:8000/\nselectors: {record: li, fields: {text: b}}\n",
    {"original": Version(Reply(f"<h1>Notes</h1><ul><li><b>{MARKUP}</b><li><b>Plain</b></ul>"), [], ("ok",))},
)
HOURLY = {"cron": None, "every": 3600, "timezone": "UTC"}


@dataclass
class Console:
    url: str
    store: Store
    fleet: Fleet
    http: httpx2.Client
    folder: Path


@pytest.fixture(scope="session")
def lived(tmp_path_factory, run_async):
    """A folder whose state comes from real runs: one target healed, one to approve, one escalated and one well."""
    folder = tmp_path_factory.mktemp("lived")
    stories = [
        ("pricing", "", ["original", "iframe"]),
        ("shop", "heal: approve\n", ["original", "table"]),
        ("court", "heal: 'off'\n", ["original", "dates-removed"]),
        (MARKED, "", ["original"]),
    ]

    async def live():
        async with Browser() as browser:
            for which, extra, versions in stories:
                with serve(which) as site:
                    file = site.write_target(folder, extra)
                    for version in versions:
                        site.switch(version)
                        summary = await execute(file, RunOptions(browser=browser))
                with Store(folder / ".scrape") as store:
                    listing = ServedFile(summary.target, file.name, schedule=HOURLY)
                    store.roster.add_file(listing, datetime.now(UTC) + timedelta(hours=1))

    run_async(live())
    return folder


@pytest.fixture
def start(lived, tmp_path):
    """Serves a copy of that folder, with no worker."""
    with ExitStack() as stack:

        def started(**options):
            folder = shutil.copytree(lived, tmp_path / "targets")
            store = stack.enter_context(Store(folder / ".scrape"))
            fleet = Fleet(store, folder)
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            server = uvicorn.Server(uvicorn.Config(create_app(store, fleet, **options), log_config=None))
            thread = threading.Thread(target=server.run, args=[[listener]])
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            http = stack.enter_context(httpx2.Client(base_url=url, trust_env=False, timeout=60))
            return Console(url, store, fleet, http, folder)

        yield started


@pytest.fixture
def console(start):
    return start()
