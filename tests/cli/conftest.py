import subprocess
import sys
from dataclasses import dataclass

import pytest

from scraper_agent.cli import main


@dataclass
class Ended:
    returncode: int
    stdout: str
    stderr: str


@pytest.fixture(scope="session")
def command():
    return [sys.executable, "-m", "scraper_agent"]


@pytest.fixture(scope="session")
def scrape(command):
    """The command in a process of its own, as anything that starts a browser or a log needs."""

    def run(*arguments, **options):
        words = [*command, *map(str, arguments)]
        return subprocess.run(words, capture_output=True, encoding="utf-8", timeout=120, check=False, **options)

    return run


@pytest.fixture
def ask(capsys):
    """The command in this process, which is quicker."""

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Ended(ended.value.code, *capsys.readouterr())

    return run
