import json

import pytest

from benchmarks.offline import Job
from tests.induce.pages import URL, each, learned, page, records, schema, table

BOATS = [("Kestrel", 4200), ("Petrel", 9100), ("Skua", 15500)]
CARDS = page(each('<article><h2>{}</h2><p class="price">${:,}</p></article>', BOATS))


def test_from_a_schema_alone():
    assert learned(CARDS, schema=schema(name="text", price="number"))[1] == records("name price", BOATS)


@pytest.mark.parametrize("tag", ["h3", "div"])
def test_the_first_text_of_a_schema_is_what_names_the_record(tag):
    html = page(each(f'<div class="card"><{tag}>{{}}</{tag}><span class="price">${{}}</span></div>', BOATS))
    assert learned(html, schema=schema(boat="text", price="number"))[1] == records("boat price", BOATS)


def test_a_field_that_is_added_to_the_schema_is_found():
    html = page(each('<article><h2>{}</h2><p class="st">{} in stock</p></article>', BOATS))
    job, _ = learned(html, schema=schema(name="text"), examples=records("name", BOATS[:1]))
    job.target = Job({"url": URL, "schema": schema(name="text", stock="integer")}).target
    assert job.run(html).records == records("name stock", BOATS)


def test_a_schema_alone_does_not_guess_between_two_figures():
    html = page(each("<article><h2>{0}</h2><p>{1}</p><p>{1}5</p></article>", BOATS))
    assert Job({"url": URL, "schema": schema(name="text", weight="number")}).run(html).status == "escalated"


def test_selectors_are_kept_as_written():
    job, found = learned(CARDS, selectors={"record": "article", "fields": {"name": "h2::text"}})
    assert (job.template.records.selector, found) == ("article", records("name", BOATS))


def test_examples_take_over_from_selectors_that_no_longer_work():
    selectors = {"record": ".gone", "fields": {"name": "h3", "price": "b"}}
    assert learned(CARDS, selectors=selectors, examples=records("name price", BOATS[:1]))[1] == records(
        "name price", BOATS
    )


def test_an_example_that_is_not_on_the_page_shows_the_nearest_text():
    outcome = Job({"url": URL, "examples": [{"name": "Kestrell Two", "price": 4200}] * 2}).run(CARDS)
    assert outcome.status == "escalated"
    assert "'Kestrell Two' is not on the page. The nearest text is 'Kestrel'" in outcome.why()


def test_one_example_and_no_schema_lets_the_page_decide():
    example = [{"name": "Kestrel", "price": 4200}]
    assert len(learned(CARDS, examples=example)[1]) == 3
    alone = page(
        '<h1>Kestrel</h1><p class="price">$4,200</p>', aside=each("<div><h3>{}</h3><p>${}</p></div>", BOATS[1:])
    )
    assert learned(alone, examples=example)[1] == example


def test_labelled_lines_are_not_a_list():
    html = page("<h1>Rope</h1><p>Stock: <b>1</b></p><p>Reviews: <b>50</b></p>")
    assert learned(html, examples=[{"stock": 1}])[1] == [{"stock": 1}]


def test_a_list_with_one_record_today():
    job, _ = learned(
        page(table(["Name", "Price"], BOATS[:1])),
        schema=schema(name="text", price="number"),
        examples=records("name price", BOATS[:1]),
    )
    assert job.run(page(table(["Name", "Price"], BOATS))).records == records("name price", BOATS)


def test_nested_objects_arrays_and_booleans():
    card = """<div class="boat"><h2>{}</h2><ul>{}</ul><p class="seller">{}</p><p class="town">{}</p>{}</div>"""
    rows = [
        ("Kestrel", "<li>sail<li>teak", "Mara Voss", "Ansel", '<b class="sold">Sold</b>'),
        ("Petrel", "<li>motor", "Ian Holt", "Dun", ""),
        ("Skua", "", "Eva Lind", "Ansel", ""),
    ]
    expected = [
        {"name": "Kestrel", "tags": ["sail", "teak"], "seller": {"name": "Mara Voss", "town": "Ansel"}, "sold": True},
        {"name": "Petrel", "tags": ["motor"], "seller": {"name": "Ian Holt", "town": "Dun"}, "sold": False},
        {"name": "Skua", "tags": [], "seller": {"name": "Eva Lind", "town": "Ansel"}, "sold": False},
    ]
    job, found = learned(page(each(card, rows)), examples=expected[:2])
    assert found == expected
    assert job.run(page(each(card, rows).replace('"sold"', '"badge"'))).records == expected


def test_an_array_of_objects_is_learned_and_healed():
    expected = {"name": "Oilskin", "sizes": records("size price", [("Small", 80), ("Medium", 85), ("Large", 90)])}
    rows = [tuple(size.values()) for size in expected["sizes"]]
    fields = {
        "type": "object",
        "properties": {"name": {"type": "string"}, "sizes": schema(size="text", price="number")},
    }
    job, found = learned(
        page("<h1>Oilskin</h1>" + table(["Size", "Price"], rows)),
        schema={**fields, "required": ["name", "sizes"]},
        examples=[expected],
    )
    assert found == [expected]
    cards = each('<div class="option"><b class="size">{}</b> <span class="price">{}</span></div>', rows)
    assert job.run(page("<h1>Oilskin</h1>" + cards)).records == [expected]


def test_an_absent_nullable_field_is_null():
    fields = schema(name="text", price="number")
    fields["items"]["properties"]["price"] = {"type": ["number", "null"]}
    html = page(table(["Name", "Price"], [("Kestrel", "$10"), ("Petrel", "—"), ("Skua", "$30")]))
    assert learned(html, schema=fields)[1][1] == {"name": "Petrel", "price": None}


def test_a_faulty_row_fails_the_run_unless_it_may_be_set_aside():
    html = page(table(["Name", "Price"], [*BOATS, ("Tern", "Call us")]))
    target = {"schema": schema(name="text", price="number"), "examples": records("name price", BOATS[:1])}
    assert "Call us" in Job({"url": URL, **target}).run(html).why()
    assert learned(html, **target, checks={"max_invalid": 0.25})[1] == records("name price", BOATS)


@pytest.mark.parametrize(
    ("head", "main"),
    [
        (
            '<script type="application/ld+json">{"@type":"Product","name":"Skua","offers":{"price":"15500"}}</script>',
            "",
        ),
        ('<meta property="og:title" content="Skua"><meta property="product:price:amount" content="15500">', ""),
        ("", '<div itemscope><h1 itemprop="name">Skua</h1><meta itemprop="price" content="15500"></div>'),
        ("", '<h1>Skua</h1><div data-price="15500">Enquire</div>'),
    ],
)
def test_structured_data_and_attributes(head, main):
    assert learned(page(main, head), schema=schema(many=False, name="text", price="number"))[1] == records(
        "name price", BOATS[2:]
    )


def test_a_list_in_json_heals_new_keys_and_nesting():
    def embedded(value):
        return page("", f'<script type="application/json" id="state">{json.dumps(value)}</script>')

    job, found = learned(embedded({"boats": records("name price", BOATS)}), examples=records("name price", BOATS[:2]))
    assert found == records("name price", BOATS)
    moved = [{"id": 7 + n, "title": name, "cost": {"amount": price + 50}} for n, (name, price) in enumerate(BOATS)]
    assert job.run(embedded({"data": {"items": moved}})).records == [{"name": n, "price": p + 50} for n, p in BOATS]


def test_a_table_in_one_frame_beside_a_decoy():
    frames = [table(["Course", "Fee"], [("Knots", 25), ("Drills", 45)]), table(["Name", "Price"], BOATS)]
    job, found = learned(
        page(each('<iframe srcdoc="{}"></iframe>', [(frame,) for frame in frames])),
        examples=records("name price", BOATS[1:2]),
    )
    assert (found, len(job.template.records.within)) == (records("name price", BOATS), 1)


def test_redacted_values_are_published_but_not_remembered():
    job, found = learned(CARDS, examples=records("name price", BOATS[:2]), redact=["h2"])
    assert found == records("name price", BOATS)
    assert "Petrel" not in job.profile.model_dump_json()


@pytest.mark.parametrize("odd", ["$35 to $45", "£50 £60", "2 for $9"])
def test_one_example_neither_picks_among_a_records_figures_nor_shrinks_the_list_to_itself(odd):
    rows = [("Oak desk", "$240"), ("Ash stool", odd), ("Elm shelf", "$80"), ("Pine box", "$12")]
    html = page("<h1>Furniture</h1><ul>" + each("<li><h3>{}</h3><p>{}</p></li>", rows) + "</ul>")
    outcome = Job({"url": URL, "examples": [{"name": "Oak desk", "price": 240}]}).run(html)
    assert (outcome.status, outcome.records) == ("escalated", [])
    assert "price" in outcome.why() and "1 of 4 records" in outcome.why()


@pytest.mark.parametrize("odd", ["<b>50 €</b> <i>60 €</i>", "<b>€50</b><sup>€60</sup>"])
def test_a_second_amount_is_not_read_as_cents(odd):
    def shop(*prices):
        return page(
            "<ul>"
            + each("<li><h3>{}</h3><p>{}</p></li>", zip(("Lampe", "Tapis", "Vase"), prices, strict=True))
            + "</ul>"
        )

    prices = ["<b>19 €</b> <i>99</i>", "<b>24 €</b> <i>50</i>", "<b>8 €</b> <i>10</i>"]
    job = Job({"url": URL, "examples": [{"name": "Lampe", "price": 19.99}, {"name": "Tapis", "price": 24.5}]})
    assert [record["price"] for record in job.run(shop(*prices)).records] == [19.99, 24.5, 8.1]
    assert 50.6 not in [record["price"] for record in job.run(shop(*prices[:2], odd)).records]
