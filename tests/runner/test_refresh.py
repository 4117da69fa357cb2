"""`refresh: changed`: reading only the pages that are new, or may have changed."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from fixtures_sites import Reply, Version
from scraper_agent.crawl import readings
from scraper_agent.errors import InvalidTarget
from scraper_agent.fetch.conditional import conditions_for
from scraper_agent.fetch.sitemap import settled_lastmod
from scraper_agent.page.markup import parse_html
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.telemetry import Redirect, Telemetry
from scraper_agent.target.load import target_from
from tests.runner import shop
from tests.runner.conftest import ORIGIN

MONDAY, TUESDAY = "Mon, 02 Jun 2025 09:00:00 GMT", "Tue, 03 Jun 2025 09:00:00 GMT"


def product(number, code=None):
    return shop.product(number).replace("Ships in a week.", f'Code: <b class="code">{code or f"K-{number}07"}</b>')


def listing(numbers, prices=shop.PRICES):
    return {f"/p/{n}": product(n) for n in shop.PRICES} | {"/page": shop.page(shop.cards(numbers, prices))}


def run(job, pages=None, tags=False):
    """The result, and the status of each product page that was asked for. With `tags`, the server has ETags."""
    if pages is not None:
        job.show_pages(pages)
    if tags:
        routes = job.site.version.routes

        def answer(path, headers):
            if path.startswith("/p/") and routes[path].status == 200:
                tag = f'"{hash(routes[path].body)}"'
                is_same = headers.get("if-none-match") == tag
                return Reply(status=304) if is_same else Reply(routes[path].body, headers={"ETag": tag})
            return None

        job.site.version = Version(job.site.version.page, [], (), routes, answer=answer)
    job.site.requests.clear()
    result = job.run()
    return result, {int(one.path[3:]): one.status for one in job.site.requests if one.path.startswith("/p/")}


@pytest.fixture
def detailed(served):
    def start(refresh="changed", tags=False, **keys):
        examples = [shop.record(n) | {"link": f"/p/{n}", "code": f"K-{n}07"} for n in (0, 1)]
        detail = {"link": "link", "fields": ["code"], "refresh": refresh}
        job = served(listing(range(4)), examples=examples, detail=detail, key="link", **{"fetch": "http"} | keys)
        job.first, _ = run(job, tags=tags)
        assert job.first.status == "learned", job.first.failure
        return job

    return start


def codes(result):
    return [record["code"] for record in result.records]


def test_only_new_and_changed_rows_have_their_pages_read(detailed, ask):
    job = detailed(annotate="scraped_at")
    pages = listing([5, 0, 1, 2], shop.PRICES | {1: 250}) | {"/p/1": product(1, "K-999"), "/p/2": product(2, "K-888")}

    result, asked = run(job, pages)

    assert (asked, result.unchanged_pages) == ({5: 200, 1: 200}, 2)
    assert codes(result) == ["K-507", "K-007", "K-999", "K-207"]
    assert result.records[1] == job.first.records[0]
    new, carried, *_ = json.loads(ask("explain", job.target, "--json").stdout)["rows"]
    assert carried["sources"]["code"][0]["url"] == f"{job.site.origin}/p/0"
    assert new["read_at"] is None and datetime.fromisoformat(carried["read_at"]) < result.started_at
    assert run(job)[1] == {}


def test_by_default_every_page_is_read_with_no_condition(detailed):
    assert run(detailed("always", tags=True))[1] == dict.fromkeys(range(4), 200)


@pytest.mark.parametrize(
    "cause", ["age", pytest.param("target", marks=pytest.mark.full), pytest.param("rollback", marks=pytest.mark.full)]
)
def test_readings_are_not_carried_for_ever(detailed, monkeypatch, ask, cause):
    job = detailed(tags=True)
    if cause == "age":
        monkeypatch.setattr(readings, "MAX_AGE", timedelta(0))
    elif cause == "target":
        job.edit('"fetch"', '"locale": "en-GB", "fetch"')
    else:
        pages = listing(range(5)) | {"/p/4": product(4).replace('<b class="code">', "<i>").replace("Code", "Item code")}
        assert run(job, pages)[0].status == "healed"
        assert ask("plan", "rollback", job.target).returncode == 0

    assert run(job, listing(range(4)), tags=True)[1] == dict.fromkeys(range(4), 200)


@pytest.mark.full
def test_a_changed_row_asks_whether_its_page_has_changed(detailed):
    job = detailed(tags=True)
    pages = listing(range(4), shop.PRICES | {1: 250, 2: 260}) | {"/p/2": product(2, "K-888")}

    result, asked = run(job, pages, tags=True)

    assert (asked, codes(result)) == ({1: 304, 2: 200}, ["K-007", "K-107", "K-888", "K-307"])
    assert run(job)[1] == {}


@pytest.mark.full
def test_a_held_page_is_read_again_and_a_failed_run_forgets_nothing(detailed):
    job = detailed(checks={"max_held": "30%"}, retry={"attempts": 1})
    cheaper = listing(range(4), shop.PRICES | {1: 250})

    assert len(run(job, cheaper | {"/p/1": Reply(status=403)})[0].held) == 1
    assert run(job, cheaper | {"/page": Reply(status=503)})[0].status == "unavailable"
    assert run(job, cheaper)[1] == {1: 200}


def test_a_secret_is_not_stored_for_the_next_run(detailed):
    job = detailed(redact=".code")

    result, asked = run(job)

    assert (len(asked), codes(result)[0], result.warnings) == (4, "K-007", [readings.PRIVATE])


def mapped(lastmods, changed=None):
    entries = (f"<url><loc>{ORIGIN}/p/{n}</loc><lastmod>{day}</lastmod></url>" for n, day in lastmods.items())
    return shop.products(changed) | {"/map": Reply(f"<urlset>{''.join(entries)}</urlset>", content_type="text/xml")}


@pytest.mark.parametrize("fetch", ["http", pytest.param("auto", marks=pytest.mark.full)])
def test_a_sitemaps_pages_are_read_by_their_lastmod_or_else_conditionally(served, fetch):
    days = {0: "2025-06-01", 1: "2025-06-01", 2: "2025-06-01", 3: "", 4: ""}
    sitemap = {"url": f"{ORIGIN}/map", "refresh": "changed"}
    job = served(mapped(days), urls=None, sitemap=sitemap, examples=shop.example(0), fetch=fetch)
    run(job, tags=True), run(job)  # a page that the browser read has no ETag until plain HTTP has read it

    changed = {"/p/2": shop.product(2, 250), "/p/4": shop.product(4, 280)}
    result, asked = run(job, mapped(days | {2: "2025-06-02", 5: "2025-06-02"}, changed), tags=True)

    assert asked == {0: 200, 2: 200, 3: 304, 4: 200, 5: 200}
    assert result.records == [shop.record(n, {2: 250, 4: 280}.get(n)) for n in range(6)]


@pytest.mark.parametrize(
    ("lastmod", "is_settled"),
    [
        ("2025-06-01", True),
        ("2025-06-02", False),
        ("2025-06-03T08:00Z", True),
        ("2025-06-03T09:00Z", False),
        ("x", False),
    ],
)
def test_a_lastmod_counts_once_a_further_change_would_change_it(lastmod, is_settled):
    assert settled_lastmod(lastmod, datetime(2025, 6, 3, 9, tzinfo=UTC)) == (lastmod if is_settled else "")


@pytest.mark.parametrize(
    ("headers", "styled", "redirects", "conditions"),
    [
        ({"etag": 'W/"1"', "last-modified": MONDAY, "date": TUESDAY}, False, [], {"if-none-match": 'W/"1"'}),
        ({"last-modified": MONDAY, "date": TUESDAY}, False, [], {"if-modified-since": MONDAY}),
        ({"last-modified": TUESDAY, "date": TUESDAY}, False, [], {}),
        ({"last-modified": MONDAY, "date": TUESDAY, "cache-control": "no-store"}, False, [], {}),
        ({"last-modified": "soon", "date": TUESDAY}, False, [], {}),
        ({"etag": '"1"'}, True, [], {}),
        ({"etag": '"1"'}, False, [Redirect(ORIGIN, 302)], {}),
    ],
)
def test_a_request_is_conditional_only_where_the_answer_would_prove_something(headers, styled, redirects, conditions):
    assert (
        conditions_for(Snapshot(ORIGIN, parse_html(""), Telemetry(200, headers, redirects), styled=styled))
        == conditions
    )


def test_a_sitemap_of_paged_lists_cannot_go_by_lastmod():
    with pytest.raises(InvalidTarget, match=r"sitemap\.refresh.*later pages"):
        target_from({"sitemap": {"url": ORIGIN, "refresh": "changed"}, "pages": 2, "examples": shop.example(0)})
