from contextlib import suppress
from datetime import UTC, date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scraper_agent.extract.values import Unreadable, image_address, learn_notation, read_value, same_value
from scraper_agent.extract.values.numbers import read_any_number, read_number
from scraper_agent.plan import Notation

NOW = datetime(2026, 6, 15, 12, 30, tzinfo=UTC)
BASE = "https://shop.example/a/b?x=1"


def read(raw, kind, language=None, **notation):
    raw = raw.replace("^", "\u2063")
    return read_value(raw, kind, Notation(language=language, **notation), base_url=BASE, now=NOW)


def same(raw, example, kind, language=None):
    return same_value(raw, example, kind, language=language, base_url=BASE, now=NOW)


NUMBERS = {
    "3.499,00 €": 3499, "2\u202f650 €": 2650, "89,90": 89.9, "CHF 1’450.50": 1450.5, "-$7.00": -7, "(7.00)": -7,
    "$-7": -7, "−7,5 %": -7.5, "0.375": 0.375, "$1.4M": 1400000, "1.299 KWD": 1.299, "19^95": 19.95, "$19.^95": 19.95,
    "^$19": 19, "^$19^95": 19.95, "1.299^95 €": 1299.95, "19€95": 19.95, "19^.95": 19.95, "$19^1": 19, "85 m^2": 85,
    "$19.99^12": 19.99, "$3.49^9": 3.499, "$29 / month": 29, "1,204 reviews": 1204, "$1,299": 1299, "19,- €": 19,
    "₹1,23,456": 123456, "Rs.500": 500, "USD19": 19, ".5": 0.5, "12k": 12000, "5 m": 5, "£5m": 5000000, "5 km": 5,
    "2,5 Mio. €": 2500000, "1.2万": 12000, "１２３円": 123, "Price - $7": 7, "1e-05": 0.00001, "415.50": 415.5,
    "1,234,567": 1234567, "7.00-": -7, "($1,204)": -1204, "Costs 12.": 12, "1,500.5[3]": 1500.5, "5 Kč": 5,
}  # fmt: skip


@pytest.mark.parametrize(("raw", "value"), NUMBERS.items())
def test_numbers(raw, value):
    assert (read(raw, "number"), type(read(raw, "number"))) == (value, type(value))


@pytest.mark.parametrize(
    "raw",
    ["Free", "", "Was $20 Now $15", "2 for $5", "10-20", "1.040", "1.2.3", "A4", "1½", "10^6", "3:45", "(12)", "1,2,3",
     "UTF-8", "SKU-123", "/user/698027"],
)  # fmt: skip
def test_what_is_not_one_clear_number_is_refused(raw):
    with pytest.raises(Unreadable):
        read(raw, "number")


def test_the_separator_comes_from_examples_then_rows_then_language():
    assert learn_notation(["1.040"], "number", "en", [("1.040", 1040)]).decimal == ","
    assert learn_notation(["1.040", "89.90"], "number", "de").decimal == "."
    assert learn_notation(["1.040"], "number", "de").decimal == ","
    assert learn_notation(["1.040"], "number", "de-CH").decimal == "."
    assert learn_notation(["1.040", "1,5", "1.5"], "number", "de") == Notation()
    assert read("1.040", "number", "de") == 1040
    assert read("415.5", "number", **learn_notation(["415"], "number", "de").model_dump()) == 415.5


def test_a_contradicted_notation_is_refused():
    with pytest.raises(Unreadable, match="decimal separator"):
        read("1.299,00", "number", decimal=".")
    with pytest.raises(Unreadable, match="order DMY"):
        read("12/25/2026", "date", date_order="DMY")


def test_integers():
    assert [read(raw, "integer") for raw in ("1.040", "1.2k", "7.0")] == [1040, 1200, 7]
    with pytest.raises(Unreadable, match="whole"):
        read("4.5", "integer")


@pytest.mark.parametrize(
    ("kind", "rows", "example", "expected"),
    [
        ("integer", ["(12)", "(3)", "0"], None, 1204),
        ("integer", [], 1204, 1204),
        ("integer", ["(12)", "(3)"], -1204, -1204),
        ("number", ["950"], -1204, -1204),
        ("integer", ["950", "(12)", "(3)"], None, None),
        ("integer", [], None, None),
        ("integer", [], "(1,204)", None),
        ("number", ["(12)", "(3)"], None, None),
    ],
)
def test_brackets_are_a_count_or_a_loss_only_where_that_is_shown(kind, rows, example, expected):
    notation = learn_notation(["(1,204)", *rows], kind, "en", [("(1,204)", example)] if example else []).model_dump()
    if expected is None:
        with pytest.raises(Unreadable, match="loss"):
            read("(1,204)", kind, **notation)
    else:
        assert read("(1,204)", kind, **notation) == expected


def test_booleans():
    yes = ["Yes", "✔️", "✓ Included", "In stock (3)", "https://schema.org/InStock", "Auf Lager", "在庫あり", "Wifi: yes"]
    no = ["no", "✗", "Out of stock", "Not available", "Nicht auf Lager", "http://schema.org/SoldOut", "Нет в наличии"]
    assert [read(raw, "boolean") for raw in yes + no] == [True] * len(yes) + [False] * len(no)
    for raw in (
        "maybe",
        "",
        "Back in stock soon",
        "Almost sold out",
        "Servings: 1",
        "It is available in other languages",
    ):
        with pytest.raises(Unreadable):
            read(raw, "boolean")


@pytest.mark.parametrize(
    "raw",
    [
        "2024-05-03", "2024-05-03T23:30:00-07:00", "Published on 3 May 2024, 10:15", "Updated: May 3rd, 2024",
        "Fri, 03 May 2024 10:15:00 GMT", "3. Mai 2024", "3 de mayo de 2024", "3 мая 2024 г.", "2024年5月3日",
        "3^rd May 2024", "2024년 5월 3일", "令和6年5月3日",
        "03.05.2024", "03-MAY-24", "1714731300", "1714731300000", "20240503", "2024/5/3",
        "3 May 2024 (2024-05-03)", "Fri May 03 10:15:00 UTC 2024", "10:15 - 3 May 2024", "May 3, 2024 - 5 min read",
    ],
)  # fmt: skip
def test_dates(raw):
    assert read(raw, "date") == "2024-05-03"


@pytest.mark.parametrize(
    "raw",
    [
        "12", "4.5", "May 2024", "May 3", "31 February 2024", "1.2.24", "USA Today", "3-5 May 2024", "03/04/2026",
        "Published 3 May 2024, updated 4 May 2024", "28 April to 3 May 2024", "April 28 - May 3, 2024",
        "/uploads/2024/05/03/a.jpg",
    ],
)  # fmt: skip
def test_what_is_not_one_clear_date_is_refused(raw):
    with pytest.raises(Unreadable):
        read(raw, "date", "en")


def test_the_order_comes_from_examples_then_rows_then_language():
    assert learn_notation(["03/04/2026"], "date", "en-US", [("03/04/2026", date(2026, 4, 3))]).date_order == "DMY"
    assert learn_notation(["03/04/2026", "03/25/2026"], "date", "en-GB").date_order == "MDY"
    assert learn_notation(["03/04/26", "25/04/26"], "date", "en").date_order == "DMY"
    assert learn_notation(["03/04/2026"], "date", "en").date_order is None
    assert [read("03/04/2026", "date", tag) for tag in ("en-US", "fr")] == ["2026-03-04", "2026-04-03"]


@pytest.mark.parametrize(
    ("raw", "language", "value"),
    [
        ("2024-05-03T10:15:00Z", None, "2024-05-03T10:15:00Z"),
        ("2024-05-03T10:15:00-0700", None, "2024-05-03T10:15:00-07:00"),
        ("2024-05-03 10:15", None, "2024-05-03T10:15:00+00:00"),
        ("May 3, 2024 at 12:05 a.m. ET", None, "2024-05-03T00:05:00-04:00"),
        ("3 May 2024, 4pm CEST", None, "2024-05-03T16:00:00+02:00"),
        ("3 mai 2024 à 10h15", "fr", "2024-05-03T10:15:00+00:00"),
        ("2024年5月3日 午後3時05分", "ja", "2024-05-03T15:05:00+00:00"),
        ("Posted 3 hours ago", None, "2026-06-15T09:30:00+00:00"),
        ("an hour ago", None, "2026-06-15T11:30:00+00:00"),
        ("vor 2 Tagen", "de", "2026-06-13T12:30:00+00:00"),
        ("Yesterday at 10:15", None, "2026-06-14T10:15:00+00:00"),
    ],
)
def test_date_times(raw, language, value):
    assert read(raw, "datetime", language) == value


@pytest.mark.parametrize("raw", ["3 May 2024 10:00-11:00", "3 May 2024 10:00 to 11:00", "3 May 2024 10:00 IST"])
def test_an_unclear_time_is_refused(raw):
    with pytest.raises(Unreadable):
        read(raw, "datetime")


def test_links_resolve_as_in_a_browser():
    links = {
        " item.php\n": "https://shop.example/a/item.php",
        "../../x y?q=ü": "https://shop.example/x%20y?q=%C3%BC",
        "//CDN.example:443": "https://cdn.example/",
        "\\img\\a.png": "https://shop.example/img/a.png",
        "fit//a.png": "https://shop.example/a/fit//a.png",
        "#top": "https://shop.example/a/b?x=1#top",
        "?page=2": "https://shop.example/a/b?page=2",
        "mailto:a@b.example": "mailto:a@b.example",
    }
    assert {raw: read(raw, "link") for raw in links} == links
    for raw in ("", "#", " JavaScript:void(0)", "data:image/gif;base64,AA", "http://[bad"):
        with pytest.raises(Unreadable):
            read(raw, "link")


def test_image_addresses():
    assert image_address({"src": "/low.jpg", "data-src": "/real.jpg"}) == "/real.jpg"
    assert image_address({"src": "data:,", "srcset": "/w_1,h_1/a.jpg 320w,/w_9,h_9/a.jpg 900w"}) == "/w_9,h_9/a.jpg"
    assert image_address({"src": "/a.jpg", "srcset": "/b.jpg 2x"}) == "/a.jpg"
    assert image_address({"src": "/img/spacer.gif"}) is None


def test_examples_match_loosely():
    assert same("  STARTER – plan!", "Starter plan", "text")
    assert not same("v1.5", "v15", "text")
    assert not same("!", "?", "text")
    assert same("1.040 €", 1040, "number") and same("1.040 €", 1.04, "number") and same("$5", "5.00", "number")
    assert not same("$50", 5, "number")
    assert same("03/04/2026", date(2026, 3, 4), "date") and same("03/04/2026", "3 April 2026", "date")
    assert same("2024-05-03T12:15:20+02:00", "2024-05-03T10:15:00Z", "datetime")
    assert same("Sold out", False, "boolean") and not same("Hello", False, "boolean")
    assert same("/p/1", "https://real.example/p/1", "link") and same("https://real.example/p/1/", "/p/1", "link")
    assert not same("https://other.example/p/1", "https://real.example/p/1", "link")


PIECES = [*"0123456789.,-/:' $€()^#?[]\\T", "May", "2024", "ago", " days ", "http://", "pm", "年", "+", "²", "߁"]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_is_read_or_refused_and_what_is_read_matches_itself(raw):
    for kind in ("text", "number", "integer", "boolean", "date", "datetime", "link"):
        with suppress(Unreadable):
            assert same(raw.replace("^", "\u2063"), read(raw, kind, "en-GB"), kind, "en-GB")


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    st.from_regex(r"[$£€]?[0-9]{1,13}([.,][0-9]{1,3})?( ?€)?", fullmatch=True),
    st.sampled_from([None, ".", ","]),
    st.booleans(),
)
def test_the_short_way_with_usual_numbers_agrees_with_the_long(raw, decimal, whole):
    def outcome(read):
        try:
            return repr(read(raw, Notation(decimal=decimal), whole=whole))
        except Unreadable:
            return None

    assert outcome(read_number) == outcome(read_any_number)
