"""Finding a field when the schema is all that is known."""

import json

import pytest

from benchmarks.offline import Job
from scraper_agent.induce.features import WEIGHTS
from scraper_agent.induce.price_weights import PRICE_WEIGHTS
from scraper_agent.induce.record import assign_record
from scraper_agent.induce.search_spec import search_spec_for
from scraper_agent.page.markup import parse_html
from scraper_agent.page.snapshot import Snapshot
from tests.induce.pages import URL, each, learned, page

NAME = "Copper jam pan"
BUTTON = '<form action="/cart/add"><button>Order</button></form>'
CARD = '<li class="tile"><a href="/p/{0}">{0}</a><b class="price">€{1}</b></li>'
CARDS = f"<ul>{each(CARD, [('Ladle', '7.50'), ('Funnel', '4.20'), ('Sieve', '11.00')])}</ul>"
PRICE = {"price": {"type": "number"}}


def shop(body, head="", lang="en"):
    return page(f"<div><h1>{NAME}</h1>{body}{BUTTON}</div>", head, title=f"{NAME} | Larder", lang=lang)


def offer(name=NAME, **members):
    product = {"@type": "Product", "name": name, "offers": {"@type": "Offer", **members}}
    return f'<script type="application/ld+json">{json.dumps(product)}</script>'


def job_for(fields):
    return Job({"url": URL, "schema": {"type": "object", "required": list(fields), "properties": fields}})


def read(html, fields=PRICE):
    return next(iter(job_for(fields).run(html).records), None)


RIVALS = {
    "cards before it": (f'{CARDS}<p class="price">€48.00</p>', "en"),
    "an old price by its class": ('<p><i class="price-old">€60.00</i> <i class="price">€48.00</i></p>', "en"),
    "an old price by the percentage": ("<p><i>€64,00</i> <i>€48,00</i> <i>−25 %</i></p>", "fi"),
    "a saving": ("<div><s>60,00 €</s><p><i>Vous économisez</i> <i>12,00 €</i></p><p>48,00 €</p></div>", "fr"),
    "an instalment": ("<p>4 × <b>12,00 €</b></p><p><b>48,00 €</b></p>", "el"),
    "a unit price": ('<p class="price">48,00 €</p><p class="price">32,00 € / kg</p>', "de"),
    "a member's price": ('<p>Medlemspris <b>39,00 kr</b></p><p class="pris"><b>48,00 kr</b></p>', "sv"),
    "shipping": ("<p><i>Доставка</i> <b>5 ₽</b></p><p><i>Цена</i> <b>48 ₽</b></p>", "ru"),
    "a price before tax": ("<p>48,00 € <i>TTC</i></p><p>40,00 € <i>HT</i></p>", "fr"),
    "a sentence": ("<p>Spend more than <b>€75</b> with us today and we will wrap it</p><p>€48.00</p>", "en"),
    "a currency that only the page knows": ('<p><s>60 сом</s> <b>48 сом</b></p><p class="price">9 упай алыңыз</p>'
                                            '<aside><p class="price">15 сом</p></aside>', "ky"),
    "the end of its range": ("<p>48,00 – 55,00 €</p>", "lv"),
    "nothing, when it is sold by the metre": ("<p>48,00 € / m</p>", "nl"),
    "no spaces": ("<p>通常価格<b>¥60</b></p><p>販売価格<b>¥48</b></p><p>送料<b>¥5</b></p>", "ja"),
}  # fmt: skip


@pytest.mark.parametrize("rival", RIVALS)
def test_the_price_wins_over(rival):
    body, lang = RIVALS[rival]
    assert read(shop(body, lang=lang)) == {"price": 48}


def test_large_type_tells_two_prices_apart():
    snapshot = Snapshot(URL, parse_html(shop("<p><i>€55.00</i></p><p><b>€48.00</b></p>")))
    for node in snapshot.page.nodes:
        node.font_size = 30 if node.tag == "b" else 14
    assert job_for(PRICE).run(snapshot).records == [{"price": 48}]


TWO = "<p>€55.00</p><p>€48.00</p>"


@pytest.mark.parametrize(
    "html",
    [
        shop(TWO, offer(price="48.00")),
        shop(TWO, '<meta property="product:price:amount" content="48">'),
        shop('<p>€55.00</p><p itemprop="offers" itemscope><span itemprop="price" content="48">€48.00</span></p>'),
        shop(TWO, offer("Steel ladle", price=55) + offer(price=48)),
        shop(TWO, offer(lowPrice=48, highPrice=55)),
        shop(TWO, offer(price=48, priceSpecification={"price": 55, "priceType": "https://schema.org/ListPrice"})),
        shop(TWO, offer(price=48, shippingDetails={"price": 55})),
        shop("", offer(price=48)),
    ],
)
def test_structured_data_settles_it(html):
    assert read(html) == {"price": 48}


def test_structured_data_settles_a_separator():
    assert read(shop("<p>1.250 €</p>", offer(price=1250), lang="")) == {"price": 1250}


def test_a_declared_price_that_is_struck_through_is_not_the_price():
    assert read(shop('<p><s>€60.00</s> <b class="price">€48.00</b></p>', offer(price=60))) == {"price": 48}


@pytest.mark.parametrize(
    "html",
    [
        shop(f"<p>Sold out</p>{CARDS}"),
        shop("<p>Ask for a quote</p><p>Delivery <b>€4.90</b></p>"),
        shop("<p>Every order of more than €50 comes with a wooden spoon</p>"),
        shop('<p class="price"><s>€60.00</s></p>'),
        shop('<p class="price">€0.00</p>', offer(price=0)),
        shop(CARDS, offer("Ladle", price=7.5) + offer("Funnel", price=4.2)),
        shop("<p>Currently unavailable</p><p>Gift wrap: <b>€3.50</b></p>"),
        shop("<p>Loppuunmyyty</p><p>Kaiverrus 9,00 €</p>", lang="fi"),
        shop("<p>Sold out</p><div><span>Extra lid</span><span>€8.00</span></div>"),
        shop(TWO),
        shop(each('<div class="size"><h3>{}</h3><p class="price">€{}</p></div>', [("S", 30), ("M", 40), ("L", 50)])),
        shop("<p>Ilman veroa <b>40,00 €</b></p><p>Verollinen <b>49,60 €</b></p>", lang="fi"),
        shop('<p class="price">€48.00</p>', offer(price=39)),
    ],
)
def test_no_price_or_no_clear_price_escalates(html):
    assert read(html) is None


def test_a_price_in_pieces_is_read_whole():
    assert read(shop('<p class="price"><b>€48</b><i>95</i></p>')) == {"price": 48.95}


def test_the_subject_need_not_have_a_heading():
    body = f'<p class="price">€9.00</p><p>{"Tall tales of the sea. " * 30}</p><div>{NAME}</div><p class="price">€48</p>'
    assert read(page(body, title=f"{NAME} | Larder")) == {"price": 48}


def test_the_plan_reads_the_next_page():
    job = job_for(PRICE)
    assert job.run(shop(f'{CARDS}<p class="ask"><b class="price">€48.00</b></p>')).records == [{"price": 48}]
    assert job.run(shop(f'{CARDS}<p class="ask"><b class="price">€45.00</b></p>')).records == [{"price": 45}]


@pytest.mark.parametrize(
    ("name", "rule", "value"),
    [
        ("цена", {"type": "number"}, 48),
        ("価格", {"type": "number"}, 48),
        ("p1", {"type": "number", "title": "Aktueller Verkaufspreis"}, 48),
        ("price", {"type": "string"}, "€48.00"),
        ("price", {"type": "number", "description": "The price excluding VAT"}, 40),
        ("price", {"type": "number", "description": "The price, excluding shipping"}, 48),
        ("old_price", {"type": "number"}, 60),
        ("member_price", {"type": "number"}, 43),
    ],
)
def test_the_schema_says_which_price(name, rule, value):
    body = """<p class="price"><s>€60.00</s> <b>€48.00</b></p><p class="price">Netto <b>€40.00</b></p>
    <p class="price">Für Mitglieder <b>€43.00</b></p>"""
    assert read(shop(body, offer(price=48)), {name: rule}) == {name: value}


DETAILS = """<dl><dt>メーカー</dt><dd>Kobe Doki</dd><dt>内容量</dt><dd>9 litres</dd>
<dt>ISBN-10</dt><dd>0306406152</dd><dt>ISBN-13</dt><dd>9780306406157</dd></dl><p>Phone: 555-0142</p>"""


@pytest.mark.parametrize(
    ("name", "rule", "value"),
    [
        ("brand", {}, "Kobe Doki"),
        ("volume", {"title": "内容量"}, "9 litres"),
        ("isbn_13", {}, "9780306406157"),
        ("phone", {}, "555-0142"),
        ("nombre", {}, NAME),
    ],
)
def test_other_fields_are_found_by_the_words_of_the_schema(name, rule, value):
    assert read(shop(f"<h2>About this pan</h2>{DETAILS}"), {name: {"type": "string", **rule}}) == {name: value}


def test_a_field_that_nothing_names_escalates():
    assert read(shop("<p>Hand Made Goods</p>"), {"title": {"type": "string"}, "brand": {"type": "string"}}) is None


def test_none_of_this_counts_with_an_example_or_a_profile():
    html = shop('<p class="price">€48.00</p>', offer(price=48))
    job, _ = learned(html, examples=[{"title": NAME, "price": 48}])
    snapshot = Snapshot(URL, parse_html(html))

    def signals(spec):
        options = assign_record(snapshot, spec, spec.flat).options.values()
        return {name for rated in options for option in rated for name in option.signals} & (
            PRICE_WEIGHTS.keys() - WEIGHTS.keys()
        )

    assert signals(search_spec_for(job.target))
    assert not signals(search_spec_for(job.target, examples=job.target.examples))
    assert not signals(search_spec_for(job.target, job.template, job.profile))
