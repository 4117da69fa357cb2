"""How time and memory grow with the length of one page and with the number of pages, and the state with the runs.

python -m benchmarks.growth [--rows 20000] [--pages 10000] [--runs 1000]
"""

from __future__ import annotations

import argparse
import json
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import urlopen

import psutil

import scraper_agent
from benchmarks.product_pages import product
from benchmarks.scale import in_new_process
from benchmarks.speed import SCRAPE, write_target
from benchmarks.warehouse import PRODUCTS, SCHEMA, records, warehouse

MOST_GROWTH = 1.15


def long_page(rows: int) -> None:
    truth = records(0, rows)
    with tempfile.TemporaryDirectory() as name, warehouse() as origin:
        target = write_target(Path(name), [f"{origin}/static/0?rows={rows}"], truth[:2])
        keys = json.loads(target.read_text())
        stages = [
            ("learn", "auto", "learned"),
            ("replay by HTTP", "auto", "ok"),
            ("replay in the browser", "browser", "ok"),
        ]
        for stage, fetch, wanted in [*stages, ("repair", "auto", "healed")]:
            target.write_text(json.dumps(keys | {"fetch": fetch}))
            if stage == "repair":
                urlopen(f"{origin}/redesign").close()
            status, seconds, peak = in_new_process(target)
            if status != wanted or list(map(json.loads, Path(name, "records.jsonl").read_text().splitlines())) != truth:
                sys.exit(f"To {stage} {rows} rows ended with {status!r}, or gave wrong records")
            print(f"| {rows:,} | {stage} | {seconds:.1f} | {peak:.0f} |", flush=True)


def many_pages(pages: int) -> None:
    """Learns on a few heavy pages. The memory is that of the run's Python processes, without the browser."""
    truth = [product(number % PRODUCTS) for number in range(pages)]
    with tempfile.TemporaryDirectory() as name, warehouse() as origin:
        urls, peaks = [f"{origin}/product/{number}" for number in range(pages)], []
        scraper_agent.run(write_target(Path(name), urls[:20], truth[:1], SCHEMA["items"]))
        target, started = write_target(Path(name), urls, truth[:1], SCHEMA["items"]), time.perf_counter()
        with psutil.Popen([SCRAPE, "--quiet", "--target", target]) as run:
            while run.poll() is None:
                with suppress(psutil.Error):
                    helpers = [child for child in run.children() if child.name().startswith("python")]
                    peaks.append(sum(one.memory_info().rss for one in (run, *helpers)) / 2**20)
                time.sleep(0.2)
        seconds = time.perf_counter() - started
        if run.returncode or list(map(json.loads, Path(name, "records.jsonl").read_text().splitlines())) != truth:
            sys.exit(f"The run over {pages} heavy pages failed, or gave wrong records")
    fifths = [max(peaks[len(peaks) * part // 5 : len(peaks) * (part + 1) // 5]) for part in range(5)]
    print(f"| {pages:,} | {seconds:.0f} | {', '.join(f'{peak:.0f}' for peak in fifths)} |", flush=True)
    if max(fifths) > MOST_GROWTH * fifths[0]:
        sys.exit(f"Memory grew to over {MOST_GROWTH} times that of the run's first fifth")


def many_runs(runs: int) -> None:
    with tempfile.TemporaryDirectory() as name, warehouse() as origin:
        target = write_target(Path(name), [f"{origin}/static/0"], records(0)[:2])
        for run in range(1, runs + 1):
            if not scraper_agent.run(target).verified:
                sys.exit(f"Run {run} did not verify")
            if run in (1, runs // 10, runs // 2, runs):
                size = sum(path.stat().st_size for path in Path(name, ".scrape").rglob("*") if path.is_file())
                print(f"| {run:,} | {size / 1000:,.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--pages", type=int, default=10_000)
    options = parser.parse_args()
    print("| Rows | Run | Seconds | Peak MB |\n|---|---|---|---|")
    for rows in (options.rows // 10, options.rows):
        long_page(rows)
    print("\n| Runs | State, kB |\n|---|---|")
    many_runs(options.runs)
    print("\n| Heavy pages | Seconds | Peak MB in each fifth of the run |\n|---|---|---|")
    many_pages(options.pages)


if __name__ == "__main__":
    main()
