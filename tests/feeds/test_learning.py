"""Whole runs on feeds."""

import json

import pytest

from tests.feeds.documents import NOTICES, atom, export, rdf, rss
from tests.paging.warm import short_waits, warm  # noqa: F401


@pytest.fixture
def run(tmp_path, warm):  # noqa: F811
    def run(url, **keys):
        (tmp_path / "notices.yaml").write_text(json.dumps({"url": url, "examples": NOTICES[:2], **keys}))
        return warm(tmp_path / "notices.yaml")

    return run


@pytest.mark.parametrize("write", [rss, rdf, atom, export])
def test_a_feed_is_learned_in_the_browser_and_then_read_without_one(site, run, write):
    first = run(site.publish(write(NOTICES[:4])))
    assert (first.status, first.records) == ("learned", NOTICES[:4]), first.failure

    later = run(site.publish(write(NOTICES[::-1]).replace("Aushang<", "<i>Aushang</i><")))
    assert (later.status, later.records, later.warnings) == ("ok", NOTICES[::-1], [])
    assert (later.browser_pages, later.http_pages) == (0, 1)


@pytest.mark.parametrize("fetch", ["browser", "http"])
def test_a_feed_that_is_cut_off_is_not_published(site, run, fetch):
    assert run(site.publish(rss()), fetch=fetch).records == NOTICES

    result = run(site.publish(rss().rpartition("<item>")[0]), fetch=fetch)

    assert (result.records, result.failure.kind) == ([], "transient")
    assert "is cut off" in result.failure.message


@pytest.mark.parametrize(("write", "tag", "fetch"), [(rss, "a:link", "browser"), (atom, "link", "http")])
def test_a_feed_leads_to_its_next_page(site, run, write, tag, fetch):
    site.publish(write(NOTICES[3:]), path="/older")
    url = site.publish(write(NOTICES[:3], head=f'<{tag} rel="next" href="/older"/>'))

    result = run(url, pages="all", fetch=fetch)

    assert result.records == NOTICES, result.failure


def test_a_feed_is_healed_when_rss_becomes_atom(site, run):
    wanted = [{name: notice[name] for name in ("title", "link", "author", "published")} for notice in NOTICES]
    assert run(site.publish(rss()), fetch="http", examples=wanted[:2]).status == "learned"

    result = run(site.publish(atom()), fetch="http", examples=wanted[:2])

    assert (result.status, result.records) == ("healed", wanted), result.failure


def test_selectors_name_the_elements_of_the_feed(site, run):
    fields = {"title": "title", "link": "link", "author": r"dc\:creator", "published": "pubDate"}
    wanted = [{name: notice[name] for name in fields} for notice in NOTICES]

    result = run(site.publish(rss()), fetch="http", examples=wanted[:1], selectors={"record": "item", "fields": fields})

    assert (result.records, result.warnings) == (wanted, []), result.failure


@pytest.mark.parametrize("write", [rss, atom])
def test_a_schema_alone_finds_fields_by_their_elements_names(site, run, write):
    properties = {
        "title": {"type": "string"},
        "author": {"type": "string"},
        "published": {"type": "string", "format": "date-time"},
    }
    schema = {"type": "array", "items": {"type": "object", "properties": properties, "required": list(properties)}}

    result = run(site.publish(write()), fetch="http", examples=[], schema=schema)

    assert result.records == [{name: notice[name] for name in properties} for notice in NOTICES], result.failure
