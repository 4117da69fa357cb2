"""Learning how a request follows from its page."""

import json
import time

import pytest

from scraper_agent.fetch.data_requests import fill, is_query, learn, narrow
from scraper_agent.page.telemetry import SentRequest

SITE = "https://shop.example"


def sent(path, **details):
    return SentRequest(SITE + path, "fetch", **details)


def learned(*samples):
    """From pairs of a page's path and the request that it made."""
    (path, first), *later = samples
    request = learn(first, SITE + path, b"")
    for path, one in later:
        request = narrow(request, one, SITE + path, b"")
    return request


@pytest.mark.parametrize(
    ("page", "asked"),
    [
        ("/p/{0}", "/api/p/{0}"),
        ("/p/{1}", "/_next/data/p/{1}.json?slug={1}"),
        ("/p/{1}-{0}.html", "/api?id={0}"),
        ("/item{0}", "/api/{0}/price"),
        ("/c/{1}?page={0}", "/api?path=%2Fc%2F{1}&p={0}"),
        ("/search?q={1}+desk", "/api?text={1}%20desk"),
        ("/#/item/{0}", "/api/{0}"),
    ],
)
def test_two_pages_teach_the_request_of_a_third(page, asked):
    *samples, third = ((page.format(*own), asked.format(*own)) for own in ((1, "oak"), (25, "red-ash"), (307, "elm")))
    request = learned(*((path, sent(one)) for path, one in samples))
    assert fill(request, SITE + third[0], b"").url == SITE + third[1]


def test_no_request_is_made_while_two_parts_of_the_address_could_be_meant():
    request = learned(("/c/1?page=1", sent("/api?p=1")))
    assert fill(request, f"{SITE}/c/1?page=1", b"").url == f"{SITE}/api?p=1"
    assert fill(request, f"{SITE}/c/1?page=2", b"") is None


def test_a_request_that_no_variable_explains_fits_no_other_page():
    assert learned(("/p/oak", sent("/api/881")), ("/p/ash", sent("/api/954"))) is None


def test_text_from_the_address_stays_text_in_a_body():
    def asking(term):
        return sent("/graphql", method="POST", body=json.dumps({"query": "{ find }", "term": term}))

    request = learned(("/s?q=oak", asking("oak")), ("/s?q=red+ash", asking("red ash")))
    assert json.loads(fill(request, f"{SITE}/s?q=a%22%2C+%22b", b"").body)["term"] == 'a", "b'


def test_a_secret_header_that_the_page_does_not_give_is_left_out():
    headers = {"Authorization": "Bearer eyJ.own.key9", "X-Shop": "north", "User-Agent": "Chrome"}
    assert fill(learned(("/p", sent("/api", headers=headers))), f"{SITE}/p", b"").headers == {"x-shop": "north"}


def test_a_request_with_a_credential_from_elsewhere_is_not_learned():
    assert learned(("/p", sent("/api?access_token=abc123def456"))) is None


@pytest.mark.parametrize("moment", ["2026-03-01T10%3A00", "{}"])
def test_a_request_about_a_moment_is_not_learned(moment):
    assert learned(("/p", sent(f"/api?since={moment.format(int(time.time()) - 3600)}"))) is None


@pytest.mark.parametrize(
    ("method", "body", "reads"),
    [
        ("GET", "", True),
        ("DELETE", "", False),
        ("POST", '{"query": "query A { b }"}', True),
        ("POST", '[{"query": "{ a }"}, {"query": "mutation { b }"}]', False),
        ("POST", '{"query": "query A { a } mutation B { b }", "operationName": "B"}', False),
        ("POST", '{"query": "query about oak"}', False),
        ("POST", "[]", False),
        ("POST", None, False),
    ],
)
def test_only_a_get_or_a_graphql_query_reads(method, body, reads):
    assert is_query(sent("/api", method=method, body=body)) == reads
