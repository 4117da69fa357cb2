import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scraper_agent.errors import InvalidTarget
from scraper_agent.page.labels import labels_of
from scraper_agent.page.markup import parse_html
from scraper_agent.page.matches import BadSelector
from scraper_agent.page.node import Node
from scraper_agent.page.regions import regions_of
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.table import grid_around
from scraper_agent.page.tree import Tree
from scraper_agent.target import xpath


def snapshot_of(markup):
    return Snapshot("http://127.0.0.1/a/b", parse_html(markup))


def texts(nodes):
    return [node.text for node in nodes]


def test_selectors_match_a_tree_that_no_html_parser_would_build():
    inner = Node("div", {"class": "x"}, ["in"])
    tree = Tree(Node("html", content=[Node("p", content=[inner]), Node("table", content=[Node("tr")])]))
    assert tree.select("p > div.x") == [inner]
    assert len(tree.select("table > tr")) == 1


def test_a_scope_limits_a_selector_and_a_list_gives_each_match_once():
    tree = parse_html("<ul><li class=a>1<ul><li>2</ul></ul><ul><li>3</ul>")
    first = tree.select("ul")[0]
    assert texts(tree.select("li, .a", first)) == ["1 2", "2"]
    assert texts(tree.select("> li", first)) == ["1 2"]
    with pytest.raises(BadSelector):
        tree.select("li >> a")


def test_text_leaves_out_what_is_hidden_or_struck():
    node = parse_html("<div>A<b>B</b><p>C</p><s>old</s><i hidden>no</i><script>x</script>D\u200b</div>").select("div")[
        0
    ]
    assert (node.text, node.lines(), node.own_text) == ("AB C D", ["AB", "C", "D"], "A D")


def test_slots_show_what_is_assigned_and_otherwise_their_fallback():
    shadow = '<template shadowrootmode="closed"><slot name="n">None</slot> <slot name="p">Free</slot></template>'
    host = parse_html(f'<x-card>{shadow}<b slot="n">Rope</b></x-card>').select("x-card")[0]
    assert (host.shadow, host.text) == ("closed", "Rope Free")


def test_one_broken_block_of_json_costs_no_other():
    graph = {"@graph": [{"@type": "Recipe", "author": {"@id": "#p"}}, {"@id": "#p", "name": "Mara &amp; Ian"}]}
    blocks = "".join(f'<script type="application/ld+json">{text}</script>' for text in ("{broken", json.dumps(graph)))
    assert texts(snapshot_of(blocks).data.select('[type~="Recipe"] > [key="author"] > [key="name"]')) == ["Mara & Ian"]


def test_repeated_headers_are_qualified_and_banners_are_no_data():
    snapshot = snapshot_of("""<table><tr><td colspan=3>Fees</td></tr>
    <tr><th rowspan=2>Port</th><th>Day</th><th>Week</th></tr><tr><th>Fee</th><th>Fee</th></tr>
    <tr><td>Dun</td><td>5</td><td>30</td></tr></table>""")
    rows = snapshot.page.select("tr")
    grid = grid_around(snapshot, rows[0])
    assert grid.headers == ["Port", "Day / Fee", "Week / Fee"]
    assert [grid.is_data(row) for row in rows] == [False, False, False, True]
    assert grid.cell(rows[3], "week / fee:").text == "30"


@pytest.mark.parametrize(
    "markup",
    [
        "<dl><dt>Depth</dt><dd>12 m</dd><dt>Beam</dt><dd>4 m</dd></dl>",
        "<table><tr><th>Depth</th><td>12 m</td></tr></table>",
        "<p><b>Depth:</b> 12 m<br><b>Beam:</b> 4 m</p>",
        "<p>Beam: 4 m · Depth: 12 m · Berth: A1</p>",
    ],
)
def test_labels(markup):
    snapshot = snapshot_of(markup)
    assert texts(labels_of(snapshot).values("depth", snapshot.page.root)) == ["12 m"]


def test_a_wrapper_that_merely_mentions_a_side_bar_is_not_one():
    snapshot = snapshot_of(
        '<div class="has-sidebar"><h1>Tides</h1><p>High at noon.</p><div id="sidebar"><b>More</b></div></div>'
    )
    assert [regions_of(snapshot).is_boilerplate(node) for node in snapshot.page.select("p, b")] == [False, True]


PIECES = """<table> <tr> <td> <th> </td> <td|rowspan=0> <td|colspan=999999> <td|rowspan=-1> <dl> <dt> <dd> <b> Fee: 12 ·
<slot> <x-a><template|shadowrootmode=open> </template> <iframe|srcdoc='<td>x'></iframe> <base|href='http://['> <h1> <br>
<script|type=application/json> {"a":[[1],{"@id":"a"}],"@type":[1]} "\\ud800" </script> <svg> <p|hidden>"""


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([piece.replace("|", " ") for piece in PIECES.split()]), max_size=40))
def test_any_markup_gives_a_tree_and_its_views(pieces):
    snapshot = snapshot_of("".join(pieces))
    for tree in (snapshot.page, snapshot.data):
        assert tree.select("*") == tree.nodes
    for node in snapshot.page.nodes:
        grid = grid_around(snapshot, node)
        assert grid is None or len(grid.headers) in (0, grid.width)
        assert snapshot.base_url(node).startswith("http")
        assert regions_of(snapshot).size(node) >= 0
    assert all(value.parent is not None for value in labels_of(snapshot).of)


def test_an_xpath_that_would_run_for_hours_is_stopped(monkeypatch):
    tree = parse_html("<p>Oak</p>" * 3000 + "<h2>Ash</h2><p>Elm</p>")
    (after_heading,) = tree.select("//p[.='Elm'][preceding-sibling::*[1][self::h2] and count(//h2[.='Ash']) = 1]")
    assert after_heading.text == "Elm"
    monkeypatch.setattr(xpath, "XPATH_SECONDS", 0.1)
    with pytest.raises(InvalidTarget, match="was stopped"):
        tree.select("//p[count(//p[count(following::p) > 1]) > 1]")
