from pathlib import Path

import pytest

from fixtures_sites import Fault, Reply


def test_transient_errors_cost_no_trial(job):
    job = job("rates")
    job.learn()
    job.site.inject(Fault(503))
    job.site.inject(Fault(429, retry_after=0))
    job.site.inject(Fault(502), path="/api/rates")

    result = job.run()

    assert (result.status, result.trials, result.reflections, result.records) == ("ok", 0, [], job.site.records)
    assert {503, 429, 502} <= {request.status for request in job.site.requests}


@pytest.mark.parametrize("fault", [Fault(500), pytest.param(Fault(drop=True), marks=pytest.mark.full)])
def test_a_lasting_outage_is_unavailable(job, fault):
    job = job("pricing", "retry: {attempts: 2}\n")
    job.site.inject(fault, times=None)

    result = job.run()

    assert (result.status, result.exit_code, result.failure.kind, result.trials) == ("unavailable", 4, "transient", 0)


@pytest.mark.parametrize(("status", "kind"), [(403, "blocked"), (404, "gone")])
def test_a_refusal_escalates_at_once(job, status, kind):
    job = job("pricing")
    job.site.inject(Fault(status), times=None)

    result = job.run()

    assert (result.status, result.failure.kind, result.trials) == ("escalated", kind, 0)
    assert [request.path for request in job.site.requests].count("/pricing") == 1
    assert Path(result.report).is_file()


def test_a_page_that_robots_txt_forbids_is_never_requested(job):
    job = job("pricing")
    job.edit("/pricing", "/account/plans")

    result = job.run()

    assert (result.status, result.failure.kind) == ("escalated", "robots")
    assert [request.path for request in job.site.requests] == ["/robots.txt"]


@pytest.mark.full
def test_a_redirect_to_a_login_page_is_a_block(job):
    job = job("pricing")
    job.learn()
    form = (
        '<h1>Sign in</h1><form method="post"><input name="user"><input type="password"><button>Sign in</button></form>'
    )
    job.show(Reply(status=302, headers={"Location": "/login"}), {"/login": form})

    result = job.run()

    assert (result.status, result.failure.kind, result.trials, result.plan_version) == ("escalated", "blocked", 0, 1)


@pytest.mark.full
def test_a_side_request_that_always_fails_does_not_hide_a_redesign(job):
    job = job("pricing")
    job.learn()
    job.site.switch("table")
    records = job.site.records
    job.show(
        Reply(job.site.version.page.body + "<script>fetch('/api/offers')</script>"), {"/api/offers": Reply(status=500)}
    )

    result = job.run()

    assert (result.status, result.records) == ("healed", records)


def test_a_run_ends_within_run_seconds(job):
    job = job("pricing", "limits: {run_seconds: 1}\n")
    job.site.inject(Fault(stall=60))

    result = job.run()

    assert (result.status, result.failure.kind) == ("escalated", "budget")
