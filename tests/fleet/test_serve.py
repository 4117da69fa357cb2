"""`scrape serve` as real processes, with real browsers and databases."""

import json
import signal
import sys
from itertools import pairwise

import httpx2
import pytest
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.shops import Serving, records, until
from scraper_agent.fleet.control import Fleet
from scraper_agent.store import Store

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


@pytest.fixture(autouse=True)
def show_logs(tmp_path):
    yield
    for log in tmp_path.glob("*.log"):
        print(log.name, log.read_text(), sep="\n")


def statuses(store, name):
    return [run.summary["status"] for run in reversed(store.runs.history(name))]


def published(folder, shop):
    files = sorted((folder / "out" / shop).glob("*.jsonl"))
    assert all([json.loads(line) for line in file.read_text().splitlines()] == records(shop) for file in files)
    return [file.stem for file in files]


def idle(fleet, name):
    return (served := fleet.get(name)) and served.activity == "idle"


def holder(fleet, name, workers):
    return next(worker for worker in workers if f"-{worker.process.pid}-" in fleet.get(name).worker)


def test_one_worker_follows_its_folder_and_survives_a_kill(shops, tmp_path):
    state = tmp_path / ".scrape"
    shops.write_target(tmp_path, "often", schedule="every 2s")
    shops.write_target(tmp_path, "_template", schedule="every 2s")
    (tmp_path / "broken.yml").write_text("url: [")
    with Store(state) as store, Serving(tmp_path, state) as first:
        first.ready()
        fleet = Fleet(store)
        until(lambda: statuses(store, "often")[:2] == ["learned", "ok"])
        assert "broken.yml" in fleet.get("broken").problem and "broken.yml" in first.log.read_text()
        assert [served.name for served in fleet.targets()] == ["broken", "often"]
        assert httpx2.get(f"{first.url}/healthz", trust_env=False).status_code == 200
        families = text_string_to_metric_families(httpx2.get(f"{first.url}/metrics", trust_env=False).text)
        metrics = {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}
        assert metrics["scraper_runs_total", "learned"] == metrics["scraper_targets_broken",] == 1
        assert metrics["scraper_target_records", "often"] == 6

        (tmp_path / "often.yaml").unlink()
        gate = shops.hold("late")
        shops.write_target(tmp_path, "late", schedule="every 1h")
        until(lambda: shops.visits["late"] and not fleet.get("often"))
        run_id = store.roster.get("late").run_id
        first.signal(signal.SIGKILL)
        until(lambda: not first.offspring())
        gate.set()
        with Serving(tmp_path, state) as second:
            until(lambda: idle(fleet, "late"))
            assert (statuses(store, "late"), published(tmp_path, "late")) == (["learned"], [run_id])
            second.signal(signal.SIGTERM)
            assert second.process.wait(90) == 0
            assert not second.offspring() and "Traceback" not in second.log.read_text()
    assert shops.alerts == []


def test_two_workers_through_a_kill_and_a_restart_of_the_database(shops, tmp_path, postgres, postgres_url):
    shops.write_target(tmp_path, "shop", schedule="every 1h")
    options = (tmp_path, postgres_url, "--takeover", 6)
    with Store(postgres_url) as store, Serving(*options) as one, Serving(*options) as other:
        one.ready(), other.ready()
        fleet = Fleet(store)
        until(lambda: statuses(store, "shop") and idle(fleet, "shop") and len(fleet.workers()) == 2)
        shops.layouts["shop"], gate, visits = "second", shops.hold("shop"), shops.visits["shop"]
        healing = fleet.run_now("shop")
        until(lambda: shops.visits["shop"] > visits)
        assert fleet.run_now("shop") == healing
        killed = holder(fleet, "shop", [one, other])
        killed.signal(signal.SIGKILL)
        gate.set()
        until(lambda: idle(fleet, "shop") and not killed.offspring())

        gate, visits = shops.hold("shop"), shops.visits["shop"]
        interrupted = fleet.run_now("shop")
        until(lambda: shops.visits["shop"] > visits)
        survivor = holder(fleet, "shop", [one, other])
        postgres.stop()
        try:
            gate.set()
            until(lambda: "shop will be tried again" in survivor.log.read_text())
            assert httpx2.get(f"{survivor.url}/healthz", trust_env=False).status_code == 503
        finally:
            postgres.start()
        until(lambda: idle(fleet, "shop"))
        assert statuses(store, "shop") == ["learned", "healed", "ok"]
        assert published(tmp_path, "shop")[1:] == [healing, interrupted]
        assert [alert["title"] for alert in shops.alerts] == ["shop healed"]
        assert len(fleet.workers()) == 1


@pytest.mark.full
def test_a_frozen_worker_that_wakes_publishes_nothing(shops, tmp_path, postgres_url):
    gate = shops.hold("shop")
    shops.write_target(tmp_path, "shop", schedule="every 1h", output="out.jsonl")
    options = (tmp_path, postgres_url, "--takeover", 6)
    with Store(postgres_url) as store, Serving(*options) as one, Serving(*options) as other:
        one.ready(), other.ready()
        fleet = Fleet(store)
        until(lambda: shops.visits["shop"] and len(fleet.workers()) == 2)
        frozen = holder(fleet, "shop", [one, other])
        frozen.signal(signal.SIGSTOP)
        gate.set()
        until(lambda: idle(fleet, "shop"))
        (tmp_path / "out.jsonl").unlink()
        frozen.signal(signal.SIGCONT)
        until(lambda: "will be tried again" in frozen.log.read_text() and len(fleet.workers()) == 2)
        for worker in (one, other):
            worker.signal(signal.SIGTERM)
        assert [worker.process.wait(90) for worker in (one, other)] == [0, 0]
        assert statuses(store, "shop") == ["learned"] and not (tmp_path / "out.jsonl").exists()


@pytest.mark.full
def test_draining_finishes_what_it_can_and_hands_back_the_rest(shops, tmp_path, scrape):
    state, gates = tmp_path / ".scrape", {name: shops.hold(name) for name in ("quick", "slow")}
    for name in gates:
        shops.write_target(tmp_path, name, schedule="every 1h", selectors={"record": ".card", "fields": {"name": "h3"}})
    with Store(state) as store, Serving(tmp_path, state, "--drain", 15) as worker:
        worker.ready()
        until(lambda: all(shops.visits[name] for name in gates))
        refused = scrape("serve", tmp_path, "--port", 0)
        assert refused.returncode == 1 and "postgresql://" in refused.stderr
        worker.signal(signal.SIGTERM)
        until(lambda: "Draining" in worker.log.read_text())
        gates["quick"].set()
        assert worker.process.wait(90) == 0 and not worker.offspring()
        assert (statuses(store, "quick"), statuses(store, "slow")) == (["learned"], [])
        assert (store.roster.get("slow").phase, store.roster.get("slow").attempt) == ("due", 1)


@pytest.mark.full
def test_host_limits_hold_across_workers(shops, tmp_path, postgres_url):
    shops.seconds, names = 0.3, [f"shop{number}" for number in range(6)]
    options = (tmp_path, postgres_url, "--jobs", 2)
    with Store(postgres_url) as store, Serving(*options) as one, Serving(*options) as other:
        one.ready(), other.ready()
        for name in names:
            shops.write_target(tmp_path, name, schedule="every 1h", politeness={"concurrency": 1, "delay": 1})
        until(lambda: all(statuses(store, name) for name in names), 300)
        assert all(" learned" in worker.log.read_text() for worker in (one, other))
    assert shops.most_open == 1
    assert min(later - earlier for earlier, later in pairwise(shops.starts)) > 0.3
