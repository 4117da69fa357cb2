"""`checks.max_held`: publishing the verified pages, and holding the others."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from fixtures_sites import Reply
from scraper_agent.runner.approval import approve
from scraper_agent.target.load import load_target
from tests.runner import shop
from tests.runner.conftest import ONE_TRIAL, ORIGIN

DOWN, BLOCKED = Reply(status=503), Reply(status=403)
FEED = {"path": "changes.jsonl", "changes_only": True}
QUICK = {"fetch": "http", "retry": {"attempts": 1}, "limits": ONE_TRIAL}


def without_price(number):
    return shop.page(f'<div class="teaser"><h1>{shop.WOODS[number]} desk</h1><p>Ask us for a quote.</p></div>')


def show(job, changed=None):
    job.show_pages(shop.products(changed))
    return job.run()


def held(result):
    return {page.url.rpartition("/")[2]: page.kind for page in result.held}


def feed(job):
    return [json.loads(line) for line in job.target.with_name("changes.jsonl").read_text().splitlines()]


@pytest.fixture
def learned(served):
    def start(max_held="30%", **keys):
        keys = {"urls": shop.addresses(), "examples": shop.example(1), "checks": {"max_held": max_held}} | keys
        job = served(shop.products(), **QUICK | keys)
        job.learn()
        return job

    return start


def test_the_verified_pages_are_published_and_the_others_keep_their_last_values(learned):
    job = learned(key="name", output=[FEED, "out.db"], checks={"max_held": "30%", "max_drop": 0})

    result = show(job, {"/p/0": DOWN, "/p/3": BLOCKED, "/p/5": without_price(5), "/p/7": shop.product(7, 300)})

    assert (result.status, result.plan_version, result.failure) == ("ok", 1, None)
    assert held(result) == {"0": "transient", "3": "blocked", "5": "trial_cap"}
    assert result.records == [shop.record(n, 300 if n == 7 else None) for n in (1, 2, 4, 6, 7, 8, 9)]
    assert "Held 3 pages, and published the rest" in Path(result.report).read_text()
    assert feed(job) == [{"_change": "changed", **shop.record(7, 300)}]
    with closing(sqlite3.connect(job.target.with_name("out.db"))) as table:
        assert table.execute("SELECT count(*) FROM acme").fetchone() == (10,)
    assert show(job, {"/p/0": DOWN, "/p/3": shop.product(3, 250), "/p/7": shop.product(7, 300)}).status == "ok"
    assert feed(job) == [{"_change": "changed", **shop.record(3, 250)}]


@pytest.mark.parametrize(("reply", "status"), [(DOWN, "unavailable"), (BLOCKED, "escalated")])
@pytest.mark.parametrize(("max_held", "broken"), [("10%", 2), (0, 1), (1, 10)])
def test_past_the_share_nothing_is_published(learned, reply, status, max_held, broken):
    result = show(learned(max_held), {f"/p/{9 - number}": reply for number in range(broken)})

    assert (result.status, result.records) == (status, [])
    assert ("checks.max_held" in result.failure.message) == bool(max_held)


def test_a_run_that_an_outage_ended_resumes_at_the_first_held_page(learned):
    job = learned("10%")
    assert show(job, {"/p/6": DOWN, "/p/8": DOWN}).status == "unavailable"
    job.site.requests.clear()

    result = show(job)

    assert (result.records, result.held) == ([shop.record(number) for number in shop.PRICES], [])
    assert {one.path for one in job.site.requests} - {"/robots.txt"} == {f"/p/{n}" for n in (0, 6, 8, 9)}


def test_a_repair_is_tried_once_for_each_template(learned):
    changed = {f"/p/{number}": without_price(number) for number in (2, 3, 4)}
    redesigned = {f"/p/{number}": shop.other_product(number).replace("h1", "h2") for number in (6, 7)}

    result = show(learned(), changed | redesigned)

    assert (result.status, result.trials, list(held(result))) == ("healed", 2, ["2", "3", "4"])
    assert result.records == [shop.record(number) for number in (0, 1, 5, 6, 7, 8, 9)]


@pytest.mark.parametrize("odd", [(0, 4), (4, 5)], ids=["the first page", "later pages"])
def test_a_doubtful_page_teaches_the_plan_nothing_until_it_is_approved(learned, odd):
    job, in_euros = learned(), {f"/p/{number}": shop.product(number, sign="€") for number in odd}

    first, second = show(job, in_euros), job.run()

    assert held(first) == held(second) == {str(number): "doubt" for number in odd}
    assert (second.status, second.plan_version) == ("ok", 1)
    approve(load_target(job.target))
    assert [len(job.run().records) for _ in range(2)] == [10, 10]


def test_a_doubt_about_every_page_can_still_be_approved(learned):
    job = learned()

    result = show(job, {f"/p/{number}": shop.product(number, sign="€") for number in shop.PRICES})

    assert (result.failure.kind, result.trials) == ("doubt", 1)
    approve(load_target(job.target))
    assert len(job.run().records) == 10
    assert show(job).failure.kind == "doubt"  # no page had dollars any more, so their return is a change


def test_a_redirect_to_another_product_stays_held(learned):
    job = learned()
    show(job, {"/p/4": Reply(status=302, headers={"Location": "/p/5"})})

    assert held(job.run()) == {"4": "doubt"}


def listing(numbers, following=""):
    link = f'<a rel="next" href="{following}">Next</a>' if following else ""
    return shop.page(f"<h1>Desks</h1>{shop.cards(numbers)}{link}")


@pytest.fixture
def lists(served):
    """Starts a job on two lists. The second has two pages, and four of the ten records."""

    def start(max_held):
        pages = {"/a": listing(range(6)), "/b": listing([6, 7], "/b/2"), "/b/2": listing([8, 9])}
        keys = {"urls": [f"{ORIGIN}/a", f"{ORIGIN}/b"], "examples": [shop.record(0), shop.record(1)], "pages": "all"}
        job = served(pages, **keys, **QUICK, key="name", output=FEED, checks={"max_held": max_held})
        assert len(job.learn().records) == 10
        return job, pages

    return start


def test_a_list_that_breaks_on_a_later_page_is_held_whole(lists):
    job, pages = lists("50%")
    job.show_pages(pages | {"/b/2": DOWN})

    result = job.run()

    assert (result.records, held(result)) == ([shop.record(n) for n in range(6)], {"b": "transient"})
    assert feed(job) == []


def test_the_share_also_limits_the_records(lists):
    job, pages = lists("50%")
    job.show_pages(pages | {"/a": BLOCKED})

    assert "6 of 10 records cannot be verified" in job.run().failure.message


def test_a_record_whose_detail_page_is_held_is_neither_published_nor_removed(served):
    examples = [{"name": f"{shop.WOODS[n]} desk", "link": f"/p/{n}", "price": shop.PRICES[n]} for n in (0, 1)]
    index = "".join(f'<li class="card"><a href="/p/{n}">{wood} desk</a></li>' for n, wood in enumerate(shop.WOODS))
    keys = {"examples": examples, "detail": {"link": "link", "fields": "price"}, "checks": {"max_held": "10%"}}
    job = served(shop.products({"/page": shop.page(f"<ul>{index}</ul>")}), **keys, **QUICK, key="name", output=FEED)
    job.learn()
    job.site.version = replace(job.site.version, routes=job.site.version.routes | {"/p/4": DOWN})

    result = job.run()

    assert (len(result.records), held(result), feed(job)) == (9, {"4": "transient"}, [])
