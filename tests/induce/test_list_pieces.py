"""Lists whose values are pieces of texts, links and class names, or words that stand for values."""

import json

import pytest

from benchmarks.offline import Job
from tests.induce.pages import URL, each, learned, page, records, schema, table

NAMES = ["Alder bench", "Birch stool", "Cedar chest", "Elm table", "Fir shelf", "Hazel rack", "Larch desk"]
OTHERS = ["Maple tray", "Oak ladder", "Pine crate", "Rowan hook", "Teak board", "Walnut bowl", "Yew frame"]


def cards(markup, values, names=NAMES, lang="en", card='<div class="card"><h3>{}</h3>'):
    rows = zip(names, values, strict=False)
    return page("<h1>Furniture</h1><div>" + each(card + markup + "</div>", rows) + "</div>", lang=lang)


def target(kind, values, shown=(0, 1)):
    return {
        "schema": schema(name="text", value=kind),
        "examples": [{"name": NAMES[number], "value": values[number]} for number in shown],
    }


def column(found):
    return [record.get("value") for record in found]


def escalation(html, **given):
    outcome = Job({"url": URL, **given}).run(html)
    assert outcome.status == "escalated", outcome.records
    return outcome.why()


@pytest.mark.parametrize(
    ("kind", "markup", "texts", "values"),
    [
        (
            "integer",
            "<p>{}</p>",
            ["Note 4,5 sur 5 selon 12 clients", "Note 3 sur 5 selon 1 204 clients", "Note 5 sur 5 selon 1 client"],
            [12, 1204, 1],
        ),
        ("integer", "<p>{}</p>", ["残り3点 2日で発送", "残り12点 1日で発送", "残り7点 5日で発送"], [3, 12, 7]),
        (
            "number",
            "<p>{}</p>",
            ["7 Tage 3.5% im Plus", "7 Tage -1.25% im Minus", "7 Tage 0.5% im Plus"],
            [3.5, -1.25, 0.5],
        ),
        (
            "number",
            "<p>{}</p>",
            ["2 bids from £950 each", "1 bid from £1.2m each", "14 bids from £80 each"],
            [950, 1200000, 80],
        ),
        ("integer", '<a href="/v2/show?cat=3&amp;id={}&amp;p=1">More</a>', [801, 77, 9120], [801, 77, 9120]),
        ("text", '<a href="/dp/{}/ref=sr_1">More</a>', ["B07XK", "C11Q9", "ZZTOP"], ["B07XK", "C11Q9", "ZZTOP"]),
        ("text", '<img src="/img/{}_small.jpg">', ["ab-12", "cd-345", "e-6"], ["ab-12", "cd-345", "e-6"]),
        ("integer", '<i class="col-2 nota nota_{}"></i>', [2, 5, 10], [2, 5, 10]),
        ("text", '<p class="score {} big"><i></i></p>', ["Good", "Poor", "Fair"], ["Good", "Poor", "Fair"]),
        ("integer", """<button data-track='{{"v":2,"stock":{},"row":0}}'>Buy</button>""", [14, 3, 250], [14, 3, 250]),
        ("text", "<b>{}</b>", ["12,50 €", "R$ 40", "£7"], ["€", "R$", "£"]),
        ("text", "<b>{}</b>", ["120 kr", "85 zł", "40 Kč"], ["kr", "zł", "Kč"]),
        (
            "text",
            "<p>{}</p>",
            ["Von Holzer seit 2019", "Von Mayr und Söhne seit 2001", "Von Alte Werft"],
            ["Holzer", "Mayr und Söhne", "Alte Werft"],
        ),
        (
            "date",
            "<p>{}</p>",
            ["Open 3 May 2027 until 9 May 2027", "Open 1 June 2027 until 12 July 2027", "Open now until 2 May 2027"],
            ["2027-05-09", "2027-07-12", "2027-05-02"],
        ),
    ],
)
def test_one_example_teaches_a_piece_that_is_read_in_every_record_and_on_the_next_page(kind, markup, texts, values):
    job, found = learned(cards(markup, texts * 2), **target(kind, values, shown=[0]))
    assert column(found) == values * 2
    again = job.run(cards(markup, texts[::-1] * 2, OTHERS))
    assert (again.status, column(again.records)) == ("ok", values[::-1] * 2)


@pytest.mark.parametrize("gap", [" ", ", ", "</span> <span>"])
def test_a_figure_goes_by_its_word_when_a_record_lacks_the_one_before(gap):
    texts = [f"3 Zimmer{gap}2 Bäder", f"5 Zimmer{gap}3 Bäder", "4 Bäder", f"2 Zimmer{gap}2 Bäder", "6 Zimmer"]
    _, found = learned(cards("<p><span>{}</span></p>", texts, lang="de"), **target("integer?", [3, 5]))
    assert column(found) == [3, 5, None, 2, 6]


def test_two_values_in_one_cell():
    rows = [("Alder", "120x45 cm"), ("Birch", "30x35 cm"), ("Cedar", "90x50 cm"), ("Elm", "200x100 cm")]
    examples = [{"name": "Alder", "width": 120, "depth": 45}]
    _, found = learned(page(table(["Model", "Size"], rows)), examples=examples)
    assert [(one["width"], one["depth"]) for one in found] == [(120, 45), (30, 35), (90, 50), (200, 100)]


def test_a_record_over_two_rows():
    rows = [(name, 40 + 7 * number, f"user{number}", 3 * number + 2) for number, name in enumerate(NAMES)]
    markup = '<tr class="top"><td><a href="/x">{}</a></td></tr><tr><td>{} punti da {} con {} risposte</td></tr>'
    expected = records("title points author replies", rows)
    assert learned(page(f"<table>{each(markup, rows)}</table>", lang="it"), examples=expected[:2])[1] == expected


def test_a_piece_of_a_string_in_embedded_json():
    items = [{"title": name, "ref": f"urn:shop:7:item:{300 + 11 * n}"} for n, name in enumerate(NAMES)]
    html = page(f'<script type="application/json" id="state">{json.dumps({"items": items})}</script>')
    assert column(learned(html, **target("integer", [300, 311]))[1]) == list(range(300, 377, 11))


def test_an_example_that_fits_two_figures_is_not_guessed_at():
    html = cards("<p>{}</p>", ["2 camas 2 baños", "4 camas 1 baño", "3 camas 2 baños", "5 camas 3 baños"], lang="es")
    assert "value could be" in escalation(html, **target("integer", [2], shown=[0]))
    assert column(learned(html, **target("integer", [2, 4]))[1]) == [2, 4, 3, 5]


def test_a_figure_in_the_layout_is_no_value():
    html = cards('<p class="col-4">{}</p>', ["good", "poor", "fair", "fine", "bad"])
    assert "Example 1" in escalation(html, **target("integer", [4], shown=[0]))


def test_half_a_star_in_a_class_is_not_rounded_down():
    html = cards('<i class="star-{}"></i>', ["4", "2", "3-5", "5", "1"])
    outcome = Job({"url": URL, **target("number", [4, 2])}).run(html)
    assert outcome.status == "escalated" or column(outcome.records) == [4, 2, 3.5, 5, 1]


STARS = '<p class="star-rating {}"><i class="icon"></i></p>'


def test_number_words_in_a_class_need_one_example():
    html = cards(STARS, ["Three", "One", "Five", "Two", "Four", "One"])
    assert column(learned(html, **target("integer", [3], shown=[0]))[1]) == [3, 1, 5, 2, 4, 1]


def test_other_words_in_a_class_need_an_example_each():
    html = cards(STARS, ["hyva", "huono", "keski", "huono", "hyva", "keski"], lang="fi")
    job, found = learned(html, **target("integer", [3, 1, 2], shown=[0, 1, 2]))
    assert column(found) == [3, 1, 2, 1, 3, 2]
    assert job.run(cards(STARS, ["hyva", "paras", "keski", "huono", "hyva"], lang="fi")).status == "escalated"
    escalation(html, **target("integer", [3, 1]))


def test_words_for_yes_and_no_in_any_language():
    html = cards("<p>{}</p>", ["Készleten", "Elfogyott", "Elfogyott", "Készleten", "Készleten"], lang="hu")
    assert column(learned(html, **target("boolean", [True, False]))[1]) == [True, False, False, True, True]


FEES = ["12,50 €", "Maksuton", "8,00 €", "Maksuton", "30,00 €", "4,20 €"]


@pytest.mark.parametrize("shown", [(0, 1), (1,)])
def test_an_example_shows_that_a_word_is_a_number(shown):
    job, found = learned(cards("<b>{}</b>", FEES, lang="fi"), **target("number", [12.5, 0], shown))
    assert column(found) == [12.5, 0, 8, 0, 30, 4.2]
    assert job.run(cards("<b>{}</b>", ["Loppu", *FEES], lang="fi")).status == "escalated"


def test_the_word_may_have_an_element_of_its_own():
    fees = [f'<em class="gift">{fee}</em>' if fee.isalpha() else f'<b class="cost">{fee}</b>' for fee in FEES]
    html = cards('{}<a href="/cart">Osta</a>', fees, lang="fi")
    assert column(learned(html, **target("number", [12.5, 0]))[1]) == [12.5, 0, 8, 0, 30, 4.2]


def test_a_slip_in_typing_is_not_learned_as_a_meaning():
    html = cards("{}", [f"<b>{10 + n} €</b><i>{['new', 'used'][n % 2]}</i>" for n in range(6)])
    assert "Example 2" in escalation(html, **target("number", [10, 17]))


def test_the_struck_price_is_learned_if_that_is_the_one_typed():
    prices = [f"<s>{20 + n},90 €</s> <b>{10 + n},50 €</b>" for n in range(5)]
    job, found = learned(cards('<p class="cost">{}</p>', prices, lang="de"), **target("number", [20.9, 21.9]))
    assert column(found) == [20.9, 21.9, 22.9, 23.9, 24.9]
    prices = [f'<del class="old">{20 + n},90 €</del> <ins>{10 + n},50 €</ins>' for n in range(5)]
    healed = job.run(cards("<div>{}</div>", prices, lang="de"))
    assert column(healed.records) == column(found), healed.why()


def test_a_text_comes_back_without_the_sign_that_its_example_lacks():
    html = cards("<b>{}</b>", ["$12.50", "$8.00", "$30.25", "$4.00"])
    assert column(learned(html, **target("text", ["12.50", "8.00"]))[1]) == ["12.50", "8.00", "30.25", "4.00"]


TAGS = [["roble", "hecho a mano"], ["pino"], ["teca", "exterior", "oferta"], ["roble", "pino"]]


@pytest.mark.parametrize("shown", [(0,), (1,)])
@pytest.mark.parametrize(
    ("opening", "item", "gap"),
    [
        ("Temas: ", "{}", ", "),
        ("Archivado en ", "{}", " / "),
        ("Temas: ", '<a href="/t?x">{}</a>', " "),
        ("<span>Temas</span> ", "<span>{}</span>", " "),
        ("", '<a href="/t?x">#{}</a>', " "),
        ("", '<a href="/t?x">{} (12)</a>', " "),
    ],
)
def test_items_come_back_without_their_label(opening, item, gap, shown):
    texts = [opening + gap.join(map(item.format, tags)) for tags in TAGS]
    html = cards('<p>Por <a href="/ana">Ana</a></p><p>{}</p>', texts, lang="es")
    assert column(learned(html, **target("texts", TAGS, shown))[1]) == TAGS


REDESIGNED = '<section class="tile"><h2>{}</h2>'


@pytest.mark.parametrize(
    ("kind", "old", "new", "texts", "values", "names"),
    [
        ("integer", '<i class="r r-{}"></i>', '<b class="mark r-{}"></b>', [4, 2, 5, 1, 3], None, OTHERS),
        ("integer", '<i class="r r-{}"></i>', '<b class="w-2 score_{}"></b>', [4, 2, 5, 1, 3], None, NAMES),
        (
            "integer",
            '<a href="/p/{}/v2">See</a>',
            '<a href="/show?v=2&amp;n={}">See</a>',
            [71, 802, 93, 14, 55],
            None,
            NAMES,
        ),
        ("integer", STARS, '<span class="stars is-{}"></span>', ["Two", "One", "Five", "Four"], [2, 1, 5, 4], NAMES),
        ("number", "<b>{}</b>", '<p class="cost">{}</p>', FEES, [12.5, 0, 8, 0, 30, 4.2], OTHERS),
        ("text", "<b>{}</b>", '<p class="cost">{}</p>', ["$4", "$15", "$6", "$70"], ["$"] * 4, OTHERS),
    ],
)
def test_such_a_plan_heals(kind, old, new, texts, values, names):
    values = values or texts
    job, _ = learned(cards(old, texts), **target(kind, values))
    healed = job.run(cards(new, texts, names, card=REDESIGNED).replace("</div>", "</section>", len(texts)))
    assert (healed.status, column(healed.records)) == ("healed", values), healed.why()


def test_a_repair_keeps_a_word_that_is_not_on_the_page_today():
    job, _ = learned(cards("<b>{}</b>", FEES), **target("number", [12.5, 0]))
    assert job.run(cards('<p class="cost">{}</p>', FEES[::2] * 2)).status == "healed"
    assert column(job.run(cards('<p class="cost">{}</p>', FEES)).records) == [12.5, 0, 8, 0, 30, 4.2]


def test_a_piece_that_is_gone_is_not_replaced_by_another_figure():
    job, _ = learned(cards('<i class="r r-{}"></i>', [4, 2, 5, 1, 3]), **target("integer", [4, 2]))
    assert job.run(cards('<i class="slot slot-{}"></i>', [1, 2, 3, 4, 5], OTHERS)).status == "escalated"
    assert job.run(cards('<i class="slot slot-{}"></i>', [1, 2, 3, 4, 5])).status == "escalated"


@pytest.mark.parametrize(
    ("markup", "codes"),
    [
        ('<i class="w-2 sterne sterne-{}"></i>', ["45", "30", "50", "15"]),
        ('<i class="icon star-{}"></i>', ["4-5", "3", "5", "1-5"]),
        ('<i class="bar"><b style="width: {}%"></b></i>', [90, 60, 100, 30]),
    ],
)
def test_stars_that_are_drawn_from_a_code(markup, codes):
    job, found = learned(cards(markup, codes), **target("number", [4.5, 3]))
    assert column(found) == [4.5, 3, 5, 1.5]
    assert column(job.run(cards(markup, codes[::-1], OTHERS)).records) == [1.5, 5, 3, 4.5]


def test_yes_and_no_among_other_classes():
    names = ["p-1 first instock sale", "p-2 outofstock", "p-3 cat-oak instock", "p-4 last outofstock cat-elm"]
    html = cards('<i class="{}"></i>', names)
    assert column(learned(html, **target("boolean", [True, False]))[1]) == [True, False, True, False]


@pytest.mark.parametrize(
    "markup", ["""<button onclick="go('/m/{}', 1)">Mehr</button>""", '<i style="background: url(/m/{})"></i>']
)
def test_an_address_within_a_script_or_a_style(markup):
    links = [f"http://127.0.0.1/m/{name}" for name in "abcd"]
    assert column(learned(cards(markup, "abcd"), **target("link", links))[1]) == links


def test_a_value_that_most_records_share_is_no_label():
    rows = [("Town Council" if n != 21 else "Harbour Board", f"Sitting {n}", f"/s/{n}") for n in range(40)]
    html = page("<ul>" + each('<li><h2>{}<br>{}</h2><a href="{}">Papers</a></li>', rows) + "</ul>")
    expected = records("body meeting", rows)
    assert learned(html, examples=expected[:2])[1] == expected
