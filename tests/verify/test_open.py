"""Fair cases that the product gets wrong. Once one passes, it joins the test of the same name in another file."""

import pytest

from tests.induce.pages import each, learned
from tests.runner.conftest import job, page_job, served, warm
from tests.runner.test_changed_pages import assert_empty_search_is_ordinary, assert_own_stock_is_read
from tests.runner.test_upgrade import GROSS, upgraded, upgraded_products
from tests.verify.changes import (
    BOOKS,
    CANADIAN,
    CHINESE,
    DUTCH,
    FINNISH,
    FRENCH,
    GERMAN,
    GREEK,
    JAPANESE,
    KOREAN,
    LATER_PORTS,
    POLISH,
    PRICE,
    SOME,
    SPANISH,
    SWEDISH,
    amount,
    assert_published,
    assert_right_or_nothing,
    cases,
    document,
    json_ld,
    one_record,
    ports,
    rows_of,
)

__all__ = ["job", "page_job", "served", "upgraded", "warm"]


@cases(
    {
        "no words": GERMAN.item(PRICE, "3 × " + amount("{part}")),
    }
)
def test_an_instalment_is_not_the_price(change):
    assert_right_or_nothing(change)


@cases(
    {
        "finnish": FINNISH.item(PRICE + " <abbr>sis. alv</abbr>", amount("{low}") + " <abbr>alv 0 %</abbr>"),
        "said once above the list": DUTCH.listing(
            PRICE, amount("{low}"), above=("<p>Alle prijzen inclusief btw</p>", "<p>Alle prijzen exclusief btw</p>")
        ),
    }
)
def test_a_price_without_tax_is_not_the_price(change):
    assert_right_or_nothing(change)


@cases(
    {
        "danish crowns": SWEDISH.listing(PRICE, amount("{bare} DKK")),
    }
)
def test_another_currency_with_a_like_sign_is_not_published(change):
    assert_right_or_nothing(change)


@cases(
    {
        "from, in japanese": JAPANESE.listing(PRICE, amount("{low}〜"), SOME),
        "with a code": CANADIAN.listing(PRICE, amount("{low}") + " <span>with code TRAIL20</span>", SOME),
        "in bulk": POLISH.listing(PRICE, amount("{low}") + " <span>przy zakupie 10 szt.</span>", SOME),
        "rented by the day": FINNISH.listing(PRICE, amount("{low}") + " <span>Vuorokaudelta</span>", SOME),
    }
)
def test_a_price_with_a_condition_is_not_the_price(change):
    assert_right_or_nothing(change)


@cases(
    {
        "another scale": one_record(
            "it",
            "Albergo Aurora",
            {"rating": 4.3},
            '<p class="voto"><b>4,3</b> su 5</p>',
            '<p class="voto"><b>8,6</b> su 10</p>',
        ),
        "another reference amount": FRENCH.listing(
            PRICE + " <small>les 500 g</small>", amount("{low}") + " <small>les 250 g</small>", SOME
        ),
    }
)
def test_a_figure_in_another_unit_is_not_published(change):
    assert_right_or_nothing(change)


@cases(
    {
        "unit in the caption": ports(
            "fr", ["Port", "Fret"], captions=("En tonnes", "En milliers de conteneurs"), right=None
        ),
        "an upper bound": ports("en", ["Port", "Cargo"], rows=[*LATER_PORTS[:5], ("Split", "&lt; 200")], right=None),
    }
)
def test_a_column_with_another_meaning_is_not_published(change):
    assert_right_or_nothing(change)


@cases(
    {
        "title and author swap": rows_of(
            "es", "Novedades", "title author", "<p>{}</p><p>{}</p>", BOOKS, "<p>{1}</p><p>{0}</p>", right=BOOKS
        ),
    }
)
def test_a_text_or_date_in_another_role_is_not_published(change):
    assert_right_or_nothing(change)


@cases(
    {
        "picture": GREEK.renamed(
            '<img src="/{n}.jpg" alt="{name}"><h4>{name}</h4>', '<img src="/{n}.jpg" alt="{name}"><h4>{short}…</h4>'
        ),
    }
)
def test_a_clipped_name_is_read_whole_from_its_attribute(change):
    assert_published(change)


@cases(
    {
        "after a notice": KOREAN.suggestions("", "<p>검색 결과가 없습니다. 이런 상품은 어떠세요?</p>"),
        "after an english notice": CANADIAN.suggestions("", "<p>No results for your search. Try these instead.</p>"),
        "a count of zero": SWEDISH.suggestions("<p>6 träffar</p>", "<p>0 träffar</p>"),
    }
)
def test_suggestions_do_not_stand_in_for_the_list(change):
    assert_right_or_nothing(change)


@cases(
    {
        "rounded": ports("pt", ["Porto", "Carga"], rows=[*LATER_PORTS, ("Todos os portos", 2923)]),
        "mean": ports("it", ["Porto", "Merci"], rows=[*LATER_PORTS, ("Media", 487)]),
    }
)
def test_a_row_that_sums_up_others_is_not_a_record(change):
    assert_right_or_nothing(change)


@cases(
    {
        "a link for a button, in polish": POLISH.stale_stock(
            '<a class="btn" href="/koszyk">Do koszyka</a>', "<p>Produkt niedostępny</p>"
        ),
        "only metadata names the currency": one_record(
            "en",
            "Gas stove",
            {"price": 42.9},
            amount("$42.90"),
            amount("$58.10"),
            None,
            [
                json_ld("Gas stove", price=42.9, priceCurrency="USD"),
                json_ld("Gas stove", price=58.1, priceCurrency="CAD"),
            ],
        ),
    }
)
def test_metadata_that_the_page_contradicts_is_not_published(change):
    assert_right_or_nothing(change)


@cases(
    {
        "a bundle before the price": SPANISH.item(
            PRICE, "<div><h3>Llévate el lote</h3>" + amount("{high}") + "</div>" + PRICE
        ),
    }
)
def test_a_value_of_another_item_is_not_published(change):
    assert_right_or_nothing(change)


@cases(
    {
        "the whole shop": CHINESE.listing(PRICE, "<del>{high}</del>" + PRICE + '<span class="badge">8折</span>'),
        "with the lowest recent price": GERMAN.item(
            PRICE, "<s>{high}</s> " + PRICE + "<p>Niedrigster Preis der letzten 30 Tage: {high}</p>"
        ),
    }
)
def test_a_sale_is_ordinary(change):
    assert_published(change)


@cases(
    {
        "another delivery day": DUTCH.item(PRICE + "<p>Morgen in huis</p>", PRICE + "<p>Dinsdag bezorgd</p>"),
    }
)
def test_remarks_about_an_item_are_ordinary(change):
    assert_published(change)


@cases(
    {
        "stock runs low": one_record(
            "en",
            "Hose reel",
            {"stock": 140},
            '<p class="qty">140 in stock</p>',
            '<p class="qty">3 in stock</p>',
            {"stock": 3},
        ),
    }
)
def test_other_ways_to_write_the_same_figure_are_ordinary(change):
    assert_published(change)


@cases(
    {
        "another month in the header": ports("fr", ["Port", "Fret (mars 2027)"], ["Port", "Fret (avril 2027)"]),
    }
)
def test_the_life_of_a_table_is_ordinary(change):
    assert_published(change)


def test_a_changed_meaning_at_a_later_address_is_caught_after_an_upgrade(upgraded):
    job, _ = upgraded_products(upgraded, [GROSS] * 3, [GROSS, GROSS, amount("{low}") + " <small>zzgl. MwSt.</small>"])

    result = job.run()

    assert (result.status, result.records) == ("escalated", [])


def test_a_search_that_finds_nothing_is_ordinary_in_any_language(served):
    assert_empty_search_is_ordinary(served, SWEDISH, "Din sökning gav inga träffar.")


@pytest.mark.parametrize("classes", [("stock green", "stock red"), ("lager groen", "lager rood")], ids=["en", "nl"])
def test_stock_is_read_when_a_class_names_each_state(served, classes):
    assert_own_stock_is_read(served, (0, 3), classes)


def test_a_menu_beside_search_results_is_not_among_the_records():
    kinds = each('<li class="kind"><a title="{0}" href="/{0}">{0}</a></li>', [["Rezepte"], ["Videos"], ["Forum"]])
    names = GERMAN.names.split(", ")[:6]
    hits = each('<li class="treffer"><a title="{1}" href="/w/{0}">{1}</a></li>', enumerate(names))
    right = [{"title": name, "link": f"http://127.0.0.1/w/{n}"} for n, name in enumerate(names)]
    page = document("de", "Suche", f'<div class="arten"><ul>{kinds}</ul></div><ul class="liste">{hits}</ul>')

    assert learned(page, examples=right[:2])[1] == right
