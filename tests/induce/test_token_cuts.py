import pytest

from scraper_agent.extract.cuts import cut_texts
from scraper_agent.induce.token_cuts import token_cuts
from scraper_agent.page.markup import parse_html
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.target.shape import Field

SNAPSHOT = Snapshot("http://127.0.0.1/", parse_html('<html lang="en">'), styled=False)


@pytest.mark.parametrize(
    ("kind", "text", "example", "other", "expected"),
    [
        ("number", "Rated 4.5 by 12 buyers", 4.5, "Rated 3 by 1,207 buyers", "3"),
        ("integer", "Rated 4.5 by 12 buyers", 12, "Rated 3 by 1,207 buyers", "1,207"),
        ("integer", "/p/oak-desk-2/8812?ref=4", 8812, "/p/lamp/17?ref=4", "17"),
        ("integer", "score score--3 small", 3, "score score--10 small", "10"),
        ("text", "₹1,200", "₹", "€35", "€"),
        ("text", "Sold by Elm & Sons since 2019", "Elm & Sons", "Sold by Ash since 2021", "Ash"),
        (
            "date",
            "Open 3 May 2027 until 9 May 2027",
            "2027-05-09",
            "Open 1 June 2027 until 12 July 2027",
            "12 July 2027",
        ),
    ],
)
def test_the_first_cut_for_an_example_reads_the_next_text_too(kind, text, example, other, expected):
    cut = next(token_cuts(SNAPSHOT, Field(("value",), kind), text, example))
    assert cut_texts([other], cut, many=False) == [expected]


def test_a_part_of_a_token_is_no_value():
    assert list(token_cuts(SNAPSHOT, Field(("value",), "text"), "Oakland depot", "Oak")) == []
