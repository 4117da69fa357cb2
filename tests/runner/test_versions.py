"""Every version of every fixture site, met by a plan that was learned on the original."""

import pytest

from fixtures_sites import SITES

QUICK = {"pricing": ("new-prices", "redirect-tab-shadow", "challenge"), "court": ("disclosure-iframe",)}
CASES = [
    pytest.param(name, version, marks=[] if version in QUICK.get(name, ()) else [pytest.mark.full])
    for name, site in SITES.items()
    for version in site.versions
]


@pytest.mark.parametrize(("name", "version"), CASES)
def test_the_run_gives_the_truth_or_publishes_nothing(job, name, version):
    job = job(name)
    assert job.learn().records == job.site.records
    if version != "original":
        assert job.run().http_pages == 1  # so a change is met with no browser
    job.site.switch(version)

    result = job.run()

    assert result.status in job.site.version.outcomes, result.failure
    assert result.records == job.site.records
    assert result.plan_version == (2 if result.status == "healed" else 1)
    assert not any("choice=accept" in request.path for request in job.site.requests)
    if result.status == "healed":
        assert 1 <= result.trials == len(result.reflections) <= 3
        again = job.run()
        assert (again.status, again.trials, again.plan_version, again.records) == ("ok", 0, 2, job.site.records)
    elif result.status != "escalated":
        assert result.trials == 0
