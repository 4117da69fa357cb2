"""A rule that still finds something of the right type, which belongs to another field, date or subject."""

import pytest

from tests.induce.pages import each, learned, page, records, schema, table

WALKS = [
    ("Ridge loop", "Mara Lind", "W-204"),
    ("Old harbour", "Teo Brandt", "X-17"),
    ("Fern gully", "Ines Okoro", "WK-9"),
    ("Salt marsh", "Jon Avery", "Z-3310"),
    ("Beacon hill", "Ruth Sand", "QX-52"),
    ("Mill race", "Ola Ness", "B-8"),
]


def test_a_record_that_lacks_a_field_does_not_get_its_neighbours_value():
    def listing(rows):
        cards = (
            f"<li><h3>{name}</h3>{f'<p>{guide}</p>' * bool(guide)}<p>{code}</p></li>" for name, guide, code in rows
        )
        return page(f"<ul>{''.join(cards)}</ul>")

    fields = {"name": "h3", "guide": "p:nth-of-type(1)", "code": "p:last-child"}
    job, _ = learned(
        listing(WALKS),
        schema=schema(name="text", guide="text?", code="text"),
        selectors={"record": "li", "fields": fields},
    )
    later = [(name, None if name == "Fern gully" else guide, code) for name, guide, code in WALKS]
    outcome = job.run(listing(later))
    assert outcome.records in ([], records("name guide code", later))
    assert outcome.status != "ok"


def test_a_yes_or_no_is_not_read_from_the_length_of_a_card():
    def card(number, name):
        reviews = f"<p>{number * 7 + 3} reviews</p>" * (number != 4)
        return f"<div><h2>{name}</h2><p>{number + 20} USD</p>{reviews}<p>In stock</p><p><img src='/a.png'></p></div>"

    names = [name for name, _, _ in WALKS]
    html = page(f"<div>{''.join(card(*one) for one in enumerate(names))}</div>")
    _, read = learned(html, examples=[{"name": name, "in_stock": True} for name in names[:2]])
    assert [record["in_stock"] for record in read] == [True] * 6


@pytest.mark.parametrize(
    ("label", "is_published"), [("Zuletzt geprüft: ", False), ("Updated ", False), ("", True), ("Published: ", True)]
)
def test_a_label_in_the_middle_of_a_line_says_which_date_it_is(label, is_published):
    old = page("<h1>Ferry times change</h1><p><b>Mara Lind</b> · <span class='on'>2026-03-02</span></p>")
    example = {"title": "Ferry times change", "published": "2026-03-02"}
    job, _ = learned(old, schema=schema(False, title="text", published="date"), examples=[example])
    outcome = job.run(page(f"<h1>Bridge shuts</h1><div>Teo Brandt · {label}2026-04-09 · Harbour</div>"))
    assert outcome.records == [{"title": "Bridge shuts", "published": "2026-04-09"}] * is_published, outcome.why()


def product(name, price, notice="", aside=""):
    return page(f"{notice}<h1>{name}</h1><div class='buy'><p class='price'>{price}</p></div>{aside}", title=name)


def kettle():
    example, fields = {"name": "Copper kettle", "price": 40}, schema(False, name="text", price="number")
    return learned(product("Copper kettle", "£40.00"), examples=[example], schema=fields)[0]


def test_a_price_that_is_near_its_last_by_chance_does_not_explain_new_words():
    assert kettle().run(product("Copper kettle", "£40.50 utan moms")).status == "escalated"
    assert kettle().run(product("Copper kettle", "£40.50")).status == "ok"


def test_a_notice_about_the_last_subject_means_that_this_is_a_substitute():
    outcome = kettle().run(product("Steel teapot", "£35.00", "<p>Copper kettle har utgått. Se gärna denna:</p>"))
    assert outcome.status == "escalated"
    assert "har utgått" in outcome.why()


def test_a_link_to_the_last_subject_is_ordinary():
    seen = "<div><a href='/kettle'><p>You also looked at Copper kettle</p></a></div>"
    assert kettle().run(product("Steel teapot", "£35.00", aside=seen)).status == "ok"


@pytest.mark.parametrize(("goal", "status"), [("The walks of 2026", "escalated"), ("This year's walks", "ok")])
def test_a_year_that_the_goal_names_must_stay_in_the_headline(goal, status):
    def listing(year):
        return page(f"<h1>Guided tours programme {year}</h1><ul>{each('<li><h3>{}</h3><p>{}</p></li>', WALKS)}</ul>")

    job, _ = learned(listing(2026), goal=goal, examples=records("name guide", WALKS[:2]))
    assert job.run(listing(2025)).status == status


FARES = [("Oslo", 410), ("Bodø", 920), ("Molde", 655), ("Alta", 1180)]


def fares(cell="<b>£{}</b>", header="Fare"):
    return page(table(["Route", header], [(route, cell.format(fare)) for route, fare in FARES]))


def test_a_word_before_a_figure_counts_under_a_header_too():
    selectors = {"record": "tbody tr", "fields": {"route": "td", "fare": "b"}}
    job, _ = learned(fares(), schema=schema(route="text", fare="number"), selectors=selectors)
    outcome = job.run(fares("<small>per natt</small> <b>£1{}</b>"))
    assert outcome.status == "escalated"
    assert "'per natt' is new" in outcome.why()


def test_an_optional_column_does_not_vanish_when_its_header_gains_a_unit():
    fields, examples = schema(route="text", fare="number?"), records("route fare", FARES[:2])
    job, _ = learned(fares("{}"), schema=fields, examples=examples)
    assert job.run(fares("0.{}", "Fare (tusen)")).status == "escalated"


def test_a_build_tools_class_tells_a_value_from_its_neighbours():
    def card(number, name, guide, code):
        led = f'<p class="css-1x9k2b7">{guide}</p>' * (number % 3 != 2)
        return f'<li><h3>{name}</h3>{led}<p class="css-7qw3n0c">{code}</p>{"<p>Full</p>" * (number == 4)}</li>'

    html = page(f"<ul>{''.join(card(number, *row) for number, row in enumerate(WALKS))}</ul>")
    _, read = learned(html, schema=schema(name="text", code="text"), examples=records("name code", [WALKS[0][::2]]))
    assert [record["code"] for record in read] == [code for _, _, code in WALKS]


@pytest.mark.parametrize(("after_by", "is_published"), [("3 timer siden", False), ("7 Seas Press", True)])
def test_a_count_does_not_stand_in_for_a_name(after_by, is_published):
    html = page("<h1>Ferry times change</h1><p>By <span class='who'>{}</span></p>")
    example = {"title": "Ferry times change", "author": "Mara Lind"}
    job, _ = learned(html.format("Mara Lind"), schema=schema(False, title="text", author="text"), examples=[example])
    assert bool(job.run(html.format(after_by)).records) == is_published
