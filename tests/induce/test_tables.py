"""Every way of laying out one docket is learned, and heals into every other, with new content."""

from itertools import permutations

import pytest

from fixtures_sites.dockets import LAYOUTS, NEW, OLD, TARGET, docket_page, truth
from tests.induce.pages import learned


def job_on(layout):
    return learned(docket_page(layout, OLD), **TARGET)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_learned_and_steady(layout):
    job, found = job_on(layout)
    assert found == truth(OLD)
    outcome = job.run(docket_page(layout, NEW))
    assert (outcome.status, outcome.records) == ("ok", truth(NEW)), outcome.why()


PAIRS = [
    pytest.param(*pair, marks=() if n % 7 == 0 else pytest.mark.full) for n, pair in enumerate(permutations(LAYOUTS, 2))
]


@pytest.mark.parametrize(("old", "new"), PAIRS)
def test_healed(old, new):
    outcome = job_on(old)[0].run(docket_page(new, NEW))
    assert outcome.records == truth(NEW), outcome.why()
