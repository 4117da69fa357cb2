import subprocess
import sys

import pytest

from benchmarks.shops import Shops


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def shops():
    with Shops() as shops:
        yield shops


@pytest.fixture
def scrape():
    def run(*arguments):
        command = [sys.executable, "-m", "scraper_agent", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=120)

    return run
