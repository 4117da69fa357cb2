"""Runs that share one browser, as starting it is most of a short run's time."""

import asyncio
import threading
from types import SimpleNamespace

import pytest

from scraper_agent.fetch import backoff, waiting
from scraper_agent.fetch.chromium.browser import Browser
from scraper_agent.runner.entry import execute_with_error
from scraper_agent.runner.options import RunOptions


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(backoff, "FIRST_WAIT", 0.02)
    monkeypatch.setattr(waiting, "SETTLE_TIMEOUT", 8.0)


@pytest.fixture(scope="module")
def warm():
    """Gives a function that runs a target file, to the summary's fields with `records` as the list."""
    loop, browser = asyncio.new_event_loop(), Browser()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()

    def run(target):
        records = []
        running = execute_with_error(target, RunOptions(browser=browser, collect=records.append))
        summary, error = asyncio.run_coroutine_threadsafe(running, loop).result()
        if error is not None:
            raise error
        return SimpleNamespace(**dict(summary) | {"records": records})

    yield run
    asyncio.run_coroutine_threadsafe(browser.close(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()
