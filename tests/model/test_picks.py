"""What any chooser can and cannot get published, whichever option it takes."""

import pytest

from benchmarks.offline import Job
from fixtures_sites.detours import OLD, OTHER, cards, page
from scraper_agent.heal.policy import Observation
from scraper_agent.heal.task import RepairTask
from scraper_agent.heal.tie_break import break_ties
from scraper_agent.induce.features import WEIGHTS
from scraper_agent.page.markup import parse_html
from scraper_agent.page.snapshot import Snapshot
from scraper_agent.verify.checks import picks
from scraper_agent.verify.task import PageTask

URL = "http://127.0.0.1/"
ONE = {
    "type": "object",
    "required": ["name", "price"],
    "properties": {"name": {"type": "string"}, "price": {"type": "number"}},
}


@pytest.fixture
def outcomes(run_async):
    """The candidates that come of always taking the first option, or the second, and so on."""

    def settle(keys, before, after):
        job = Job({"url": URL, **keys})
        assert job.run(page(before).body).status == "learned"
        task = RepairTask.of(PageTask(job.target, URL, URL, job.template, job.profile))
        snapshot = Snapshot(URL, parse_html(page(after).body), styled=False)

        def taking(number):
            async def choose(question):
                return question.readings[number % len(question.readings)]

            return run_async(break_ties(task, Observation(snapshot, task.search(snapshot)), choose))

        return [candidate for candidate in map(taking, range(4)) if candidate]

    return settle


@pytest.mark.parametrize(
    "stand_in",
    [
        "<p>Shipping: <b>${price}</b></p>",
        "<p>Shipping: <b>${price}</b></p><p>Set-up fee: <b>${more}</b></p>",
        "<p><b>${price}</b></p><p><i>${more}</i></p>",
        "<p><s>${price}</s></p>",
    ],
)
def test_no_pick_makes_a_stand_in_trusted(outcomes, stand_in):
    found = outcomes({"examples": OLD[:2]}, cards(OLD), cards(OTHER, stand_in, "tier"))
    assert [candidate.extraction.records for candidate in found if candidate.accepted] == []


def test_either_side_of_a_supported_tie_on_a_lone_record_can_be_picked(outcomes):
    keys = {"schema": ONE, "examples": [{"name": "Fjord kettle", "price": 42}]}
    tie = '<h1>Fjord kettle</h1><p>New in.</p><p><b class="price-web">$44</b></p><p><b class="price-shop">$46</b></p>'
    found = outcomes(keys, '<h1>Fjord kettle</h1><p><span class="price">$42</span></p>', tie)
    assert {candidate.extraction.records[0]["price"] for candidate in found if candidate.accepted} == {44, 46}


def test_the_signals_that_gate_a_pick_exist():
    assert {*picks.IDENTIFYING, *picks.DISQUALIFYING, *picks.WEAKENING} - WEIGHTS.keys() == set()
