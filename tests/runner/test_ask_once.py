"""A person is asked about new wording once. Only what they approve becomes known."""

import pytest

from tests.runner.conftest import ONE_TRIAL
from tests.verify.changes import document

CHEESES = [
    f"{age} {kind}"
    for age in ("Young", "Mature", "Smoked", "Vintage")
    for kind in ("Cheddar", "Gouda", "Comté", "Manchego", "Pecorino", "Gruyère")
]


def counter(day, wording="", at=()):
    """A page of 24 cheeses, and its records. Every price moves each day, so that history explains nothing."""
    goods = [{"name": name, "price": round((6.15 + 0.83 * n) * 1.1**day, 2)} for n, name in enumerate(CHEESES)]
    card = '<article><h2>{name}</h2><p><span class="amount">£{price:.2f}</span>{0}</p></article>'
    cards = (card.format(f" <small>{wording}</small>" * (n in at), **good) for n, good in enumerate(goods))
    return document("en", "Cheese counter", f'<div class="counter">{"".join(cards)}</div>'), goods


@pytest.fixture
def shop(served):
    """A learned job. Its `next_day` runs it, and gives the result and the page's records."""
    days = iter(range(1, 20))
    page, goods = counter(0)
    job = served({"/page": page}, examples=goods[:2], limits=ONE_TRIAL)
    job.learn()

    def next_day(wording="", at=(2, 9, 17)):
        page, goods = counter(next(days), wording, at if wording else ())
        job.show_pages({"/page": page})
        return job.run(), goods

    job.next_day = next_day
    return job


def assert_ok(result, goods):
    assert (result.status, result.records, result.trials) == ("ok", goods, 0), result.failure


def assert_asks(result, wording):
    assert (result.status, result.records) == ("escalated", [])
    assert f"price: '{wording}' is new beside 3 of 24 values" in result.failure.message


def test_approved_wording_is_never_asked_about_again(shop, ask):
    assert_asks(shop.next_day("per kg")[0], "per kg")

    assert ask("approve", shop.target).returncode == 0

    assert_ok(*shop.next_day("per kg"))
    for _ in range(3):
        assert_ok(*shop.next_day())
    assert_ok(*shop.next_day("per kg", at=range(5, 20)))


def test_wording_that_nobody_approved_stays_unexplained(shop, ask):
    assert_asks(shop.next_day("a slice")[0], "a slice")
    assert_ok(*shop.next_day())
    assert_asks(shop.next_day("a slice")[0], "a slice")
    assert_asks(shop.next_day("per kg")[0], "per kg")

    assert ask("approve", shop.target).returncode == 0

    assert_asks(shop.next_day("a slice")[0], "a slice")


def test_wording_can_be_approved_with_heal_off(shop, ask):
    shop.edit('"examples"', '"heal": "off", "examples"')
    assert_asks(shop.next_day("per kg")[0], "per kg")

    assert ask("approve", shop.target).returncode == 0

    assert_ok(*shop.next_day("per kg"))
