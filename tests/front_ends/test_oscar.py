"""A django-oscar shop with a catalogue of our own, read from examples alone."""

import json
import re
from urllib.request import urlopen

import pytest

from tests.front_ends.oscar_process import serving_oscar
from tests.front_ends.outside_hosts import outside_resources
from tests.paging.warm import short_waits, warm  # noqa: F401

# The list cuts a title after four words, and shows a rating only as a class, such as `star-rating Four`.
# The products fill two pages exactly, as Haystack's Whoosh backend puts the wrong ones on a shorter last page.
PRODUCTS = [
    {"title": title, "price": price, "stock": stock, "scores": scores, "code": f"CH-{7301 + 37 * number}"}
    for number, (title, price, stock, scores) in enumerate(
        [
            ("Brass Bell", 48.5, 7, [2]),
            ("Folding Anchor for Small Open Boats", 32.99, 12, [5, 5]),
            ("Mooring Line, 10 m", 18.25, 0, [3]),
            ("Hand Bearing Compass", 74.0, 3, [1]),
            ("Teak Boat Hook", 27.4, 19, [3, 5]),
            ("Inflatable Tender with Oars & Pump", 1249.95, 1, [2, 4]),
            ("Sailmaker's Palm", 9.8, 41, [5]),
            ("Bronze Cleat", 15.75, 0, [4]),
            ("Storm Lantern", 36.2, 8, [1, 3]),
            ("Canvas Bucket", 12.6, 25, [5, 3, 4]),
            ("Waxed Whipping Twine in Three Colours", 6.45, 14, [2]),
            ("Fog Horn", 21.9, 5, [1]),
        ]
    )
]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """The address of the list."""
    with serving_oscar(tmp_path_factory.mktemp("oscar"), PRODUCTS) as port:
        url = f"http://127.0.0.1:{port}/catalogue/"
        for address in (url, link(url, PRODUCTS[-1])):
            with urlopen(address) as page:
                assert outside_resources(page.read().decode()) == []
        yield url


@pytest.fixture
def run(tmp_path, warm):  # noqa: F811
    def run(**keys):
        (tmp_path / "shop.yaml").write_text(json.dumps(keys))
        return warm(tmp_path / "shop.yaml")

    return run


def link(shop, product):
    slug = "-".join(re.findall(r"\w+", product["title"].lower().replace("'", "")))
    return f"{shop}{slug}_{PRODUCTS.index(product) + 1}/"


def record(shop, product, *fields):
    shown = {
        "link": link(shop, product),
        "rating": sum(product["scores"]) // len(product["scores"]),
        "availability": "In stock" if product["stock"] else "Unavailable",
    }
    return {field: (product | shown)[field] for field in fields}


def test_the_list_is_read_across_its_pages(shop, run):
    wanted = [record(shop, one, "title", "price", "availability", "rating", "link") for one in PRODUCTS]

    for status in ("learned", "ok"):
        result = run(url=shop, examples=wanted[:2], pages="all")
        assert (result.status, result.records) == (status, wanted), result.failure


def read_product_pages(shop, run, *fields):
    """Learns on one product's page, and then reads others, with other numbers of reviews and recommendations."""
    products = [PRODUCTS[number] for number in (4, 0, 5, 6)]
    wanted = [record(shop, one, *fields) for one in products]

    result = run(urls=[link(shop, one) for one in products], examples=wanted[:1])

    assert (result.status, result.records) == ("learned", wanted), result.failure


def test_one_product_page_teaches_its_siblings(shop, run):
    read_product_pages(shop, run, "title", "price", "stock", "code")


def test_a_rating_in_a_class_is_read_on_sibling_pages(shop, run):
    read_product_pages(shop, run, "title", "rating")
