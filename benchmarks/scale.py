"""Time and memory of a healthy run through a long paged list, and through one a tenth as long.

python -m benchmarks.scale [--pages 2000]
"""

from __future__ import annotations

import argparse
import asyncio
import json
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from fixtures_sites import serve
from fixtures_sites.catalogue import Catalogue
from scraper_agent.runner.entry import execute
from scraper_agent.runner.options import RunOptions

PAGE_SIZE = 50
MOST_MEGABYTES = 300
MOST_SLOWDOWN = 1.25
"""Of the time for each page, from the short list to the long one."""


def timed_run(target: Path) -> tuple[str, float, float]:
    """Status, seconds and peak megabytes of this process, which holds neither the site nor the browser."""
    started = time.perf_counter()
    summary = asyncio.run(execute(target, RunOptions()))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return summary.failure.message if summary.failure else summary.status, time.perf_counter() - started, peak


def in_new_process(target: Path) -> tuple[str, float, float]:
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(timed_run, target).result()


def measure(pages: int) -> tuple[float, float]:
    """Learns on two pages, then reads them all. Every record is compared with the site's."""
    shop = Catalogue(numbers=list(range(1, 2 * PAGE_SIZE + 1)), size=PAGE_SIZE, states_total=True)
    with tempfile.TemporaryDirectory() as folder, serve(shop.site()) as server:
        target = server.write_target(Path(folder), "pages: all\nkey: link\noutput: records.jsonl\n")
        in_new_process(target)
        shop.numbers = list(range(1, pages * PAGE_SIZE + 1))
        status, seconds, peak = in_new_process(target)
        if status != "ok":
            sys.exit(f"The run through {pages} pages ended with: {status}")
        with (Path(folder) / "records.jsonl").open() as lines:
            if list(map(json.loads, lines)) != shop.records(server.origin):
                sys.exit(f"The run through {pages} pages published wrong records")
    print(
        f"| {pages:,} | {pages * PAGE_SIZE:,} | {seconds:.1f} | {1000 * seconds / pages:.0f} | {peak:.0f} |", flush=True
    )
    return seconds / pages, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=2000)
    pages = parser.parse_args().pages
    print("| Pages | Records | Seconds | ms a page | Peak MB |\n|---|---|---|---|---|")
    (short, _), (long, peak) = measure(max(2, pages // 10)), measure(pages)
    if peak > MOST_MEGABYTES or long > MOST_SLOWDOWN * short:
        sys.exit(f"Over the limit: {MOST_MEGABYTES} MB, and {MOST_SLOWDOWN} times the short list's time for each page")


if __name__ == "__main__":
    main()
