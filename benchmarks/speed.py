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
    """The first is the one that sets our limit."""
    limit: float


WORKS = (
    Work("1 static page", "static", 1, ("Playwright", "Scrapy", "Crawlee", "floor"), 1.0),
    Work("300 static pages", "static", 300, ("Scrapy", "Crawlee", "Playwright", "floor"), 1.0),
    Work("100 pages drawn by script", "drawn", 100, ("Playwright",), 1.25),
)


def write_target(folder: Path, urls: list[str], examples: list[dict[str, object]]) -> Path:
    keys = {"urls": urls, "schema": SCHEMA, "examples": examples, "output": "records.jsonl"}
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
    expected = [record for page in range(work.pages) for record in records(page)]
    with tempfile.TemporaryDirectory() as name:
        job, output = Path(name, "job.json"), Path(name, "records.jsonl")
        job.write_text(json.dumps({"urls": urls, "schema": SCHEMA, "browser": find_browser()}))
        sides: dict[str, list[str | Path]] = {OURS: [SCRAPE, "--target", write_target(Path(name), urls, expected[:2])]}
        sides |= {peer: [python, PEERS / f"with_{peer.lower()}.py", job, output] for peer in work.peers}
        rounds = [{side: timed(command, output, expected) for side, command in sides.items()} for _ in range(runs + 1)]
    return {side: [seconds[side] for seconds in rounds[1:]] for side in sides}


def plot(results: dict[Work, dict[str, list[float]]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 5), layout="constrained")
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
                missed += (
                    [f"{work.name}: over {work.limit} × {side}"] if side == work.peers[0] and ratio > work.limit else []
                )
    if options.plot:
        plot(results, options.plot)
    sys.exit("\n".join(missed) or None)


if __name__ == "__main__":
    main()
