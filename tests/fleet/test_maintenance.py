from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.shops import until
from scraper_agent.fleet.control import Fleet
from scraper_agent.fleet.engine import Engine
from scraper_agent.fleet.maintenance import ABANDONED, Maintenance
from scraper_agent.fleet.timetable import next_run
from scraper_agent.store import Store
from scraper_agent.store.roster import ServedFile
from scraper_agent.target.timing import Schedule


def test_a_run_that_the_engine_dropped_is_recorded_and_its_workflow_pruned(shops, tmp_path):
    with ThreadPoolExecutor(1) as thread:  # DBOS refuses the main one, where pytest-playwright leaves a loop running
        thread.submit(drop_a_run, shops, tmp_path).result()
    assert [alert["title"] for alert in shops.alerts] == ["shop error"]


def drop_a_run(shops, tmp_path):
    shops.write_target(tmp_path, "shop")
    performed = []
    with Store(tmp_path / "my state?#%é") as store:
        engine = Engine(store.location, "worker", 1, lambda *run: performed.append(run))
        chores = Maintenance(store, engine, Fleet(store, tmp_path), "worker", 1000, timedelta(days=1))
        store.roster.add_file(ServedFile("shop", "shop.yaml"), None)
        run_id = chores.fleet.run_now("shop")
        chores.beat()
        engine.start()
        try:
            chores.tick()
            until(lambda: performed and not engine.holders())
            post = store.roster.get("shop")
            assert engine.enqueue(post) and not engine.holders()
            chores.reconcile()
            chores.resend()
            engine.prune(datetime.now(UTC) + timedelta(minutes=1))
            engine.enqueue(post)  # only a pruned workflow's id can be used again
            until(lambda: len(performed) == 2)
        finally:
            engine.stop(0)
        assert performed[0] == ("shop", run_id, 0) and store.roster.get("shop").phase == "idle"
        assert store.runs.get(run_id).summary["failure"]["message"] == ABANDONED
        assert (store.folder / "queue.db").exists()


@pytest.mark.parametrize(
    ("schedule", "step_back", "moves"),
    [("every 5m", 1, True), ("*/5 * * * *", 1, True), ("0 {hour} * * *", 2, False), ("0 {hour} * * *", 72, True)],
)
def test_a_clock_that_goes_back_stalls_no_schedule(tmp_path, schedule, step_back, moves):
    now = datetime.now(UTC)
    before = now + timedelta(hours=step_back)
    schedule = Schedule.model_validate(schedule.format(hour=before.hour)).model_dump()
    with Store(tmp_path / "state") as store:
        store.roster.add_file(ServedFile("shop", "shop.yaml", None, schedule), planned := next_run(schedule, before))
        store.roster.request("shop", "run")
        store.roster.hand_back(store.roster.get("shop"), before)
        Maintenance(store, None, Fleet(store), "worker", 20, timedelta(days=1)).follow_clock()
        entry = store.roster.get("shop")
        assert abs(entry.next_run - (next_run(schedule, now) if moves else planned)) < timedelta(minutes=6)
        assert store.roster.due(store.roster.now(), 1) == [entry]
