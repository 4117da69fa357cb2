"""Whole runs on a list that has moved behind a link."""

import pytest

from scraper_agent.runner.approval import approve
from scraper_agent.target.load import load_target
from tests.heal.failures import CHEAPER, REPRICED, STOCK, cards
from tests.induce.pages import page, records, schema

TARGET = {"schema": schema(name="text", price="number"), "examples": records("name price", STOCK[:2])}
OUTLET = '<a href="/seconds">Outlet: damaged seconds</a>'
BROWSE = '<a href="/all">Browse all furniture</a>'
PAGES = {
    "/all": page("<h1>Furniture</h1>" + cards(REPRICED, "tile")),
    "/seconds": page("<h1>Furniture</h1>" + cards(CHEAPER)),
}


@pytest.fixture
def moved(served):
    def start(main, pages=PAGES, **keys):
        job = served({"/page": page("<h1>Furniture</h1>" + cards(STOCK))}, **TARGET, **keys)
        job.learn()
        job.show_pages({"/page": page(f"<h1>Welcome</h1>{main}")} | pages)
        return job

    return start


@pytest.mark.parametrize("fetch", ["auto", "http"])
def test_the_list_is_followed_and_then_read_at_its_new_address(moved, fetch):
    job = moved(OUTLET + BROWSE, fetch=fetch)

    healed = job.run()
    job.site.requests.clear()
    again = job.run()

    assert (healed.status, healed.trials, healed.records) == ("healed", 1, records("name price", REPRICED))
    assert (healed.reflections[0].correction.kind, healed.reflections[0].held) == ("follow", True)
    assert (again.status, again.records) == ("ok", healed.records)
    assert not {"/page", "/seconds"} & {request.path for request in job.site.requests}


def test_a_dead_link_costs_one_trial_and_the_outlet_is_never_opened(moved):
    job = moved(OUTLET + BROWSE + "<button>Show prices</button>", {"/seconds": PAGES["/seconds"]}, fetch="http")

    result = job.run()

    assert (result.status, result.failure.kind, result.trials) == ("escalated", "no_correction", 1)
    assert result.reflections[0].held is False and "404" in result.reflections[0].result
    assert "/seconds" not in {request.path for request in job.site.requests}


def test_two_lists_that_both_fit_wait_for_approval(moved):
    result = moved(BROWSE + '<a href="/b">View furniture</a>', PAGES | {"/b": PAGES["/seconds"]}, fetch="http").run()

    assert (result.status, result.failure.kind, result.records) == ("escalated", "doubt", [])
    assert "either could be the old one" in result.failure.message


def test_a_few_featured_records_are_not_taken_for_the_list(moved):
    result = moved(cards(REPRICED[:3], "pick") + BROWSE, fetch="http").run()

    assert (result.status, result.records) == ("healed", records("name price", REPRICED))


def test_a_link_is_not_adopted_without_approval(moved):
    job = moved(BROWSE, fetch="http", heal="approve")

    result = job.run()

    assert (result.failure.kind, result.records, result.plan_version) == ("approval", [], 1)
    approve(load_target(job.target))
    assert job.run().records == records("name price", REPRICED)


@pytest.mark.parametrize(("link", "expected"), [(BROWSE, REPRICED), ("", STOCK[:2])], ids=["teaser", "short list"])
def test_a_few_records_in_the_old_markup_are_not_taken_for_the_list_if_a_link_is_new(moved, link, expected):
    job = moved(cards(STOCK[:2]) + link, fetch="http")
    assert job.run().records == records("name price", expected)
