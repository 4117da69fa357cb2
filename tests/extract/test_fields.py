from itertools import product

import pytest

from scraper_agent.extract.fields import found_texts, text_finder
from scraper_agent.extract.scopes import record_scopes
from scraper_agent.page.markup import parse_html
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import FieldRule, RecordRule

CARDS = """
<li><b class="v">1</b><b class="v">2</b></li>
<li><b class="v" hidden>3</b><s><b class="v">4</b></s><b class="v" title="five">5<sup>99</sup></b></li>
<li><b class="v"></b><b class="v"> <i>6</i> and<br>7 </b></li>
<li><meta class="v" title="eight"><img class="v" src="/9.png"></li>
<li><b>none</b></li>
"""


@pytest.mark.parametrize("read", ["text", "own", "lines", "image", "exists", "@title"])
def test_the_short_way_for_a_bare_selector_finds_what_the_general_way_does(read):
    snapshot = Snapshot("http://127.0.0.1/", parse_html(f"<ul>{CARDS}</ul>"), styled=False)
    scopes = record_scopes(snapshot, RecordRule(selector="li"))
    for selector, numeric in product([".v", "> .v"], [False, True]):
        rule = FieldRule(selector=selector, read=read)
        expected = [found_texts(snapshot, rule, scope, False, numeric) for scope in scopes]
        assert any(expected)
        assert list(map(text_finder(snapshot, rule, False, numeric), scopes)) == expected
