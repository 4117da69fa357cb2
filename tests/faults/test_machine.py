"""Runs on a machine that lets them down."""

import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

full = pytest.mark.full
KINDS = [pytest.param("learning", marks=full), "healthy", pytest.param("healing", marks=full)]


@pytest.fixture(scope="session")
def unprivileged(tmp_path_factory):
    """The words that make a command obey file modes, even as root."""
    words = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    folder = tmp_path_factory.mktemp("closed")
    folder.chmod(0o555)
    tried = [*words, "sh", "-c", "! touch file"]
    if not shutil.which(tried[0]) or subprocess.run(tried, cwd=folder, capture_output=True, check=False).returncode:
        pytest.skip("root cannot be made to obey file modes here")
    return words


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("room", "named"), [pytest.param(100, "plans.jsonl", marks=full), (2_000, "state.db")])
def test_a_disk_that_fills_is_named_and_changes_no_output(job, kind, room, named):
    filling = job(kind, scripted=kind == "healing")  # a browser that started later would inherit the limit
    old = filling.outputs()
    ended = filling.run(
        "--summary", os.devnull, midway=lambda process: process.rlimit(psutil.RLIMIT_FSIZE, (room, room))
    )
    assert ("state.db" if kind == "healing" else named) in ended.complaint(1)  # a repair first stores its lesson
    assert filling.outputs() == old
    assert not list(filling.folder.rglob("*.part"))
    assert filling.assert_recovers()["status"] == {"learning": "learned", "healthy": "ok", "healing": "healed"}[kind]


@full
def test_a_disk_that_is_full_from_the_start_names_the_state_rather_than_the_summary(job):
    filled = job("healthy")
    filled.assert_recovers()  # so that the next run's first write is the mark that it has begun
    ended = filled.run(wrapper=["prlimit", "--fsize=0"])
    assert "state.db" in ended.complaint(1)
    filled.assert_recovers()


@full
def test_standard_output_on_a_full_disk_stores_no_plan(job):
    printing = job("learning")
    printing.target.write_text(printing.target.read_text().partition("output:")[0])
    with Path("/dev/full").open("w") as device:
        assert "No space left" in printing.run(stdout=device).complaint(1)
    assert printing.run().summary["status"] == "learned"


@full
@pytest.mark.parametrize("device", ["pipe", "/dev/full"])
def test_a_log_that_cannot_be_written_costs_no_records(job, device):
    unheard = job("healing")
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe, Path("/dev/full").open("w") as disk:
        ended = unheard.run("--verbose", stderr=pipe if device == "pipe" else disk)
    assert (ended.code, ended.summary["status"], unheard.outputs()) == (0, "healed", unheard.wanted())


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("part", ["out", pytest.param(".scrape", marks=full)])
def test_a_read_only_folder_is_named_and_changes_no_output(job, unprivileged, kind, part):
    barred = job(kind)
    old, folder = barred.outputs(), barred.folder / part
    folder.mkdir(exist_ok=True)
    folder.chmod(0o555)
    complaint = barred.run(wrapper=unprivileged).complaint(1)
    assert str(folder) in complaint and "writable" in complaint
    assert barred.outputs() == old
    folder.chmod(0o755)
    barred.assert_recovers()


def part_of(process, part):
    """The driver, or the processes of the browser that draw pages, or all of the browser's."""
    (driver,) = process.children()
    browser = driver.children(recursive=True)
    drawing = [one for one in browser if "--type=renderer" in " ".join(one.cmdline())]
    return {"driver": [driver], "browser": browser, "renderer": drawing}[part]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("part", [pytest.param("renderer", marks=full), "browser", pytest.param("driver", marks=full)])
def test_a_crashed_browser_is_replaced_within_the_run(job, kind, part):
    crashing, killed = job(kind, scripted=True), []

    def crash(process):
        for victim in part_of(process, part):
            with suppress(psutil.NoSuchProcess):
                victim.kill()
                killed.append(victim)

    ended = crashing.run(midway=crash)
    assert killed and ended.code == 0, ended.log
    assert (ended.summary["trials"], crashing.outputs()) == (int(kind == "healing"), crashing.wanted())
    crashing.assert_no_process_is_left()


@pytest.mark.parametrize("kind", KINDS)
def test_a_second_run_is_busy_and_does_not_disturb_the_first(job, kind):
    shared, rivals = job(kind), []
    ended = shared.run(midway=lambda _: rivals.append(shared.finish(shared.start())))
    assert "in progress" in rivals[0].complaint(5) and rivals[0].summary["status"] == "busy"
    assert (ended.code, shared.outputs()) == (0, shared.wanted())


@full
def test_runs_that_start_together_on_no_state_learn_one_plan(job):
    shared = job("learning")
    endings = [shared.finish(process) for process in [shared.start() for _ in range(4)]]
    assert {ended.code for ended in endings} in ({0}, {0, 5}), [ended.log for ended in endings]
    assert shared.assert_recovers()["plan_version"] == 1
