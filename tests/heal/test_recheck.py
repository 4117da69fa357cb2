"""A reading that a model or a lesson chose gets the checks that the search's own choice does."""

from dataclasses import replace

import pytest

from scraper_agent.heal.recheck import rechecked
from scraper_agent.verify.checks.reader import with_reader
from scraper_agent.verify.verdict import RECORDS, Doubt
from tests.heal.failures import REPRICED, STOCK, cards, replayed, task_for


@pytest.mark.parametrize(("opened", "doubts"), [("Monthly", []), ("Yearly", ["tab"])])
def test_it_must_lie_under_the_tab_that_is_meant(opened, doubts):
    task = task_for(goal="Monthly prices")
    tabs = "".join(
        f'<button role="tab" aria-selected="{str(label == opened).lower()}">{label}</button>'
        for label in ("Monthly", "Yearly")
    )
    page = replayed(task, f'<h1>Furniture</h1><div role="tablist">{tabs}</div>{cards(REPRICED)}')

    assert [doubt.kind for doubt in rechecked(task, page.reading, page.page).doubts] == doubts


def test_settling_a_tie_does_not_remove_the_replays_doubt_about_the_same_values():
    task = task_for()
    page = replayed(task, "<h1>Furniture</h1>" + cards([(name, price * 5) for name, price in STOCK]))
    tied = replace(page.reading, doubts=[Doubt("tie", "price could be either", "price")])

    read = with_reader(rechecked(task, tied, page.page), {"name", "price", RECORDS}, ["price"])

    assert [doubt.kind for doubt in read.doubts] == ["changed_value"]
