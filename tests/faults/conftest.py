"""Whole runs of the command, each in a folder of its own by which its processes and its litter are known."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import psutil
import pytest

from fixtures_sites import serve
from tests.faults.shop import CARD, SHOP, TIER, edition

collect_ignore_glob = [] if sys.platform == "linux" else ["test_*.py"]


@dataclass
class Ended:
    code: int
    log: str
    summary: dict | None

    def complaint(self, code):
        """The one line of a run that failed with this exit code."""
        assert self.code == code, self.log
        (line,) = self.log.splitlines()
        assert "unexpectedly" not in line
        return line


class Job:
    def __init__(self, site, folder, scratch):
        self.site, self.folder, self.scratch = site, folder, scratch
        self.target, self.state, self.out = site.write_target(folder), folder / ".scrape", folder / "out"
        self.started = []

    def start(self, *arguments, wrapper=(), env=None, **streams):
        (self.folder / "summary.json").unlink(missing_ok=True)
        words = [*wrapper, sys.executable, "-m", "scraper_agent", "--target", self.target, "--quiet"]
        process = psutil.Popen(
            [*words, "--summary", "summary.json", *arguments],
            cwd=self.folder,
            env=os.environ | {"TMPDIR": str(self.scratch)} | (env or {}),
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
            **{"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE} | streams,
        )
        self.started.append(process)
        return process

    def finish(self, process, timeout=120):
        _, log = process.communicate(timeout=timeout)
        assert "Traceback" not in (log or ""), log
        summary = self.folder / "summary.json"
        return Ended(process.returncode, log, json.loads(summary.read_text()) if summary.exists() else None)

    def run(self, *arguments, midway=None, **options):
        """`midway` is given the process when it first asks for the page, and the answer waits until it returns."""
        version, waiting = self.site.version, [midway] if midway else []

        def answer(path, headers):
            if path == SHOP.path and waiting:
                waiting.pop()(process)
            return version.answer(path, headers) if version.answer else None

        self.site.version = replace(version, answer=answer)
        process = self.start(*arguments, **options)
        ended = self.finish(process)
        self.site.version = version
        assert not waiting, ended.log
        return ended

    def outputs(self):
        return {path.name: path.read_bytes() for path in self.out.glob("plans.*")}

    def wanted(self):
        """The outputs of a verified run of the site as it is now."""
        records = self.site.records
        rows = ["plan,price", *(f"{record['plan']},{record['price']}" for record in records)]
        return {
            "plans.jsonl": "".join(f"{json.dumps(record)}\n" for record in records).encode(),
            "plans.csv": "".join(f"{row}\r\n" for row in rows).encode(),
        }

    def processes(self):
        """The live ones that our runs started, even after their parents have died."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                ours = Path(process.cwd()) == self.folder or str(self.scratch) in " ".join(process.cmdline())
                if ours and process.status() != psutil.STATUS_ZOMBIE:
                    found.append(process)
        return found

    def assert_no_process_is_left(self):
        deadline = time.monotonic() + 40
        while (left := self.processes()) and time.monotonic() < deadline:
            time.sleep(0.05)
        assert not left

    def assert_recovers(self):
        """Nothing is running, and the next run publishes the truth and leaves no draft behind."""
        self.assert_no_process_is_left()
        ended = self.run()
        assert ended.code == 0, ended.log
        assert self.outputs() == self.wanted()
        assert not list(self.folder.rglob("*.part"))
        return ended.summary


@pytest.fixture(scope="session")
def new_job(tmp_path_factory):
    """Gives a job whose next run is a `learning`, `healthy` or `healing` one. Only a learning one has no output yet."""
    learned = {}

    def fresh(stack):
        # Not under pytest's folder: the path of Chromium's socket may be 108 bytes at most.
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        job = Job(site, tmp_path_factory.mktemp("job").resolve(), scratch)
        stack.callback(_end, job)
        site.recover()
        return job

    def make(stack, kind, scripted=False):
        if kind != "learning" and scripted not in learned:
            site.version, first = edition(scripted=scripted), fresh(stack)
            assert first.assert_recovers()["status"] == "learned"
            first.target.unlink()  # frees its name for the copies
            learned[scripted] = first.folder
        job = fresh(stack)
        if kind != "learning":
            shutil.copytree(learned[scripted], job.folder, dirs_exist_ok=True)
        site.version = edition(1, card=TIER if kind == "healing" else CARD, scripted=scripted)
        return job

    with serve(SHOP) as site:
        yield make


@pytest.fixture
def job(new_job):
    with ExitStack() as stack:
        yield lambda kind, scripted=False: new_job(stack, kind, scripted)


def _end(job):
    for process in job.started:
        if process.poll() is None:
            process.kill()
            process.communicate()
