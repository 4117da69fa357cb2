"""A corpus of real redesigns, as snapshots. Its pages belong to their publishers, so it is not in this repository.

The folder holds `score.py`, whose grading is used as it is, and `cases/NAME/{case.json,before,after.html.gz}`.
"""

from __future__ import annotations

import hashlib
import json
import re
import runpy
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from scraper_agent.fetch.chromium.browser import Browser
from scraper_agent.page.archive import dump_snapshot, load_snapshot
from scraper_agent.page.snapshot import Snapshot

CACHE = Path(tempfile.gettempdir()) / "scraper-agent-corpus"
ADDRESS = "http://127.0.0.1:8000/"
"""Stands for the server's, whose port differs each time. Nothing is sent there."""


def is_held_out(name: str) -> bool:
    """A quarter of the sites, fixed by name, are left out of tuning."""
    return int(hashlib.sha1(re.sub(r"-\d$", "", name).encode()).hexdigest(), 16) % 4 == 0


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
        snapshot = load_snapshot((CACHE / f"{name}.{version}").read_bytes())
        snapshot.page.root.url = ADDRESS
        return replace(snapshot, url=ADDRESS)

    async def capture(self) -> None:
        """Takes the snapshots that are not yet in the cache."""
        CACHE.mkdir(exist_ok=True)
        pages = [(n, v) for n in self.names for v in ("before", "after") if not (CACHE / f"{n}.{v}").exists()]
        current = [b""]
        with self._scorer["serve"](current) as url:
            async with Browser() as browser:
                for name, version in pages:
                    current[0] = self._scorer["page_of"](self.folder / "cases" / name, version)
                    async with browser.tab() as tab:
                        await tab.open(url)
                        settled = await tab.settle(lambda _: True)
                    (CACHE / f"{name}.{version}").write_bytes(dump_snapshot(settled.snapshot))
