import pytest

from scraper_agent.verify.checks.tabs import Hints, View, choose, contradicts, terms

OLD, NEW, OTHER = ([{"price": price}] for price in (29, 35, 290))


def view(label, records, wording=""):
    return View(label, records, terms(wording))


@pytest.mark.parametrize(
    ("wrong", "right", "hints"),
    [
        (view("Annual", OTHER), view("Monthly", NEW), Hints(goal="Every plan with its price per month")),
        (view("Closed (9)", OTHER), view("Open (4)", NEW), Hints(labels=("Open (3)",))),
        (view("Archive", OLD), view("Latest", NEW), Hints(records=OLD)),
        (view("Old plans", OLD), view("Now", NEW), Hints(goal="Every plan", records=OLD)),
        (view("Schools", OTHER), view("Teams", OLD), Hints(records=OLD)),
        (view("Yearly", OTHER), view("Monthly", NEW), Hints(wording=terms("$ /mo"))),
        (view("EU", OTHER, "€"), view("US", NEW, "$"), Hints(wording=terms("$"))),
        (view("Hats", NEW), view("All", NEW + OTHER), Hints()),
    ],
)
def test_the_wanted_tab_is_chosen_wherever_it_stands(wrong, right, hints):
    assert choose([wrong, right], hints)[0] is right
    assert choose([right, wrong], hints)[0] is right


def test_tabs_that_nothing_tells_apart_give_no_choice():
    assert choose([view("Teams", NEW), view("Schools", OTHER)], Hints(goal="Every plan", records=OLD)) is None


def test_tabs_that_only_sort_agree():
    assert choose([view("Cheapest", NEW + OTHER), view("Dearest", OTHER + NEW)], Hints())


def test_a_label_can_contradict_the_goal():
    assert contradicts("Billed annually", Hints(goal="monthly prices"))
    assert contradicts("Archive", Hints(goal="open tenders"))
    assert not contradicts("Archive", Hints(goal="the archive of tenders"))
    assert not contradicts("Annual", Hints(goal="prices"))
