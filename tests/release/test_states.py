"""Every state in states/ was written by a release. They are never edited: the code has to open them as they are."""

import gzip
import json
import re
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
from fastapi.testclient import TestClient

import scraper_agent
from fixtures_sites import serve
from scraper_agent.console.app import create_app
from scraper_agent.deliver.last_records import LastRecords
from scraper_agent.deliver.summary import Summary
from scraper_agent.fleet.control import Fleet
from scraper_agent.heal.memory.lesson import LIFETIMES
from scraper_agent.page.archive import load_snapshot
from scraper_agent.store import Store
from scraper_agent.verify.profile.model import Profile
from tests.release.keeping import STATES, cells, point, unpack


@pytest.fixture(params=sorted(path.name for path in STATES.iterdir()))
def folder(request, tmp_path, monkeypatch):
    monkeypatch.setitem(LIFETIMES, "validated", timedelta(days=36_500))  # the kept lesson grows old
    unpack(STATES / request.param, tmp_path)
    return tmp_path


@pytest.fixture
def store(folder):
    with Store(folder / ".scrape") as store:
        yield store


@pytest.fixture
def told(ask):
    def run(*arguments):
        ended = ask(*arguments)
        assert ended.returncode == 0, ended.stdout + ended.stderr
        return json.loads(ended.stdout) if "--json" in arguments else ended.stdout

    return run


def test_an_export_gives_the_records_or_asks_for_a_run(folder, store, ask):
    for name in filter(store.runs.last_good_files, store.targets()):
        ended = ask("export", name, "--state", folder / ".scrape")
        assert ended.stdout if LastRecords(store, name).exist else "kept no records" in ended.stderr


def test_it_names_no_folder_of_the_machine_that_made_it(folder):
    with closing(sqlite3.connect(folder / ".scrape/state.db")) as database:
        values = [value.encode() if isinstance(value, str) else value for *_, value in cells(database)]
    texts = b" ".join(gzip.decompress(value) if value.startswith(b"\x1f\x8b") else value for value in values)
    assert b"/targets/pricing.yaml" in texts
    assert re.findall(rb"(?<![\w/+])/(?:tmp|home|root|work|usr|var|opt|Users|private)/[\w./-]*", texts) == []


def test_the_commands_read_it(folder, told):
    pricing = folder / "pricing.yaml"
    states = {target["name"]: target["state"] for target in told("status", folder, "--json")["targets"]}
    assert states == {"pricing": "escalated", "product": "approval", "rates": "ok"}
    assert [run["status"] for run in told("history", pricing, "--json")] == ["escalated", "ok", "healed", "learned"]
    assert told("explain", pricing, "--json")["rows"][0]["record"]["plan"] == "Starter"
    assert "from plan 1 to plan 2" in told("plan", "diff", pricing)
    assert "the proposal" in told("plan", "diff", "--proposed", folder / "product.yaml")
    (lesson,) = (lesson for lesson in told("lessons", folder, "--json") if lesson["state"] == "validated")
    assert "consent" in lesson["advice"] and lesson["sources"][0]["target"] == "pricing"


def test_every_profile_summary_and_snapshot_loads(store):
    plans = [plan for name in store.targets() for plan in store.plans.history(name)] + [store.plans.proposal("product")]
    assert len(plans) == 5
    for plan in plans:
        have_fields = [bool(Profile.model_validate(profile).fields) for profile in plan.profiles]
        assert have_fields == [True] * len(plan.plan.layouts)
    runs = store.runs.history()
    assert len([Summary.model_validate(run.summary) for run in runs]) == 8
    files = [file for run in runs for file in store.runs.files(run.run_id).items()]
    snapshots = [load_snapshot(content) for name, content in files if name.endswith("snapshot.json.gz")]
    assert len(snapshots) > 5 and all(snapshot.url.startswith("http://127.0.0.1") for snapshot in snapshots)


def test_the_console_shows_it(store):
    paths = ["/", "/metrics", *(f"/runs/{run.run_id}" for run in store.runs.history())]
    paths += [f"{prefix}/targets/{name}" for name in store.targets() for prefix in ("", "/api")]
    with TestClient(create_app(store, Fleet(store)), base_url="http://127.0.0.1") as console:
        assert [path for path in paths if console.get(path).status_code != 200] == []


@pytest.mark.parametrize("name", ["pricing", "product"])
def test_its_reports_reproduce(store, told, name):
    (run,) = store.runs.history(name, 1)
    assert "Every verdict is as the report has it" in told("reproduce", store.runs.write_files(name, run.run_id))


def replayed(folder, name, version):
    with serve(name, version) as site:
        point(folder / f"{name}.yaml", site)
        result = scraper_agent.run(folder / f"{name}.yaml")
        assert result.records == site.records, result
    return result.status, result.plan_version, result.trials


def test_its_plans_replay_with_no_repair(folder, told):
    assert replayed(folder, "pricing", "consent") == ("ok", 2, 0)
    told("plan", "rollback", folder / "pricing.yaml")
    assert replayed(folder, "pricing", "original") == ("ok", 3, 0)


def test_its_proposal_can_be_approved(folder, told):
    told("approve", folder / "product.yaml")
    assert replayed(folder, "product", "redesigned") == ("ok", 2, 0)


def test_changes_go_on_from_its_last_run(folder):
    assert replayed(folder, "rates", "new-rates") == ("ok", 1, 0)
    changes = [json.loads(line)["_change"] for line in (folder / "changes.jsonl").read_text().splitlines()]
    assert "changed" in changes


def test_a_profile_is_written_back_under_the_keys_that_it_was_stored_with(store):
    saved = [profile for name in store.targets() for profile in store.plans.current(name).profiles]
    assert any(profile["plain"] for profile in saved)
    assert [Profile.model_validate(profile).model_dump(mode="json") for profile in saved] == saved
