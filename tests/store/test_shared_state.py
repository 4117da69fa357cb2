"""What workers share: notes, the roster, heartbeats, turns at hosts, and retention."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from scraper_agent.plan import FieldRule, Plan, Template
from scraper_agent.store import Store, Unreachable
from scraper_agent.store.roster import ServedFile
from scraper_agent.target.load import target_from

PLAN = Plan(templates=[Template(fields={"price": FieldRule(selector=".a")})])
HOURLY = {"cron": None, "every": 3600, "timezone": "UTC"}
SHOP = ServedFile("shop", "shop.yaml", None, HOURLY, "example.com")
NOON = datetime(2026, 1, 1, 12, tzinfo=UTC)
LATER = datetime(2100, 1, 1, tzinfo=UTC)


def claim(store, name):
    store.claim(target_from({"name": name, "url": "https://example.com", "examples": {"a": 1}}))


def test_notes(store):
    store.notes.put("kind", "shop", "b", {"text": "nul \0 é"})
    first = store.notes.get("kind", "shop", "b")
    store.notes.put("kind", "shop", "b", b"\0\xff", version=2)
    store.notes.put("kind", "shop", "a", None)
    store.notes.put("kind", "other", "a", 1)
    assert first.value == {"text": "nul \0 é"}
    a, b = store.notes.list("kind", "shop")
    assert (a.value, b.value, b.version, b.created_at) == (None, b"\0\xff", 2, first.created_at)
    store.notes.delete("kind", "shop")
    assert [note.owner for note in store.notes.list("kind")] == ["other"]


def test_one_of_many_workers_wins_a_tick(store):
    store.roster.add_file(SHOP, NOON)
    (post,) = store.roster.scheduled_by(NOON, 10)
    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(lambda number: store.roster.tick(post, f"r{number}", NOON), range(6))) == 1
    assert store.roster.scheduled_by(LATER, 10) == [] and not store.roster.request("shop", "again")


def test_only_the_present_holder_ends_a_run(store):
    store.roster.add_file(SHOP, None)
    store.roster.request("shop", "r")
    replaced, taker = (store.roster.begin("shop", "r", 0, worker) for worker in ("old", "new"))
    store.roster.hand_back(replaced, NOON)
    assert not store.roster.finish(replaced) and store.roster.get("shop") == taker
    store.roster.hand_back(taker, NOON)
    assert store.roster.begin("shop", "r", 0, "old") is None
    assert store.roster.finish(store.roster.begin("shop", "r", 1, "new"))


def test_a_pause_withdraws_a_waiting_run_and_outlives_the_file(store):
    store.roster.add_file(SHOP, NOON)
    store.roster.request("shop", "r")
    store.roster.set_paused("shop", True)
    assert store.roster.begin("shop", "r", 0, "worker") is None
    store.roster.remove_file("shop")
    assert store.roster.all() == [] and not store.roster.set_paused("shop", False)
    store.roster.add_file(SHOP, LATER)
    assert store.roster.scheduled_by(LATER, 10) == []
    store.roster.set_paused("shop", False)
    assert [post.next_run for post in store.roster.scheduled_by(LATER, 10)] == [NOON]


def test_turns_at_a_host(store):
    take = store.workers.acquire_slot
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda number: take(f"t{number}", "dead", "a.test", 0, 2), range(6))).count(0) == 2
    store.workers.remove("dead")
    assert take("one", "live", "a.test", 0, 1) == 0 < take("two", "live", "a.test", 0, 1)
    store.workers.release_slot("one")
    assert 500 < take("two", "live", "a.test", 1000, 1) <= 1000
    assert take("three", "live", "b.test", 1000, 1) == 0


def test_heartbeats(store):
    store.workers.beat("gone", 0)
    store.workers.beat("here", 1000)
    assert [(worker.name, worker.alive) for worker in store.workers.all()] == [("gone", False), ("here", True)]


def test_a_silent_workers_locks_can_be_freed(postgres_url):
    with Store(postgres_url, client="silent") as silent, Store(postgres_url) as peer, silent.lock("shop"):
        peer.workers.disconnect("silent")
        with peer.lock("shop"):
            assert peer.targets() == {}


def test_a_server_that_is_down_is_told_from_other_trouble(postgres, postgres_url):
    with Store(postgres_url) as store:
        postgres.stop()
        try:
            with pytest.raises(Unreachable, match="server is reachable"):
                store.targets()
        finally:
            postgres.start()
        assert store.targets() == {}


def test_recent_runs_of_every_target(store):
    for name in ("a", "b", "never"):
        claim(store, name)
    for number in range(5):
        store.runs.save("b" if number == 1 else "a", f"r{number}", {}, verified=number < 3)

    def ids(found):
        return {name: [run.run_id for run in runs] for name, runs in found.items()}

    assert ids(store.runs.recent(2)) == {"a": ["r4", "r3"], "b": ["r1"]}
    assert ids(store.runs.recent(1, verified=True)) == {"a": ["r2"], "b": ["r1"]}


def test_expiry_keeps_what_the_next_run_and_a_reviewer_need(store):
    store.plans.propose("shop", PLAN, run_id="proposed", teaching="", profiles=[])
    for run_id in ("older", "good", "proposed", "failed", "last"):
        store.runs.save("shop", run_id, {}, verified=run_id in ("older", "good"), files={"f": b"x"})
        reports = store.runs.write_files("shop", run_id).parent
    store.runs.expire(datetime.now(UTC) - timedelta(days=1))
    assert len(store.runs.history()) == 5
    store.runs.expire(LATER)
    store.runs.sweep(LATER)
    assert [run.run_id for run in store.runs.history()] == ["last", "proposed", "good"]
    assert store.runs.files("failed") == {}
    assert {folder.name for folder in reports.iterdir()} == {"last", "proposed", "good"}


def test_forgetting_leaves_nothing_of_one_target_and_all_of_another(store):
    for name in ("private", "other"):
        claim(store, name)
        store.plans.save(name, PLAN, origin="learned", run_id=name, teaching="", profiles=[name])
        store.plans.propose(name, PLAN, run_id=name, teaching="", profiles=[])
        store.runs.save(name, name, {}, verified=False, files={"f": name.encode() * 2000})
        store.runs.write_files(name, name)
        store.notes.put("kind", name, "", name)
    store.forget("private")
    assert list(store.targets()) == [*store.plans.proposed()] == [run.target for run in store.runs.history()]
    assert [note.owner for note in store.notes.list("kind")] == list(store.targets()) == ["other"]
    assert store.plans.current("private") is None and store.runs.files("private") == {}
    stored = b"".join(path.read_bytes() for path in store.folder.rglob("*") if path.is_file())
    assert b"private" not in stored and b"other" in stored
