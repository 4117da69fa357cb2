"""Healthy pages share a few tabs, and must not notice."""

import pytest

from fixtures_sites import Reply

TARGET = """\
urls: [ADDRESSES]
fetch: browser
politeness: {concurrency: 1}
examples: [{plan: Starter, price: 29}, {plan: Pro, price: 79}]
"""
DRAW = """<div id="plans"></div><script>(async () => {
  const raise = RAISE;
  plans.innerHTML = [["Starter", 29], ["Pro", 79], ["Team", 149]].map(([plan, price]) =>
    `<div class="card"><h3>${plan}</h3><span class="price">$${price + raise}</span></div>`).join("");
})()</script>"""
STORES = {
    "cookie": ("document.cookie", "document.cookie = 'seen=1'"),
    "local": ("localStorage.seen", "localStorage.seen = 1"),
    "session": ("sessionStorage.seen", "sessionStorage.seen = 1"),
    "name": ("window.name", "window.name = 'seen'"),
}


def target(*paths):
    return TARGET.replace("ADDRESSES", ", ".join(f'"http://127.0.0.1:8000{path}"' for path in paths))


def prices(result):
    return [record["price"] for record in result.records]


LATER = "onpagehide = onbeforeunload = store; document.addEventListener('visibilitychange', store)"


@pytest.mark.parametrize("when", ["store()", LATER], ids=["at-once", "as-it-is-left"])
def test_what_one_page_stores_does_not_reach_the_next(page_job, when):
    reads, writes = zip(*STORES.values(), strict=True)
    storing = f"const store = () => {{ {'; '.join(writes)} }}; {when}"
    page = DRAW.replace("RAISE", f"({' || '.join(reads)}) ? 1 : 0; {storing}")
    job = page_job(page, target=target(*(f"/page?n={number}" for number in range(4))))
    assert prices(job.learn()) == [29, 79, 149] * 4


def test_addresses_that_differ_in_their_fragment_are_each_loaded(page_job):
    job = page_job(
        DRAW.replace("RAISE", "+location.hash.slice(1)"), target=target("/page", "/page?", "/page?#1", "/page?#2")
    )
    assert prices(job.learn())[::3] == [29, 29, 30, 31]


@pytest.mark.parametrize("fallback", ["", " onerror=\"this.src='/none.svg'\""], ids=["plain", "with-a-fallback"])
def test_images_are_fetched_only_for_a_screenshot_and_keep_their_addresses(page_job, fallback):
    card = '<div class="card"><img src="/{0}.svg"{2}><h3>{0}</h3><span class="price">${1}</span></div>'
    page = "".join(card.format(*plan, fallback) for plan in (("Starter", 29), ("Pro", 79), ("Team", 149)))
    text = "url: http://127.0.0.1:8000/page\nfetch: browser\nexamples: [{plan: Pro, price: 79, image: /Pro.svg}]\n"
    job = page_job(Reply(f"<!doctype html><div>{page}</div>"), target=text)
    learned = job.learn()
    assert any(request.path == "/Pro.svg" for request in job.site.requests)
    job.site.requests.clear()

    assert job.run().records == learned.records
    assert [request.path for request in job.site.requests] == ["/robots.txt", "/page"]


def test_a_page_that_is_not_drawn_still_has_its_size_its_frames_and_what_is_in_sight(page_job):
    in_sight = "await new Promise(done => new IntersectionObserver(([e]) => e.isIntersecting && done()).observe(end))"
    frame = "await new Promise(requestAnimationFrame)"
    draw = DRAW.replace("RAISE", f"innerWidth + innerHeight + screen.width; {in_sight}; {frame}")
    job = page_job('<p id="end" style="margin-top:500px">Plans</p>' + draw, target=target("/page", "/page?2"))
    job.edit("price: 29", "price: 3389")
    job.edit("price: 79", "price: 3439")
    assert prices(job.learn()) == [3389, 3439, 3509] * 2
