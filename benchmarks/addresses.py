"""Time and memory of runs over many addresses, a run that is killed halfway, and a daily run with few new pages.

python -m benchmarks.addresses [--addresses 10000]

Every run is the `scrape` command in a process of its own, and every record is compared with the site's.
"""

from __future__ import annotations

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from fixtures_sites import Reply, Server, Site, Version, serve

NEW = 20
MOST_GROWTH = 1.25
"""Of the processor time for each address, from the short list to the long one."""
MOST_KILOBYTES = 10
"""Of peak memory, for each further address."""
WOODS = ("Oak", "Ash", "Pine", "Elm", "Birch", "Teak", "Maple")
HEADER = "| Run | Addresses | Pages fetched | Seconds | CPU seconds | CPU ms a page | Peak MB |\n" + "|---" * 7 + "|"


def record(number: int) -> dict[str, object]:
    return {"name": f"{WOODS[number % len(WOODS)]} desk {number}", "price": 200 + number % 97}


def page(main: str) -> Reply:
    return Reply(f'<!doctype html><html lang="en"><title>Acme</title><main>{main}</main><footer>Acme</footer>')


@dataclass
class Shop:
    """Product pages, and a sitemap of the first `size`."""

    size: int = 0

    def answer(self, path: str, _: dict[str, str]) -> Reply | None:
        if path == "/sitemap.xml":
            entry = "<url><loc>http://127.0.0.1:8000/p/{}</loc><lastmod>2025-06-01</lastmod></url>"
            return Reply(f"<urlset>{''.join(map(entry.format, range(self.size)))}</urlset>", content_type="text/xml")
        if path.startswith("/p/"):
            shown = '<article><h1>{name}</h1><p>Price: <span class="price">${price}</span></p></article>'
            return page(shown.format(**record(int(path[3:]))))
        return None


@dataclass
class Measurement:
    """What one run took."""

    pages: int
    seconds: float
    cpu_seconds: float
    megabytes: float


@dataclass
class Job:
    """A target in a folder of its own."""

    server: Server
    shop: Shop
    folder: Path

    def write(self, **addresses: object) -> None:
        example = {"_url": f"{self.server.origin}/p/0", **record(0)}
        self.folder.mkdir()
        (self.folder / "shop.yaml").write_text(json.dumps({**addresses, "examples": [example], "output": "out.jsonl"}))

    def run(self, size: int, label: str | None = None, kill_after: int | None = None) -> Measurement:
        """Runs over `size` addresses, and prints a row if it has a label. Exits if the records are wrong."""
        self.shop.size, output, requests = size, self.folder / "out.jsonl", self.server.requests
        (self.folder / "urls.txt").write_text("".join(f"{self.server.origin}/p/{n}\n" for n in range(size)))
        output.unlink(missing_ok=True)
        requests.clear()
        started = time.perf_counter()
        command = [sys.executable, "-m", "scraper_agent", "--quiet", "--target", str(self.folder / "shop.yaml")]
        with subprocess.Popen(command) as process:
            while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
                if kill_after is not None and len(requests) >= kill_after:
                    os.kill(process.pid, signal.SIGKILL)
                time.sleep(0.02)
        usage, seconds = ended[2], time.perf_counter() - started
        published = list(map(json.loads, output.read_text().splitlines())) if output.exists() else None
        if published != (None if kill_after else list(map(record, range(size)))):
            sys.exit(f"The run over {size:,} addresses published wrong records, or none")
        pages = sum(request.path.startswith("/p/") for request in requests)
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        cpu = usage.ru_utime + usage.ru_stime
        if label:
            figures = f"{pages:,} | {seconds:.1f} | {cpu:.1f} | {1000 * cpu / pages:.1f} | {megabytes:.0f}"
            print(f"| {label} | {size:,} | {figures} |", flush=True)
        return Measurement(pages, seconds, cpu, megabytes)


def measure(server: Server, shop: Shop, folder: Path, size: int) -> list[str]:
    """Prints the table, and returns the limits that were missed."""
    listed, mapped = Job(server, shop, folder / "listed"), Job(server, shop, folder / "mapped")
    listed.write(urls="urls.txt")
    mapped.write(sitemap={"url": f"{server.origin}/sitemap.xml", "refresh": "changed"})
    listed.run(10), mapped.run(10)  # they learn, and prove plain HTTP
    print(HEADER)
    short, long = listed.run(size // 10, "From a file"), listed.run(size, "From a file")
    killed = mapped.run(size, "From a sitemap, killed halfway", kill_after=size // 2)
    resumed = mapped.run(size, "The next run")
    daily = mapped.run(size + NEW, f"The run after that, with {NEW} new pages")
    limits = {
        "linear time": long.cpu_seconds / long.pages <= MOST_GROWTH * short.cpu_seconds / short.pages,
        "linear memory": 1024 * (long.megabytes - short.megabytes) <= MOST_KILOBYTES * (long.pages - short.pages),
        "resuming": resumed.pages < size - killed.pages / 2,
        "fetching only new pages": daily.pages <= NEW + 1,
    }
    return [name for name, is_met in limits.items() if not is_met]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--addresses", type=int, default=10_000)
    size, shop = parser.parse_args().addresses, Shop()
    site = Site("shop", "/", "", {"original": Version(page(""), [], (), answer=shop.answer)})
    with tempfile.TemporaryDirectory() as folder, serve(site) as server:
        if missed := measure(server, shop, Path(folder), size):
            sys.exit(f"Over the limit for: {', '.join(missed)}")


if __name__ == "__main__":
    main()
