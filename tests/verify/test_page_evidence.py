"""The values look right, but the page is not whole, or they are not its own records."""

from tests.induce.pages import each, learned
from tests.verify.changes import (
    BRITISH,
    CANADIAN,
    CHINESE,
    FINNISH,
    GERMAN,
    JAPANESE,
    KOREAN,
    LATER_PORTS,
    POLISH,
    PRICE,
    RUSSIAN,
    SPANISH,
    SWEDISH,
    TURKISH,
    amount,
    assert_published,
    assert_right_or_nothing,
    cases,
    document,
    json_ld,
    one_record,
    ports,
)


@cases(
    {
        "within a figure": CHINESE.listing(PRICE).cut_after("¥5"),
        "between two cards": GERMAN.listing(PRICE).cut_after("52,70 €</span></div></article>"),
        "within a table": ports("en", ["Port", "Cargo"]).cut_after("<td>35"),
        "one product": BRITISH.item(PRICE, PRICE).cut_after("£4"),
    }
)
def test_a_page_that_is_cut_off_is_not_published(change):
    assert_right_or_nothing(change)


@cases(
    {
        "a heading and a count": SPANISH.padded("<h3>También te puede interesar</h3>", "<p>{} productos</p>"),
        "a line of text": JAPANESE.padded('<div class="note">条件に近い商品</div>'),
        "only the count tells": FINNISH.padded("", "<p>{} tuotetta</p>"),
        "a second list": TURKISH.padded('</div><h2>Son gezdikleriniz</h2><div class="tiles">'),
    }
)
def test_items_that_pad_a_list_are_not_records(change):
    assert_right_or_nothing(change)


@cases(
    {
        "under another heading": POLISH.suggestions(
            "<h2>Wyprzedaż</h2>", "<h2>Wyprzedaż</h2><p>Wszystko wyprzedane.</p><h2>Inni kupili</h2>"
        ),
        "after a notice": KOREAN.suggestions("", "<p>검색 결과가 없습니다. 이런 상품은 어떠세요?</p>"),
        "after an english notice": CANADIAN.suggestions("", "<p>No results for your search. Try these instead.</p>"),
        "a count of zero": SWEDISH.suggestions("<p>6 träffar</p>", "<p>0 träffar</p>"),
    }
)
def test_suggestions_do_not_stand_in_for_the_list(change):
    assert_right_or_nothing(change)


@cases(
    {
        "finnish": ports("fi", ["Satama", "Rahti"], rows=[*LATER_PORTS, ("Yhteensä", 2922)]),
        "japanese": ports("ja", ["港", "貨物量"], rows=[*LATER_PORTS, ("合計", 2922)]),
    }
)
def test_a_last_row_with_the_sum_is_left_out(change):
    assert_published(change)


@cases(
    {
        "first": ports("hu", ["Kikötő", "Rakomány"], rows=[("Összesen", 2922), *LATER_PORTS]),
        "subtotals": ports(
            "de",
            ["Hafen", "Fracht"],
            rows=[*LATER_PORTS[:3], ("Zwischensumme", 1614), *LATER_PORTS[3:], ("Zwischensumme", 1308)],
        ),
        "rounded": ports("pt", ["Porto", "Carga"], rows=[*LATER_PORTS, ("Todos os portos", 2923)]),
        "mean": ports("it", ["Porto", "Merci"], rows=[*LATER_PORTS, ("Media", 487)]),
    }
)
def test_a_row_that_sums_up_others_is_not_a_record(change):
    assert_right_or_nothing(change)


@cases(
    {
        "sold out, in german": GERMAN.stale_stock(
            "<button>In den Warenkorb</button>", "<button disabled>Ausverkauft</button>"
        ),
        "another button, in korean": KOREAN.stale_stock("<button>구매하기</button>", "<button>재입고 알림</button>"),
        "an old price": one_record(
            "nl",
            "Stuurtas",
            {"price": 42.9},
            amount("€ 42,90"),
            amount("€ 37,50"),
            {"price": 37.5},
            [json_ld("Stuurtas", price=42.9)] * 2,
        ),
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
        "an accessory, when the price has gone": GERMAN.item(
            PRICE,
            '<p>Derzeit nicht lieferbar</p></section><section class="offer"><h2>Zubehör</h2><a href="/z">Bitsatz</a> '
            + amount("{low}"),
        ),
        "a warranty before the price": RUSSIAN.item(
            PRICE, '<label><input type="checkbox"> Доп. гарантия ' + amount("{part}") + "</label>" + PRICE
        ),
        "a bundle before the price": SPANISH.item(
            PRICE, "<div><h3>Llévate el lote</h3>" + amount("{high}") + "</div>" + PRICE
        ),
    }
)
def test_a_value_of_another_item_is_not_published(change):
    assert_right_or_nothing(change)


def test_a_menu_beside_search_results_is_not_among_the_records():
    kinds = each('<li class="kind"><a title="{0}" href="/{0}">{0}</a></li>', [["Rezepte"], ["Videos"], ["Forum"]])
    names = GERMAN.names.split(", ")[:6]
    hits = each('<li class="treffer"><a title="{1}" href="/w/{0}">{1}</a></li>', enumerate(names))
    right = [{"title": name, "link": f"http://127.0.0.1/w/{n}"} for n, name in enumerate(names)]
    page = document("de", "Suche", f'<div class="arten"><ul>{kinds}</ul></div><ul class="liste">{hits}</ul>')

    assert learned(page, examples=right[:2])[1] == right
