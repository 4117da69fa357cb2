"""How far plain HTTP is trusted for one kind of page, during a run and from one run to the next. Pure."""

from __future__ import annotations

from collections.abc import Set
from datetime import UTC, datetime, timedelta

from scraper_agent.clock import is_recent
from scraper_agent.target.model import Target
from scraper_agent.verify.profile.model import HttpProof

MOST_RUNS = 20
PROOF_LIFETIME = timedelta(days=7)
"""After `MOST_RUNS` runs or this long, the stored result expires, whether it was for plain HTTP or against it."""
MOST_FINGERPRINTS = 4000
MAX_RUNS_WITHOUT_HITS = 3
"""Plain HTTP is given up after this many runs in a row in which every page needed the browser anyway."""
MAX_EXCESS_MISSES = 8
"""Within a run, it is given up once misses exceed hits by this many, because each miss fetches a page twice."""


class HttpTrust:
    """Tracks whether plain HTTP gives the browser's records, starting from the stored proof unless that has expired.

    `hits` counts the pages of this run that plain HTTP read, and `misses` those that needed the browser after all.
    """

    def __init__(self, stored: HttpProof | None = None) -> None:
        if stored is None or stored.runs >= MOST_RUNS or not is_recent(stored.since, PROOF_LIFETIME):
            stored = HttpProof(since=datetime.now(UTC))
        self._stored, self._refuted = stored, stored.refuted
        self._fingerprints = dict.fromkeys(stored.fingerprints)
        self.hits = self.misses = 0

    @property
    def is_open(self) -> bool:
        """Whether plain HTTP is still worth trying."""
        return not self._refuted and self.misses < MAX_EXCESS_MISSES + self.hits

    @property
    def is_proven(self) -> bool:
        return self.is_open and bool(self._fingerprints)

    def covers(self, fingerprints: Set[int]) -> bool:
        """Whether a page with these fingerprints can be read without a browser."""
        return self.is_proven and self._fingerprints.keys() >= fingerprints

    def confirm(self, fingerprints: Set[int]) -> None:
        """Records that a page with these fingerprints gave the same records as the browser."""
        self._fingerprints = dict.fromkeys(
            [*fingerprints, *self._fingerprints][: max(MOST_FINGERPRINTS, 2 * len(fingerprints))]
        )

    def contradict(self, fingerprints: Set[int] | None) -> None:
        """Records that a page gave different records from the browser.

        An existing proof survives unless it covered that page: one with a new fingerprint goes to the browser anyway.
        """
        if not self._fingerprints or (fingerprints is not None and self.covers(fingerprints)):
            self._refuted = True

    def proof(self) -> HttpProof | None:
        """The proof to store for the next run, or None if nothing is known."""
        fruitless = self._stored.fruitless + 1 if self.misses and not self.hits else 0
        refuted = self._refuted or fruitless >= MAX_RUNS_WITHOUT_HITS
        if not refuted and not self._fingerprints:
            return None
        fingerprints = () if refuted else tuple(self._fingerprints)
        return HttpProof(
            since=self._stored.since,
            runs=self._stored.runs + 1,
            refuted=refuted,
            fingerprints=fingerprints,
            fruitless=fruitless,
        )


def proof_settings(target: Target) -> str:
    """The settings under which a proof holds. It is stored, so no secret goes into it."""
    fields = [(field.name, "markdown" if field.markdown else field.kind, field.many) for field in target.shape.fields]
    cookies = [(name, "" if value in target.secrets else value) for name, value in target.cookies.items()]
    connection = (target.locale, target.timezone, target.viewport, bool(target.proxy), *target.headers, *cookies)
    return repr((fields, target.pages != 1, target.detail is not None, connection, target.redact))
