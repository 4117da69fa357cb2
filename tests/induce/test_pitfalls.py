"""Pages on which scrapers go wrong. Those that need a browser are in tests/runner and tests/fetch."""

# ruff: noqa: E501

import pytest

from benchmarks.offline import Job
from tests.induce.pages import URL, each, learned, page, records, schema, table

ITEMS = [("Rope", 12), ("Anchor", 140), ("Fender", 35), ("Compass", 58)]
LATER = [("Winch", 310), ("Shackle", 9), ("Lantern", 44)]
CARD = '<div class="card"><h3>{}</h3><span class="price">${}</span></div>'
TILE = '<li class="tile"><h2>{}</h2><b class="cost">${}</b></li>'
PRICES = schema(name="text", price="number")
PRODUCT = schema(many=False, name="text", price="number")


def shop(html=None, **target):
    return learned(html or page(each(CARD, ITEMS)), schema=PRICES, examples=records("name price", ITEMS[:1]), **target)[
        0
    ]


def product(main, head=""):
    return learned(page(main, head), schema=PRODUCT, examples=[{"name": "Brass Lantern", "price": 42}])[0]


def heals(job, html, expected):
    outcome = job.run(html)
    assert (outcome.status, outcome.records) == ("healed", expected), outcome.why()
    assert job.run(html).status == "ok"


def reads(job, html, expected):
    outcome = job.run(html)
    assert outcome.records == expected, outcome.why()
    return outcome.status


def escalates(job, html):
    outcome = job.run(html)
    assert (outcome.status, outcome.records) == ("escalated", [])
    return outcome.why()


def test_renamed_cards_are_all_found():
    heals(shop(), page(each(CARD.replace("card", "box"), LATER)), records("name price", LATER))


@pytest.mark.parametrize(
    "other",
    ['<span class="shipping">$5</span>', "<p>Shipping: $5</p>", '<span class="stars">4.5</span>', "<p>12 reviews</p>"],
)
@pytest.mark.parametrize("there_before", [True, False])
def test_nothing_stands_in_for_a_removed_price(other, there_before):
    extra = other * there_before
    job = product(f'<h1>Brass Lantern</h1><span class="price">$42</span>{extra}')
    escalates(job, page(f"<h1>Brass Lantern</h1>{other}"))
    varied = other.replace("5", "{1}")
    job = shop(page(each(CARD.replace("</div>", extra + "</div>"), ITEMS)))
    escalates(
        job, page(each('<div class="card"><h3>{0}</h3>' + varied + "</div>", [(n, 2 + len(n)) for n, _ in ITEMS]))
    )


@pytest.mark.parametrize(("word", "status"), [("Shipping", "escalated"), ("Save", "escalated"), ("Now", "ok")])
def test_a_word_that_every_price_gains(word, status):
    assert shop().run(page(each(CARD.replace("${}", word + " ${}"), LATER))).status == status


@pytest.mark.parametrize("selectors", [None, {"fields": {"name": "h1", "stock": "p b"}}])
def test_the_next_line_does_not_stand_in_for_a_missing_one(selectors):
    html = page("<h1>Rope</h1><p>Stock: <b>1</b></p><p>Reviews: <b>50</b></p>")
    taught = {"selectors": selectors} if selectors else {"examples": [{"name": "Rope", "stock": 1}]}
    job, _ = learned(html, schema=schema(many=False, name="text", stock="integer"), **taught)
    escalates(job, page("<h1>Oar</h1><p>Reviews: <b>55</b></p>"))


def test_a_not_found_page_with_suggestions_escalates():
    assert "Page not found" in escalates(shop(), page("<h1>Page not found</h1>" + each(CARD, LATER)))


def test_a_product_called_404_is_no_error_page():
    assert reads(shop(), page("<h1>404 Series ropes</h1>" + each(CARD, LATER)), records("name price", LATER)) == "ok"


def test_a_side_list_with_the_old_classes_loses_to_the_main_list():
    html = page(f"<ul>{each(TILE, LATER)}</ul>", aside="<h2>Recently viewed</h2>" + each(CARD, ITEMS[:2]))
    heals(shop(), html, records("name price", LATER))


def test_a_side_list_alone_is_not_published():
    escalates(shop(), page("<p>We are restocking.</p>", aside="<h2>Recently viewed</h2>" + each(CARD, ITEMS[:3])))


def test_a_generated_class_that_is_reused_is_repaired():
    job, _ = learned(
        page('<h1>Tides turn</h1><span class="css-1x9f3k">Mara Voss</span>'),
        schema=schema(many=False, title="text", author="text"),
        examples=[{"title": "Tides turn", "author": "Mara Voss"}],
    )
    html = page('<span class="css-1x9f3k">×</span><h1>Storm nears</h1><a class="css-8h2k1d" rel="author">Ian Holt</a>')
    heals(job, html, [{"title": "Storm nears", "author": "Ian Holt"}])


@pytest.mark.parametrize(
    ("lang", "shown", "value"),
    [
        ("es", "3.499,00 €", 3499),
        ("fr", "2\u202f650 €", 2650),
        ("de", "89,90", 89.9),
        ("de", "1.040", 1040),
        ("de-CH", "CHF 1’450.50", 1450.5),
        ("en", "-$7.00", -7),
        ("en", "(7.00)", -7),
        ("en", "0.375", 0.375),
        ("en", "$1.4M", 1400000),
        ("en", "19<sup>95</sup>", 19.95),
        ("en", '$<span>19</span><span class="cents">95</span>', 19.95),
    ],
)
def test_numbers_as_sites_write_them(lang, shown, value):
    html = page(f'<h1>Lantern</h1><p class="price">{shown}</p>', lang=lang)
    assert learned(html, schema=PRODUCT)[1] == [{"name": "Lantern", "price": value}]


def test_a_shipping_threshold_is_not_the_price():
    job = product('<h1>Brass Lantern</h1><span class="price">$42</span>')
    html = page('<p class="banner">Free shipping over $60</p><h1>Brass Lantern</h1><div class="amount">$42</div>')
    heals(job, html, [{"name": "Brass Lantern", "price": 42}])


@pytest.mark.parametrize(
    "sale",
    [
        '<span class="price"><s>$640</s> $590</span>',
        '<span class="price" style="text-decoration: line-through">$640</span> <span class="now">$590</span>',
        '<del><span class="price">$640</span></del> <ins>$590</ins>',
    ],
)
def test_a_struck_price_gives_way_to_the_new_one(sale):
    job, _ = learned(
        page('<h1>Winch</h1><span class="price">$640</span>'),
        schema=PRODUCT,
        examples=[{"name": "Winch", "price": 640}],
    )
    reads(job, page(f"<h1>Winch</h1>{sale}"), [{"name": "Winch", "price": 590}])
    html = page(each(CARD, ITEMS) + f'<div class="card"><h3>Winch</h3>{sale}</div>')
    reads(shop(), html, records("name price", [*ITEMS, ("Winch", 590)]))


def test_two_spellings_of_one_price_agree():
    job = product('<h1>Brass Lantern</h1><span class="price">$42</span>')
    head = """<script type="application/ld+json">{"@type": "Product", "name": "Winch", "offers": {"price": 415.5}}</script>
    <meta property="product:price:amount" content="415.50">"""
    heals(job, page("<h1>Winch</h1>", head), [{"name": "Winch", "price": 415.5}])


def test_zeros_are_placeholders():
    assert "is 0 in every record" in escalates(shop(), page(each(CARD, [(name, "0.00") for name, _ in ITEMS])))


RATES = [("EUR", 1.08, 1.12), ("GBP", 1.25, 1.31), ("CHF", 1.14, 1.19)]


@pytest.mark.parametrize("how", [{"examples": records("code buy sell", RATES[:1])}, "selectors"])
def test_swapped_columns_follow_their_headers(how):
    positions = {"code": "td:nth-child(1)", "buy": "td:nth-child(2)", "sell": "td:nth-child(3)"}
    taught = {"selectors": {"record": "tr", "fields": positions}} if how == "selectors" else how
    rates = schema(code="text", buy="number", sell="number")
    job, _ = learned(page(table(["Code", "Buy", "Sell"], RATES)), schema=rates, **taught)
    later = [("JPY", 0.61, 0.69), ("CAD", 0.71, 0.75)]
    swapped = table(["Code", "Sell", "Buy"], [(code, sell, buy) for code, buy, sell in later])
    reads(job, page(swapped), records("code buy sell", later))


def test_swapped_values_under_the_same_headers_escalate():
    rates = schema(code="text", buy="number", sell="number")
    job, _ = learned(page(table(["Code", "Buy", "Sell"], RATES)), schema=rates)
    swapped = table(["Code", "Buy", "Sell"], [(code, sell, buy) for code, buy, sell in RATES])
    escalates(job, page(swapped))


@pytest.mark.parametrize(("before", "after"), [("${}/mo", "${}/yr"), ("${}", "€{}")])
def test_a_new_unit_needs_a_person(before, after):
    job = shop(page(each(CARD.replace("${}", before), ITEMS)))
    assert "changed its unit" in escalates(job, page(each(CARD.replace("${}", after), ITEMS)))


CASES = [("24-101", "Voss v. Marsh"), ("24-117", "State v. Holt"), ("25-003", "In re Quill")]
DOCKETS = {"schema": schema(docket="text", name="text"), "examples": records("docket name", CASES[:1])}
NEW_CASES = [("25-210", "Okafor v. Pruitt"), ("25-344", "Haddad v. City of Ansel"), ("26-012", "State v. Lind")]


def test_a_cell_that_gains_a_child_is_repaired():
    job, _ = learned(page("<table>" + each("<tr><td>{0}</td><td><span>{1}</span></td></tr>", CASES)), **DOCKETS)
    rows = each("<tr><td>{0}</td><td><span>{0}</span> <span>{1}</span></td></tr>", NEW_CASES)
    heals(job, page("<table>" + rows), records("docket name", NEW_CASES))


@pytest.mark.parametrize("split_first", [True, False])
def test_fields_split_or_merged_in_a_cell(split_first):
    def layout(rows, split):
        if split:
            return page(table(["Docket", "Case", "Court"], [(*row, "Appeals") for row in rows]))
        return page(table(["Case", "Court"], [(" - ".join(row), "Appeals") for row in rows]))

    job, first = learned(layout(CASES, split_first), **DOCKETS)
    assert first == records("docket name", CASES)
    heals(job, layout(NEW_CASES, not split_first), records("docket name", NEW_CASES))


DATED = schema(name="text", day="date")


@pytest.mark.parametrize(
    ("lang", "other", "example", "day"),
    [
        ("en", "05/06/2026", "2026-04-03", "2026-04-03"),
        ("en", "25/04/2026", None, "2026-04-03"),
        ("en-US", "05/06/2026", None, "2026-03-04"),
        ("fr", "05/06/2026", None, "2026-04-03"),
    ],
)
def test_the_order_of_a_date_is_learned(lang, other, example, day):
    html = page(table(["Name", "Day"], [("Regatta", "03/04/2026"), ("Launch", other)]), lang=lang)
    job, first = learned(html, schema=DATED, examples=[{"name": "Regatta", "day": example}] if example else [])
    assert first[0]["day"] == day
    cards = each('<div><h3>{}</h3><p class="day">{}</p></div>', [("Regatta", "03/04/2026"), ("Gala", "01/02/2026")])
    assert job.run(page(cards, lang=lang)).records[0]["day"] == day


def test_an_ambiguous_date_gets_a_message():
    html = page(table(["Name", "Day"], [("Regatta", "03/04/2026"), ("Launch", "05/06/2026")]))
    assert "03/04/2026" in escalates(Job({"url": URL, "schema": DATED}), html)


def test_a_new_language_brings_a_new_notation():
    rows = [("Rope", "1.125"), ("Chain", "2.250")]
    job, _ = learned(page(each(CARD, rows)), schema=PRICES, examples=[{"name": "Rope", "price": 1.125}])
    assert job.run(page(each(CARD, [("Boot", "9.500"), ("Kran", "4.200")]), lang="de")).records[:1] in (
        [{"name": "Boot", "price": 9500}],
        [],
    )


def test_spans_and_row_headers_are_read_as_a_grid():
    html = page("""<table><tr><th rowspan=2>Port</th><th rowspan=2>Berth</th><th colspan=2>Fee</th></tr>
    <tr><th>Day</th><th>Week</th></tr><tr><th rowspan=2>Ansel</th><td>A1</td><td>20</td><td>110</td></tr>
    <tr><td>A2</td><td>25</td><td>140</td></tr><tr><th>Dun</th><td>B1</td><td colspan=2>15</td></tr></table>""")
    rows = [("Ansel", "A1", 110), ("Ansel", "A2", 140), ("Dun", "B1", 15)]
    assert learned(html, examples=records("port berth week", rows[:2]))[1] == records("port berth week", rows)


def test_records_as_columns():
    html = page("""<table><tr><td></td><th>Basic</th><th>Plus</th><th>Fleet</th></tr>
    <tr><th>Price</th><td>$9</td><td>$19</td><td>$49</td></tr><tr><th>Boats</th><td>1</td><td>3</td><td>20</td></tr>""")
    rows = [("Basic", 9, 1), ("Plus", 19, 3), ("Fleet", 49, 20)]
    assert learned(html, examples=records("plan price boats", rows[:1]))[1] == records("plan price boats", rows)


def test_a_header_row_that_moves_into_thead_costs_no_row():
    old = "<table><tr><td>Name</td><td>Price</td></tr>" + each("<tr><td>{}</td><td>${}</td></tr>", ITEMS)
    selectors = {"record": "tr:nth-child(n+2)", "fields": {"name": "td:nth-child(1)", "price": "td:nth-child(2)"}}
    job, _ = learned(page(old), schema=PRICES, selectors=selectors)
    heals(job, page(table(["Name", "Price"], [(n, f"${p}") for n, p in ITEMS])), records("name price", ITEMS))


@pytest.mark.parametrize(
    "layout",
    [
        "<table>" + each("<tr><td><b>{}</b></td></tr><tr><td>Price: ${}</td></tr>", ITEMS) + "</table>",
        "<table>" + each("<tbody><tr><th>{}</th></tr><tr><td>${}</td></tr></tbody>", ITEMS) + "</table>",
        "<dl>" + each("<dt>{}</dt><dd>${}</dd>", ITEMS) + "</dl>",
    ],
)
def test_a_record_in_several_rows(layout):
    assert learned(page(layout), examples=records("name price", ITEMS[:2]))[1] == records("name price", ITEMS)
    heals(shop(), page(layout), records("name price", ITEMS))


@pytest.mark.parametrize("group", ["<h2>{}</h2><ul>{}</ul>", "<section><h2>{}</h2><div>{}</div></section>"])
def test_each_record_gets_the_date_of_its_group(group):
    row = '<li><span class="no">{}</span> <i>{}</i></li>'
    html = page(group.format("May 4, 2026", each(row, CASES)) + group.format("May 11, 2026", each(row, NEW_CASES)))
    rows = [(*case, "2026-05-04") for case in CASES] + [(*case, "2026-05-11") for case in NEW_CASES]
    fields = schema(docket="text", name="text", day="date")
    assert learned(html, schema=fields, examples=records("docket name day", rows[:1]))[1] == records(
        "docket name day", rows
    )


def test_an_absent_optional_field_moves_nothing():
    rows = [("Rope", 12, "Hemp"), ("Anchor", 140, None), ("Fender", 35, "Vinyl")]
    cards = "".join(CARD.format(n, p).replace("</div>", f"<em>{m}</em></div>" if m else "</div>") for n, p, m in rows)
    fields = schema(name="text", price="number", material="text?")
    expected = records("name price material", rows)
    assert learned(page(cards), schema=fields, examples=expected[:1])[1] == expected


def test_shared_prices_are_separate_records():
    rows = [(f"Line {letter}", 10 + number % 5) for number, letter in enumerate("ABCDEFGHIJKLMNOPQR")]
    heals(shop(), page(f"<ul>{each(TILE, rows)}</ul>"), records("name price", rows))


def test_a_featured_card_is_a_record_too():
    rows = [(f"Line {letter}", 10 + number) for number, letter in enumerate("ABCDEFGHIJKLMNOP")]
    featured = '<section class="hero"><h2>Grand Winch</h2><p class="big">$990</p></section>'
    html, expected = page(featured + each(CARD, rows)), records("name price", [("Grand Winch", 990), *rows])
    assert learned(html, examples=expected[1:3])[1] == expected
    heals(shop(), html, expected)


def test_a_wrapper_with_the_records_own_class_does_not_double_them():
    heals(shop(), page(each(f'<div class="card">{CARD}</div>', LATER)), records("name price", LATER))


def test_rows_in_a_second_container_are_not_lost():
    first = f'<div class="grid">{each(CARD, ITEMS)}</div>'
    restyled = each(CARD.replace("card", "n1").replace("price", "n2"), LATER)
    heals(shop(page(first)), page(f'{first}<div class="grid">{restyled}</div>'), records("name price", ITEMS + LATER))


RESULT = (
    '<div class="hit"><h3><a href="/p/{0}">All about the {0}</a></h3><p>A guide to the {0}, in {1} steps.</p></div>'
)
ADVERT = '<div class="hit"><h3><a href="/go">Cheap boat loans</a></h3><p>Apply today.</p><small>Sponsored</small></div>'
QUESTIONS = '<div class="box"><h3>People also ask</h3><ul><li><a href="/q/1">Why rope?</a><li><a href="/q/2">How?</a></ul></div>'


@pytest.mark.parametrize(("goal", "count"), [("Every result, not adverts", 4), ("Every result, sponsored ones too", 5)])
def test_adverts_and_boxes_are_left_out_unless_wanted(goal, count):
    html = page(each(RESULT, ITEMS[:2]) + ADVERT + QUESTIONS + each(RESULT, ITEMS[2:]))
    example = {"title": "All about the Rope", "link": "/p/Rope"}
    assert len(learned(html, schema=schema(title="text", link="link"), examples=[example], goal=goal)[1]) == count


def test_hidden_copies_are_not_read():
    stale = f'<div style="display:none">{each(CARD, ITEMS)}</div>'
    assert reads(shop(), page(stale + each(CARD, LATER)), records("name price", LATER)) == "ok"
    heals(shop(), page(stale + f"<ul>{each(TILE, LATER)}</ul>"), records("name price", LATER))
    escalates(shop(), page(stale + "<p>Back soon.</p>"))


def test_collapsed_answers_are_wanted():
    rows = [("Do you deliver?", "Yes, by boat."), ("Can I return rope?", "Only if it is uncut."), ("Open late?", "No.")]
    html = page(each("<details><summary>{}</summary><p>{}</p></details>", rows))
    assert learned(html, examples=records("question answer", rows[:2]))[1] == records("question answer", rows)


def test_a_body_that_is_hidden_until_a_script_runs():
    html = page(f"<ul>{each(TILE, LATER)}</ul>").replace("<body>", '<body style="visibility:hidden">')
    heals(shop(), html, records("name price", LATER))


def test_an_honestly_empty_list():
    empty = page('<p class="note">No results found.</p>')
    assert reads(shop(checks={"min_records": 0}), empty, []) == "ok"
    outcome = shop().run(empty)
    assert (outcome.status, outcome.search) == ("escalated", None)


@pytest.mark.parametrize(
    "main", ["<p>We are down for maintenance.</p>", '<iframe src="/list"></iframe>', "<button>Show</button>"]
)
def test_a_page_without_its_list_is_not_an_empty_list(main):
    escalates(shop(checks={"min_records": 0}), page(main))


def test_two_unlabelled_prices_are_a_doubt():
    job = product('<h1>Brass Lantern</h1><p><span class="price">$42</span></p>')
    assert "could be" in escalates(
        job, page('<h1>Brass Lantern</h1><p><b class="price-web">$44</b></p><p><b class="price-shop">$46</b></p>')
    )


def test_a_redesign_is_not_taken_for_an_empty_list():
    heals(shop(checks={"min_records": 0}), page(f"<ul>{each(TILE, LATER)}</ul>"), records("name price", LATER))


def test_links_and_images_are_the_real_ones():
    card = '<div class="card"><img src="data:image/gif;base64,R0" data-src="i/{0}.jpg"><a href="item.php?n={1}">{0}</a></div>'
    job = Job({"url": "http://127.0.0.1/a/b", "schema": schema(name="text", link="link", image="link")})
    assert job.run(page(each(card, ITEMS), '<base href="/">')).records[0] == {
        "name": "Rope",
        "link": "http://127.0.0.1/item.php?n=12",
        "image": "http://127.0.0.1/i/Rope.jpg",
    }


@pytest.mark.parametrize(
    "change",
    [
        lambda html: html.replace("<main>", '<main><div class="promo">Summer sale: save $20 on orders over $100</div>'),
        lambda html: html.replace("$12<", "$14<").replace("$140<", "$155<"),
        lambda html: html.replace("</main>", each(CARD, LATER) + "</main>"),
        lambda html: html.replace("<h3>Rope</h3>", '<span class="badge">New</span><h3>Rope</h3>'),
    ],
)
def test_news_is_no_alarm(change):
    job = shop()
    template = job.template
    outcome = job.run(change(page(each(CARD, ITEMS))))
    assert (outcome.status, job.template) == ("ok", template), outcome.why()


MANY = [(f"{name} {size}", price + size) for name, price in ITEMS for size in (1, 2, 3)]


@pytest.mark.parametrize(
    ("left", "reason"),
    [
        (each(TILE.replace("tile", "sponsored"), [(f"{n} deal", p) for n, p in LATER * 2]), "adverts"),
        (each("<li><h2>{}</h2><b>${}</b></li>", LATER), "none is known"),
    ],
)
def test_what_is_left_when_a_list_has_gone_is_not_taken_for_it(left, reason):
    job, _ = learned(page(each(CARD, MANY)), schema=PRICES, examples=records("name price", MANY[:1]))
    assert reason in escalates(job, page(f"<ul>{left}</ul>"))


def test_a_job_title_is_not_taken_for_the_author_whose_name_has_gone():
    article = '<h1>Harbour reopens</h1><div class="author">{}<span class="author-role">Reporter</span></div><p>Boats are back.</p>'
    example = {"title": "Harbour reopens", "author": "Mara Quist"}
    job, _ = learned(
        page(article.format('<a class="name">Mara Quist</a> ')),
        schema=schema(many=False, title="text", author="text"),
        examples=[example],
    )
    escalates(job, page(article.format("")))


def test_subheadings_set_as_items_are_left_out():
    def recipe(title, body):
        return page(f"<h1>{title}</h1><h2>Ingredients</h2>{body}")

    old, new = (
        ["200 g flour", "2 eggs", "50 g butter", "1 tsp salt"],
        ["300 g rice", "2 onions", "1 tsp cumin", "20 g ginger"],
    )
    shape, example = schema(many=False, title="text", ingredients="texts"), {"title": "Pancakes", "ingredients": old}
    job, _ = learned(
        recipe("Pancakes", f'<ul class="ingredients">{each("<li>{}</li>", zip(old))}</ul>'),
        schema=shape,
        examples=[example],
    )
    items = [f'<p class="body">{item}</p>' for item in new]
    items.insert(2, '<p class="sub">FOR THE PASTE</p>')
    heals(
        job,
        recipe("Pilau", f'<div class="ingredients">{"".join(items)}</div>'),
        [{"title": "Pilau", "ingredients": new}],
    )


def docket(*judges):
    row = "<div><h2>Case {0}</h2><p><span>24-CV-{0}</span> · {1}<span><b>Argued:</b> <span>Oct {0}, 2025</span></span></p></div>"
    rows = [(number, f"<span>{judge}</span> · " if judge else "") for number, judge in enumerate(judges, 1)]
    return page(each(row, rows))


@pytest.mark.parametrize("at_first", ["Abara, J.", None], ids=["later", "from-the-start"])
def test_a_neighbour_that_moves_into_an_absent_values_place_is_not_read_for_it(at_first):
    shape, example = schema(case="text", judge="text?"), {"case": "Case 1", "judge": "Voss, J."}
    job, first = learned(docket("Voss, J.", "Marsh, J.", at_first, "Quill, J."), schema=shape, examples=[example])
    assert first[2].get("judge") == at_first
    later = job.run(docket("Voss, J.", None, "Marsh, J.", "Pruitt, J.", None)).records
    assert [record.get("judge") for record in later] == ["Voss, J.", None, "Marsh, J.", "Pruitt, J.", None]


def test_a_title_is_read_as_it_is_shown_and_not_from_its_slug():
    card = '<div class="card" id="{2}" data-id="{2}" data-name="{2}"><h3>{0}</h3><span class="price">${1}</span></div>'
    html = page(each(card, [(*item, item[0].lower()) for item in ITEMS]))
    assert learned(html, examples=records("name price", ITEMS[:2]))[1] == records("name price", ITEMS)


def test_records_whose_wrappers_are_merged_into_one_are_not_read_as_the_first_alone():
    rows = "<tr><td>{}</td></tr><tr><td><b>Price:</b> ${}</td></tr>"
    job, _ = learned(
        page(f"<table>{each(f'<tbody>{rows}</tbody>', MANY)}</table>"),
        schema=PRICES,
        examples=records("name price", MANY[:2]),
    )
    assert len(job.run(page(f"<table><tbody>{each(rows, MANY)}</tbody></table>")).records) in (0, len(MANY))
