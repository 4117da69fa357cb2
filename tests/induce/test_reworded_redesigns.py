"""Redesigns with all new records, in which the site's own words and the figures' range must tell the fields apart."""

import pytest

from tests.induce.pages import each, learned, page, records, schema, table

OLD = [
    ("Havngade 4", 120, 580, 1961),
    ("Skovvej 63", 111, 851, 1971),
    ("Bakken 28", 94, 434, 2004),
    ("Engen 7", 138, 458, 1988),
    ("Torvet 1", 152, 612, 1999),
]
NEW = [
    ("Lunden 12", 197, 637, 1957),
    ("Kilden 9", 139, 559, 1979),
    ("Dalen 40", 109, 789, 2009),
    ("Kysten 3", 108, 422, 1966),
    ("Mosen 15", 126, 471, 1994),
]
HOMES = schema(street="text", area="integer", built="integer")


def homes(rows):
    return records("street area built", [(street, area, built) for street, area, _, built in rows])


def healed(card):
    old = page(table(["Adresse", "Bolig m²", "Grund m²", "Opført"], OLD), lang="da")
    job, _ = learned(old, schema=HOMES, examples=homes(OLD[:2]))
    return job.run(page(f'<div class="k1">{each(card, NEW)}</div>', lang="da"))


def test_the_old_headers_name_the_figures_of_a_card():
    outcome = healed(
        '<div class="k2"><h2>{0}</h2><ul><li>Grund {2} m²</li><li>Bolig {1} m²</li><li>Opført {3}</li></ul></div>'
    )
    assert outcome.records == homes(NEW), outcome.why()


def test_a_figure_under_the_other_old_header_is_no_substitute():
    assert (
        healed('<div class="k2"><h2>{0}</h2><ul><li>Grund {2} m²</li><li>Opført {3}</li></ul></div>').status
        == "escalated"
    )


LOTS = [("Brass telescope", 150), ("Oak desk", 600), ("Silver teapot", 420), ("Gilt mirror", 80), ("Wall clock", 260)]
LATER = [("Walnut chest", 310), ("Copper kettle", 95), ("Sea chart", 140), ("Ship bell", 520), ("Iron lantern", 75)]


def lots(card, old='<p class="lot"><b>{}</b> <i class="price">£{}</i></p>'):
    job, _ = learned(page(f"<div>{each(old, LOTS)}</div>"), examples=records("name price", LOTS[:2]))
    return job.run(page(f'<section class="grid">{each(card, LATER)}</section>'))


def test_words_that_begin_with_no_do_not_make_a_new_design_an_empty_list():
    more = "<small>Lot {1}a</small><em>Shelf {1}b</em><u>Crate {1}c</u>"
    outcome = lots(f'<article><h3>{{0}}</h3><p class="price">£{{1}}</p><i>No bids</i>{more}</article>')
    assert outcome.records == records("name price", LATER), outcome.why()


def test_an_amount_in_pieces_is_read_whole():
    outcome = lots(
        '<article><h3>{}</h3><p class="price">£<span class="price-whole">{}</span><span>.50</span></p></article>'
    )
    assert [record["price"] for record in outcome.records] == [price + 0.5 for _, price in LATER], outcome.why()


@pytest.mark.parametrize(
    "price",
    [
        '<p class="price"><span><b hidden>Price</b>£{1}</span> <span>per crate</span></p>',
        '<p class="price">Члены клуба: <span>£</span><span>{1}</span></p>',
        '<dl><dt>डिलीवरी शुल्क</dt><dd class="price"><span>£</span><span>{1}</span></dd></dl>',
        '<p class="price">£{1}</p><p>EGP</p>',
    ],
    ids=["after a hidden label", "before a sign", "with vowel signs", "a code on the next line"],
)
def test_new_words_are_seen_around_any_markup(price):
    assert lots(f"<article><h3>{{0}}</h3>{price}</article>").status == "escalated"


@pytest.mark.parametrize(("label", "status"), [("Sista dag", "healed"), ("Publicerad", "escalated")])
def test_a_particular_date_needs_its_own_words(label, status):
    rows = [(name, f"2026-03-{10 + n}") for n, (name, _) in enumerate(LOTS + LATER)]
    old = page(each('<div class="job"><b>{}</b><p>Sista dag: <span>{}</span></p></div>', rows[:5]), lang="sv")
    job, _ = learned(
        old, schema=schema(title="text", closing_date="date"), examples=records("title closing_date", rows[:2])
    )
    card = f'<article><h3>{{}}</h3><p class="date">{label} <time>{{}}</time></p></article>'
    assert job.run(page(each(card, rows[5:]), lang="sv")).status == status


def test_a_text_is_not_taken_from_the_card_of_another_item():
    old = page(
        "<h1>Teapot</h1><table><tr><th>Maker</th><td>Holt Forge</td></tr><tr><th>Size</th><td>Large</td></tr></table>"
    )
    job, _ = learned(old, examples=[{"maker": "Holt Forge"}], schema=schema(many=False, maker="text"))
    card = '<div class="tile"><a href="/{1}">{0}</a><span class="maker">Voss Works</span><span>£{1}</span></div>'
    assert job.run(page(f"<h1>Teapot</h1><p>Cast by hand.</p><div>{each(card, LATER)}</div>")).status == "escalated"


def test_an_inflected_translation_of_the_fields_name_is_no_new_wording():
    kinds = ["Optics", "Furniture", "Silver", "Decor", "Clocks"]
    before, after = ([(name, kind) for (name, _), kind in zip(rows, kinds, strict=True)] for rows in (LOTS, LATER))
    old = page(f"<div>{each('<p class=lot><b>{}</b> <i>{}</i></p>', before)}</div>", lang="de")
    job, _ = learned(old, examples=records("name category", before[:2]))
    outcome = job.run(page(table(["Name", "Kategorie"], after), lang="de"))
    assert outcome.records == records("name category", after), outcome.why()


def test_the_slashes_of_a_date_are_no_scale_of_the_figure_beside_it():
    outcome = lots('<article><h3>{0}</h3><p><span class="price">£{1}</span> · <span>14/02/2026</span></p></article>')
    assert outcome.records == records("name price", LATER), outcome.why()


def test_a_breadcrumbs_position_is_no_rival_to_a_small_count():
    fields = schema(False, name="text", bedrooms="integer")
    old = page("<h1>Mill cottage</h1><p>Built in 1890</p><p class='rooms'>3 bedrooms</p>")
    job, _ = learned(old, schema=fields, examples=[{"name": "Mill cottage", "bedrooms": 3}])
    crumbs = '{"@type": "BreadcrumbList", "itemListElement": [{"@type": "ListItem", "position": 3}]}'
    head = f'<script type="application/ld+json">{crumbs}</script>'
    outcome = job.run(page("<h1>Quay flat</h1><p>Built in 2004</p><ul><li>1 bedroom</li></ul>", head))
    assert outcome.records == [{"name": "Quay flat", "bedrooms": 1}], outcome.why()
    assert all("position" not in rival.where for choice in outcome.search.best.choices for rival in choice.rivals)


def test_a_cookie_banner_and_a_newsletters_button_do_not_make_the_page_a_consent_notice():
    job, _ = learned(page(table(["Lot", "Price"], LOTS)), examples=records("name price", LOTS[:2]))
    cards = each('<article><h3>{}</h3><p class="price">{}</p></article>', LATER)
    banner = "<div><p>We use cookies.</p><button>Accept</button></div>"
    outcome = job.run(page(f"<section>{cards}</section>{banner}<form><input><button>OK</button></form>"))
    assert outcome.records == records("name price", LATER), outcome.why()
