import re

import pytest

from fixtures_sites import Fault, Reply
from fixtures_sites.catalogue import Catalogue

TARGET = """\
url: http://127.0.0.1:8000/list
schema:
  type: array
  items:
    type: object
    required: [name, price, link, stock, maker]
    additionalProperties: false
    properties:
      name: {type: string}
      price: {type: number}
      link: {type: string, format: uri}
      stock: {type: integer}
      maker: {type: string}
examples: [{name: Birch shelf 2, price: 27.5, link: /item/2, stock: 13, maker: Larch Works}]
detail: {link: link, fields: [stock, maker]}
"""
URLS = """\
urls: [ADDRESSES]
examples: [{stock: 8, maker: Elm Works}]
""".replace("ADDRESSES", ", ".join(f"http://127.0.0.1:8000/item/{number}" for number in range(1, 6)))
FIELDS = {"name": "a", "price": "b", "link": "a::attr(href)", "stock": ".stock", "maker": "dd ~ dd"}
GONE = Reply("Not found", 404)
WITHDRAWN = Reply("<!doctype html><title>Shop</title><h1>Page not found</h1>")


def test_details_are_merged_across_pages_and_one_repair_serves_them_all(crawl):
    job = crawl(Catalogue(numbers=[1, 2, 3, 4, 5, 6], size=4), target=TARGET)
    job.expect("learned", details=True)

    job.shop.detail_layouts = ("cards",)
    assert job.expect("healed", details=True).trials == 1
    job.expect("ok", details=True)
    assert sorted(job.asked("/item")) == [f"/item/{number}" for number in range(1, 7)]


@pytest.mark.full
def test_each_template_keeps_a_variant(crawl):
    job = crawl(Catalogue(numbers=[1, 2, 3, 4], detail_layouts=("cards", "list")), "", TARGET)
    job.expect("learned", details=True)
    again = job.expect("ok", details=True)
    assert (again.trials, again.plan_version) == (0, 1)


def test_one_dead_link_is_a_warning_and_more_than_allowed_escalate(crawl):
    job = crawl(Catalogue(numbers=[1, 2, 3, 4, 5], overrides={"/item/3": GONE}), "", TARGET)
    wanted = job.shop.records(job.site.origin, details=True)

    result = job.run()
    assert result.records == wanted[:2] + wanted[3:], result.failure
    assert any("/item/3" in warning for warning in result.warnings)

    job.shop.overrides["/item/1"] = WITHDRAWN
    assert job.refuse("gone").trials == 0


def test_a_record_does_not_get_the_details_of_another_that_its_link_leads_to(crawl):
    successor = Reply(status=301, headers={"Location": "/item/4"})
    job = crawl(Catalogue(numbers=[1, 2, 3, 4], overrides={"/item/3": successor}), "", TARGET)
    wanted = job.shop.records(job.site.origin, details=True)

    result = job.run()
    assert result.records == wanted[:2] + wanted[3:], result.failure
    assert "another record's page" in result.warnings[0]


@pytest.mark.full
def test_optional_details_may_be_missing(crawl):
    target = TARGET.replace("link, stock, maker]", "link]")
    moved = Reply(status=302, headers={"Location": "/"})
    shop = Catalogue(numbers=[1, 2, 3, 4, 5], overrides={"/item/3": GONE, "/item/4": moved, "/": Catalogue().page(1)})
    job = crawl(shop, "checks: {max_dead: 0.4}\n", target)
    plain, whole = shop.records(job.site.origin), shop.records(job.site.origin, details=True)
    assert job.run().records == whole[:2] + plain[2:4] + whole[4:]


@pytest.mark.full
def test_a_run_resumes_among_the_detail_pages(crawl):
    job = crawl(Catalogue(numbers=[1, 2, 3, 4, 5, 6], size=4), "pages: all\nretry: {attempts: 1}\n", TARGET)
    job.expect("learned", details=True)
    job.site.inject(Fault(503), path="/item/5")
    job.refuse("transient")

    job.expect("ok", details=True)
    assert (job.asked("/list"), sorted(job.asked("/item"))) == (["/list"], ["/item/5", "/item/6"])


@pytest.mark.full
def test_a_dead_address_among_urls_is_a_warning_unless_the_target_allows_none(crawl):
    job = crawl(Catalogue(overrides={"/item/4": GONE}), "", URLS)
    assert [record["stock"] for record in job.run().records] == [8, 13, 18, 28]

    job.shop.overrides = {"/item/1": WITHDRAWN}
    assert [record["stock"] for record in job.run().records] == [13, 18, 23, 28]

    job.target.write_text(job.target.read_text() + "checks: {max_dead: 0}\n")
    job.refuse("gone")


@pytest.mark.full
@pytest.mark.parametrize(
    "teaching",
    ["", f"selectors: {{record: .product, fields: {FIELDS}}}"],
    ids=["schema alone", "selectors"],
)
def test_details_are_learned_without_examples(crawl, teaching):
    target = re.sub("examples.*", teaching, TARGET)
    crawl(Catalogue(numbers=[1, 2, 3, 4]), "", target).expect("learned", details=True)


def test_a_static_site_is_paged_and_followed_with_no_browser(crawl):
    job = crawl(Catalogue(), "pages: all\n", TARGET)
    job.expect("learned", details=True)
    result = job.expect("ok", details=True)
    assert (result.browser_pages, result.http_pages) == (0, 3 + 12)
