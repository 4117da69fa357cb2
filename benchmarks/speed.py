"""Whole commands timed side by side: a healthy run of ours, and the scrapers that one would write by hand.

python -m benchmarks.speed PEERS_PYTHON [--runs 5] [--only WORD] [--plot FILE]

PEERS_PYTHON has benchmarks/peers/requirements.txt installed. Every run's output is compared with the site's records.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.product_pages import product
from benchmarks.warehouse import SCHEMA, records, warehouse
from scraper_agent.fetch.chromium.executable import find_browser

OURS = "scraper-agent"
PEERS = Path(__file__).parent / "peers"
SCRAPE = Path(sys.executable).with_name("scrape")


@dataclass(frozen=True)
class Work:
    name: str
    kind: str
    pages: int
    peers: tuple[str, ...]
    limit: float
    limited_by: tuple[str, ...]
    """Our time may be at most `limit` times that of the fastest of these."""


CRAWLERS = ("Scrapy", "Crawlee")
WORKS = (
    Work("1 static page", "static", 1, ("Playwright", *CRAWLERS, "floor"), 0.75, ("Playwright",)),
    Work("300 small static pages", "static", 300, (*CRAWLERS, "floor"), 1.0, CRAWLERS),
    Work("200 heavy product pages", "product", 200, (*CRAWLERS, "floor"), 1.25, CRAWLERS),
    Work("100 pages drawn from JSON", "drawn", 100, ("Playwright",), 0.5, ("Playwright",)),
)
LIST_SELECTORS = {"record": ".item", "fields": ["h3", ".price", ".sku"]}
PRODUCT_SELECTORS = {"record": ".summary", "fields": ["h1", ".price", ".sku"]}


def write_target(folder: Path, urls: list[str], examples: list[dict[str, object]], schema: object = SCHEMA) -> Path:
    keys = {"urls": urls, "schema": schema, "examples": examples, "output": "records.jsonl"}
    (target := folder / "warehouse.yaml").write_text(json.dumps(keys))
    return target


def timed(command: list[str | Path], output: Path, expected: list[dict[str, object]]) -> float:
    output.unlink(missing_ok=True)
    started = time.perf_counter()
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - started
    if ended.returncode or list(map(json.loads, output.read_text().splitlines())) != expected:
        sys.exit(f"{' '.join(map(str, command))} did not give the site's records:\n{ended.stderr}")
    return seconds


def measure(work: Work, origin: str, python: str, runs: int) -> dict[str, list[float]]:
    """The sides take turns, so that a busy moment falls on all alike. The first round is our learning."""
    urls = [f"{origin}/{work.kind}/{page}" for page in range(work.pages)]
    if work.kind == "product":
        expected, selectors = list(map(product, range(work.pages))), PRODUCT_SELECTORS
        examples, schema = expected[:1], SCHEMA["items"]
    else:
        expected, selectors = [record for page in range(work.pages) for record in records(page)], LIST_SELECTORS
        examples, schema = expected[:2], SCHEMA
    with tempfile.TemporaryDirectory() as name:
        job, output = Path(name, "job.json"), Path(name, "records.jsonl")
        job.write_text(json.dumps({"urls": urls, "schema": SCHEMA, "browser": find_browser(), **selectors}))
        target = write_target(Path(name), urls, examples, schema)
        sides: dict[str, list[str | Path]] = {OURS: [SCRAPE, "--target", target]}
        sides |= {peer: [python, PEERS / f"with_{peer.lower()}.py", job, output] for peer in work.peers}
        rounds = [{side: timed(command, output, expected) for side, command in sides.items()} for _ in range(runs + 1)]
    print(f"| {work.name} | {OURS}, learning | {rounds[0][OURS]:.2f} | | |")
    return {side: [seconds[side] for seconds in rounds[1:]] for side in sides}


def plot(results: dict[Work, dict[str, list[float]]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 6), layout="constrained")
    heights = [len(times) for times in results.values()]
    panels = figure.subplots(len(results), squeeze=False, height_ratios=heights)[:, 0]
    for axes, (work, times) in zip(panels, results.items(), strict=True):
        sides = sorted(times, key=lambda side: -median(times[side]))
        colours = ["#2563eb" if side == OURS else "#b6bcc6" for side in sides]
        axes.bar_label(
            axes.barh(sides, [median(times[side]) for side in sides], color=colours), fmt="%.2f s", padding=4
        )
        axes.set_title(work.name, loc="left", fontweight="bold", fontsize=10)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
        axes.set_xticks([])
        axes.margins(x=0.12)
    figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--only", default="", help="the works with this in their name")
    parser.add_argument("--plot", type=Path)
    options, results, missed = parser.parse_args(), {}, []
    print("| Work | Side | Median seconds | Range | Ours ÷ theirs |\n|---|---|---|---|---|")
    with warehouse() as origin:
        for work in (work for work in WORKS if options.only in work.name):
            results[work] = times = measure(work, origin, options.python, options.runs)
            for side, seconds in times.items():
                spread, ratio = f"{min(seconds):.2f}–{max(seconds):.2f}", median(times[OURS]) / median(seconds)
                print(f"| {work.name} | {side} | {median(seconds):.2f} | {spread} | {ratio:.2f} |", flush=True)
            if median(times[OURS]) > work.limit * min(median(times[side]) for side in work.limited_by):
                missed.append(f"{work.name}: over {work.limit} × {' or '.join(work.limited_by)}")
    if options.plot:
        plot(results, options.plot)
    sys.exit("\n".join(missed) or None)


if __name__ == "__main__":
    main()
