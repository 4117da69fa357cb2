"""Targets on two workers and PostgreSQL, through a redesign, a killed worker and a restart of the database.

    python -m benchmarks.fleet [TARGETS] [--seconds N]

It starts its own database and shops, on loopback. It exits with 1 if a promise was broken.
"""

import argparse
import json
import os
import signal
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psutil

from benchmarks.shops import Serving, Shops, records, until
from scraper_agent.fleet.control import Fleet
from scraper_agent.store import Store, Unreachable
from scraper_agent.target.load import load_target
from tests.postgres import Postgres

HOSTS = 20 if sys.platform == "linux" else 1  # elsewhere, 127.0.0.1 is the only loopback address
OUTAGE_SECONDS = 3
SELECTORS = {"record": ".card", "fields": {"name": "h3", "price": ".price"}}


class Exercise:
    def __init__(self, stack, count, seconds):
        self.stack, self.deadline = stack, time.monotonic() + seconds
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="scrape-fleet-")))
        os.environ["XDG_CACHE_HOME"] = str(self.folder / "cache")
        self.database = stack.enter_context(Postgres())
        self.state = self.database.database()
        self.store = stack.enter_context(Store(self.state))
        self.hosts = [stack.enter_context(Shops(f"127.0.0.{number + 1}")) for number in range(HOSTS)]
        self.shops = {f"shop{number:05}": self.hosts[number % HOSTS] for number in range(count)}
        self.workers, self.peaks, self._measured = [], Counter(), 0

    def start_worker(self):
        self.workers.append(self.stack.enter_context(Serving(self.folder, self.state)))

    def finished(self):
        """How many runs have ended, by the workers' logs, which can be read while the database is down."""
        if time.monotonic() - self._measured > 2:
            self._measure()
        logs = "".join(worker.log.read_text() for worker in self.workers)
        return logs.count(" records, plan ")

    def wait(self, condition):
        def seen():
            time.sleep(0.4)
            self.finished()
            with suppress(Unreachable):
                return condition()

        until(seen, self.deadline - time.monotonic(), lambda: f"{self.finished()} runs have ended.")

    def is_idle(self):
        posts = self.store.roster.all()
        return len(posts) == len(self.shops) and all(post.phase == "idle" for post in posts)

    def kill_a_busy_worker(self):
        """Returns the time, and the ids of the runs that it had."""
        victim = self.workers[0]

        def held():
            return {
                post.run_id for post in self.store.roster.under_way() if f"-{victim.process.pid}-" in str(post.worker)
            }

        self.wait(lambda: held() or self.is_idle())
        victim.signal(signal.SIGKILL)
        killed_at, orphans = time.time(), held()
        self.start_worker()
        return killed_at, orphans

    def _measure(self):
        self._measured = time.monotonic()
        for worker in self.workers:
            with suppress(psutil.Error):
                self.peaks["worker"] = max(self.peaks["worker"], _memory(worker.process))
                self.peaks["browser"] = max(self.peaks["browser"], sum(map(_memory, worker.offspring())))


def _memory(process):
    """In MB, with shared pages counted by share where the system tells."""
    with suppress(psutil.Error):
        usage = process.memory_full_info()
        return round(getattr(usage, "pss", usage.rss) / 1e6)
    return 0


def first_round(exercise, learners):
    """These are learned on their first tick. To save time, the others are handed one of their plans."""
    store = exercise.store
    for name in learners:
        exercise.shops[name].write_target(exercise.folder, name, selectors=SELECTORS, schedule="every 24h")
    exercise.wait(lambda: len(store.runs.recent(1, verified=True)) == len(learners))
    model = store.plans.current(min(learners))
    for name in exercise.shops.keys() - learners:
        file = exercise.shops[name].write_target(exercise.folder, name, selectors=SELECTORS)
        teaching = load_target(file).teaching
        # With another shop's records as its last ones, its prices would seem to have moved.
        profiles = [profile | {"records": records(name)} for profile in model.profiles]
        store.plans.save(name, model.plan, origin="learned", run_id=None, teaching=teaching, profiles=profiles)
    exercise.wait(exercise.is_idle)


def second_round(exercise, redesigned):
    """Every target runs once. A worker is killed a fifth of the way through, and the database at three fifths."""
    for name in redesigned:
        exercise.shops[name].layouts[name] = "second"
    started, before, fleet = time.monotonic(), exercise.finished(), Fleet(exercise.store)
    asked = {name: fleet.run_now(name) for name in exercise.shops}
    exercise.wait(lambda: exercise.finished() >= before + len(asked) // 5 or exercise.is_idle())
    killed_at, orphans = exercise.kill_a_busy_worker()
    exercise.wait(lambda: exercise.finished() >= before + len(asked) * 3 // 5 or exercise.is_idle())
    exercise.database.stop()
    time.sleep(OUTAGE_SECONDS)
    exercise.database.start()
    exercise.wait(exercise.is_idle)
    ends = [run.finished_at.timestamp() - killed_at for run in map(exercise.store.runs.get, orphans) if run]
    return asked, time.monotonic() - started, len(orphans), max(ends, default=0)


def audit(exercise, asked, redesigned):
    """Counts of what must not happen."""
    faults = Counter(dict.fromkeys(["runs_lost", "published_twice", "wrong_records", "wrong_status"], 0))
    for name, run_id in asked.items():
        runs = exercise.store.runs.history(name)
        files = sorted((exercise.folder / "out" / name).glob("*.jsonl"))
        stored = {run.run_id for run in runs if run.verified} & {file.stem for file in files}
        wanted = 1 + (name in redesigned)
        faults["runs_lost"] += max(wanted - len(stored), run_id not in stored)
        faults["published_twice"] += max(0, len(runs) - wanted, len(files) - wanted)
        faults["wrong_records"] += sum(_read(file) != records(name) for file in files)
        plan = exercise.store.plans.current(name)
        faults["wrong_status"] += not plan or plan.version != wanted
    alerts = Counter(alert["title"] for host in exercise.hosts for alert in host.alerts)
    expected = Counter(f"{name} healed" for name in redesigned)
    return dict(faults) | {"alerts_missing": (expected - alerts).total(), "alerts_extra": (alerts - expected).total()}


def _read(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def stop_workers(exercise):
    """How many of their processes outlive them."""
    living = [worker for worker in exercise.workers if worker.process.poll() is None]
    for worker in living:
        worker.signal(signal.SIGTERM)
    for worker in living:
        worker.process.wait(90)
    with suppress(TimeoutError):
        until(lambda: not any(worker.offspring() for worker in exercise.workers), 10)
    return sum(len(worker.offspring()) for worker in exercise.workers)


def run(count, seconds):
    with ExitStack() as stack:
        exercise = Exercise(stack, count, seconds)
        for _ in range(2):
            exercise.start_worker()
        for worker in exercise.workers:
            worker.ready()
        redesigned = {name for number, name in enumerate(exercise.shops) if number % 10 == number // 10 % 10}
        first_round(exercise, redesigned)
        print("Every target has a plan.", file=sys.stderr)
        asked, troubled, orphans, takeover = second_round(exercise, redesigned)
        started = time.monotonic()
        build_opener(ProxyHandler({})).open(f"{exercise.workers[1].url}/metrics").read()
        figures = {
            "targets": count,
            "redesigned": len(redesigned),
            "runs_a_minute": round(count * 60 / troubled),
            "runs_taken_over": orphans,
            "seconds_from_kill_to_their_end": round(takeover),
            "metrics_seconds": round(time.monotonic() - started, 2),
            "peak_worker_mb": exercise.peaks["worker"],
            "peak_browser_mb": exercise.peaks["browser"],
        }
        left = stop_workers(exercise)
        return figures, audit(exercise, asked, redesigned) | {"processes_left": left}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("targets", nargs="?", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=1200, help="give up after this long")
    given = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))  # so that the workers and the database stop too
    try:
        figures, faults = run(given.targets, given.seconds)
    except TimeoutError as error:
        sys.exit(f"Out of time. {error}")
    print(json.dumps(figures | faults, indent=2))
    sys.exit(any(faults.values()))


if __name__ == "__main__":
    main()
