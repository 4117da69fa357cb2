import pytest

from scraper_agent.fetch.chromium.executable import launch_options
from tests.loops import run_in_thread

pytest_plugins = ["tests.postgres", "tests.raw_server"]


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    """pytest-playwright uses the browser that the product would."""
    return {**browser_type_launch_args, **launch_options()}


@pytest.fixture(scope="session")
def run_async():
    return run_in_thread
