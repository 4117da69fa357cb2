import os
import random
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import UTC

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from benchmarks.shops import until
from scraper_agent.errors import InvalidTarget, MachineError
from scraper_agent.plan import FieldRule, Plan, Template
from scraper_agent.store import Busy, Store, runs, state_for, tables
from scraper_agent.store.database import MIGRATIONS
from scraper_agent.store.location import Location
from scraper_agent.target.load import load_target


def plan(selector):
    return Plan(templates=[Template(fields={"price": FieldRule(selector=selector)})])


def save(store, selector, teaching="t", profile=None):
    return store.plans.save("shop", plan(selector), origin="healed", run_id="r", teaching=teaching, profiles=[profile])


def target_file(path, extra=""):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"url: https://example.com\nexamples: {{a: 1}}\n{extra}")
    return load_target(path)


def child(code, *arguments):
    command = [sys.executable, "-c", f"import sys; from scraper_agent.store import Store\n{code}", *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


sqlite_only = pytest.mark.parametrize("state", ["sqlite"], indirect=True)


def test_migrations_build_the_tables_that_the_code_uses(store, state):
    assert ScriptDirectory(str(MIGRATIONS)).get_current_head() == tables.REVISION
    with sa.create_engine(Location.of(state).url, poolclass=sa.NullPool).connect() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": tables.REVISION_TABLE})
        assert compare_metadata(context, tables.metadata) == []


def test_a_current_state_opens_without_alembic(store, state):
    assert child("Store(sys.argv[1]); print('alembic' in sys.modules)", state).communicate()[0] == "False\n"


def test_the_version_rises_only_when_the_plan_changes(store):
    assert store.plans.current("shop") is None
    assert save(store, ".a").version == 1
    assert save(store, ".a", teaching="u", profile={"n": 2}).version == 1
    current = store.plans.current("shop")
    assert (current.teaching, current.profiles, current.created_at.tzinfo) == ("u", [{"n": 2}], UTC)
    assert save(store, ".b").version == 2
    assert [stored.plan for stored in store.plans.history("shop")] == [plan(".b"), plan(".a")]


def test_rollback_is_a_new_version_that_the_next_run_keeps(store):
    save(store, ".a", teaching="old", profile=1)
    with pytest.raises(InvalidTarget, match="only one"):
        store.plans.rollback("shop")
    save(store, ".b", teaching="new", profile=2)
    back = store.plans.rollback("shop")
    assert (back.version, back.plan, back.origin) == (3, plan(".a"), "rollback")
    assert (back.teaching, back.profiles) == ("new", [1])
    assert store.plans.rollback("shop", 2).plan == plan(".b")
    with pytest.raises(InvalidTarget, match="latest is 4"):
        store.plans.rollback("shop", 9)


def test_one_proposal_waits_until_approved_or_stale(store):
    save(store, ".a")
    for selector in (".b", ".c"):
        store.plans.propose("shop", plan(selector), run_id="r2", teaching="t", profiles=[3])
    assert store.plans.current("shop").plan == plan(".a")
    approved = store.plans.approve("shop")
    assert (approved.version, approved.plan, approved.origin, approved.profiles) == (2, plan(".c"), "approved", [3])
    store.plans.propose("shop", plan(".d"), run_id="r3", teaching="t", profiles=[])
    save(store, ".c")
    with pytest.raises(InvalidTarget, match="waiting"):
        store.plans.approve("shop")


def test_a_failed_transaction_stores_nothing_and_keeps_its_error(store):
    with pytest.raises(OSError, match="mine"), store.transaction():
        save(store, ".a")
        store.runs.save("shop", "r", {}, verified=True)
        raise OSError("mine")
    assert (store.plans.current("shop"), store.runs.history()) == (None, [])


def test_runs_and_their_files(store, state):
    name = "../it's a/shop"
    store.runs.save(name, "r1", {"status": "ok"}, verified=True, records=3, coverage={"a": 0.5}, files={"s": b"\0"})
    store.runs.save(name, "r2", {}, verified=False, files={"report.html": b"<p>", "trial-1/snapshot": b"x"})
    store.runs.save("other", "r3", {}, verified=True, files={"s": b"other"})
    good = store.runs.last_verified(name)
    assert (good.run_id, good.records, good.coverage, good.summary) == ("r1", 3, {"a": 0.5}, {"status": "ok"})
    assert store.runs.last_good_files(name) == {"s": b"\0"}
    assert [run.run_id for run in store.runs.history(name)] == ["r2", "r1"]
    folder = store.runs.write_files(name, "r2")
    assert folder.resolve().parent.parent == store.folder / "reports"
    assert (folder / "trial-1/snapshot").read_bytes() == b"x"
    with pytest.raises(MachineError, match="cannot name a file"):
        store.runs.write_files(name, "r2", {"../out": b""})


def test_a_long_failure_keeps_the_last_good_run_and_the_proposal(store, monkeypatch):
    monkeypatch.setattr(runs, "KEPT_RUNS", 12)
    store.runs.save("shop", "good", {}, verified=True, files={"s": b"good"})
    store.plans.propose("shop", plan(".b"), run_id="bad0", teaching="t", profiles=[])
    for number in range(30):
        store.runs.save("shop", f"bad{number}", {}, verified=False, files={"report.html": b"x"})
        reports = store.runs.write_files("shop", f"bad{number}").parent
    assert store.runs.last_good_files("shop") == {"s": b"good"}
    assert {path.name for path in reports.iterdir()} == {"bad0", *(f"bad{number}" for number in range(20, 30))}
    assert len(store.runs.history("shop")) == 14


@sqlite_only
def test_the_state_is_bounded_over_a_thousand_healthy_runs(store, state):
    store.runs.save("shop", "bad", {}, verified=False, files={"report.html": b"x"})
    sizes = []
    for batch in range(10):
        with store.transaction():
            for number in range(100):
                store.runs.save(
                    "shop", f"{batch}-{number}", {"a": "x" * 300}, verified=True, files={"s": bytes(50_000)}
                )
        sizes.append((state / "state.db").stat().st_size)
    assert sizes[-1] < sizes[5] * 1.1 < 1_000_000
    assert store.runs.files("bad") == {"report.html": b"x"}


def test_a_defaulted_name_belongs_to_one_file(store, tmp_path):
    first, second = target_file(tmp_path / "a/shop.yaml"), target_file(tmp_path / "b/shop.yaml")
    assert state_for(first) == tmp_path / "a/.scrape"
    store.claim(first)
    store.claim(first)
    with pytest.raises(InvalidTarget, match=r"a/shop\.yaml.*Add a `name:`"):
        store.claim(second)
    store.claim(target_file(tmp_path / "c/copy.yaml", "name: shop"))
    first.path.unlink()
    store.claim(second)
    assert store.targets() == {"shop": second.path}
    store.claim(target_file(second.path, "name: renamed"))
    store.claim(target_file(first.path))
    assert store.targets() == {"renamed": second.path, "shop": first.path}


def test_a_live_run_holds_its_target_and_a_killed_one_does_not(store, state):
    with child("with Store(sys.argv[1]).lock('shop'): print(flush=True); input()", state) as holder:
        holder.stdout.readline()
        with store.lock("other"), pytest.raises(Busy), store.lock("shop"):
            pass
        holder.kill()

    def is_free():  # a server takes a moment to notice
        with suppress(Busy), store.lock("shop"):
            return True

    until(is_free)
    with store.lock("shop"), pytest.raises(Busy), store.lock("shop"):
        pass


def test_first_opens_at_once(state):
    code = "import alembic.command; print(flush=True); input(); Store(sys.argv[1]).runs.save('t', sys.argv[2], {}, "
    children = [child(code + "verified=True)", state, number) for number in range(3)]
    for process in children:
        process.stdout.readline()
    with ThreadPoolExecutor(6) as pool:
        finished = [pool.submit(process.communicate, "\n") for process in children]
        for opened in pool.map(Store, [state] * 3):
            opened.close()
    assert [done.result()[0] for done in finished] == [""] * 3
    with Store(state) as store:
        assert len(store.runs.history()) == 3


@pytest.mark.parametrize("kills", [3, pytest.param(200, marks=pytest.mark.full)])
def test_a_killed_writer_leaves_whole_runs(state, kills):
    code = (
        "import os, alembic.command; print(flush=True); store = Store(sys.argv[1])\n"
        "while True: store.runs.save('t', os.urandom(8).hex(), {}, verified=True, files={'s': bytes(3_000_000)})"
    )
    moments = random.Random(1)
    for _ in range(kills):
        with child(code, state) as writer:
            writer.stdout.readline()
            time.sleep(moments.uniform(0, 0.3))
            assert writer.poll() is None
            writer.kill()
        with Store(state, read_only=True) as store:
            last = store.runs.last_verified("t")
            assert last is None or store.runs.files(last.run_id) == {"s": bytes(3_000_000)}


def test_read_only_creates_and_changes_nothing(state, tmp_path):
    target = target_file(tmp_path / "shop.yaml")

    def dry_run():
        before = contents(tmp_path)
        with Store(state, read_only=True) as store, store.lock("shop"):
            store.claim(target)
            version = save(store, ".new").version
            store.runs.save("shop", "r", {}, verified=True, files={"s": b""})
            assert store.runs.history() == []
        assert contents(tmp_path) == before
        return version

    assert dry_run() == 1
    with Store(state) as store:
        save(store, ".a")
    assert dry_run() == 2


@pytest.mark.parametrize(
    ("damage", "expected"),
    [
        (lambda data: b"not a database, but long enough to tell", "damaged"),
        (lambda data: b"x", "damaged"),
        (lambda data: data[: len(data) // 2], "damaged"),
        ("UPDATE scrape_revision SET version_num = '9999'", "newer scraper-agent"),
        ("DROP TABLE scrape_revision", "damaged"),
        ("DROP TABLE scrape_plans", "damaged"),
        ("UPDATE scrape_plans SET plan = '{'", "damaged"),
        ("UPDATE scrape_plans SET plan = '{\"format_version\": 2}'", "newer scraper-agent"),
    ],
)
@sqlite_only
def test_a_damaged_or_newer_state_is_named_and_left_alone(store, state, damage, expected):
    save(store, ".a")
    file = state / "state.db"
    if callable(damage):
        file.write_bytes(damage(file.read_bytes()))
    else:
        with closing(sqlite3.connect(file, isolation_level=None)) as connection:
            connection.execute(damage)
    before = file.read_bytes()
    with pytest.raises(MachineError, match=expected) as caught, Store(state) as again:
        save(again, ".b")
    assert str(file) in str(caught.value)
    assert file.read_bytes() == before


def test_locations(tmp_path):
    with Store(f"sqlite:///{tmp_path}/own.db") as store:
        assert store.label == str(tmp_path / "own.db")
    with pytest.raises(MachineError, match="Cannot use the state"):
        Store(tmp_path / "own.db" / "inside")
    with pytest.raises(InvalidTarget, match="must be a folder"):
        Store("mysql://db/state")
    location = Location.of("postgres://me:hunter2@db/state?password=hunter2")
    assert location.url.drivername == "postgresql+psycopg"
    assert "hunter2" not in location.label + os.fspath(location.folder)
