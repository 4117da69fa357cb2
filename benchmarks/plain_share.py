"""What share of real pages a run reads with no browser, and whether it then publishes what the browser would.

python -m benchmarks.plain_share PAGESETS [--held-out] [--site NAME]

Each site's pages are the addresses of one target, which learns from the first and may hold any that it cannot verify. A
second run is made twice from the same state: as usual, and with `fetch: browser`. The same is done on a django-oscar
shop, which `make front-ends` installs.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.pagesets import Case, cases, scorer, served
from benchmarks.product_pages import product
from fixtures_sites import Reply, Site, Version, serve
from scraper_agent.fetch.chromium.browser import Browser
from scraper_agent.runner.entry import execute
from scraper_agent.runner.options import RunOptions
from tests.front_ends.oscar_process import serving_oscar

OSCAR_PRODUCTS = 60
COLUMNS = ("pages", "plain in the first run", "plain in the second", "published otherwise")


async def compare(target: dict[str, Any]) -> Counter[str]:
    """Counts the pages that the second run verifies. Nothing is counted for a site that is not learned."""
    target = target | {"annotate": "url", "checks": {"max_held": 1.0}, "limits": {"trials": 1}}

    async def run(state: Path, **keys: str) -> tuple[Any, dict[str, Any]]:
        records: list[dict[str, Any]] = []
        summary = await execute(target | keys, RunOptions(state, browser=browser, collect=records.append))
        return summary, {record["_url"]: record for record in records}

    with tempfile.TemporaryDirectory() as folder:
        async with Browser() as browser:
            first, _ = await run(state := Path(folder, "usual"))
            if first.failure:
                return Counter()
            copy = shutil.copytree(state, Path(folder, "browser"))
            (second, usual), (_, shown) = await run(state), await run(copy, fetch="browser")
    differing = sum(record != shown.get(url) for url, record in usual.items())
    return Counter(dict(zip(COLUMNS, (len(usual), first.http_pages, second.http_pages, differing), strict=True)))


def measure(corpus: Path, case: Case) -> Counter[str]:
    policy, routes = {"Content-Security-Policy": scorer(corpus)["REDESIGNS"]["POLICY"]}, {}
    for number, page in enumerate((case.taught, *case.then)):
        body = served(corpus, corpus / "pages" / case.kind / page["file"])
        is_utf8 = body.decode("utf-8", "ignore").encode() == body
        text, media = (
            body.decode(encoding := "utf-8" if is_utf8 else "latin-1"),
            "text/html" + "; charset=utf-8" * is_utf8,
        )
        routes[f"/page/{number}"] = Reply(text, content_type=media, headers=policy, encoding=encoding)
    with serve(Site("set", "/", "", {"original": Version(Reply(status=404), [], (), routes)})) as server:
        target = {key: value for key, value in case.target().items() if key != "url"}
        return asyncio.run(compare(target | {"urls": [server.origin + path for path in routes]}))


def measure_oscar() -> Counter[str]:
    products = [
        {
            "title": one["name"],
            "price": one["price"],
            "code": one["sku"],
            "stock": (n + 3) % 9,
            "scores": [n % 5 + 1] * (n % 3),
        }
        for n, one in enumerate(map(product, range(OSCAR_PRODUCTS)))
    ]
    with tempfile.TemporaryDirectory() as folder, serving_oscar(Path(folder), products) as port:
        slugs = (f"{one['title'].lower().replace(' ', '-')}_{number}" for number, one in enumerate(products, 1))
        urls = [f"http://127.0.0.1:{port}/catalogue/{slug}/" for slug in slugs]
        example = {name: products[0][name] for name in ("title", "price", "code")}
        return asyncio.run(compare({"urls": urls, "examples": [example]}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--site", action="append", help="only this site")
    parser.add_argument("--held-out", action="store_true", help="include the sites set aside, as totals only")
    options = parser.parse_args()
    chosen = [
        case
        for case in cases(options.corpus, siblings=9)
        if case.task == "sibling" and options.held_out >= case.is_held_out
        if not options.site or case.sites.intersection(options.site)
    ]
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    with ProcessPoolExecutor(2) as pool:
        oscar = None if options.site else pool.submit(measure_oscar)
        for case, counts in zip(chosen, pool.map(partial(measure, options.corpus), chosen), strict=True):
            totals["Page sets, set aside" if case.is_held_out else "Page sets, used in tuning"] += counts
            if not case.is_held_out:
                print(*case.sites, json.dumps(counts), flush=True)
        totals |= {"django-oscar": oscar.result()} if oscar else {}
    print(f"| Site | {' | '.join(COLUMNS)} |")
    for name, counts in totals.items():
        print(f"| {name} | {' | '.join(str(counts[column]) for column in COLUMNS)} |")
    sys.exit(
        "Some pages were published otherwise than in the browser"
        if sum(totals.values(), Counter())[COLUMNS[-1]]
        else None
    )


if __name__ == "__main__":
    main()
