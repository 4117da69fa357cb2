from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest

import scraper_agent
from fixtures_sites import Server, serve
from fixtures_sites.detours import DETOURS
from fixtures_sites.model_server import serve_model
from scraper_agent.fetch import waiting
from scraper_agent.heal.model import client


@dataclass
class Job:
    site: Server
    target: Path

    def run(self, version=None, **options):
        if version:
            self.site.switch(version)
        return scraper_agent.run(self.target, **options)

    def sibling(self, name, old="", new=""):
        """Another learned target on the same site and state."""
        path = self.target.with_name(f"{name}.yaml")
        path.write_text(self.target.read_text().replace(old, new))
        other = Job(self.site, path)
        assert other.run().status == "learned"
        return other


@pytest.fixture(autouse=True)
def isolated(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "SCRAPER_MODEL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(client, "FIRST_WAIT", 0.01)
    monkeypatch.setattr(waiting, "SETTLE_TIMEOUT", 3.0)
    monkeypatch.setattr(waiting, "LONG_SETTLE_TIMEOUT", 5.0)


@pytest.fixture
def servers():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def scripted(servers, monkeypatch):
    """Starts a scripted model, and names it in the environment."""

    def start(script):
        server = servers.enter_context(serve_model(script))
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("SCRAPER_MODEL", "scripted")
        return server

    return start


@pytest.fixture
def learned(servers, tmp_path):
    """Starts a site, and learns its original version."""

    def start(extra="examples: [{plan: Starter, price: 29}]\n", site=DETOURS):
        server = servers.enter_context(serve(site))
        job = Job(server, server.write_target(tmp_path, extra))
        first = job.run()
        assert first.status == "learned", first.failure
        return job

    return start
