from dataclasses import replace

import pytest

from scraper_agent.extract.records import extract
from scraper_agent.page.markup import parse_html
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import FieldRule, RecordRule, Template
from scraper_agent.target.load import target_from
from scraper_agent.verify.checks.page import check_page
from scraper_agent.verify.checks.totals import RunTotals
from tests.induce.pages import URL, each, learned, page, records, schema

ITEMS = [("Rope", 12), ("Anchor", 140), ("Fender", 35), ("Compass", 58)]
CARD = '<div class="card"><h3>{}</h3><b>${}</b></div>'
TEMPLATE = Template(
    records=RecordRule(selector=".card"), fields={"name": FieldRule(selector="h3"), "price": FieldRule(selector="b")}
)


def judged(html, fields=None, tamper=lambda extraction: None):
    target = target_from({"url": URL, "schema": fields or schema(name="text", price="number")})
    snapshot = Snapshot(URL, parse_html(page(html)))
    extraction = extract(target.shape, TEMPLATE, snapshot)
    tamper(extraction)
    return [finding.kind for finding in check_page(target, TEMPLATE, snapshot, extraction, None).failures]


def test_each_value_keeps_its_source():
    snapshot = Snapshot(URL, parse_html(page(each(CARD, ITEMS))))
    shape = target_from({"url": URL, "schema": schema(name="text", price="number")}).shape
    (source,) = extract(shape, TEMPLATE, snapshot).rows[1].sources["price"]
    assert (source.url, source.selector, source.raw, snapshot.page.nodes[source.node].tag) == (URL, "b", "$140", "b")


def test_a_value_from_elsewhere_is_ungrounded():
    def borrow(extraction):
        sources = extraction.rows[0].sources
        sources["price"] = [replace(sources["price"][0], url="http://127.0.0.1/other")]

    assert judged(each(CARD, ITEMS)) == []
    assert judged(each(CARD, ITEMS), tamper=borrow) == ["ungrounded"]
    assert judged(each(CARD, ITEMS), tamper=lambda extraction: extraction.rows[0].sources.pop("name")) == ["ungrounded"]


@pytest.mark.parametrize(
    "tighten",
    [
        lambda fields: fields["items"]["properties"].update(price={"type": "number", "maximum": 100}),
        lambda fields: fields["items"]["properties"].update(name={"type": "string", "format": "email"}),
        lambda fields: fields.update(minItems=5),
    ],
)
def test_the_schema_holds_with_its_formats(tighten):
    fields = schema(name="text", price="number")
    tighten(fields)
    assert judged(each(CARD, ITEMS), fields) == ["schema"]


@pytest.mark.parametrize(
    ("html", "kind"),
    [
        ("<p>Welcome</p>", "no_records"),
        (each(CARD, ITEMS).replace("<b>$35</b>", ""), "missing_field"),
        (each(CARD, ITEMS).replace("$35", "$35 or $40"), "unreadable_value"),
        (each(CARD, [("Loading…", 1)] * 3), "placeholder"),
    ],
)
def test_failures_are_named(html, kind):
    assert judged(html) == [kind]


def test_restyled_rows_fail_the_replay():
    job, _ = learned(page(each(CARD, ITEMS)), examples=records("name price", ITEMS[:2]))
    outcome = job.run(page(each(CARD, ITEMS[:3]) + each(CARD.replace("card", "new"), ITEMS[3:])))
    assert [finding.kind for finding in outcome.replay.verdict.failures] == ["incomplete"]
    assert outcome.records == records("name price", ITEMS)


def test_figures_that_move_a_hundredfold_are_doubted():
    job, _ = learned(page(each(CARD, ITEMS)), examples=records("name price", ITEMS[:2]))
    outcome = job.run(page(each(CARD, [(name, 100 * price) for name, price in ITEMS])))
    assert (outcome.status, [doubt.kind for doubt in outcome.replay.doubts]) == ("escalated", ["changed_value"])


@pytest.mark.parametrize(
    ("checks", "last", "passed"),
    [
        ({}, 40, True),
        ({"min_records": 5}, None, False),
        ({"max_drop": 0.2}, 5, True),
        ({"max_drop": 0.2}, 6, False),
        ({"min_coverage": {"price": 0.75}}, None, True),
        ({"min_coverage": {"price": 0.8}}, None, False),
    ],
)
def test_the_checks_on_a_whole_run(checks, last, passed):
    totals = RunTotals(target_from({"url": URL, "schema": schema(name="text", price="number?"), "checks": checks}))
    for record in records("name price", [*ITEMS[:3], ("Chart", None)]):
        totals.add(record)
    assert totals.check(last).passed == passed
