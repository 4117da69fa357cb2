"""Layouts that a plan remembers, and repairs that targets on one site share."""

import json

import pytest

from fixtures_sites import Reply
from scraper_agent.runner.approval import approve
from scraper_agent.store import Store
from scraper_agent.target.load import load_target
from tests.runner.conftest import ONE_TRIAL, ORIGIN

DESKS = {"Oak desk": 240, "Ash desk": 180, "Pine desk": 95, "Elm desk": 310}
CHAIRS = {"Wicker chair": 60, "Steel chair": 85, "Club chair": 420, "Folding chair": 25}
SEEN = {"Desk lamp": 35, "Cork mat": 12, "Pen tray": 9}


def records(items):
    return [{"name": name, "price": price} for name, price in items.items()]


def cards(items, sign="$"):
    rows = (f'<li class="card"><h3>{k}</h3><span class="price">{sign}{v}</span></li>' for k, v in items.items())
    return f'<ul class="cards">{"".join(rows)}</ul>'


def table(items, sign="$"):
    rows = "".join(f"<tr><td>{name}</td><td>{sign}{price}</td></tr>" for name, price in items.items())
    return f"<table><thead><tr><th>Name</th><th>Price</th></tr></thead><tbody>{rows}</tbody></table>"


def page(main, side=""):
    body = f"<main><h1>Furniture</h1>{main}</main>{side}<footer>Acme</footer>"
    return f'<!doctype html><html lang="en"><title>Acme</title>{body}'


def behind_button(main):
    script = f"slot.innerHTML = {json.dumps(main)}; this.remove()".replace('"', "&quot;")
    return f'<button onclick="{script}">Show prices</button><div id="slot"></div>'


def show(job, document):
    job.show_pages({"/page": document})
    return job.run()


def store_of(job):
    return Store(job.target.parent / ".scrape")


@pytest.fixture
def redesigned(served):
    """Starts a job that was learned on cards, and has healed to a table."""

    def start(**keys):
        job = served({"/page": page(cards(DESKS))}, examples=records(DESKS)[:2], limits=ONE_TRIAL, **keys)
        job.learn()
        assert show(job, page(table(DESKS))).status == "healed"
        return job

    return start


@pytest.mark.parametrize("fetch", ["http", pytest.param("auto", marks=pytest.mark.full)])
def test_a_site_that_alternates_between_two_designs_settles_on_ok(redesigned, fetch):
    job = redesigned(fetch=fetch)

    for day, design in enumerate((cards, table, cards), 1):
        today = {name: price + day for name, price in DESKS.items()}
        result = show(job, page(design(today)))
        assert (result.status, result.trials, result.plan_version, result.records) == ("ok", 0, 2, records(today))


@pytest.mark.full
def test_each_design_keeps_its_own_steps(served):
    job = served({"/page": page(cards(DESKS))}, examples=records(DESKS)[:2], goal="Show prices of furniture")
    job.learn()

    results = [show(job, page(main)) for main in [behind_button(table(DESKS)), cards(DESKS)] * 2]

    assert [(one.status, one.plan_version) for one in results] == [("healed", 2), *[("ok", 2)] * 3]
    assert all(one.records == records(DESKS) for one in results)


@pytest.mark.parametrize(
    "document",
    [
        page("<p>We are restocking.</p>", f"<aside><h2>Recently viewed</h2>{cards(SEEN)}</aside>"),
        page(f"<p>Our range is being updated.</p><h2>You may also like</h2>{cards(SEEN)}"),
    ],
    ids=["side bar", "suggestions"],
)
def test_an_earlier_layout_does_not_publish_another_list(redesigned, document):
    result = show(redesigned(fetch="http"), document)

    assert (result.status, result.records) == ("escalated", [])


def test_an_earlier_layout_does_not_win_over_a_third_design(redesigned):
    tiles = "".join(f'<div class="tile"><h2>{k}</h2><p>Price: <b>${v}</b></p></div>' for k, v in DESKS.items())
    document = page(f"<div>{tiles}</div>", f"<section><h2>Recently viewed</h2>{cards(SEEN)}</section>")

    assert show(redesigned(fetch="http"), document).records == records(DESKS)


def test_an_earlier_layout_does_not_bring_back_an_earlier_currency(redesigned):
    job = redesigned(fetch="http")
    assert show(job, page(table(DESKS, "€"))).failure.kind == "doubt"
    approve(load_target(job.target))
    assert job.run().status == "ok"

    assert show(job, page(cards(DESKS))).status == "escalated"


def test_a_layout_that_was_rolled_back_is_forgotten(redesigned):
    job = redesigned(fetch="http", heal="auto")
    with store_of(job) as store:
        store.plans.rollback("acme")
    job.edit('"auto"', '"off"')

    assert job.run().failure.kind == "heal_off"


def test_new_examples_forget_earlier_layouts(redesigned):
    job = redesigned(fetch="http")
    job.edit('"Ash desk", "price": 180', '"Elm desk", "price": 310')
    job.learn()

    with store_of(job) as store:
        assert store.plans.current("acme").plan.alternates == ()


@pytest.mark.full
def test_the_steps_for_one_odd_page_are_not_taken_on_the_others(served):
    pages = {f"/{number}": page(cards(items)) for number, items in enumerate((DESKS, CHAIRS, SEEN))}
    keys = {"urls": [ORIGIN + path for path in pages], "examples": records(DESKS)[:2], "goal": "Show prices"}
    job = served(pages, **keys)
    job.learn()
    with store_of(job) as store:
        before = store.plans.current("acme").plan
    job.show_pages(pages | {"/0": page(behind_button(table(DESKS)))})

    healed, again = job.run(), job.run()

    assert (healed.status, again.status, again.trials, again.plan_version) == ("healed", "ok", 0, 2)
    assert healed.records == again.records == records(DESKS | CHAIRS | SEEN)
    with store_of(job) as store:
        after = store.plans.current("acme").plan
    assert after.model_copy(update={"alternates": ()}) == before and after.alternates[0].steps


def test_a_site_that_alternates_between_two_pagers_settles_on_ok(served):
    def listing(link):
        return {"/page": page(cards(DESKS) + link), "/page/2": page(cards(CHAIRS))}

    old, new = listing('<a rel="next" href="/page/2">Next</a>'), listing('<a href="/page/2">Next page</a>')
    job = served(old, examples=records(DESKS)[:2], pages="all", fetch="http")
    job.learn()

    results = [job.show_pages(pages) or job.run() for pages in (new, old, new)]

    assert [(one.status, one.plan_version) for one in results] == [("healed", 2), ("ok", 2), ("ok", 2)]
    assert all(one.records == records(DESKS | CHAIRS) for one in results)


@pytest.fixture
def neighbours(served, warm):
    """Starts two targets on one site, of which `desks` has healed. Gives it, and a function that runs the other."""

    def start(chairs_page, **keys):
        job = served({}, examples=records(DESKS)[:2], fetch="http")
        other = job.target.with_name("chairs.json")
        examples = [{"chair": name, "cost": price} for name, price in CHAIRS.items()][:2]
        keys |= {"url": f"{job.site.origin}/chairs", "examples": examples, "fetch": "http", "limits": ONE_TRIAL}
        other.write_text(json.dumps(keys))
        job.show_pages({"/page": page(cards(DESKS)), "/chairs": page(cards(CHAIRS))})
        assert (job.run().status, warm(other).status) == ("learned", "learned")
        job.show_pages({"/page": page(table(DESKS)), "/chairs": Reply(chairs_page)})
        assert job.run().status == "healed"
        return job, lambda: warm(other)

    return start


def test_a_repair_is_tried_first_by_the_other_targets_on_the_site(neighbours):
    _, run_chairs = neighbours(page(table(CHAIRS)))

    healed, again = run_chairs(), run_chairs()

    assert (healed.status, healed.trials, again.status, again.plan_version) == ("healed", 0, "ok", 2)
    assert healed.records == [{"chair": name, "cost": price} for name, price in CHAIRS.items()]
    assert "'acme' made on the same site" in healed.warnings[0]


@pytest.mark.parametrize(
    "document",
    [page(table(CHAIRS, "€")), page("<p>Back soon.</p>", f"<aside><h2>Offers</h2>{table(SEEN)}</aside>")],
    ids=["currency", "side bar"],
)
def test_another_targets_repair_must_pass_this_targets_own_profile(neighbours, document):
    _, run_chairs = neighbours(document)

    assert run_chairs().status == "escalated"


@pytest.mark.parametrize(("heal", "kind"), [("approve", "approval"), ("off", "heal_off")])
def test_another_targets_repair_obeys_heal(neighbours, heal, kind):
    job, run_chairs = neighbours(page(table(CHAIRS)), heal=heal)

    assert run_chairs().failure.kind == kind
    if heal == "approve":
        approve(load_target(job.target.with_name("chairs.json")))
        assert run_chairs().status == "ok"


@pytest.mark.parametrize("rolled_back", ["acme", "chairs"])
def test_a_repair_that_either_target_rolled_back_is_not_taken_over(neighbours, rolled_back):
    job, run_chairs = neighbours(page(table(CHAIRS)))
    if rolled_back == "chairs":
        run_chairs()
    with store_of(job) as store:
        store.plans.rollback(rolled_back)

    assert run_chairs().trials == 1
