import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scraper_agent.extract.locate import find
from scraper_agent.induce.selector_parts import selector_parts
from scraper_agent.induce.selectors import locator_for, record_rule
from scraper_agent.page.markup import parse_html
from scraper_agent.page.snapshot import Snapshot


def snapshot_of(markup):
    return Snapshot("http://127.0.0.1/", parse_html(markup))


@pytest.mark.parametrize(
    ("attributes", "best"),
    [
        ('class="mt-2 css-1x9f3k price"', ".price"),
        ('class="price" itemprop="offers"', '[itemprop="offers"]'),
        ('class="Card_title__x8Yz1"', '[class*="Card_title__"]'),
        ('id="ctl00_Grid_ctl02_lblPrice"', '[id$="_lblPrice"]'),
        ('class="active yuRUbf" id="row-4812"', "p"),
    ],
)
def test_names_go_before_looks_and_generated_classes(attributes, best):
    assert selector_parts(snapshot_of(f"<p {attributes}>x</p>").page.select("p")[0])[0][1] == best


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), min_size=1, max_size=12))
def test_every_hook_matches_its_element_whatever_the_page_calls_it(name):
    value = html.escape(name)
    tree = snapshot_of(f'<p>other</p><b class="{value}" id="{value}" data-testid="{value}">x</b>').page
    node = tree.select("b")[0]
    assert all(tree.select(selector) == [node] for _, selector in selector_parts(node))


def test_a_record_rule_leaves_out_what_differs_only_inside():
    snapshot = snapshot_of("<ul><li><b>A</b></li><li><i>advert</i></li><li><b>B</b></li></ul><ol><li>x</li></ol>")
    wanted = [node.parent for node in snapshot.page.select("b")]
    assert find(snapshot, record_rule(snapshot, wanted, "page", "elements")) == wanted


def test_a_control_is_found_by_its_name_inside_its_frame():
    frame = '<iframe srcdoc="<button class={}>Accept</button><button class={}>Decline</button>"></iframe>'
    before, after = (snapshot_of("<button>Decline</button>" + frame.format(*names)) for names in ("ab", "ba"))
    found = find(after, locator_for(before, before.page.select("iframe button")[1]))
    assert found == after.page.select("iframe button")[1:]
