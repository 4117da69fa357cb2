"""How far plain HTTP is trusted for one kind of page, during a run and from one run to the next. Pure."""

from __future__ import annotations

from collections.abc import Set
from datetime import UTC, datetime, timedelta

from scraper_agent.target.model import Target
from scraper_agent.verify.profile.model import HttpProof

MOST_RUNS = 20
LIFE = timedelta(days=7)
"""After so many runs, or so long, what was found is found again: that HTTP suffices, or that it does not."""
MOST_FINGERPRINTS = 4000
FRUITLESS_RUNS = 3
FRUITLESS_PAGES = 8
"""A page that needs the browser after all is fetched twice, so a site on which that keeps happening is spared."""


class HttpTrust:
    def __init__(self, stored: HttpProof | None = None) -> None:
        now = datetime.now(UTC)
        if stored is None or stored.runs >= MOST_RUNS or not timedelta(0) <= now - stored.since < LIFE:
            stored = HttpProof(since=now)
        self._stored, self._refuted = stored, stored.refuted
        self._fingerprints = dict.fromkeys(stored.fingerprints)
        self.hits = self.misses = 0

    @property
    def is_open(self) -> bool:
        """Whether a plain fetch is worth its request."""
        return not self._refuted and self.misses < FRUITLESS_PAGES + self.hits

    @property
    def is_proven(self) -> bool:
        return self.is_open and bool(self._fingerprints)

    def covers(self, fingerprints: Set[int]) -> bool:
        return self.is_proven and self._fingerprints.keys() >= fingerprints

    def confirm(self, fingerprints: Set[int]) -> None:
        """A page with these marks gave the browser's records."""
        self._fingerprints = dict.fromkeys(
            [*fingerprints, *self._fingerprints][: max(MOST_FINGERPRINTS, 2 * len(fingerprints))]
        )

    def contradict(self, fingerprints: Set[int] | None) -> None:
        """A page gave other records. With a new mark, such a page goes to the browser anyway, and the proof stands."""
        if not self._fingerprints or (fingerprints is not None and self.covers(fingerprints)):
            self._refuted = True

    def proof(self) -> HttpProof | None:
        """What the next run starts from."""
        fruitless = self._stored.fruitless + 1 if self.misses and not self.hits else 0
        refuted = self._refuted or fruitless >= FRUITLESS_RUNS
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
    fields = [(field.name, field.kind, field.many) for field in target.shape.fields]
    cookies = [(name, "" if value in target.secrets else value) for name, value in target.cookies.items()]
    connection = (target.locale, target.timezone, target.viewport, bool(target.proxy), *target.headers, *cookies)
    return repr((fields, target.pages != 1, target.detail is not None, connection, target.redact))
