"""Currencies, prices in pieces, and words that stand for numbers."""

import subprocess
import sys

import pytest
from babel.numbers import format_currency

from scraper_agent.extract.records import extract
from scraper_agent.extract.values import Unreadable
from scraper_agent.extract.values.locales import separator_of
from scraper_agent.extract.values.numbers import read_number
from scraper_agent.extract.values.pieces import number_text
from scraper_agent.induce.locations import ValueLocation
from scraper_agent.induce.notation import with_notation
from scraper_agent.page.markup import parse_html
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.plan import Cut, FieldRule, Notation, Template
from scraper_agent.target.load import target_from
from scraper_agent.target.shape import Field
from scraper_agent.verify.checks.emptiness import check_placeholders
from scraper_agent.verify.checks.schema import faults_in_record
from scraper_agent.verify.profile.units import clash, units_in
from tests.induce.pages import URL, each, learned, page, schema

MONEY = {
    "UGX5000": 5000, "Ksh1,200": 1200, "Q25.50": 25.5, "S/.25": 25, "S/ 25.90": 25.9, "р.500": 500, "-KZT 40": -40,
    "Bs.-12,50": -12.5, "(GHS 1,204)": -1204, "(1,204 NPR)": -1204, "NGN 3m": 3_000_000, "5m pesos": 5_000_000,
    "֏2m": 2_000_000, "\u202b٢٥٫٥٠ د.إ.\u202c": 25.5, "၅၀၀ ကျပ်": 500, "5 m long": 5, "Width 5 m": 5,
    "$19 . 99": 19.99, "1.299 ,95 €": 1299.95,
}  # fmt: skip


@pytest.mark.parametrize(("raw", "value"), MONEY.items())
def test_money(raw, value):
    assert read_number(raw, Notation(language="en")) == value


@pytest.mark.parametrize(
    "raw", ["K2", "Q3", "PEN-12", "Mark2", "XYZ500", "-XYZ 5", "$19 99", "10, 20", "Free", "Gratis", "Three"]
)
def test_codes_pairs_and_words_are_not_numbers(raw):
    with pytest.raises(Unreadable):
        read_number(raw, Notation(language="en"))


CURRENCIES = {
    "es_PE": "PEN", "es_GT": "GTQ", "es_PY": "PYG", "sw_KE": "KES", "hu_HU": "HUF", "ar_AE": "AED", "de_CH": "CHF",
    "nl_NL": "EUR", "hi_IN": "INR", "fr_SN": "XOF", "ka_GE": "GEL", "pt_BR": "BRL", "he_IL": "ILS", "am_ET": "ETB",
}  # fmt: skip


@pytest.mark.parametrize(("locale", "code"), CURRENCIES.items())
def test_what_cldr_writes_is_read_back(locale, code):
    for amount in (1234, -1234567):
        assert read_number(format_currency(amount, code, locale=locale), Notation(language=locale)) == amount


def test_separators_come_from_cldr():
    tags = {"kk": ",", "az-Latn-AZ": ",", "am": ".", "es-419": ".", "es-AR": ",", "de-US": ",", "no": ",", "iw": "."}
    tags |= dict.fromkeys(("en-ZA", "fr-CH", "x-default", "../en", "zz", None))
    assert {tag: separator_of(tag) for tag in tags} == tags


def test_usual_values_do_not_load_babel():
    script = """
import sys
from scraper_agent.extract.values.numbers import read_number
from scraper_agent.plan import Notation
from scraper_agent.verify.profile.units import clash, units_in
texts = ["$1,299.00", "-$7.50", "84 reviews", "Rp25,000", "500 ₴", "USD 5", "5 m", "12 лв.", "(12.00)", "19 in-store"]
[read_number(text, Notation(decimal=".")) for text in texts]
assert not clash(units_in(texts), units_in(texts)) and "babel" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_change_of_currency_is_seen_but_not_a_change_of_spelling():
    def change(old, new):
        return clash(units_in([old]), units_in([new]))

    assert change("500 ₴", "$12") == "₴ became dollar"
    assert change("KES 900", "900 TZS") == "KES became TZS"
    assert [change(*pair) for pair in [("500 ₴", "500 UAH"), ("9 ₽", "9 RUB"), ("$5", "MXN 5"), ("5 PCS", "$5")]] == [
        None
    ] * 4
    assert units_in(["NZ$5", "5 kr"]) == ("currency: crown", "currency: dollar")


@pytest.mark.parametrize(
    ("markup", "value"),
    [
        ("<i>R$</i><b>1.249</b><i>90</i>", 1249.9),
        ("<b>249</b><i>90</i> лв.", 249.9),
        ("<b>249</b><i>€</i><i>90</i>", 249.9),
        ("<i>£</i><b>249<i>.</i></b><sup>90</sup>", 249.9),
        ("<b>249</b><sup>,</sup><sup>90</sup> zł", 249.9),
        ("$4.99<sup>1</sup>", 4.99),
        ('<div>$</div><div>249</div><div class="cents">90</div><div>each</div>', 249.9),
        ("<div>249</div><div>,</div><div>90</div><div>Kč</div>", 249.9),
        ("<s>$300</s> <b>$249</b><i>90</i>", 249.9),
        ("<i>$</i><b>24990</b>", 24990),
        ("<b>$24</b><i>990</i>", 24990),
        ("<b>249</b><i>90</i>", None),
        ("<div>$249</div><div>90</div>", None),
    ],
)
def test_prices_in_pieces(markup, value):
    text = number_text(parse_html(f"<section>{markup}</section>").select("section")[0])
    if value is None:
        with pytest.raises(Unreadable, match="example"):
            read_number(text, Notation())
    assert read_number(text, Notation(cents=value is None)) == (value or 249.9)


def test_a_raised_digit_before_the_currency_is_neither_read_nor_dropped():
    text = number_text(parse_html("<section>1,48<sup>7</sup> €</section>").select("section")[0])
    with pytest.raises(Unreadable, match="raised digit"):
        read_number(text, Notation())


def test_an_example_shows_that_a_second_figure_is_the_cents():
    card = '<li><h3>{}</h3><div class="cena"><div>{}</div><div>{}</div><div>zł</div></div></li>'
    rows = [("Młotek", 24, "90"), ("Wiertarka", "1 299", "00"), ("Piła", 58, "05"), ("Klucz", 7, "49")]
    examples = [{"name": "Młotek", "price": 24.9}]
    _, records = learned(page(f"<ul>{each(card, rows)}</ul>", lang="pl"), examples=examples)
    assert [record["price"] for record in records] == [24.9, 1299, 58.05, 7.49]


def test_one_number_word_brings_the_others():
    def meanings(*pairs):
        snapshot, rule = Snapshot(URL, parse_html(page("", lang="de"))), FieldRule(cut=Cut(map=pairs))
        return dict(with_notation(snapshot, Field(("n",), "integer"), rule, ValueLocation(rule, []), {}).cut.map)

    assert meanings(("Three", "3"))["five"] == meanings(("zwei", "2"))["fünf"] == "5"
    assert "a" not in meanings(("Three", "3"))
    assert meanings(("Free", "0")) == {"Free": "0"} and meanings(("Three", "30")) == {"Three": "30"}


@pytest.mark.parametrize(("shown", "suspect"), [("Kostenlos", False), ("0", True)])
def test_a_mapped_zero_is_no_placeholder(shown, suspect):
    def html(price):
        return page(f'<h1>Stadtführung</h1><p class="preis">{price}</p>', lang="de")

    job, _ = learned(html("12,50 €"), schema=schema(False, price="number"), examples=[{"price": 12.5}])
    template = Template(fields={"price": FieldRule(selector=".preis", cut=Cut(map=(("kostenlos", "0"),)))})
    read = extract(job.target.shape, template, Snapshot(URL, parse_html(html(shown))))
    assert read.records == [{"price": 0}]
    assert bool(list(check_placeholders(job.target.shape, read, job.profile))) == suspect


def test_multiple_of_goes_by_the_decimals_as_written():
    weight = {"type": "object", "properties": {"kg": {"type": "number", "multipleOf": 0.05}}}
    target = target_from({"url": URL, "schema": weight})
    assert [bool(faults_in_record(target, {"kg": kg})) for kg in (0.15, 4.35, 7, 1e22, 4.36)] == [False] * 4 + [True]


@pytest.mark.parametrize("price", ["<i>R$</i><b>{}</b><i>{}</i>", "R$ <span><b>{}</b><i>{}</i></span>"])
def test_cents_that_run_on_from_the_units_are_learned(price):
    rows = [("Martelo", 24, "90"), ("Furadeira", "1.299", "00"), ("Serra", 58, "05")]
    html = page("<ul>" + each(f"<li><h3>{{}}</h3><p>{price}</p></li>", rows) + "</ul>", lang="pt-BR")
    _, records = learned(html, examples=[{"name": "Martelo", "price": 24.9}])
    assert [record["price"] for record in records] == [24.9, 1299, 58.05]
