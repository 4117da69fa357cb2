"""A long run says how far it has got, and goes on from there after it is killed."""

import subprocess
import sys
import threading

import pytest
from loguru import logger

import scraper_agent
from fixtures_sites import Reply, Version
from scraper_agent.crawl import checkpoint, progress
from scraper_agent.crawl.progress import Progress, ProgressLog, TimeEstimate
from scraper_agent.store import Store
from tests.runner import shop

SAVING_AT_ONCE = """
import sys, scraper_agent, scraper_agent.crawl.checkpoint as checkpoint
checkpoint.SAVE_SECONDS = 0
scraper_agent.run(sys.argv[1])
"""
KEYS = {"fetch": "http", "politeness": {"concurrency": 1}}


def kill_at(job, path):
    """Runs the target in a process of its own, and sends that SIGKILL when it asks for the path."""
    before, asked = job.site.version, threading.Event()

    def answer(requested, _):
        if requested == path:
            process.kill()
            asked.set()

    job.site.version = Version(before.page, [], (), before.routes, answer=answer)
    with subprocess.Popen([sys.executable, "-c", SAVING_AT_ONCE, job.target]) as process:
        process.wait(120)
    assert asked.wait(10) and process.returncode < 0


def resumed(job, pages):
    job.show_pages(pages)
    job.site.requests.clear()
    return job.run(), [one.path for one in job.site.requests if one.path != "/robots.txt"]


def test_a_killed_run_is_resumed_and_its_held_page_is_tried_again(served):
    job = served(shop.products(), urls=shop.addresses(), examples=shop.example(0), checks={"max_held": 0.2}, **KEYS)
    job.learn()
    job.show_pages(shop.products({"/p/3": Reply(status=403)}))
    kill_at(job, "/p/7")

    result, asked = resumed(job, shop.products())

    assert result.records == [shop.record(number) for number in shop.PRICES]
    assert asked == [f"/p/{number}" for number in (0, 3, 7, 8, 9)]
    with Store(job.target.parent / ".scrape") as store:
        assert store.notes.list(checkpoint.KIND) == ()


@pytest.mark.full
@pytest.mark.parametrize(("path", "again"), [("/page/4", ["/page/4", "/page/5", "/p/0"]), ("/p/8", ["/p/8", "/p/9"])])
def test_a_killed_run_is_resumed_within_a_list_and_among_its_detail_pages(served, path, again):
    pages = shop.products()
    for number in range(1, 6):
        link = f'<a rel="next" href="/page/{number + 1}">Next</a>' * (number < 5)
        pages["/page" if number == 1 else f"/page/{number}"] = shop.page(
            shop.cards([2 * number - 2, 2 * number - 1]) + link
        )
    examples = [shop.record(number) | {"link": f"/p/{number}"} for number in (0, 1)]
    job = served(pages, examples=examples, pages="all", detail={"link": "link", "fields": "price"}, **KEYS)
    records = job.learn().records
    kill_at(job, path)

    result, asked = resumed(job, pages)

    assert (len(records), result.records, asked[1 : len(again) + 1]) == (10, records, again)


def test_a_run_reports_its_pages_and_the_time_left(served, monkeypatch):
    job, lines = served(shop.products(), urls=shop.addresses(), examples=shop.example(0), **KEYS), []
    monkeypatch.setattr(progress, "LOG_SECONDS", 0)
    sink = logger.add(lambda message: lines.append(message.record), level="INFO")
    logger.enable("scraper_agent")
    try:
        scraper_agent.run(job.target)
    finally:
        logger.disable("scraper_agent")
        logger.remove(sink)

    logged = [line for line in lines if "pages_done" in line["extra"]]
    assert [(line["extra"]["pages_done"], line["extra"]["pages"]) for line in logged] == [(n, 10) for n in range(1, 11)]
    assert logged[0]["message"] == "Read 1/10 pages, 1 record"
    assert logged[-2]["message"].startswith("Read 9/10 pages, 9 records, about ")


def test_the_estimate_goes_by_the_latest_pages():
    estimate = TimeEstimate()
    estimate.note_page(0)
    assert estimate.seconds_for(100) is None
    for number in range(progress.LATEST_PAGES):
        estimate.note_page(500 + 2 * number)

    assert (
        str(Progress("reading", "", 201, 3951, 1, estimate.seconds_for(3750)))
        == "201/3,951 pages, 1 record, about 2 h 5 min left"
    )


def test_a_run_that_will_not_finish_in_time_warns_once():
    warnings = []
    log = ProgressLog(600, warnings.append, now=0)

    for now, left in [(10, 9000), (40, 500), (80, 700), (120, 800)]:
        log.note(Progress("reading", "", 20, 300, 20, left), now)

    assert len(warnings) == 1 and "about 780 s, but limits.run_seconds is 600" in warnings[0]
