"""Links and JSON strings keep what their source wrote."""

import json

import pytest

from scraper_agent.page.markup import parse_html
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.page.telemetry import JsonReply, Telemetry
from tests.induce.pages import URL, learned, page, table


def strings(values, in_page=False):
    body = json.dumps([{"v": value} for value in values])
    markup = f'<script type="application/json">{body.replace("</", "<" + chr(92) + "/")}</script>' if in_page else ""
    snapshot = Snapshot(URL, parse_html(markup), Telemetry(json_replies=[] if in_page else [JsonReply(URL, body)]))
    return [node.text for node in snapshot.data.select('[key="v"]')]


def test_a_link_keeps_every_space():
    files = ["Acta  1.pdf", "Acta 2.pdf", " Acta\n3.pdf ", "Acta\u00a04.pdf"]
    html = page(
        table(["Sesión", "Acta"], [(f"Pleno {n}", f'<a href="/{name}">PDF</a>') for n, name in enumerate(files)])
    )
    html = html.replace("/ Acta", " /Acta")
    _, records = learned(html, examples=[{"name": "Pleno 0", "link": "http://127.0.0.1/Acta%20%201.pdf"}])
    expected = ["Acta%20%201.pdf", "Acta%202.pdf", "Acta3.pdf", "Acta%C2%A04.pdf"]
    assert [record["link"].rpartition("/")[2] for record in records] == expected


def test_plain_json_stays_as_it_is():
    values = ["Salz&reg", "Write &amp; for &", "x<b and y>z", "Use <p> here", "<b>Bold</b> explained", "a &lt; b"]
    assert strings(values) == values


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        (["<p>Uno &lt;b&gt;</p><p>Dos</p>", "Sal &amp; pan", "Tres"], ["Uno <b> Dos", "Sal & pan", "Tres"]),
        (["<em>Uno</em>", "Dos <b>y</b> tres"], ["Uno", "Dos y tres"]),
        (["L&#8217;eau", "Sel &amp; pain"], ["L’eau", "Sel & pain"]),
    ],
)
def test_json_that_holds_html_gives_its_text(values, texts):
    assert strings(values) == texts


def test_json_in_a_page_loses_only_whole_entities_and_real_tags():
    values = ["Salz&reg &notes;", "Use <b> here", "Sel &amp; pain", "&lt;p&gt;Uno&lt;/p&gt;"]
    assert strings(values, in_page=True) == ["Salz&reg &notes;", "Use <b> here", "Sel & pain", "Uno"]
