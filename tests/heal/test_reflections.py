"""What the built-in reflector proposes for a failed page, and what a reflection's validation finds."""

from dataclasses import replace

import pytest

from scraper_agent.heal.corrections import action_for
from scraper_agent.heal.policy import Observation
from scraper_agent.heal.remains import what_is_missing
from scraper_agent.heal.validation import validate
from scraper_agent.plan import Plan
from scraper_agent.reflection import Reflection
from scraper_agent.trial import Trial
from tests.heal.failures import REPRICED, STOCK, cards, reflect, replayed, snapshot, task_for
from tests.induce.pages import each

HEADING = "<h1>Furniture</h1>"
BUTTON = '<button aria-expanded="false">Show prices</button>'
NO_PRICES = each('<div class="card"><h3>{}</h3><p>Ask us</p></div>', STOCK)


@pytest.fixture(scope="module")
def task():
    return task_for()


def after(failed, reflection):
    """The trial that acted on the reflection, and found the page as it was."""
    return replace(failed, number=1, reflection=reflection, taken=[action_for(reflection.correction)])


@pytest.mark.parametrize(
    ("main", "kind", "cited"),
    [
        (cards(REPRICED, "tile"), "relocate", ".tile"),
        (BUTTON, "reveal", "Show prices"),
        ("<p>Loading…</p>", "wait", "Loading…"),
        ('<div id="app"></div><script src="/app.js"></script>', "wait", "app"),
        ('<iframe loading="lazy" src="/embed"></iframe>', "enter", "iframe"),
        ('<a href="/all">Browse all furniture</a>', "follow", "Browse all furniture"),
    ],
)
def test_a_correction_cites_what_called_for_it_and_is_tried_once(task, main, kind, cited):
    failed = replayed(task, HEADING + main)

    reflection = reflect(task, failed)

    assert reflection.correction.kind == kind
    assert cited in reflection.evidence[0].detail
    assert reflect(task, failed, after(failed, reflection)) is None


@pytest.mark.parametrize(
    ("main", "missing"),
    [(NO_PRICES, "their price is missing"), ("<p>Call us.</p>", "no records with name, price")],
    ids=["a column", "the list"],
)
def test_a_page_that_points_nowhere_gets_one_trial_and_no_guess(task, main, missing):
    failed = replayed(task, HEADING + main)

    reflection = reflect(task, failed)

    assert (reflection.correction.kind, reflection.correction.element) == ("relocate", None)
    assert missing in what_is_missing(task, failed)
    assert reflect(task, failed, after(failed, reflection)) is None


def test_without_a_browser_a_link_is_offered_but_no_click():
    task = task_for(fetch="http")
    failed = replayed(task, f'{HEADING}{BUTTON}<p>Loading…</p><a href="/all">All furniture</a>')

    reflection = reflect(task, failed)

    assert reflection.correction.kind == "follow"
    assert reflect(task, failed, after(failed, reflection)) is None
    assert "`fetch: http`" in what_is_missing(task, failed)


@pytest.mark.parametrize(
    ("shown", "worked", "held", "result"),
    [
        (cards(REPRICED), True, True, "The click shows something new"),
        (cards(REPRICED), False, False, "found in another way"),
        ("", True, False, "The click showed nothing new"),
        (NO_PRICES, True, False, "price"),
    ],
    ids=["the data", "not by the click", "nothing", "something else"],
)
def test_a_validation_tests_the_effect_and_the_records(task, shown, worked, held, result):
    failed, then = replayed(task, HEADING + BUTTON), replayed(task, HEADING + BUTTON + shown)
    reflection = reflect(task, failed)
    trial = replace(then, number=1, reflection=reflection, plan=Plan(templates=(task.template,)))
    seen = [
        Observation(failed.page, task.search(failed.page)),
        Observation(then.page, task.search(then.page), action_for(reflection.correction), worked),
    ]

    outcome = validate(trial, seen)

    assert outcome[0] is held and result in outcome[1]


def test_the_next_reflection_starts_from_the_failed_validation(task):
    failed = replayed(task, f'{HEADING}{BUTTON}<a href="/all">All furniture</a>')
    first = reflect(task, failed).with_result(False, "The link leads to no such data.")

    second = reflect(task, failed, after(failed, first))

    assert (first.correction.kind, second.correction.kind) == ("follow", "reveal")
    assert "The link leads to no such data" in second.observation


def test_a_link_on_the_page_that_a_link_led_to_is_followed(task):
    failed = replayed(task, '<h1>Welcome</h1><a href="/shop">Shop</a>')
    first, shop = reflect(task, failed), snapshot('<h1>Shop</h1><a href="/all">Furniture</a>', "/shop")

    second = reflect(task, failed, Trial(1, failed.url, first, snapshot=shop, address=shop.url))

    assert (second.correction.text, second.correction.address) == ("Shop > Furniture", "http://127.0.0.1/all")


def test_a_reflection_of_the_first_release_still_opens():
    correction = {"kind": "follow", "instruction": "Follow the redirect.", "element": None, "text": "", "then": []}
    stored = {"observation": "a", "cause": "b", "correction": correction, "validation": "c", "scope": "target"}
    assert Reflection.model_validate(stored).held is None


def test_an_overlay_is_answered_only_once_when_the_data_shows_and_is_in_doubt(task):
    answers = "<button>No thanks</button><button>Close</button><button>Not now</button>"
    overlay = f'<div role="dialog" aria-modal="true"><p>Join our newsletter</p>{answers}</div>'
    failed = replayed(task, HEADING + cards(REPRICED).replace("</p>", " per month</p>") + overlay)
    trials = [failed := replace(failed, plan=Plan(templates=(task.template,)))]
    while reflection := reflect(task, *trials):
        trials.append(after(failed, reflection))

    assert failed.passes_checks and not failed.accepted
    assert [trial.reflection.correction.kind for trial in trials[1:]].count("dismiss") == 1
