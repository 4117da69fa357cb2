import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from scraper_agent.fetch.chromium.executable import launch_options

pytest_plugins = ["tests.postgres"]


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    """pytest-playwright uses the browser that the product would."""
    return {**browser_type_launch_args, **launch_options()}


@pytest.fixture(scope="session")
def run_async():
    """Runs a coroutine in a thread, as pytest-playwright leaves a loop running in the main one."""

    def run(coroutine):
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(asyncio.run, coroutine).result()

    return run
