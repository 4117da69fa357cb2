"""The first run on a state of version 0.1.0, whose profiles have no evidence, is as calm and as strict as any."""

import pytest

from scraper_agent.store import Store
from tests.runner.conftest import ONE_TRIAL, ORIGIN
from tests.verify.changes import GERMAN, PRICE, SOME, amount

GROSS = PRICE + " <small>inkl. MwSt.</small>"
ADDED_SINCE = ("evidence", "agreeing_rules")


def stored_profiles(job):
    with Store(job.target.parent / ".scrape") as store:
        return store.plans.current(job.target.stem).profiles


def downgrade(job):
    """Leaves the profiles as version 0.1.0 wrote them."""

    def older(part):
        is_object = isinstance(part, dict)
        return {key: older(one) for key, one in part.items() if key not in ADDED_SINCE} if is_object else part

    with Store(job.target.parent / ".scrape") as store:
        old = store.plans.current(job.target.stem)
        assert all("evidence" in profile for profile in old.profiles)
        profiles = [older(profile) for profile in old.profiles]
        store.plans.save(
            job.target.stem, old.plan, origin=old.origin, run_id=old.run_id, teaching=old.teaching, profiles=profiles
        )


@pytest.fixture
def upgraded(served):
    def start(before, after, **target):
        job = served(before, limits=ONE_TRIAL, **target)
        job.learn()
        downgrade(job)
        job.show_pages(after)
        return job

    return start


@pytest.mark.parametrize(
    "change",
    [
        GERMAN.listing(GROSS, GROSS + ' <span class="badge">Neu</span>', SOME),
        GERMAN.item(GROSS, "<s>{high}</s> " + GROSS),
    ],
    ids=["list", "product"],
)
def test_an_ordinary_day_is_ok(upgraded, change):
    job = upgraded({"/page": change.before}, {"/page": change.after}, **change.target)

    result = job.run()

    assert (result.status, result.records, result.plan_version, result.warnings) == ("ok", change.right, 1, [])
    assert all("evidence" in profile for profile in stored_profiles(job))


def test_a_changed_meaning_is_caught_from_the_first_run_on(upgraded):
    change = GERMAN.listing(GROSS, amount("{low}") + " <small>je Woche</small>", SOME)
    job = upgraded({"/page": change.before}, {"/page": change.after}, **change.target)

    for result in (job.run(), job.run()):
        assert (result.status, result.records) == ("escalated", [])
        assert "'je Woche' is new beside 2 of 7 values" in result.failure.message


def products(day, boxes):
    goods = [good | {"price": round(good["price"] * 1.1**day, 2)} for good in GERMAN.goods(1)[:3]]
    return {f"/p/{n}": GERMAN.item_page(goods[n], box) for n, box in enumerate(boxes)}, goods


def upgraded_products(upgraded, before, after):
    (old, first), (new, right) = products(0, before), products(1, after)
    return upgraded(old, new, urls=[ORIGIN + path for path in old], examples=first[:1]), right


def test_wording_that_only_a_later_address_has_raises_no_alarm(upgraded):
    boxes = [GROSS, GROSS, GROSS + " <small>und Pfand</small>"]
    job, right = upgraded_products(upgraded, boxes, boxes)

    for result in (job.run(), job.run()):
        assert (result.status, result.records) == ("ok", right), result.failure


def test_a_changed_meaning_at_a_later_address_is_caught_after_an_upgrade(upgraded):
    job, _ = upgraded_products(upgraded, [GROSS] * 3, [GROSS, GROSS, amount("{low}") + " <small>zzgl. MwSt.</small>"])

    result = job.run()

    assert (result.status, result.records) == ("escalated", [])
