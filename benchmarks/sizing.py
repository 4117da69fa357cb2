"""The processor time that a worker spends on each kind of work, for sizing a fleet.

python -m benchmarks.sizing

Runs share a running browser and an open state, as a worker's do. The times include the browser's.
"""

from __future__ import annotations

import asyncio
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from benchmarks.product_pages import product
from benchmarks.shops import Serving
from benchmarks.speed import write_target
from benchmarks.warehouse import SCHEMA, records, warehouse
from scraper_agent.fetch.chromium.browser import Browser
from scraper_agent.fleet.metrics import exposition
from scraper_agent.runner.entry import execute
from scraper_agent.runner.options import RunOptions
from scraper_agent.store import Store
from scraper_agent.store.roster import ServedFile
from scraper_agent.target.load import load_target

REPEATS = 8
TARGETS = 10_000
IDLE_SECONDS = 15


def cpu_seconds(top: psutil.Process) -> float:
    """Of a process and its descendants, dead or alive, without the site's server."""
    total = sum(top.cpu_times()[:4])
    for child in top.children(recursive=True):
        with suppress(psutil.Error):
            total += 0 if "multiprocessing" in " ".join(child.cmdline()) else sum(child.cpu_times()[:4])
    return total


@contextmanager
def timed(work: str, times: int = REPEATS) -> Iterator[None]:
    before = cpu_seconds(psutil.Process())
    yield
    print(f"| {work} | {(cpu_seconds(psutil.Process()) - before) / times:.3f} |", flush=True)


async def time_runs(origin: str, store: Store) -> dict[str, object]:
    """Returns the summary of a run."""
    pages = {
        "six records": {"url": f"{origin}/static/0?rows=6", "schema": SCHEMA, "examples": records(0, 6)[:2]},
        "a heavy page": {"url": f"{origin}/product/0", "schema": SCHEMA["items"], "examples": [product(0)]},
    }
    stages = (("A first run", "auto", "learned"), ("By plain HTTP", "auto", "ok"), ("In the browser", "browser", "ok"))
    async with Browser() as browser:
        options = RunOptions(browser=browser, store=store)
        for kind, (page, keys) in enumerate(pages.items()):
            await execute(keys | {"name": f"warm-up-{kind}"}, options)
            for stage, fetch, status in stages:
                with timed(f"{stage}, {page}"):
                    for number in range(REPEATS):
                        summary = await execute(keys | {"name": f"shop-{kind}-{number}", "fetch": fetch}, options)
                        assert summary.status == status, summary
    return summary.model_dump(mode="json")


def main() -> None:
    print("| Work | CPU seconds |\n|---|---|")
    with tempfile.TemporaryDirectory() as name, warehouse() as origin, Store(Path(name, "state")) as store:
        summary = asyncio.run(time_runs(origin, store))
        file = write_target(Path(name), [f"{origin}/static/0"], records(0)[:2])
        with timed("Reading a target file", 200):
            for _ in range(200):
                load_target(file)
        with store.transaction():
            for target in map(str, range(TARGETS)):
                store.roster.add_file(ServedFile(target, f"{target}.yaml"), None)
                store.runs.save(target, f"run-{target}", summary, verified=True)
        with timed(f"/metrics for {TARGETS:,} targets", 1):
            exposition(store)
        with Serving(Path(name), Path(name, "idle")) as worker:
            worker.ready()
            time.sleep(2)
            before = cpu_seconds(worker.process)
            time.sleep(IDLE_SECONDS)
            print(f"| An idle worker, each second | {(cpu_seconds(worker.process) - before) / IDLE_SECONDS:.3f} |")


if __name__ == "__main__":
    main()
