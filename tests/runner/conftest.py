import json
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest

import scraper_agent
from fixtures_sites import Reply, Server, Site, Version, serve
from scraper_agent.fetch import backoff, waiting
from tests.cli.conftest import ask
from tests.paging.warm import warm

__all__ = ["ask", "warm"]

ORIGIN = "http://127.0.0.1:8000"
"""Stands for the server's address in a target."""
ONE_TRIAL = {"trials": 1}
"""Limits for a run that is to escalate, which further trials would only delay."""
PLANS = """\
url: http://127.0.0.1:8000/page
schema:
  type: array
  items:
    type: object
    required: [plan, price]
    properties: {plan: {type: string}, price: {type: number}}
"""


@dataclass
class Job:
    """A served site, and its target file."""

    site: Server
    target: Path

    def run(self, **options):
        return scraper_agent.run(self.target, **options)

    def learn(self):
        result = self.run()
        assert (result.status, result.trials) == ("learned", 0), result.failure
        return result

    def show(self, body, routes=None):
        """Serves this page from now on."""
        self.site.version = page_version(body, routes)

    def show_pages(self, pages):
        """Serves these whole documents, by path, from now on."""
        replies = {path: Reply(page) if isinstance(page, str) else page for path, page in pages.items()}
        self.show(replies.pop("/page", Reply(status=404)), replies)

    def edit(self, old, new):
        text = self.target.read_text()
        assert old in text
        self.target.write_text(text.replace(old, new))

    def stored(self):
        """Every byte of the state."""
        return b"".join(path.read_bytes() for path in (self.target.parent / ".scrape").rglob("*") if path.is_file())


def as_reply(body):
    return body if isinstance(body, Reply) else Reply(f'<!doctype html><html lang="en"><title>Acme</title>{body}')


def page_version(body, routes):
    return Version(as_reply(body), [], (), {path: as_reply(page) for path, page in (routes or {}).items()})


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(backoff, "FIRST_WAIT", 0.02)
    monkeypatch.setattr(waiting, "SETTLE_TIMEOUT", 3.0)
    monkeypatch.setattr(waiting, "LONG_SETTLE_TIMEOUT", 10.0)


@pytest.fixture
def job(tmp_path):
    """Starts a fixture site by name."""
    with ExitStack() as servers:

        def start(site, extra="", version="original"):
            server = servers.enter_context(serve(site, version))
            return Job(server, server.write_target(tmp_path, extra))

        yield start


@pytest.fixture
def page_job(job):
    """Starts a site of one page, at /page."""

    def start(body, extra="", routes=None, target=PLANS):
        return job(Site("acme", "/page", target, {"original": page_version(body, routes)}), extra)

    return start


@pytest.fixture
def served(page_job, warm):
    """Starts a site of whole documents, for runs that share a browser. The target reads /page, unless it has `urls`."""

    def start(documents, **target):
        address = {} if "urls" in target else {"url": f"{ORIGIN}/page"}
        job = page_job("", target=json.dumps(address | target, ensure_ascii=False))
        job.run = lambda: warm(job.target)
        job.show_pages(documents)
        return job

    return start
