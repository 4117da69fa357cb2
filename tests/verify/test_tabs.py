import pytest

from scraper_agent.heal.tab_choice import TabContent, choose_tab
from scraper_agent.verify.checks.tabs import contradicts, terms
from scraper_agent.verify.task import TabHints

OLD, NEW, OTHER = ([{"price": price}] for price in (29, 35, 290))


def view(label, records, wording=""):
    return TabContent(label, records, terms(wording))


@pytest.mark.parametrize(
    ("wrong", "right", "hints"),
    [
        (view("Annual", OTHER), view("Monthly", NEW), TabHints(goal="Every plan with its price per month")),
        (view("Closed (9)", OTHER), view("Open (4)", NEW), TabHints(labels=("Open (3)",))),
        (view("Archive", OLD), view("Latest", NEW), TabHints(records=OLD)),
        (view("Old plans", OLD), view("Now", NEW), TabHints(goal="Every plan", records=OLD)),
        (view("Schools", OTHER), view("Teams", OLD), TabHints(records=OLD)),
        (view("Yearly", OTHER), view("Monthly", NEW), TabHints(wording=terms("$ /mo"))),
        (view("EU", OTHER, "€"), view("US", NEW, "$"), TabHints(wording=terms("$"))),
        (view("Hats", NEW), view("All", NEW + OTHER), TabHints()),
    ],
)
def test_the_wanted_tab_is_chosen_wherever_it_stands(wrong, right, hints):
    assert choose_tab([wrong, right], hints)[0] is right
    assert choose_tab([right, wrong], hints)[0] is right


def test_tabs_that_nothing_tells_apart_give_no_choice():
    assert choose_tab([view("Teams", NEW), view("Schools", OTHER)], TabHints(goal="Every plan", records=OLD)) is None


def test_tabs_that_only_sort_agree():
    assert choose_tab([view("Cheapest", NEW + OTHER), view("Dearest", OTHER + NEW)], TabHints())


def test_a_label_can_contradict_the_goal():
    assert contradicts("Billed annually", TabHints(goal="monthly prices"))
    assert contradicts("Archive", TabHints(goal="open tenders"))
    assert not contradicts("Archive", TabHints(goal="the archive of tenders"))
    assert not contradicts("Annual", TabHints(goal="prices"))
