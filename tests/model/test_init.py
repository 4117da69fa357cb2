"""`scrape init --goal` with a model: a sentence is enough."""

import subprocess
import sys

import yaml

from fixtures_sites import serve
from fixtures_sites.detours import DETOURS
from tests.model.readers import pointers


def drafter(call):
    def record(tier, fee):
        found = pointers(call, {"tier": tier, "fee": fee})
        return [one | {"field": f"plan_{one['field']}"} for one in found]

    typed = [one | {"type": kind} for one, kind in zip(record("Starter", "$35"), ("text", "number"), strict=True)]
    return {"thought": "A list of plans.", "first": typed, "last": record("Scale", "$219")}


def init(servers, tmp_path):
    site = servers.enter_context(serve(DETOURS))
    site.switch("tie")
    file = tmp_path / "plans.yaml"
    arguments = ["init", site.url, str(file), "--goal", "Each tier, with its fee in Germany"]
    ended = subprocess.run([sys.executable, "-m", "scraper_agent", *arguments], capture_output=True, timeout=120)
    assert ended.returncode == 0, ended.stderr
    return yaml.safe_load(file.read_text())


def test_the_model_names_the_fields_and_quotes_the_examples(scripted, servers, tmp_path):
    scripted(drafter)
    target = init(servers, tmp_path)
    assert target["examples"] == [{"plan_tier": "Starter", "plan_fee": 35}, {"plan_tier": "Scale", "plan_fee": 219}]
    assert target["schema"]["items"]["required"] == ["plan_tier", "plan_fee"]


def test_the_built_in_guess_stands_in_for_a_model_that_fails(scripted, servers, tmp_path):
    scripted(lambda call: "No idea.")
    assert "Starter" in init(servers, tmp_path)["examples"][0].values()
