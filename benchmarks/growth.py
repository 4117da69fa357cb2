"""How time and memory grow with the length of one page, and the state with the number of healthy runs.

python -m benchmarks.growth [--rows 20000] [--runs 1000]
"""

from __future__ import annotations

import argparse
import json
import sys
import tempfile
from pathlib import Path
from urllib.request import urlopen

import scraper_agent
from benchmarks.scale import in_new_process
from benchmarks.speed import write_target
from benchmarks.warehouse import records, warehouse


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
    options = parser.parse_args()
    print("| Rows | Run | Seconds | Peak MB |\n|---|---|---|---|")
    for rows in (options.rows // 10, options.rows):
        long_page(rows)
    print("\n| Runs | State, kB |\n|---|---|")
    many_runs(options.runs)


if __name__ == "__main__":
    main()
