"""An excerpt of a large page gives the reading, the verdict and the fingerprints that the whole page does."""

import re

import pytest

from benchmarks.offline import Job
from benchmarks.product_pages import product, product_page
from fixtures_sites.mutator import content_change, meaning_change, ordinary_change
from scraper_agent.plan import FieldRule

MENU = f"<nav><ul>{'<li><a href=/a><span>Offers</span></a></li>' * 400}</ul></nav>"


def both_ways(job, page):
    trials = [job.read_plain(page, whole=whole) for whole in (False, True)]
    seen = [one and (one[0].reading.extraction.records, one[0].reading.support, one[1]) for one in trials]
    assert seen[0] == seen[1]
    return trials[0] and trials[0][0].page.page


@pytest.fixture(scope="module")
def shop():
    job = Job({"url": "https://shop.example/p", "examples": [product(0)]})
    assert job.run(product_page(0)).status == "learned"
    return job


@pytest.mark.parametrize("number", [1, 4])
def test_a_heavy_page_is_built_only_around_its_data(shop, number):
    assert len(both_ways(shop, product_page(number)).nodes) < 400


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("</span></div>\n<form", "</span> per month</div>\n<form"),
        ('<span class="price" data', '<span class="price" hidden data'),
        ('"price": "', '"price": "1'),
        ("<footer>", "<footer><h1>Page not found</h1>"),
        ("<header>", '<header><div class="offer"><span class="price">$5.00</span></div>'),
        ("<header>", "<header><p>SKU: <span>P-000001</span></p>"),
        ("SKU:", "Code:"),
    ],
)
def test_a_change_is_judged_alike(shop, old, new):
    assert old in product_page(1)
    both_ways(shop, product_page(1).replace(old, new))


def test_a_long_labelled_value_is_not_cut_short():
    def page(rows):
        value = "".join(f"<p><b>Part</b> <i>{number}</i></p>" for number in range(rows))
        return f"<!doctype html>{MENU}<h1>Oak desk</h1><dl><dt>Features</dt><dd>{value}</dd></dl>{MENU}"

    job = Job({"url": "https://shop.example/p", "examples": [{"name": "Oak desk", "features": "Part 0 Part 1"}]})
    job.run(page(2))
    job.template = job.template.model_copy(
        update={"fields": job.template.fields | {"features": FieldRule(label="Features")}}
    )
    job.profile = job.profile.model_copy(update={"fields": {}})  # whose other rules would bring the value in
    assert [both_ways(job, page(rows)).focus is None for rows in (2, 40)] == [False, True]


@pytest.mark.parametrize("seed", [*range(6), *(pytest.param(seed, marks=pytest.mark.full) for seed in range(6, 60))])
@pytest.mark.parametrize("change", [content_change, meaning_change, ordinary_change])
def test_generated_pages_between_long_menus_are_judged_alike(change, seed):
    case = change(seed)
    before, after = (
        re.sub("(<body[^>]*>)(.*)</body>", rf"\1{MENU}\2{MENU}</body>", one.html, flags=re.S)
        for one in (case.before, case.after)
    )
    assert MENU in before
    job = Job(case.target)
    if job.run(before).records:
        both_ways(job, after)
