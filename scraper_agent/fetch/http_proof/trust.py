"""How far plain HTTP is trusted for one kind of page, during a run and from one run to the next. Pure."""

from __future__ import annotations

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from scraper_agent.clock import is_recent
from scraper_agent.errors import ScraperError
from scraper_agent.fetch.http_proof.fingerprints import Fingerprints
from scraper_agent.target.model import Target
from scraper_agent.verify.profile.model import ComparedPages, HttpProof, HttpRecipe

MOST_RUNS = 20
PROOF_LIFETIME = timedelta(days=7)
"""After `MOST_RUNS` runs or this long, the stored result expires, whether it was for plain HTTP or against it."""
SAMPLE_INTERVAL = 500
"""After this many pages of a run by plain HTTP, one is read both ways."""
MOST_FINGERPRINTS = 4000
MAX_RUNS_WITHOUT_HITS = 3
"""Plain HTTP is given up after this many runs in a row in which every page needed the browser anyway."""
MAX_EXCESS_MISSES = 20
"""Within a run, it is given up once misses exceed hits by this many, because each miss fetches a page twice."""


class HttpMisled(ScraperError):
    """A page that the proof covers differs in the browser, so the pages that the run has read with it are in doubt."""


class HttpTrust:
    """Tracks whether plain HTTP gives the browser's records, starting from the stored proof unless that has expired.

    `hits` counts the pages of this run that plain HTTP read, and `misses` those that it did not cover.
    """

    def __init__(self, stored: HttpProof | None = None) -> None:
        if not (stored and stored.recipe and stored.runs < MOST_RUNS and is_recent(stored.since, PROOF_LIFETIME)):
            stored = HttpProof(since=datetime.now(UTC))
        self.stored, self._refuted, compared = stored, stored.refuted, stored.compared
        self.recipe = stored.recipe or HttpRecipe()
        self._known = dict.fromkeys(stored.fingerprints)
        self._day = compared.day if compared else None
        self._lasting = set(compared.lasting if compared else ())
        self._values = {slot: set(values) for slot, values in compared.values.items()} if compared else {}
        self._varying = set(compared.varying if compared else ())
        self._suspect = set(compared.suspect if compared else ())
        self.hits = self.misses = self._unsampled = 0

    @property
    def is_open(self) -> bool:
        """Whether plain HTTP is still worth trying."""
        return not self._refuted and self.misses < MAX_EXCESS_MISSES + self.hits

    @property
    def is_proven(self) -> bool:
        return self.is_open and bool(self._known)

    def covers(self, page: Fingerprints) -> bool:
        """Whether compared pages have shown all that this one has."""
        return self.is_proven and self._knows(page) and not self._new_slots(page)

    def admit(self, page: Fingerprints, today: date) -> bool:
        """Counts a covered page as read by plain HTTP, unless it is time for a sample.

        A page with scripts is compared each day, as they may depend on the date or on replies that are not replayed.
        """
        if page.has_scripts and today != self._day:
            return False
        self._unsampled = (self._unsampled + 1) % (SAMPLE_INTERVAL + 1)
        self.hits += bool(self._unsampled)
        return bool(self._unsampled)

    def confirm(self, page: Fingerprints, today: date) -> None:
        """Records that the page gave the same records as in the browser."""
        self._lasting = self._lasting & page.lasting if self._known else set(page.lasting)
        self._known = dict.fromkeys([*page.known, *self._known][: max(MOST_FINGERPRINTS, 2 * len(page.known))])
        self._day = today
        for slot in self._new_slots(page):
            self._values[slot] = self._values.get(slot, set()) | page.slots[slot].values
            if len(self._values[slot]) >= page.slots[slot].limit and slot not in self._suspect:
                self._varying.add(slot)
                del self._values[slot]

    def contradict(self, page: Fingerprints | None) -> None:
        """Records that a page gave different records from the browser.

        The proof survives unless it covered that page: one with a new fingerprint goes to the browser anyway.
        """
        if not self._known or (page is not None and self.covers(page)):
            self.refute()
        elif page is not None and self._knows(page):  # so only a slot can explain it
            self._suspect.update(self._new_slots(page))

    def refute(self) -> None:
        self._refuted = True

    def start_afresh(self) -> None:
        """Forgets the compared pages, which were read in a way that has proved wrong."""
        self._known, self._values, self._varying, self._suspect = {}, {}, set(), set()

    def proof(self) -> HttpProof | None:
        """The proof to store for the next run, or None if nothing is known."""
        fruitless = self.stored.fruitless + 1 if self.misses and not self.hits else 0
        since, runs = self.stored.since, self.stored.runs + 1
        if self._refuted or fruitless >= MAX_RUNS_WITHOUT_HITS:
            return HttpProof(since=since, runs=runs, refuted=True, recipe=HttpRecipe())
        if not self._known or self._day is None:
            return None
        compared = ComparedPages(
            day=self._day,
            lasting=tuple(self._lasting),
            values={slot: tuple(values)[:MOST_FINGERPRINTS] for slot, values in self._values.items()},
            varying=tuple(self._varying),
            suspect=tuple(self._suspect),
        )
        known = tuple(self._known)
        return HttpProof(
            since=since, runs=runs, fingerprints=known, fruitless=fruitless, recipe=self.recipe, compared=compared
        )

    def _knows(self, page: Fingerprints) -> bool:
        return self._known.keys() >= page.known and self._lasting <= page.lasting

    def _new_slots(self, page: Fingerprints) -> list[int]:
        unsettled = page.slots.keys() - self._varying
        return [slot for slot in unsettled if not page.slots[slot].values <= self._values.get(slot, set())]


def proof_settings(target: Target) -> str:
    """The settings under which a proof holds. It is stored, so no secret goes into it."""
    fields = [(field.name, "markdown" if field.markdown else field.kind, field.many) for field in target.shape.fields]
    cookies = [(name, "" if value in target.secrets else value) for name, value in target.cookies.items()]
    connection = (target.locale, target.timezone, target.viewport, bool(target.proxy), *target.headers, *cookies)
    return repr((fields, target.pages != 1, target.detail is not None, connection, target.redact))


def today(target: Target) -> date:
    """As the page's scripts see it."""
    return datetime.now(ZoneInfo(target.timezone) if target.timezone else None).date()
