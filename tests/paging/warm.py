"""Runs that share one browser, as starting it is most of a short run's time."""

import asyncio
import threading
from types import SimpleNamespace

import pytest

from scraper_agent.fetch import backoff
from scraper_agent.fetch import fetcher as waiting
from scraper_agent.fetch.chromium.browser import Browser
from scraper_agent.runner.entry import carry_out
from scraper_agent.runner.options import Options


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(backoff, "FIRST_WAIT", 0.02)
    monkeypatch.setattr(waiting, "PATIENCE", 8.0)


@pytest.fixture(scope="module")
def warm():
    """Gives a function that runs a target file, to the summary's fields with `records` as the list."""
    loop, browser = asyncio.new_event_loop(), Browser()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()

    def run(target):
        records = []
        running = carry_out(target, Options(browser=browser, collect=records.append))
        summary, error = asyncio.run_coroutine_threadsafe(running, loop).result()
        if error is not None:
            raise error
        return SimpleNamespace(**dict(summary) | {"records": records})

    yield run
    asyncio.run_coroutine_threadsafe(browser.close(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()
