"""A real model on redesigns that the built-in policy cannot heal. Whether it heals them is printed, not asserted."""

import os

import pytest

import scraper_agent
from fixtures_sites import serve
from fixtures_sites.detours import DETOURS

MODEL = os.environ.get("SCRAPER_LIVE_MODEL")
EXTRA = "examples: [{plan: Starter, price: 29}]\nmodel: {timeout: 600, max_calls: 6}\nlimits: {seconds: 1800}\n"

pytestmark = [pytest.mark.live, pytest.mark.skipif(not MODEL, reason="SCRAPER_LIVE_MODEL is not set")]


@pytest.mark.parametrize("version", ["picker", "search", "tie", "shipping"])
def test_a_real_model_heals_or_escalates(tmp_path, monkeypatch, version):
    monkeypatch.delenv("SCRAPER_MODEL", raising=False)
    with serve(DETOURS) as site:
        target = site.write_target(tmp_path, EXTRA)
        assert scraper_agent.run(target).status == "learned"
        site.switch(version)
        assert scraper_agent.run(target, dry_run=True).status == "escalated"
        result = scraper_agent.run(target, model=MODEL)

    print(f"\n{version}: {result.status}, {result.model_calls} calls, {result.tokens} tokens, {result.seconds:.0f} s")
    for reflection in (one for one in result.reflections if one.author == "model"):
        print(" ", reflection.cause, reflection.correction)
    print(
        *(f"  {line}\n" for line in [*result.warnings, *([result.failure.message] if result.failure else [])]), end=""
    )
    assert result.model_calls > 0 and result.tokens > 0
    assert (result.status, result.records) in (("healed", site.records), ("escalated", []))
