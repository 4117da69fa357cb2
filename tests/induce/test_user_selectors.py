"""An old scraper's selectors become a plan, which replays and heals like any other."""

import pytest

from benchmarks.offline import Job
from scraper_agent.errors import InvalidTarget
from scraper_agent.extract.records import extract
from scraper_agent.page.markup import parse_html
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import FieldRule, Template
from scraper_agent.target import regexes
from scraper_agent.verify.checks.reworked_values import check_reworked_values
from tests.induce.pages import URL, each, learned, page, records, schema

WINES = [
    ("Rioja Alta", "18,50", 101, "Drei", "Tempranillo"),
    ("Mosel Kabinett", "12,90", 207, "Eins", "Riesling"),
    ("Barolo Serra", "44,00", 318, "Zwei", "Nebbiolo"),
    ("Wachau Smaragd", "27,30", 422, "Drei", "Veltliner"),
    ("Douro Tinto", "9,80", 536, "Eins", "Touriga"),
]
STARS = {"Eins": 1, "Zwei": 2, "Drei": 3}
BEFORE = """<div class="wein" data-nr="{2}"><h3><a href="/wein/{2}">{0}</a></h3><p class="preis">{1} € <small>je Flasche
</small></p><i class="sterne {3}"></i><dl><dt>Traube</dt><dd>{4}</dd></dl><p class="nr">Artikel: W{2}</p></div>"""
AFTER = """<li class="tile"><a class="tile-link" href="/wein/{2}"><h2>{0}</h2></a><div>
<span class="sku">Artikel: W{2}</span>
<span class="grape">{4}</span><span class="rating sterne {3}"></span><b class="amount">{1} €</b></div></li>"""
NAMES, PRICES = [wine[0] for wine in WINES], [float(wine[1].replace(",", ".")) for wine in WINES]
NUMBERS, GRAPES = [wine[2] for wine in WINES], [wine[4] for wine in WINES]
LINKS = [f"http://127.0.0.1/wein/{number}" for number in NUMBERS]
CODES = [f"W{number}" for number in NUMBERS]


def shop(card=BEFORE, wines=WINES):
    return page(f"<h1>Weine</h1><section>{each(card, wines)}</section>", lang="de")


def read(selector, kind="text", html=None, record=".wein"):
    selectors = {"record": record, "fields": {"name": "h3", "value": selector}}
    job, found = learned(html or shop(), schema=schema(name="text", value=kind), selectors=selectors)
    assert job.template.records.selector == record
    return job, [one.get("value") for one in found]


@pytest.mark.parametrize(
    ("selector", "kind", "expected"),
    [
        ('.//p[@class="preis"]/text()', "number", PRICES),
        (".preis::text", "number", PRICES),
        (".//a/@href", "link", LINKS),
        ("h3/a", "link", LINKS),
        ('.//dt[.="Traube"]/following-sibling::dd[1]', "text", GRAPES),
        ("(.//dd)[last()]/text()", "text", GRAPES),
        ("//dd/text()", "text", GRAPES),
        ("normalize-space(//dd)", "text", GRAPES),
        ('dt:contains("Traube") + dd::text', "text", GRAPES),
        ('substring-after(.//p[has-class("nr")], ":")', "text", CODES),
        ({"select": "p", "regex": r"Artikel: (\w+)"}, "text", CODES),
        ({"select": "a::attr(href)", "regex": r"/wein/(\d+)"}, "integer", NUMBERS),
        ({"select": ".sterne::attr(class)", "regex": r"sterne (\w+)", "map": STARS}, "integer", [3, 1, 2, 3, 1]),
    ],
)
def test_a_selector_reads_replays_and_heals(selector, kind, expected):
    job, values = read(selector, kind)
    assert values == expected
    assert job.run(shop()).status == "ok"
    healed = job.run(shop(AFTER))
    assert healed.status == "healed", healed.why()
    assert healed.records == records("name value", zip(NAMES, expected, strict=True))


@pytest.mark.parametrize(
    ("selector", "kind", "expected"),
    [
        ("@data-nr", "integer", NUMBERS),
        (".wein::attr(data-nr)", "integer", NUMBERS),
        ('//div[@class="wein"]/@data-nr', "integer", NUMBERS),
        ("//h1/text()", "text", ["Weine"] * 5),
        ("preceding::h1[1]", "text", ["Weine"] * 5),
        ('concat(.//dd, "/", @data-nr)', "text", [f"{wine[4]}/{wine[2]}" for wine in WINES]),
        ("count(.//p)", "integer", [2] * 5),
        ("number(@data-nr) div 2", "number", [number / 2 for number in NUMBERS]),
        ('boolean(.//i[contains(@class, "Drei")])', "boolean", [True, False, False, True, False]),
        (r'.//p[re:test(., "^artikel", "i")]', "text", [f"Artikel: {code}" for code in CODES]),
        (".//dl//text()", "texts", [["Traube", grape] for grape in GRAPES]),
        ("dt::text, dd::text", "texts", [["Traube", grape] for grape in GRAPES]),
        ("a::attr(data-href), a::attr(href)", "link", LINKS),
        ("p:not(:contains(€))", "text", [f"Artikel: {code}" for code in CODES]),
        (
            {"select": "dd", "map": {"riesling": "weiß", "Touriga": None}},
            "text?",
            [GRAPES[0], "weiß", *GRAPES[2:4], None],
        ),
    ],
)
def test_a_selector_means_what_it_meant_in_the_old_scraper(selector, kind, expected):
    job, values = read(selector, kind)
    assert values == expected
    again = job.run(shop())
    assert (again.status, [one.get("value") for one in again.records]) == ("ok", expected)


@pytest.mark.parametrize("record", ['//div[@class="wein"]', "(//section/div)[position() > 0]", "div:contains(Traube)"])
def test_a_record_selector_heals(record):
    job, _ = read(".//dd", record=record)
    assert job.run(shop(AFTER)).records == records("name value", zip(NAMES, GRAPES, strict=True))


@pytest.mark.parametrize(
    ("xpath", "path", "first"),
    [
        ('normalize-space(substring-after(h3/a/@href, "/wein/"))', "./h3/a/@href", "101"),
        ('substring-before(.//h3, " ")', ".//h3", "Rioja"),
        ('substring-before(substring-after(.//p, ","), "€")', ".//p", "50"),
    ],
)
def test_a_substring_becomes_a_cut_that_a_repair_can_keep(xpath, path, first):
    job, values = read(xpath)
    assert (job.template.fields["value"].selector, values[0]) == (path, first)


@pytest.mark.parametrize(
    ("selector", "is_doubted"),
    [
        ('concat(.//dd, "/", @data-nr)', True),
        ('translate(.//dd, "aei", "AEI")', True),
        ({"select": "dd", "regex": "^.{4}"}, True),
        ({"select": "dd", "map": {"Riesling": "weiß", "Nebbiolo": "rot"}}, True),
        ({"select": "dl", "regex": "Traube (.+)"}, False),
        ("normalize-space(.//dd)", False),
    ],
)
def test_a_repair_that_drops_the_users_reworking_must_give_the_old_values(selector, is_doubted):
    job, _ = read(selector)
    plain = Template(records=job.template.records, fields=job.template.fields | {"value": FieldRule(selector="dd")})
    extraction = extract(job.target.shape, plain, Snapshot(URL, parse_html(shop())))
    doubts = check_reworked_values(job.target, plain, extraction, job.profile)
    assert [doubt.field for doubt in doubts] == ["value"] * is_doubted


def test_a_page_that_is_one_record_reads_xpath_and_heals():
    before = "<h1>{}</h1><table><tr><th>Poids</th><td>{} kg</td></tr><tr><th>Stock</th><td>7</td></tr></table>"
    after = "<h1 class=titre>{}</h1><dl><dt>Stock</dt><dd>7</dd><dt>Poids</dt><dd>{} kg</dd></dl>"
    fields = {"name": "//h1/text()", "weight": '//table/tr[th="Poids"]/td'}
    shape = schema(many=False, name="text", weight="number")
    job, found = learned(
        page(before.format("Table ronde", "12,5"), lang="fr"), schema=shape, selectors={"fields": fields}
    )
    assert found == [{"name": "Table ronde", "weight": 12.5}]
    assert job.run(page(after.format("Table ronde", "12,5"), lang="fr")).records == found


@pytest.mark.parametrize("record", ["//table/tr", "table > tr"])
def test_rows_are_found_inside_the_implied_tbody(record):
    html = page(f"<table>{each('<tr><td>{0}</td><td>{4}</td></tr>', WINES)}</table>")
    _, found = learned(html, selectors={"record": record, "fields": {"name": "td[1]/text()", "grape": "./td[2]"}})
    assert found == records("name grape", zip(NAMES, GRAPES, strict=True))


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("{4} <span class=neu>Neu</span>", "Tempranillo"),
        ("<b>Traube:</b> {4}", "Tempranillo"),
        ("<a href=/x>{4}</a>", "Tempranillo"),
        ("<mark>Rote</mark> {4}", "Rote Tempranillo"),
        ("Aus <a href=/x>{4}</a> gekeltert", "Aus Tempranillo gekeltert"),
    ],
)
def test_the_text_ending_leaves_out_badges_and_labels_but_no_part_of_the_value(markup, expected):
    assert read("p::text", html=shop(f"<div class=wein><h3>{{0}}</h3><p>{markup}</p></div>"))[1][0] == expected


def test_a_mapped_number_is_not_read_in_the_notation_of_the_page():
    wines = [*WINES[:3], ("Probe", "Gratis", *WINES[3][2:]), ("Rest", "Symbolisch", *WINES[4][2:])]
    selector = {"select": ".preis::text", "map": {"Gratis €": 0, "Symbolisch €": 1.125}}
    assert read(selector, "number", shop(wines=wines))[1] == [*PRICES[:3], 0, 1.125]


SALE = "<div class=wein><h3>{0}</h3>{1}<span class='preis'>{2},00 €</span></div>"


def sale(card=SALE, old="<s class='preis alt'>{},00 €</s>", reduced=(1, 3)):
    return shop(card, [(n, old.format(90 + i) if i in reduced else "", 20 + i) for i, n in enumerate(NAMES)])


@pytest.mark.parametrize("selector", ["s", ".alt::text", ".//s/text()", "normalize-space(.//s)"])
def test_a_selector_may_ask_for_the_struck_price(selector):
    job, values = read(selector, "number?", sale())
    assert values == [None, 91, None, 93, None]
    healed = job.run(sale("<li><h2>{0}</h2><b>{2},00 €</b> {1}</li>", "<del>{},00 €</del>"))
    assert [one.get("value") for one in healed.records] == values, healed.why()


@pytest.mark.parametrize("selector", ["s", ".alt"])
def test_a_plan_made_before_the_first_sale_reads_the_struck_price(selector):
    job, values = read(selector, "number?", sale(reduced=()))
    assert values == [None] * 5
    later = extract(job.target.shape, job.template, Snapshot(URL, parse_html(sale())))
    assert [one.get("value") for one in later.records] == [None, 91, None, 93, None]


def test_a_selector_for_both_prices_reads_the_current_one():
    assert read(".preis", "number", sale())[1] == [20, 21, 22, 23, 24]


@pytest.mark.parametrize("selector", ["//a/@href", "/html/body/main/section/div/h3"])
def test_a_path_that_would_give_every_record_one_value_is_refused(selector):
    with pytest.raises(InvalidTarget, match=r"selectors.fields.value: .* searches the whole page"):
        read(selector)


@pytest.mark.parametrize("selector", [{"select": "h3", "regex": "(a|aa)+$"}, ".//h3[re:test(., '(a|aa)+$')]"])
def test_a_regex_that_runs_away_is_stopped(selector, monkeypatch):
    monkeypatch.setattr(regexes, "REGEX_SECONDS", 0.05)
    job = Job({"url": URL, "selectors": {"fields": {"name": selector}}})
    with pytest.raises(InvalidTarget, match=r"The regex `\(a\|aa\)\+\$` took over 0.05 s"):
        job.run(page(f"<h3>{'a' * 80}!</h3>"))


def test_xpath_sees_the_tree_of_the_snapshot_whatever_its_names():
    tree = parse_html('<p @click=x :a=b {c}=d id=p>one\x0b<o:p>two</o:p>three<a"b>four</a"b></p>')
    assert [(node.tag, text) for node, text in tree.xpath("//p[@id]//text()")] == [
        ("p", "one "),
        ("o:p", "two"),
        ("p", "three"),
        ('a"b', "four"),
    ]


def test_an_accent_matches_however_it_is_encoded():
    html = shop(wines=[(*wine[:4], "Sémillon") for wine in WINES])
    selector = {"select": "dd:contains(Se\u0301millon)", "map": {"Se\u0301millon": "weiß"}}
    assert read(selector, html=html)[1] == ["weiß"] * 5


def test_contains_takes_any_text_literally():
    tree = parse_html("<p title=':contains(x)'>Prix <b>(TTC)</b>\n \"net\"</p><p>Prix</p>")
    first, second = tree.select("p")
    assert tree.select(r'p:contains("Prix (TTC) \"net\"")') == tree.select("[title=':contains(x)']") == [first]
    assert (tree.select("p:contains(Prix)"), tree.select("p:contains(prix)")) == ([first, second], [])
