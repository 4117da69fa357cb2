"""How far plain HTTP is trusted for one kind of page, during a run and from one run to the next. Pure."""

from __future__ import annotations

from collections.abc import Set
from datetime import UTC, datetime, timedelta

from scraper_agent.verify.profile.model import PlainProof

MOST_RUNS = 20
LIFE = timedelta(days=7)
"""After so many runs, or so long, what was found is found again: that HTTP suffices, or that it does not."""
MOST_MARKS = 4000
FRUITLESS_RUNS = 3
FRUITLESS_PAGES = 8
"""A page that needs the browser after all is fetched twice, so a site on which that keeps happening is spared."""


class Standing:
    def __init__(self, stored: PlainProof | None = None) -> None:
        now = datetime.now(UTC)
        if stored is None or stored.runs >= MOST_RUNS or not timedelta(0) <= now - stored.since < LIFE:
            stored = PlainProof(since=now)
        self._stored, self._refuted = stored, stored.refuted
        self._marks = dict.fromkeys(stored.marks)
        self.hits = self.misses = 0

    @property
    def is_open(self) -> bool:
        """Whether a plain fetch is worth its request."""
        return not self._refuted and self.misses < FRUITLESS_PAGES + self.hits

    @property
    def is_proven(self) -> bool:
        return self.is_open and bool(self._marks)

    def covers(self, marks: Set[int]) -> bool:
        return self.is_proven and self._marks.keys() >= marks

    def confirm(self, marks: Set[int]) -> None:
        """A page with these marks gave the browser's records."""
        self._marks = dict.fromkeys([*marks, *self._marks][: max(MOST_MARKS, 2 * len(marks))])

    def contradict(self, marks: Set[int] | None) -> None:
        """A page gave other records. With a new mark, such a page goes to the browser anyway, and the proof stands."""
        if not self._marks or (marks is not None and self.covers(marks)):
            self._refuted = True

    def proof(self) -> PlainProof | None:
        """What the next run starts from."""
        fruitless = self._stored.fruitless + 1 if self.misses and not self.hits else 0
        refuted = self._refuted or fruitless >= FRUITLESS_RUNS
        if not refuted and not self._marks:
            return None
        marks = () if refuted else tuple(self._marks)
        return PlainProof(
            since=self._stored.since, runs=self._stored.runs + 1, refuted=refuted, marks=marks, fruitless=fruitless
        )
