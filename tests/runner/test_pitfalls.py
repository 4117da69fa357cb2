"""Pages that only a browser shows rightly, each learned from one example and then replayed."""

import re

import pytest

from fixtures_sites import Reply

TRUTH = [{"plan": "Starter", "price": 29}, {"plan": "Pro", "price": 79}, {"plan": "Team", "price": 149}]


def each(row, records=TRUTH):
    return "".join(row.format(**record) for record in records)


CARD = '<div class="card"><h3>{plan}</h3><span class="price">${price}</span></div>'
CARDS = f'<div class="plans">{each(CARD)}</div>'
TABLE = f"<table><tr><th>Plan<th>Price{each('<tr><td>{plan}<td>${price}')}</table>"
EXAMPLE = "examples: [{plan: Pro, price: 79}]\n"
DECOY = "<table><tr><th>Course<th>Fee<tr><td>Intro<td>$15<tr><td>Drills<td>$45</table>"
ZEROS = each(CARD, [record | {"price": 0} for record in TRUTH])
SLOTTED = """<script>
  customElements.define("x-price", class extends HTMLElement { connectedCallback() {
    this.attachShadow({mode: "closed"}).innerHTML = `<b>$${this.getAttribute("amount")}</b>`; } });
  customElements.define("x-plan", class extends HTMLElement { connectedCallback() {
    this.attachShadow({mode: "open"}).innerHTML =
      `<h3><slot name="title">Unnamed</slot></h3><x-price amount="${atob(this.dataset.k)}"></x-price>`; } });
</script>"""
PAGES = {
    "an-emoji-cut-in-half": (f"{CARDS}<script>document.querySelector('.card').title = '😀'.slice(0, 1)</script>", {}),
    "two-frames-deep": (
        '<iframe src="/ad"></iframe><iframe src="/outer" height="400"></iframe>',
        {"/ad": DECOY, "/outer": '<iframe src="http://localhost:8000/inner" height="300"></iframe>', "/inner": TABLE},
    ),
    "srcdoc": (f'<iframe srcdoc="{DECOY}"></iframe><iframe srcdoc="{TABLE}"></iframe>', {}),
    "slots-and-closed-roots": (
        '<div><x-plan data-k="Mjk="><span slot="title">Starter</span></x-plan>'
        '<x-plan data-k="Nzk="><span slot="title">Pro</span></x-plan>'
        '<x-plan data-k="MTQ5"><span slot="title">Team</span></x-plan></div>' + SLOTTED,
        {},
    ),
    "hidden-mobile-copy": (f'<style>.small{{display:none}}</style><div class="small">{CARDS}</div>{CARDS}', {}),
    "struck-by-a-class": (
        "<style>.a{text-decoration:line-through}</style><div>"
        + each(CARD.replace("<span", '<span class="price a">$1{price}</span> <span'))
        + "</div>",
        {},
    ),
    "zeros-until-a-late-request": (
        f'<div id="list">{ZEROS}</div><script>setTimeout(async () => '
        'list.innerHTML = await (await fetch("/rows")).text(), 400)</script>',
        {"/rows": Reply(each(CARD))},
    ),
    "rows-at-300-ms-and-endless-polling": (
        f'<div id="list"></div><script>setInterval(() => fetch("/beat"), 200); '
        f"setTimeout(() => list.innerHTML = `{each(CARD)}`, 300)</script>",
        {"/beat": Reply("{}", content_type="application/json")},
    ),
    "body-hidden-until-a-script-runs": (
        f"<body hidden>{CARDS}<script>setTimeout(() => document.body.hidden = false, 300)</script>",
        {},
    ),
}


@pytest.mark.full
@pytest.mark.parametrize("name", PAGES)
def test_the_plans_are_read(page_job, name):
    body, routes = PAGES[name]
    job = page_job(body, "examples: [{plan: Pro, price: 79}]\n", routes)

    assert job.learn().records == TRUTH
    again = job.run()
    assert (again.status, again.records) == ("ok", TRUTH)


@pytest.mark.full
def test_collapsed_answers_are_read_with_no_click(page_job):
    faq = [
        {"question": f"What is {word}?", "answer": f"It is the {word} of the thing."} for word in ("up", "top", "end")
    ]
    body = each("<details><summary>{question}</summary><p>{answer}</p></details>", faq)
    job = page_job(f"<main>{body}</main>", f"examples: {faq[:2]}\n", target="url: http://127.0.0.1:8000/page\n")

    assert job.learn().records == faq


@pytest.mark.full
def test_lazy_images_and_a_base_address_resolve(page_job):
    row = '<li><a href="item.php?p={price}">{plan}</a><img src="/blank.svg" data-src="img/{price}.svg" alt=""></li>'
    target = """url: http://127.0.0.1:8000/a/b
examples:
  - {plan: Starter, link: "/item.php?p=29", image: /img/29.svg}
  - {plan: Pro, link: "/item.php?p=79", image: /img/79.svg}
"""
    job = page_job("", routes={"/a/b": f'<base href="/"><ul>{each(row)}</ul>'}, target=target)

    last = job.learn().records[-1]

    assert last == {
        "plan": "Team",
        "link": f"{job.site.origin}/item.php?p=149",
        "image": f"{job.site.origin}/img/149.svg",
    }


def test_a_list_that_is_shorter_than_usual_gets_time_to_grow(page_job):
    job = page_job(CARDS, EXAMPLE)
    job.learn()
    rest = f"<script>setTimeout(() => list.innerHTML = `{each(CARD)}`, 4800)</script>"
    job.show(f'<div class="plans" id="list">{each(CARD, TRUTH[:2])}</div>{rest}')
    result = job.run()
    assert (result.status, result.records) == ("ok", TRUTH)


def test_a_list_that_is_newly_folded_brings_a_warning_and_is_read_whole_under_pages_all(page_job):
    job = page_job(CARDS, f"{EXAMPLE}pages: 1\n")
    job.learn()
    button = f"<button onclick='list.innerHTML = `{each(CARD)}`; this.remove()'>Show all 3 plans</button>"
    job.show(f'<div class="plans" id="list">{each(CARD, TRUTH[:2])}</div>{button}')
    result = job.run()
    assert result.records == TRUTH[:2] and "`pages: all`" in result.warnings[0]
    job.edit("pages: 1", "pages: all")
    assert job.run().records == TRUTH


def test_a_list_that_is_gone_is_reported_plainly(page_job):
    job = page_job(f"<h1>Acme</h1>{CARDS}", EXAMPLE)
    job.learn()
    job.show("<h1>Acme</h1><p>We have closed.</p>")
    result = job.run()
    assert result.reflections[0].observation.count("matches") == 1
    assert not re.search(r"\. [.a-z]", result.failure.message)
