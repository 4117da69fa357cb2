import gzip

import pytest

from scraper_agent.page.archive import BadSnapshot, dump_snapshot, load_snapshot
from scraper_agent.page.node import Box, Node
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.telemetry import FailedRequest, Telemetry
from scraper_agent.page.tree import Tree


def test_any_depth_and_any_text_survive():
    node = Node("b", {"id": "x"}, ["half an emoji \ud83d"], struck=True, box=Box(1, 2, 3, 4), shadow="closed")
    for _ in range(5000):
        node = Node("div", content=["a", Node("i"), node, "z"])
    telemetry = Telemetry(200, failed_requests=[FailedRequest("http://a.example", status=502)])
    snapshot = Snapshot("http://a.example", Tree(node), telemetry)
    again = load_snapshot(dump_snapshot(snapshot))
    assert [(n.tag, n.end, n.box, n.struck, n.shadow, n.own_text) for n in again.page.nodes] == [
        (n.tag, n.end, n.box, n.struck, n.shadow, n.own_text) for n in snapshot.page.nodes
    ]
    assert (again.telemetry, again.taken_at) == (telemetry, snapshot.taken_at)


@pytest.mark.parametrize("name", ["", "\ud83d"], ids=["empty", "half a character"])
def test_an_attribute_that_no_page_can_have_is_refused(name):
    snapshot = Snapshot("http://a.example", Tree(Node("html", {name: ""})), Telemetry())
    with pytest.raises(BadSnapshot, match="damaged"):
        load_snapshot(dump_snapshot(snapshot))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"<html>", "not a saved"),
        (gzip.compress(b"[]"), "not a saved"),
        (gzip.compress(b'{"format_version":9}'), "upgrade"),
    ],
    ids=["text", "other JSON", "newer"],
)
def test_other_bytes_are_refused(data, message):
    with pytest.raises(BadSnapshot, match=message):
        load_snapshot(data)
