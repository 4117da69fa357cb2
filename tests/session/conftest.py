import json
from contextlib import ExitStack

import pytest

import scraper_agent
from scraper_agent.fetch import backoff
from tests.session.club import RECORDS, serving


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(backoff, "FIRST_WAIT", 0.02)


@pytest.fixture
def serve():
    with ExitStack() as servers:
        yield lambda answer: servers.enter_context(serving(answer))


@pytest.fixture
def run(tmp_path):
    """Writes t.yaml with these keys, and runs it."""

    def run(**keys):
        selectors = {"record": ".card", "fields": {"plan": "h3", "price": ".price"}}
        properties = {name: {"type": "string" if name == "plan" else "number"} for name in RECORDS[0]}
        schema = {"type": "array", "items": {"type": "object", "properties": properties, "required": list(properties)}}
        (tmp_path / "t.yaml").write_text(json.dumps({"selectors": selectors, "schema": schema, **keys}))
        return scraper_agent.run(tmp_path / "t.yaml")

    return run
