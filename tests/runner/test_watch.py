"""`watch` and `with_previous`: telling a person what changed in the data."""

import csv
import gzip
import json

import pytest

from fixtures_sites import Reply
from scraper_agent.deliver.digest import matches
from scraper_agent.errors import InvalidTarget
from scraper_agent.store import Store
from scraper_agent.target.load import load_target
from scraper_agent.target.watch import FieldWatch
from tests.fleet.conftest import shops
from tests.runner import shop

__all__ = ["shops"]

FALLS = {"field": "price", "when": "falls", "by": "10%"}


@pytest.fixture
def watched(served, shops):
    """Starts a job on product pages. It alerts `shops`."""
    keys = {"fetch": "http", "retry": {"attempts": 1}, "checks": {"max_held": "30%"}, "watch": [FALLS, "removed"]}
    job = served(
        shop.products(), urls=shop.addresses(), examples=shop.example(1), notify=f"json://{shops.address}/hook", **keys
    )
    job.learn()
    return job


def test_a_fall_is_alerted_once_and_so_is_a_held_page(watched, shops):
    changed = {"/p/0": shop.product(0, 199), "/p/1": shop.product(1, 250), "/p/2": shop.product(2, 300)}
    watched.show_pages(shop.products(changed | {"/p/3": Reply(status=503)}))

    watched.run(), watched.run()

    held, digest = shops.alerts
    assert (held["title"], digest["title"]) == ("acme held 1 page", "acme: 1 change")
    assert (
        digest["message"].splitlines()[0] == f"Oak desk: price fell from 240 to 199 (-17.1%) {watched.site.origin}/p/0"
    )


def test_a_change_while_the_page_was_held_is_alerted_when_it_is_back(watched, shops):
    watched.show_pages(shop.products({"/p/3": Reply(status=403)}))
    watched.run()
    watched.show_pages(shop.products({"/p/3": shop.product(3, 200)}))
    watched.run()

    assert "Elm desk: price fell from 285 to 200" in shops.alerts[-1]["message"]


def test_a_digest_waits_for_a_receiver_that_is_down(watched, shops):
    watched.show_pages(shop.products({"/p/0": shop.product(0, 199)}))
    shops.hook_status = 500
    assert "It will be tried again" in watched.run().warnings[-1]
    shops.hook_status = 200
    shops.alerts.clear()

    watched.run(), watched.run()

    assert [alert["title"] for alert in shops.alerts] == ["acme: 1 change"]


def test_a_list_is_watched_by_key_and_its_feed_has_the_old_values(served, shops):
    def listing(numbers, changed):
        return {"/page": shop.page(shop.cards(numbers, shop.PRICES | changed))}

    examples = [shop.record(number) | {"link": f"/p/{number}"} for number in (0, 1)]
    feeds = [{"path": name, "changes_only": True, "with_previous": True} for name in ("c.jsonl", "c.csv")]
    keys = {"watch": ["added", "removed", {"field": "price"}], "notify": f"json://{shops.address}/hook"}
    job = served(listing(range(4), {}), examples=examples, key="link", output=feeds, fetch="http", **keys)
    job.learn()
    job.show_pages(listing(range(1, 5), {2: 297}))

    job.run()

    (digest,), origin = shops.alerts, job.site.origin
    assert digest["message"].splitlines()[:-1] == [
        f"Pine desk: price rose from 270 to 297 (+10.0%) {origin}/p/2",
        f"Birch desk: added {origin}/p/4",
        f"Oak desk: removed {origin}/p/0",
    ]
    lines = map(json.loads, job.target.with_name("c.jsonl").read_text().splitlines())
    assert [line.get("_previous") for line in lines] == [{"price": 270}, None, None]
    rows = csv.DictReader(job.target.with_name("c.csv").read_text().splitlines())
    assert json.loads(next(rows)["_previous"]) == {"price": 270}


def test_the_feed_goes_on_from_the_records_that_version_0_1_0_delivered(served):
    keys = {"key": "name", "output": {"path": "c.jsonl", "changes_only": True}, "checks": {"max_held": "10%"}}
    pages = shop.products({"/p/9": Reply(status=403)})
    job = served(pages, urls=shop.addresses(), examples=shop.example(1), fetch="http", **keys)
    lines = "".join(json.dumps(shop.record(n, 999 if n == 2 else None)) + "\n" for n in shop.PRICES)
    with Store(job.target.parent / ".scrape") as store:
        store.notes.put("delivered", "acme", "old", gzip.compress(lines.encode()), version=1)

    job.run()

    assert json.loads(job.target.with_name("c.jsonl").read_text()) == {"_change": "changed", **shop.record(2)}


@pytest.mark.parametrize(
    ("rule", "matching", "others"),
    [
        ({}, [(1, 2), (None, 1), ("a", None)], [(29, 29.0)]),
        ({"when": "falls", "by": "10%"}, [(1.1, 0.99), (5, 0)], [(100, 91), (90, 100), (100, None), ("9", 1)]),
        ({"when": "rises", "by": 5}, [(10, 15)], [(10, 14.9), (15, 10)]),
        ({"when": "rises"}, [("2026-01-02", "2026-02-01")], [("2026-02-01", "2026-01-02")]),
        ({"when": "below", "value": 100}, [(100, 99), (None, 5)], [(99, 98), (120, 100), (120, None)]),
        ({"when": "above", "value": 100}, [(100, 101)], [(101, 102), (101, 99)]),
        ({"when": "becomes", "value": True}, [(False, True), (None, True)], [(True, False)]),
        ({"when": "becomes", "value": "in stock"}, [("Sold out", "In stock")], [("In stock", "In Stock")]),
    ],
)
def test_each_kind_of_rule(rule, matching, others):
    assert [pair for pair in matching + others if matches(FieldWatch(field="x", **rule), *pair)] == matching


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("key: name\nwatch:\n- added\n- {field: prize}", r":6: watch\[1\].field: 'prize' is not a field.*'price'"),
        ("watch: added", r":3: watch: needs `key"),
        ("watch: [price]", r":3: watch\[0\]: must be `added`, `removed`, or a rule"),
        ("watch: {field: price, when: drops}", r":3: watch\[0\].when: 'drops' is not allowed"),
        ("watch: {field: price, wen: falls}", r":3: watch\[0\].wen: unknown key. Did you mean 'when'"),
        ("watch: {field: price, when: below}", r":3: watch\[0\]: `when: below` needs `value`"),
        ("watch: {field: price, when: below, value: $5}", r":3: watch\[0\].value: must be a plain number"),
        ("watch: {field: name, when: falls}", r":3: watch\[0\]: `falls` needs a number or a date, but name is text"),
        ("watch: {field: price, by: lots}", r":3: watch\[0\].by: must be an amount"),
        ("output: {path: a.csv, with_previous: true}", r":3: output\[0\]: .* Add `changes_only: true`"),
        ("output: {changes_only: true, with_previous: true}", r":3: output\[0\].with_previous: needs `key"),
    ],
)
def test_a_mistake_names_its_line(tmp_path, keys, message):
    start = "url: https://shop.example\nexamples: [{name: a, price: 1}, {name: b, price: 2}]\n"
    (tmp_path / "t.yaml").write_text(start + keys)

    with pytest.raises(InvalidTarget, match=message):
        load_target(tmp_path / "t.yaml")
