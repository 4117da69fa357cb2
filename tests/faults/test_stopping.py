"""Runs that are killed or interrupted at any moment."""

import os
import random
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.session.club import serving

full = pytest.mark.full
RUNS = [("learning", False), ("healthy", False), ("healthy", True), ("healing", False), ("healing", True)]


def handles(process, number):
    caught = Path(f"/proc/{process.pid}/status").read_text().partition("SigCgt:")[2].split()[0]
    return int(caught, 16) >> (number - 1) & 1


@pytest.fixture(scope="session")
def lengths():
    return {}


@pytest.fixture
def stopped(job, lengths):
    """Stops a run at a seeded moment: half of them anywhere in it, and half while it publishes."""

    def stop(seed, number):
        chance, run = random.Random(seed), RUNS[seed % len(RUNS)]
        anywhere = seed % 2
        if anywhere and run not in lengths:
            undisturbed, began = job(*run), time.monotonic()
            assert undisturbed.run().code == 0
            lengths[run] = time.monotonic() - began
        victim = job(*run)
        old, process = victim.outputs(), victim.start()
        while number != signal.SIGKILL and process.poll() is None and not handles(process, signal.SIGTERM):
            time.sleep(0.001)  # until then Python is starting, and what a signal does is its own affair
        if anywhere:
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=chance.uniform(0, lengths[run]))
        else:
            while process.poll() is None and not any(victim.out.glob(".*.part")):
                time.sleep(0.0005)
            time.sleep(chance.expovariate(1 / 0.02))
        if process.poll() is None:
            # The whole group, as from a terminal or a service manager, or the one process.
            chance.choice([os.killpg, os.kill])(process.pid, number)
        ended, new = victim.finish(process), victim.wanted()
        for name, content in new.items():
            assert victim.outputs().get(name) in (old.get(name), content)
        assert ended.code != 0 or victim.outputs() == new
        return victim, old, ended

    return stop


@pytest.mark.parametrize("seed", [pytest.param(seed, marks=[] if seed in (0, 6) else full) for seed in range(200)])
def test_a_killed_run_leaves_whole_outputs_and_a_state_that_works(stopped, seed):
    victim, _, ended = stopped(seed, signal.SIGKILL)
    assert ended.code in (0, -signal.SIGKILL), ended.log
    assert victim.assert_recovers()["plan_version"] == (2 if RUNS[seed % len(RUNS)][0] == "healing" else 1)


@pytest.mark.parametrize("seed", [pytest.param(seed, marks=[] if seed == 6 else full) for seed in range(40)])
def test_an_interrupted_run_says_truly_whether_it_published(stopped, seed):
    number = (signal.SIGINT, signal.SIGTERM)[seed // 2 % 2]
    victim, old, ended = stopped(seed, number)
    if ended.summary is None or ended.summary["status"] == "error":
        assert ended.code == 128 + number and "stopped by" in ended.log.splitlines()[-1], ended.log
        assert victim.outputs() == old
    else:
        assert ended.code in (0, 128 + number, -number), ended.log  # it may strike while Python exits
        assert victim.outputs() == victim.wanted()
    assert not list(victim.folder.rglob("*.part"))
    victim.assert_recovers()


@full
def test_a_signal_that_comes_after_publishing_does_not_call_the_run_failed(job):
    late = job("healing")
    with serving(lambda _: late.started[-1].terminate() or "") as hook:
        late.target.write_text(f"{late.target.read_text()}notify: json{hook.origin[4:]}/hook\n")
        ended = late.run()
    assert hook.requests and (ended.code, ended.summary["status"], late.outputs()) == (0, "healed", late.wanted())
