import asyncio
import time

from scraper_agent.fleet import pace
from scraper_agent.fleet.pace import HostSlots
from scraper_agent.store import Store


def test_runs_of_two_workers_share_a_hosts_limits(tmp_path, run_async):
    open_now, counts, starts = set(), [], []

    async def visit(turn):
        async with turn("a.test", 0.1, 2):
            starts.append(time.monotonic())
            open_now.add(turn)
            counts.append(len(open_now))
            await asyncio.sleep(0.5)
            open_now.remove(turn)

    async def crowd(store):
        began = time.monotonic()
        await asyncio.gather(*(visit(HostSlots(store, f"worker{n % 2}").for_run()) for n in range(5)))
        return began

    with Store(tmp_path) as store:
        began = run_async(crowd(store))
    assert len(counts) == 5 and max(counts) <= 2
    assert all(start - began >= 0.1 * number for number, start in enumerate(starts))


def test_runs_that_each_keep_a_list_open_do_not_wait_for_each_other_for_ever(tmp_path, run_async, monkeypatch):
    monkeypatch.setattr(pace, "PARKED_SECONDS", 0.1)

    async def list_and_detail(turn, both_open):
        async with turn("a.test", 0, 2):
            await both_open.wait()
            async with turn("a.test", 0, 2):
                return "read"

    async def two(turns):
        both_open = asyncio.Barrier(2)
        async with asyncio.timeout(60):
            return await asyncio.gather(*(list_and_detail(turns.for_run(), both_open) for _ in range(2)))

    with Store(tmp_path) as store:
        assert run_async(two(HostSlots(store, "worker"))) == ["read", "read"]
        assert store.workers.acquire_slot("next", "worker", "a.test", 0, 1) == 0
