"""The command as a process: signals, pipes and terminals."""

import json
import os
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest

from fixtures_sites import Fault, Reply, Site, Version, serve

pty = pytest.importorskip("pty")

NOISY = """<!doctype html><meta charset="utf-8"><title>Notes</title><h1>Notes</h1><ul></ul><script>
for (const name of ["Caf\\u00e9 \\u001b]0;title\\u0007", "Two \\u009b2J", "Three [bold]\\u202e"])
  document.querySelector("ul").appendChild(document.createElement("li")).appendChild(document.createElement("b")).append(name)
</script>"""
NOTES = Site(
    "notes",
    "/notes",
    "url: http://127.0.0.1:8000/notes\nselectors: {record: li, fields: {name: b}}\n",
    {"original": Version(Reply(NOISY), [], ("ok",))},
)


def on_terminal(words):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "120", "PYTHONUTF8": "1"}
    with subprocess.Popen(words, stdout=theirs, stderr=theirs, env=environment) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert process.returncode == 0, shown
    return shown.decode()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_run_with_a_summary_and_no_output(command, tmp_path, stop):
    with serve("pricing") as site:
        site.inject(Fault(stall=60))
        words = [*command, "--target", site.write_target(tmp_path), "--summary", "s.json", "--output", "out.csv"]
        # A test run in the background inherits an ignored SIGINT.
        heed = {"start_new_session": True, "preexec_fn": lambda: signal.signal(stop, signal.SIG_DFL)}
        with subprocess.Popen(words, cwd=tmp_path, stderr=subprocess.PIPE, text=True, **heed) as process:
            while process.poll() is None and not any(request.path == "/pricing" for request in site.requests):
                time.sleep(0.05)
            os.killpg(process.pid, stop)  # to the driver too, as a terminal or systemd sends it
            _, log = process.communicate(timeout=50)
    assert process.returncode == 128 + stop
    assert "stopped by" in log and "Traceback" not in log
    assert json.loads((tmp_path / "s.json").read_text())["status"] == "error"
    assert not (tmp_path / "out.csv").exists()


def test_a_closed_pipe_gives_one_message(command, tmp_path):
    with serve("pricing") as site:
        words = [*command, "--target", site.write_target(tmp_path), "--quiet"]
        with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
            process.stdout.close()
            (line,) = process.stderr.read().splitlines()
    assert process.returncode == 1 and "closed the pipe" in line


def test_a_terminal_gets_progress_and_no_control_characters_while_a_pipe_gets_the_data(command, scrape, tmp_path):
    with serve(NOTES) as site:
        target = site.write_target(tmp_path)
        run = on_terminal([*command, "--target", target])
        piped = scrape("--target", target, "--dry-run", "--quiet", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    explained = on_terminal([*command, "explain", target])
    assert "Starting" in run
    for shown in (run, explained):
        assert "Café \\u001b]0;title\\u0007" in shown and "Two \\u009b2J" in shown and "[bold]" in shown
        assert not {"\x07", "\x9b", "\u202e"} & set(shown)
    assert piped.stderr == ""
    assert [json.loads(line)["name"] for line in piped.stdout.splitlines()][:2] == [
        "Café \x1b]0;title\x07",
        "Two \x9b2J",
    ]


def test_the_demo_tells_its_story_and_leaves_its_report(command, ask, tmp_path):
    demo = [command[0], "-m", "fixtures_sites.demo"]
    where = {"cwd": Path(__file__).parents[2], "env": os.environ | {"TMPDIR": str(tmp_path)}}
    ended = subprocess.run(demo, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False, **where)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    assert "Reflection 1" in ended.stdout
    report = Path(ended.stdout.splitlines()[-1])
    assert "no repair could be verified" in report.read_text(encoding="utf-8")
    assert ask("reproduce", report).returncode == 0

    where["env"] |= {"SCRAPER_BROWSER": "no-such-browser"}
    broken = subprocess.run(demo, capture_output=True, text=True, check=False, **where)
    assert broken.returncode == 1 and "should be learned" in broken.stderr
