"""What a run promises with no engine: alerts, a true history, and one publication however often it is done."""

import asyncio
import json
import os
import signal
import subprocess
import sys

import pytest

from benchmarks.shops import until
from scraper_agent.fleet.browsers import SharedBrowser
from scraper_agent.runner.entry import execute
from scraper_agent.runner.options import RunOptions
from scraper_agent.store import Store

SELECTORS = {"record": ".card", "fields": {"name": "h3", "price": ".price"}}


def failures(store):
    return [(run.summary["failure"] or {}).get("message") for run in reversed(store.runs.history())]


def test_single_runs_alert_and_can_be_forgotten(shops, tmp_path, run_async, scrape):
    target, browsers, lent = (
        shops.write_target(tmp_path, "shop", selectors=SELECTORS),
        SharedBrowser(most_runs=3),
        set(),
    )

    async def story():
        for layout in ("first", "second", "priceless", "second"):
            shops.layouts["shop"] = layout
            async with browsers.lend() as browser:
                lent.add(browser)
                yield (await execute(target, RunOptions(browser=browser))).status
        await browsers.close()

    async def statuses():
        return [status async for status in story()]

    assert run_async(statuses()) == ["learned", "healed", "escalated", "ok"] and len(lent) == 2
    healed, escalated, recovered = (alert["message"] for alert in shops.alerts)
    assert "shop healed" in healed and "- field price" in healed and "+ field price" in healed
    assert "shop escalated" in escalated and "report.html" in escalated and "shop recovered" in recovered
    with Store(tmp_path / ".scrape") as store:
        assert scrape("forget", target).returncode == 2 and len(store.runs.history()) == 4
        assert scrape("forget", target, "--yes").returncode == 0 and store.runs.history() == []
    assert b"shop" not in (tmp_path / ".scrape/state.db").read_bytes().replace(bytes(tmp_path), b"")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_the_history_tells_of_killed_interrupted_and_unread_runs(shops, tmp_path):
    target, gate = shops.write_target(tmp_path, "shop", selectors=SELECTORS, output=[]), shops.hold("shop")
    command = [sys.executable, "-m", "scraper_agent", "--target", target]
    for visits, stop in enumerate((signal.SIGKILL, signal.SIGTERM), 1):
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            until(lambda wanted=visits: shops.visits["shop"] >= wanted)
            process.send_signal(stop)
    gate.set()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}, **pipes) as process:
        process.stdout.close()
        imports = process.stderr.read()
    assert process.returncode == 1 and " sqlalchemy" in imports and " dbos" not in imports
    with Store(tmp_path / ".scrape") as store:
        killed, interrupted, unread = failures(store)
        assert "killed" in killed and "interrupted" in interrupted and "closed the pipe" in unread
        assert store.plans.current("shop") is None


def test_a_run_that_lost_its_lock_yields_to_the_one_that_took_it(shops, tmp_path, postgres_url, run_async):
    target, gate = shops.write_target(tmp_path, "shop", selectors=SELECTORS), shops.hold("shop")
    output = tmp_path / "out.jsonl"

    async def race(store, peer):
        slow = asyncio.create_task(execute(target, RunOptions(store=store, run_id="r", output=tmp_path / "late.jsonl")))
        await asyncio.to_thread(until, lambda: shops.open)
        del shops.held["shop"]
        peer.workers.disconnect("slow")
        taken = await execute(target, RunOptions(store=peer, run_id="r", output=output))
        assert len([json.loads(line) for line in output.read_text().splitlines()]) == 6
        output.unlink()
        gate.set()
        return (await slow).status, taken, await execute(target, RunOptions(store=store, run_id="r", output=output))

    with Store(postgres_url, client="slow") as store, Store(postgres_url) as peer:
        lost, taken, again = run_async(race(store, peer))
        assert (lost, taken.status, again, failures(peer)) == ("busy", "learned", taken, [None])
    assert list(tmp_path.glob("*.jsonl")) == []
