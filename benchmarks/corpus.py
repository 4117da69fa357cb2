"""A corpus of real redesigns, as snapshots. Its pages belong to their publishers, so it is not in this repository.

The folder holds `score.py`, whose grading is used as it is, and `cases/NAME/{case.json,before,after.html.gz}`.
"""

from __future__ import annotations

import hashlib
import json
import re
import runpy
import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from scraper_agent.fetch.chromium.browser import Browser
from scraper_agent.page.archive import dump_snapshot, load_snapshot
from scraper_agent.page.snapshot import Snapshot

CACHE = Path(tempfile.gettempdir()) / "scraper-agent-corpus"
ADDRESS = "http://127.0.0.1:8000/"
"""Stands for the server's, whose port differs each time. Nothing is sent there."""


def is_held_out(site: str) -> bool:
    """A third of the sites, fixed by name, are set aside. Nobody reads their pages or failures, only their totals."""
    return int(hashlib.sha1(site.encode()).hexdigest(), 16) % 3 == 0


def site_of(case: str) -> str:
    """`steady-shop-ikea` and `shop-ikeacom-2` are both `ikea`, so that all cases of a site fall on one side."""
    _kind, site, *_ = re.sub(r"^steady-(?:same-page-)?", "", case).split("-")
    return site.removesuffix("com")


def is_shop(case: str) -> bool:
    """Whether a case is a shop, a table or a listing, and not news, a recipe or search results."""
    return not re.match(r"(?:steady-)?(?:news|recipe|serp)-", case)


def cached_snapshot(key: str) -> Snapshot:
    snapshot = load_snapshot((CACHE / key).read_bytes())
    snapshot.page.root.url = ADDRESS
    return replace(snapshot, url=ADDRESS)


async def capture(serve: Callable[[list[bytes]], Any], pages: dict[str, Callable[[], bytes]]) -> None:
    """Takes the snapshots that are not yet in the cache. `serve` is the scorer's server, which keeps pages offline."""
    CACHE.mkdir(exist_ok=True)
    current = [b""]
    with serve(current) as url:
        async with Browser() as browser:
            for key in [key for key in pages if not (CACHE / key).exists()]:
                current[0] = pages[key]()
                async with browser.tab() as tab:
                    await tab.open(url)
                    settled = await tab.settle(lambda _: True)
                (CACHE / key).write_bytes(dump_snapshot(settled.snapshot))


class Corpus:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.names = sorted(path.name for path in (folder / "cases").iterdir())
        self._scorer = runpy.run_path(str(folder / "score.py"))

    def case(self, name: str) -> dict[str, Any]:
        return json.loads((self.folder / "cases" / name / "case.json").read_text(encoding="utf-8"))

    def target(self, case: dict[str, Any], version: str) -> dict[str, Any]:
        return self._scorer["target_for"]({**case, "before": case[version]}, ADDRESS)

    def grade(self, records: list[dict[str, Any]], case: dict[str, Any], version: str) -> str:
        return self._scorer["VERDICTS"][self._scorer["grade"](records, case[version], case["schema"])]

    def grade_value(self, got: Any, wanted: Any, schema: dict[str, Any]) -> str:
        return self._scorer["VERDICTS"][self._scorer["grade_value"](got, wanted, schema)]

    def snapshot(self, name: str, version: str) -> Snapshot:
        return cached_snapshot(f"{name}.{version}")

    def page(self, name: str, version: str) -> bytes:
        return self._scorer["page_of"](self.folder / "cases" / name, version)

    def serve(self, current: list[bytes]) -> AbstractContextManager[str]:
        """Serves `current[0]` at the address that it gives, with scripts and subresources off."""
        return self._scorer["serve"](current)

    async def capture(self) -> None:
        pages = {
            f"{name}.{version}": partial(self.page, name, version)
            for name in self.names
            for version in ("before", "after")
        }
        await capture(self.serve, pages)
