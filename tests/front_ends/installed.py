"""Finding what `make front-ends` installed. A test that lacks its front-end is skipped, but fails in CI."""

import os
from pathlib import Path

import pytest

HERE = Path(__file__).parent


def npm_file(path):
    """A file under node_modules, such as `klaro/dist/klaro.js`."""
    return _required(HERE / "node_modules" / path)


def program(name):
    """A command of the front-ends' own Python environment, such as `django-admin` or `python`."""
    return _required(HERE / ".venv" / "bin" / name)


def _required(path):
    if not path.exists():
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"{path.relative_to(HERE)} is not installed. Run `make front-ends`.")
    return path
