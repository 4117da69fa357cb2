import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixtures_sites.mutator import redesign
from scraper_agent.init.discovery import discover
from scraper_agent.init.discovery.learnable import escape_variables, first_learnable
from scraper_agent.init.target_file import target_file_text
from scraper_agent.page.markup import parse_html
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.target.load import load_target

URL = "http://127.0.0.1:8000/shop/"
MENU = "<nav><ul>" + "".join(f'<li><a href="/{n}">Section {n}</a></li>' for n in "abcdefghij") + "</ul></nav>"
TABLE = """<h2>Departures</h2><table>
<tr><th>Ref</th><th>Ship's name</th><th>Sails</th><th>Fare (€)</th><th>Berth</th><th>Takes</th><th>Cabins</th></tr>
<tr><td>1041</td><td><a href="m">Marlin</a></td><td>3 March 2026</td><td>1,250.50</td><td>07</td><td>45 min</td><td>Yes</td></tr>
<tr><td>1042</td><td><a href="p">Petrel</a></td><td>9 March 2026</td><td>–</td><td>12</td><td>50 min</td><td>No</td></tr>
<tr><td>1043</td><td><a href="s">Skua</a></td><td>14 April 2026</td><td>99</td><td>03</td><td>20 min</td><td>Yes</td></tr>
</table>"""  # noqa: E501
BOOKS = [("Salt", 12, "Ana Ruiz"), ("Tides", 9, "Bo Lind"), ("Knots", 30, None), ("Gulls", 7, "Cy Oke")]


def card(title, price, author):
    by = f'<span class="book-author">{author}</span>' if author else ""
    return (
        f'<div class="book"><h3><a href="{title}.html">{title}</a></h3>{by}'
        f'<p class="mt-2 css-1x9zq3"><s>$99</s> ${price}.50</p><button>Add {title}</button><p>Free returns</p></div>'
    )


CARDS = "<h2>Books</h2><div>" + "".join(card(*book) for book in BOOKS) + "</div>"


def snapshot_of(body):
    return Snapshot(URL, parse_html(f'<html lang="en"><body>{MENU}<main>{body}</main>'), styled=False)


def best(body, **options):
    snapshot = snapshot_of(body)
    guess, learned = first_learnable(snapshot, discover(snapshot, **options), {"url": URL})
    assert learned.extraction.records == guess.records
    return guess


def test_a_table_is_named_by_its_headers_and_typed_with_caution():
    guess = best(TABLE)
    assert guess.records[0] == {
        "ref": "1041",
        "ship_s_name": "Marlin",
        "sails": "2026-03-03",
        "fare": 1250.5,
        "berth": "07",
        "takes": "45 min",
        "cabins": True,
        "link": URL + "m",
    }
    assert "fare" not in guess.records[1]
    assert set(guess.records[0]) - set(guess.schema()["items"]["required"]) == {"fare"}


def test_cards_give_their_values_and_not_their_design():
    guess = best(CARDS)
    assert guess.records[0] == {"title": "Salt", "author": "Ana Ruiz", "price": 12.5, "link": URL + "Salt.html"}
    assert guess.schema()["items"]["required"] == ["title", "price", "link"]


def test_rows_of_a_grid_are_not_records():
    cards = [card(f"Book {letter}", 10 + n, f"Writer {letter}") for n, letter in enumerate("ABCDEFGH")]
    rows = "".join(f'<div class="shelf">{one}{other}</div>' for one, other in zip(cards[::2], cards[1::2], strict=True))
    assert len(best(rows).records) == 8


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"goal": "Every book and its author"}, "author"),
        ({"goal": "Departures with their fares"}, "fare"),
        ({"showing": ["Knots"]}, "author"),
        ({"showing": ["Petrel"]}, "fare"),
    ],
)
def test_a_goal_or_a_text_chooses_between_lists(options, field):
    assert field in best(TABLE + CARDS, **options).records[0]


def test_a_product_page_is_one_record_despite_its_lists():
    guess = best(
        '<h1>Storm Kettle</h1><p class="price">$48.00</p><p class="stock">In stock</p>'
        "<dl><dt>SKU</dt><dd>20418</dd><dt>Material</dt><dd>Steel</dd><dt>Colour</dt><dd>Red</dd></dl>"
        f"<section><h2>You may also like</h2>{''.join(card(*book) for book in BOOKS)}</section>"
    )
    assert not guess.many
    assert guess.records == [
        {"title": "Storm Kettle", "sku": "20418", "material": "Steel", "colour": "Red", "price": 48, "in_stock": True}
    ]


def test_a_menu_is_not_data():
    assert discover(snapshot_of("<h1>Welcome</h1><p>We will be back soon.</p>")) == []


def test_generated_pages_give_all_their_records():
    pages = [redesign(seed).before for seed in range(20)]
    snapshots = [Snapshot(URL, parse_html(page.html), styled=False) for page in pages]
    found = [first_learnable(snapshot, discover(snapshot), {"url": URL}) for snapshot in snapshots]
    counts = [len(one[1].extraction.records) if one else 0 for one in found]
    assert sum(count == len(page.records) for count, page in zip(counts, pages, strict=True)) >= 19


NASTY = st.sampled_from(
    ["${HOME}", "$${A}", "NO", "12:30", "007", "a: b", "# c", "null", "1e3", "a, b]", "\x1b[2J", "é"]
)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(NASTY | st.text(min_size=1), min_size=1, max_size=3).map(" ".join))
def test_any_text_survives_the_file(tmp_path_factory, text):
    properties = {"no": {"type": "string", "description": text}, "tags": {"type": "array", "items": {"type": "string"}}}
    schema, examples = {"type": "object", "required": ["no"], "properties": properties}, [{"no": text, "tags": [text]}]
    file = tmp_path_factory.getbasetemp() / "starter.yaml"
    file.write_text(
        target_file_text({"url": URL, "schema": schema, "examples": escape_variables(examples)}, text), "utf-8"
    )
    assert load_target(file).examples == examples


def test_a_product_gets_its_own_price_and_none_of_its_many_specifications():
    details = "".join(f"<dt>Maß {letter}</dt><dd>{n + 10} mm</dd>" for n, letter in enumerate("ABCDEFGHI"))
    body = (
        '<h1>Sturmkessel</h1><p><i class="uvp">60,00 €</i> <b class="preis">48,00 €</b></p>'
        f"<dl><dt>Hersteller</dt><dd>Nordlicht</dd><dt>Artikelnummer</dt><dd>K-204</dd>{details}"
        "<dt>Gewicht</dt><dd>2 kg</dd></dl>"
    )
    assert best(body).records == [{"title": "Sturmkessel", "price": 48, "brand": "Nordlicht", "sku": "K-204"}]
    assert best(body, goal="Preis und Gewicht").records[0]["gewicht"] == "2 kg"


def test_a_crowded_card_gives_a_few_fields_under_their_usual_names():
    tile = (
        '<div class="tile"><a href="/shop/{0}"><img src="/{0}.jpg"></a><h3 class="clamp"><a href="/shop/{0}">'
        '{0} lamp</a></h3><p class="ribbon">Offer {1}</p><p class="zork">Batch {1}x</p><p class="brand">{0}son</p>'
        '<p class="huge"><em>￥</em><i>{1}80</i></p><p class="nudge">{1} watching</p>'
        '<a href="/seller/{2}">Seller {2}</a></div>'
    )
    tiles = "".join(tile.format(name, n + 1, n % 2) for n, name in enumerate(["Arc", "Bell", "Cone", "Dome", "Eave"]))
    assert best(tiles).records[0] == {
        "title": "Arc lamp",
        "brand": "Arcson",
        "price": 180,
        "link": URL + "Arc",
        "image": "http://127.0.0.1:8000/Arc.jpg",
    }
    assert "Batch 1x" in best(tiles, showing=["Batch 2x"]).records[0].values()
