"""The second process, which verifies some of a long run's plain pages."""

import json
import os
from dataclasses import replace

import psutil
import pytest

from fixtures_sites import Reply
from fixtures_sites.site import ORIGIN
from scraper_agent import run
from scraper_agent.crawl import helper
from scraper_agent.crawl.last_run import LastRun
from scraper_agent.store import Store

PAGES = 12
pytestmark = pytest.mark.skipif(os.cpu_count() < 2 and not os.environ.get("CI"), reason="it needs a second core")


def record(number):
    return {"name": f"Oak desk {number}", "price": 200 + number}


@pytest.fixture
def shop(page_job, monkeypatch):
    """A learned job. `answers` lists what the second process gives for each page, and `suffixes` changes pages."""
    urls = [f"{ORIGIN}/p/{number}" for number in range(PAGES)]
    job = page_job("", target=json.dumps({"urls": urls, "examples": [record(0)], "checks": {"max_held": 0.5}}))
    job.answers, job.suffixes, job.before_call = [], {}, lambda own: None

    def answer(path, _):
        number = int(path[3:]) if path.startswith("/p/") else None
        shown = "<h1>{name}</h1><p>Price: <span class=price>${price}</span>{}</p>"
        main = number is not None and shown.format(job.suffixes.get(number, ""), **record(number))
        return Reply(f"<!doctype html><title>Acme</title><main>{main}</main><footer>Acme</footer>") if main else None

    async def call_when_ready(self, *arguments):
        while not (self._is_ready or self._listening.done()):
            await helper.asyncio.sleep(0.02)
        job.before_call(self)
        job.answers.append(result := await call(self, *arguments))
        return result

    job.site.version = replace(job.site.version, answer=answer)
    job.learn()
    call = helper.Helper.call
    monkeypatch.setattr(helper, "LEAST_ADDRESSES", PAGES)
    monkeypatch.setattr(helper.Helper, "call", call_when_ready)
    return job


def sample_of(job):
    with Store(job.target.parent / ".scrape") as store:
        return LastRun(store.runs.last_good_files(job.target.stem)).sample


def helpers():
    children = (one.as_dict(["pid", "cmdline"], ad_value=[]) for one in psutil.Process().children())
    return [one["pid"] for one in children if helper.__name__ in " ".join(one["cmdline"])]


def test_its_pages_are_published_and_remembered_like_the_others(shop):
    before = sample_of(shop)

    result = run(shop.target)

    after = sample_of(shop)
    assert (result.records, result.http_pages) == (list(map(record, range(PAGES))), PAGES)
    assert any(shop.answers)
    assert [(row.record, row.sources.keys()) for row in after.rows] == [
        (row.record, row.sources.keys()) for row in before.rows
    ]
    assert [subject.runs for subject in after.subjects.values()] == [2] * PAGES
    assert helpers() == []


def test_a_page_that_it_doubts_is_judged_by_the_run(shop):
    shop.suffixes[1] = " per month"
    result = run(shop.target)
    assert [held.url[-4:] for held in result.held] == ["/p/1"]
    assert result.records == [record(number) for number in range(PAGES) if number != 1]


def test_the_run_goes_on_if_it_dies(shop):
    alive = []

    def kill(own):
        if not alive:
            alive.append(own._process.returncode is None)
            own._process.kill()

    shop.before_call = kill
    result = run(shop.target)
    assert (result.records, result.http_pages, any(shop.answers)) == (list(map(record, range(PAGES))), PAGES, False)
    assert alive == [True]
